"""Feed one transcript to the step function. Nothing is written, so any process can do it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from misakanet.config.system import current_identity
from misakanet.fixes.calls import failure_of, observe
from misakanet.fixes.tracking import OpenFailure, Step, step
from misakanet.storage.git.projects import project_of
from misakanet.storage.memory.fixes import Occasion
from misakanet.storage.memory.sessions import open_failures
from misakanet.storage.transcripts.entries import Entry, seconds
from misakanet.storage.transcripts.files import Bookmark, Transcript, stamp_of

_CALLS_IN_A_PART = 1000
_MOST_AGENTS = 20
_project_of = lru_cache(maxsize=1000)(project_of)


class Job(NamedTuple):
    path: Path
    state: str
    """As the last part of the last reading left it. Empty for a new file."""
    repo: str

    @property
    def is_done(self) -> bool:
        with suppress(OSError):
            return bool(self.state) and json.loads(self.state)[0]["stamp"] == stamp_of(self.path)
        return False


class Part(NamedTuple):
    """What a stretch of a transcript showed."""

    found: list[tuple[Step, str, Occasion]]
    """Each with the id of its call."""
    state: str = ""
    """Empty if the file is no transcript, or cannot be read."""
    calls: int = 0
    end: int = 0
    damaged_lines: int = 0
    error: str = ""


def parts_of(job: Job) -> Iterator[Part]:
    try:
        yield from _parts(job)
    except OSError as error:
        yield Part([], error=f"Cannot read {job.path}: {error.strerror}. Check its permissions.")


def all_parts(job: Job) -> list[Part]:
    return list(parts_of(job))


def _parts(job: Job) -> Iterator[Part]:
    stored, agents = json.loads(job.state or "[{}, {}]")
    bookmark = Bookmark(**stored)
    waiting = {agent: open_failures(each) for agent, each in agents.items()}
    transcript, file_time = Transcript(job.path, bookmark), job.path.stat().st_mtime
    found, calls = [], 0
    for entries in transcript.lines():
        if transcript.is_restarted:
            waiting, transcript.is_restarted = {}, False
        for entry in entries:
            calls += bool(entry.call.command)
            if taken := _take(entry, waiting):
                done, project = taken
                session, at = entry.session or str(job.path), seconds(entry.timestamp) or file_time
                found.append((done, entry.call.id, Occasion(session, project, job.repo, at)))
        if calls >= _CALLS_IN_A_PART:
            yield Part(found, json.dumps([vars(bookmark), waiting]), calls, bookmark.end)
            found, calls = [], 0
    state = json.dumps([vars(bookmark), waiting]) if transcript.is_recognised else ""
    yield Part(found, state, calls, bookmark.end, transcript.damaged_lines if state else 0)


def _take(entry: Entry, waiting: dict[str, list[OpenFailure]]) -> tuple[Step, str] | None:
    """Bring `waiting` up to date. Gives the step and its project, if it showed anything."""
    call, agent = entry.call, f"{entry.session} {entry.agent}"
    failure = failure_of(call) if call.command else None
    earlier = waiting.pop(agent, [])
    if not earlier and not (failure and failure.is_error):
        return None
    seen = observe(call, failure, current_identity())
    project = _project_of(entry.folder, entry.url) if seen.fault else ""
    done = step(earlier, seen, project)
    if done.waiting:
        waiting[agent] = done.waiting
        if len(waiting) > _MOST_AGENTS:
            del waiting[next(iter(waiting))]
    return (done._replace(waiting=[]), project) if done.fault or done.attempts else None
