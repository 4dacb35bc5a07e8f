"""Bring the catalog up to date with the work tree."""

import json
from collections.abc import Callable, Iterable, Sequence

from misakanet.errors import InvalidInput
from misakanet.model import layout
from misakanet.model.events import FOLDED_TYPES, parse_event
from misakanet.model.lesson import Lesson, LessonInfo, parse_lesson
from misakanet.model.links import links_of
from misakanet.model.skill import skill_lesson
from misakanet.model.text import digest
from misakanet.storage.catalog.database import transaction
from misakanet.storage.catalog.folder_scan import (
    UNSETTLED,
    Listing,
    Mark,
    changed_folders,
    checkout_signature,
)
from misakanet.storage.catalog.muting import apply_mutes
from misakanet.storage.catalog.queries import Catalog, pack
from misakanet.storage.lesson_files import read_file

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is done, and the total."""

SMALL_STORE = 3000
"""Up to this many files, every refresh looks at every file."""


class Refresher:
    """Keeps one catalog up to date, remembering enough to make "nothing changed" cheap."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._quiet: tuple[object, ...] | None = None
        self._library: dict[str, Mark] = {}

    def refresh(
        self,
        progress: Progress,
        thorough: bool = False,
        wait: bool = True,
        muted: Sequence[str] = (),
    ) -> None:
        catalog, root = self.catalog, self.catalog.root
        if apply_mutes(catalog, muted, wait):
            self._quiet = None
        thorough = thorough or catalog.meta("files") <= SMALL_STORE
        version, checkout = self._version(), checkout_signature(root)
        # Events have a folder for each node and month, but come only by checkouts and commits.
        unmoved = not thorough and checkout and self._quiet == (version, checkout)
        if unmoved and not any(changed_folders(root, self._library, False, layout.LIBRARY)):
            return
        self._quiet = None
        known = self._known()
        if not (listings := list(changed_folders(root, known, thorough))):
            self._quiet = (version, checkout)
            self._library = {f: m for f, m in known.items() if not f.startswith(layout.EVENTS)}
            return
        with transaction(catalog.db, wait):
            if version != self._version():  # Another process was first, and may know newer files.
                listings = list(changed_folders(root, self._known(), thorough))
            _Intake(catalog).take(listings, progress)

    def _known(self) -> dict[str, Mark]:
        return {
            path: Mark(*mark) for path, *mark in self.catalog.db.execute("SELECT * FROM folders")
        }

    def _version(self) -> object:
        """Changes when another process writes to the cache."""
        return self.catalog.db.execute("PRAGMA data_version").fetchone()


class _Intake:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.db = catalog.db
        self.growth = {"files": 0, "lessons": 0, "generation": 0}
        self.needs_fold = False

    def take(self, listings: list[Listing], progress: Progress) -> None:
        total, done = sum(len(listing.files) for listing in listings), 0
        for folder, mark, on_disk in listings:
            files = on_disk | self._stand_ins_in(folder)
            query = "SELECT name, signature FROM files WHERE folder = ?"
            before = dict(self.db.execute(query, (folder,)))
            for name in before.keys() - files.keys():
                self._forget(f"{folder}/{name}")
                self.db.execute("DELETE FROM files WHERE folder = ? AND name = ?", (folder, name))
            for position, (name, signature) in enumerate(files.items(), done):
                if signature == UNSETTLED or before.get(name) != signature:
                    self._read(folder, name, signature, known=name in before)
                    progress("Reading lessons", position, total)
            done += len(files)
            self.growth["files"] += len(files) - len(before)
            if mark:
                self.db.execute("REPLACE INTO folders VALUES (?, ?, ?)", (folder, *mark))
            else:
                self.db.execute("DELETE FROM folders WHERE path = ?", (folder,))
        if self.needs_fold:
            from misakanet.storage.catalog.refold import refold

            refold(self.catalog)
        progress("Reading lessons", total, total)
        for key, amount in self.growth.items():
            self.db.execute("UPDATE meta SET value = value + ? WHERE key = ?", (amount, key))

    def _stand_ins_in(self, folder: str) -> dict[str, str]:
        """They are listed whether or not a muted node has deleted their files."""
        query = "SELECT path, text FROM stand_ins WHERE path > ? AND path < ?"
        rows = self.db.execute(query, (f"{folder}/", f"{folder}0")) if self.catalog.muted else ()
        parts = ((path.rpartition("/"), text) for path, text in rows)
        return {name: digest(text) for (parent, _, name), text in parts if parent == folder}

    def _read(self, folder: str, name: str, signature: str, known: bool) -> None:
        path, text, problem = f"{folder}/{name}", "", ""
        try:
            stand_in = self.catalog.stand_in(path)
            text = read_file(self.catalog.root, path) if stand_in is None else stand_in
        except InvalidInput as error:
            problem = str(error)
        # A muted node's own file is read anew when it is no longer muted.
        mentions_muted = any(node in text or not node.isascii() for node in self.catalog.muted)
        content = problem or digest(text, *sorted(self.catalog.muted) if mentions_muted else ())
        query = "SELECT content FROM files WHERE folder = ? AND name = ?"
        unchanged = known and self.db.execute(query, (folder, name)).fetchone() == (content,)
        self.db.execute(
            "REPLACE INTO files VALUES (?, ?, ?, ?)", (folder, name, signature, content)
        )
        if unchanged:
            return
        if known:
            self._forget(path)
        self.growth["generation"] = 1
        try:
            if not problem and layout.is_event(path):
                self._add_event(path, text)
            elif not problem and stand_in != "":
                lesson = parse_lesson(path, text)
                if lesson.author in self.catalog.muted:
                    return
                self._add_lesson(lesson)
                if not lesson.warning and text.rstrip().endswith(lesson.body):
                    row = (
                        path,
                        content,
                        len(lesson.body),
                        json.dumps(lesson.header, ensure_ascii=False),
                    )
                    self.db.execute("INSERT INTO parsed VALUES (?, ?, ?, ?)", row)
        except InvalidInput as error:
            problem = str(error)
        if problem:
            self.db.execute("REPLACE INTO warnings VALUES (?, ?)", (path, f"skipped: {problem}"))

    def _add_event(self, path: str, text: str) -> None:
        event = parse_event(path, text)
        if event.node in self.catalog.muted:
            return
        voted = (event["id"], event["rev"]) if event.type in ("vote", "keep") else (None, None)
        row = (path, event.id, event.type, event["seq"], *voted, json.dumps(event.data))
        self.db.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        self.needs_fold |= event.type in FOLDED_TYPES
        if event.type == "skill":
            self._add_lesson(skill_lesson(event, path))

    def _add_lesson(self, lesson: Lesson) -> None:
        self._changed(lesson, 1)
        keys = (lesson.path, lesson.id, lesson.rev, lesson.slug, lesson.title_key)
        row = (*keys, _is_linked(lesson), pack(lesson))
        self.db.execute("INSERT INTO lessons VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        links = ((lesson.path, *link) for link in links_of(lesson))
        self.db.executemany("REPLACE INTO links VALUES (?, ?, ?, ?)", links)
        for alias in lesson.aliases:
            self.db.execute("REPLACE INTO aliases VALUES (?, ?)", (lesson.path, alias))
        if lesson.warning:
            self.db.execute("REPLACE INTO warnings VALUES (?, ?)", (lesson.path, lesson.warning))

    def _forget(self, path: str) -> None:
        self.growth["generation"] = 1
        lesson = self.catalog.at(path)
        event = self.db.execute("SELECT type FROM events WHERE path = ?", (path,)).fetchone()
        for table in ("lessons", "parsed", "aliases", "links", "events", "warnings"):
            self.db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))
        self.needs_fold |= bool(event and event[0] in FOLDED_TYPES)
        if lesson:
            self._changed(lesson, -1)

    def _changed(self, lesson: LessonInfo, growth: int) -> None:
        """Call while the lesson has no row. Most lessons bear on no other, and need no fold."""
        self.growth["lessons"] += growth
        self.db.execute("REPLACE INTO unindexed VALUES (?)", (lesson.path,))
        self.needs_fold = (
            self.needs_fold
            or _is_linked(lesson)
            or self._any("lessons", "title_key", [lesson.title_key])
            or self._any("watched", "name", (lesson.id, lesson.rev, lesson.path, *lesson.aliases))
        )

    def _any(self, table: str, column: str, values: Iterable[str]) -> bool:
        query = f"SELECT 1 FROM {table} WHERE {column} = ? LIMIT 1"
        return any(self.db.execute(query, (value,)).fetchone() for value in values)


def _is_linked(lesson: LessonInfo) -> bool:
    return bool(lesson.alternative_of or lesson.superseded_by or lesson.kind == "skill")
