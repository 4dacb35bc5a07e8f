"""Turn files into the catalog's rows. This needs no database, so other processes can do it."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from misakanet.errors import InvalidInput
from misakanet.model import layout
from misakanet.model.events import FOLDED_TYPES, parse_event
from misakanet.model.lesson import Lesson, LessonInfo, parse_lesson
from misakanet.model.links import links_of
from misakanet.model.skill import skill_lesson
from misakanet.model.text import digest
from misakanet.storage.catalog.queries import UNICODE_JSON, pack
from misakanet.storage.lesson_files import read_file

_TABLES = ("files", "lessons", "parsed", "aliases", "links", "events", "warnings", "unindexed")


class File(NamedTuple):
    """A file that may have changed."""

    folder: str
    name: str
    signature: str
    content: str | None
    """The hash of its text as the catalog has it. None for a new file."""
    stand_in: str | None


class Rows:
    """What some files add to the catalog."""

    def __init__(self) -> None:
        self.tables: dict[str, list[tuple[Any, ...]]] = {table: [] for table in _TABLES}
        self.outdated: list[str] = []
        """The paths whose earlier rows must go first."""
        self.new_files = 0
        self.has_news = False
        self.needs_fold = False
        self.titles: list[str] = []
        self.names: list[str] = []
        """All that an event or another lesson may call these lessons."""

    def add_file(self, root: Path, muted: frozenset[str], file: File) -> None:
        path, text, problem = f"{file.folder}/{file.name}", "", ""
        try:
            text = read_file(root, path) if file.stand_in is None else file.stand_in
        except InvalidInput as error:
            problem = str(error)
        # A muted node's own file is read anew when it is no longer muted.
        mentions_muted = any(node in text or not node.isascii() for node in muted)
        content = problem or digest(text, *sorted(muted) if mentions_muted else ())
        self.tables["files"].append((file.folder, file.name, file.signature, content))
        if content == file.content:
            return
        if file.content is None:
            self.new_files += 1
        else:
            self.outdated.append(path)
        self.has_news = True
        try:
            if not problem and layout.is_event(path):
                self._add_event(path, text, muted)
            elif not problem and file.stand_in != "":
                lesson = parse_lesson(path, text)
                if lesson.author in muted:
                    return
                self._add_lesson(lesson)
                if not lesson.warning and text.rstrip().endswith(lesson.body):
                    header = UNICODE_JSON.encode(lesson.header)
                    self.tables["parsed"].append((path, content, len(lesson.body), header))
        except InvalidInput as error:
            problem = str(error)
        if problem:
            self.tables["warnings"].append((path, f"skipped: {problem}"))

    def _add_event(self, path: str, text: str, muted: frozenset[str]) -> None:
        event = parse_event(path, text)
        if event.node in muted:
            return
        voted = (event["id"], event["rev"]) if event.type in ("vote", "keep") else (None, None)
        row = (path, event.id, event.type, event["seq"], *voted, json.dumps(event.data))
        self.tables["events"].append(row)
        self.needs_fold |= event.type in FOLDED_TYPES
        if event.type == "skill":
            self._add_lesson(skill_lesson(event, path))

    def _add_lesson(self, lesson: Lesson) -> None:
        path, tables = lesson.path, self.tables
        self.note_change(lesson)
        keys = (path, lesson.id, lesson.rev, lesson.slug, self.titles[-1])
        tables["lessons"].append((*keys, _is_linked(lesson), pack(lesson)))
        tables["links"] += ((path, *link) for link in links_of(lesson))
        tables["aliases"] += ((path, alias) for alias in lesson.aliases)
        if lesson.warning:
            tables["warnings"].append((path, lesson.warning))

    def note_change(self, lesson: LessonInfo) -> None:
        """For a lesson that comes or goes."""
        self.tables["unindexed"].append((lesson.path,))
        self.needs_fold |= _is_linked(lesson)
        self.titles.append(lesson.title_key)
        self.names += (lesson.id, lesson.rev, lesson.path, *lesson.aliases)


def rows_of(root: Path, muted: frozenset[str], files: Iterable[File]) -> Rows:
    rows = Rows()
    for file in files:
        rows.add_file(root, muted, file)
    return rows


def _is_linked(lesson: LessonInfo) -> bool:
    return bool(lesson.alternative_of or lesson.superseded_by or lesson.kind == "skill")
