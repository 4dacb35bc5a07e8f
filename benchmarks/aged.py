"""A store as a year of use leaves it: one commit for each write, with votes, cases and counts."""

import random
import shutil
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.processes import git
from benchmarks.stores import NODES, Generator, random_events
from misakanet.model import frontmatter, layout
from misakanet.model.events import make_event
from misakanet.model.lesson import Lesson, format_time, parse_lesson
from misakanet.orchestrator.usage import Usage, total

DAYS = 365
_REPORTED_LESSONS = 10


def aged_store(work: Path, generator: Generator, lessons: int, events: int) -> Path:
    """A clone with a bare `remote.git` beside it. One that is already there is reused."""
    folder = work / f"aged-{lessons}-{events}"
    root, remote = folder / "node", folder / "remote.git"
    if not (folder / "ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        remote.mkdir(parents=True)
        git(remote, "init", "--quiet", "--bare", "--initial-branch=main")
        command = ["git", "-C", str(remote), "fast-import", "--quiet"]
        commits = b"".join(_history(generator, lessons, events))
        subprocess.run(command, input=commits, check=True)
        git(remote, "repack", "-adfq")
        git(folder, "clone", "--quiet", remote, root)
        (folder / "ready").touch()
    return root


def _history(generator: Generator, lessons: int, events: int) -> Iterator[bytes]:
    """One event in ten is a node's daily counts. One lesson in ten links to an earlier one."""
    rng, now = random.Random(0), datetime.now(UTC)
    written: list[Lesson] = []
    others = random_events(written, events)
    totals: dict[tuple[str, str], Usage] = {}
    start = now - timedelta(days=DAYS)
    yield _commit(start, "node-0", "Set up", layout.SWARM_FILE, "format: 1\nname: aged\n")
    seq = 0
    for number in range(lessons):
        moment = start + (now - start) * (number + 1) / lessons
        path, text = generator.lesson(number)
        header, body, *_ = frontmatter.split(text)
        header |= {"created": format_time(moment), "written_on": "linux"}
        if number % 10 == 9:
            header["see_also"] = [rng.choice(written).id]
        if number % 100 == 50:
            header["expires"] = f"{moment + timedelta(days=180):%Y-%m-%d}"
        text = frontmatter.join(header, body)
        written.append(lesson := parse_lesson(path, text))
        yield _commit(moment, lesson.source, f"Add: {lesson.title}", path, text)
        while len(written) > _REPORTED_LESSONS and seq < events * (number + 1) // lessons:
            seq, node = seq + 1, f"node-{rng.randrange(NODES)}"
            payload = next(others) if seq % 10 else _counts(rng, written, totals, node, moment)
            event = make_event(payload | {"node": node, "seq": seq, "at": format_time(moment)})
            yield _commit(moment, node, f"Record a {event.type}", event.path, event.render())


def _counts(
    rng: random.Random,
    lessons: list[Lesson],
    totals: dict[tuple[str, str], Usage],
    node: str,
    moment: datetime,
) -> dict[str, Any]:
    rows = []
    for lesson in rng.sample(lessons, _REPORTED_LESSONS):
        tried, worked = rng.random() < 0.6, rng.random() < 0.8
        today = Usage(rng.randint(1, 3), tried, tried, tried and worked, tried and not worked)
        usage = totals[node, lesson.id] = total([totals.get((node, lesson.id), Usage()), today])
        rows.append({"id": lesson.id, "rev": lesson.rev} | usage._asdict())
    gap = {"error": f"error: {rng.choice(lessons).title}", "program": "make", "count": 2}
    return {"type": "usage", "day": f"{moment:%Y-%m-%d}", "lessons": rows, "gaps": [gap]}


def _commit(moment: datetime, node: str, subject: str, path: str, text: str) -> bytes:
    """In the format of `git fast-import`."""
    message, data = f"{subject}\n\nNode: {node}\n".encode(), text.encode()
    who = f"{node} <bench@example.invalid> {int(moment.timestamp())} +0000"
    head = f"commit refs/heads/main\ncommitter {who}\ndata {len(message)}\n".encode()
    return head + message + f"M 100644 inline {path}\ndata {len(data)}\n".encode() + data + b"\n"
