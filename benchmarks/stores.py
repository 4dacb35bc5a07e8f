"""Generate stores of any size from a corpus, the same each time."""

import random
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from misakanet.model import frontmatter, layout
from misakanet.model.events import make_event
from misakanet.model.lesson import Lesson, parse_lesson
from misakanet.model.text import decode

DOMAINS = 50
NODES = 64
_SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
_FAULTS = ("timeout", "connection refused", "permission denied", "module not found", "bad checksum")


class Generator:
    """Mixes the corpus's paragraphs and adds made-up names, so no two lessons are alike.

    Lengths and languages are the corpus's own. Each real word recurs in proportion to the store,
    which is harder on an index than a real store, whose vocabulary would grow.
    """

    def __init__(self, corpus: Path) -> None:
        self.folder = corpus / layout.LESSONS if (corpus / layout.LESSONS).is_dir() else corpus
        paths = {
            f"lessons/{f.relative_to(self.folder).as_posix()}": f for f in self.folder.rglob("*.md")
        }
        self.corpus = [
            parse_lesson(path, decode(file.read_bytes()))
            for path, file in sorted(paths.items())
            if layout.is_lesson(path)
        ]
        if not self.corpus:
            raise SystemExit(f"{corpus} holds no lessons.")
        self._paragraphs: dict[str, list[str]] = {}
        for lesson in self.corpus:
            prose = [
                each for each in lesson.body.split("\n\n") if each and not re.match("#|---", each)
            ]
            self._paragraphs.setdefault(lesson.language, []).extend(prose or [lesson.title])

    def lesson(self, number: int) -> tuple[str, str]:
        """A path and a file's text."""
        rng = random.Random(number)
        model = rng.choice(self.corpus)
        names = ["".join(rng.choices(_SYLLABLES, k=3)) for _ in range(3)]
        pool = self._paragraphs[model.language]
        sections = []
        for heading, name in zip(("Problem", "Root Cause", "Solution"), names, strict=True):
            text = f"## {heading}\n\n`{name}`"
            while len(text) < len(model.body) / 3.5:
                text += "\n\n" + rng.choice(pool).replace("```", "")
            sections.append(text)
        words = [word for each in rng.choices(self.corpus, k=3) for word in each.title.split()[:3]]
        domain = f"area-{number % DOMAINS}"
        header = {
            "title": " ".join([*names[:2], *rng.sample(words, min(4, len(words))), str(number)]),
            "domain": domain,
            "source": f"node-{number % NODES}",
            "tags": list(model.tags[:3]),
            "created": f"2026-{number % 12 + 1:02}-15",
            "id": f"{rng.getrandbits(64):016x}",
        }
        return f"lessons/{domain}/{names[0]}-{number}.md", frontmatter.join(
            header, "\n\n".join(sections)
        )

    def write(self, root: Path, lessons: int, events: int = 0) -> None:
        """The corpus itself, then as many more as make up `lessons`."""
        for lesson in self.corpus:
            (root / lesson.path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.folder / lesson.path.removeprefix("lessons/"), root / lesson.path)
        named: list[Lesson] = []
        for number in range(lessons - len(self.corpus)):
            path, text = self.lesson(number)
            write(root, path, text)
            if len(named) < events // 2:
                named.append(parse_lesson(path, text))
        for seq, payload in enumerate(random_events(named, events)):
            at = f"2026-{seq % 12 + 1:02}-20"
            event = make_event(
                payload | {"node": f"node-{seq // 12 % NODES}", "seq": seq, "at": at}
            )
            write(root, event.path, event.render())


def short_lessons(count: int) -> Iterator[tuple[str, str]]:
    """Paths and texts of about 350 bytes, a thousand to a folder. A million take seconds."""
    rng = random.Random(0)
    names = ["".join(rng.choices(_SYLLABLES, k=3)) for _ in range(100_000)]
    for number in range(count):
        # As in real text, a few words are very common and most are rare.
        a, b, c, d, e = (names[int(len(names) ** rng.random()) - 1] for _ in range(5))
        fault, domain = _FAULTS[number % len(_FAULTS)], f"area-{number // 1000}"
        yield (
            f"lessons/{domain}/{a}-{number}.md",
            f'---\n{{"title": "{a} {fault} in {b} {number}", "domain": "{domain}", '
            f'"source": "node-{number % NODES}", "tags": ["{c}"], "created": "2026-01-15", '
            f'"id": "{rng.getrandbits(64):016x}"}}\n---\n\n'
            f"## Problem\n\n`{a}: error: {fault}: {b} {c}` comes after an upgrade of {d}.\n\n"
            f"## Solution\n\nSet {e} to {number % 97} in the config of {b}, and restart {a}.\n",
        )


def write(root: Path, path: str, text: str) -> None:
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text, encoding="utf-8")


def random_events(lessons: list[Lesson], count: int) -> Iterator[dict[str, Any]]:
    """90% votes, 8% feedback, 1% disputes and 1% verdicts."""
    rng = random.Random(0)
    for number in range(count):
        a, b = rng.sample(lessons, 2)
        pair = [
            {"label": f"v{n}", "id": each.id, "rev": each.rev, "source": each.source}
            for n, each in enumerate((a, b), 1)
        ]
        if number % 100 == 0:
            yield {"type": "dispute", "kind": "dispute", "lessons": pair, "note": ""}
        elif number % 100 == 1:
            case = {"case": f"ARB-{number:010x}", "kind": "dispute", "subject": a.title}
            verdict = {"outcome": "winner", "winner": "v1", "supersedes": [], "parents": []}
            yield {"type": "verdict", "versions": pair, "notes": ""} | case | verdict
        elif number % 100 < 10:
            use = {"skill": f"skill-{number % 300}", "result": "success", "scenario": a.title}
            yield {"type": "feedback", "tags": [], "related": []} | use
        else:
            value = "confirm" if number % 10 else "stale"
            yield {"type": "vote", "id": a.id, "rev": a.rev, "value": value, "note": ""}
