"""Questions about the repo's lessons, events and cases, answered from the cache."""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from misakanet.errors import InvalidInput
from misakanet.model.events import ANSWERED, Event, in_order
from misakanet.model.lesson import RETIRED_STATUSES, Lesson, LessonInfo, fork_id, parse_lesson
from misakanet.model.standing import Standing, own_standing
from misakanet.model.text import digest
from misakanet.storage.lesson_files import read_file, read_lesson

if TYPE_CHECKING:
    from misakanet.model.case import Case

_FIELDS = tuple(LessonInfo.__dataclass_fields__)
_TUPLES = [name for name, field in LessonInfo.__dataclass_fields__.items() if field.default == ()]
AMONG = "IN (SELECT value FROM json_each(?))"
# A node that pushes an absurd `seq` must not use up everyone's numbers.
_SANE_SEQ = 2**52
_VALUES = attrgetter(*_FIELDS)
UNICODE_JSON = json.JSONEncoder(ensure_ascii=False)


def pack(lesson: LessonInfo) -> str:
    return UNICODE_JSON.encode(_VALUES(lesson))


@lru_cache(maxsize=1000)
def _unpack(packed: str) -> LessonInfo:
    # A frozen dataclass's own constructor costs three times this, for each candidate of a search.
    lesson = object.__new__(LessonInfo)
    vars(lesson).update(_fields(packed))
    return lesson


def _fields(packed: str) -> dict[str, Any]:
    fields = dict(zip(_FIELDS, json.loads(packed), strict=True))
    for name in _TUPLES:
        fields[name] = tuple(fields[name])
    return fields


class Known(NamedTuple):
    """What the catalog has of a lesson. With it, any process can read the file without parsing."""

    path: str
    info: str
    content: str | None
    body_chars: int
    header: str
    stand_in: str | None

    def read(self, root: Path) -> Lesson | None:
        if self.stand_in:
            return parse_lesson(self.path, self.stand_in)
        with suppress(InvalidInput):
            if self.content and digest(text := read_file(root, self.path)) == self.content:
                lesson = object.__new__(Lesson)
                body = text.rstrip()[-self.body_chars :] if self.body_chars else ""
                more = {"body": body, "header": json.loads(self.header), "warning": ""}
                vars(lesson).update(_fields(self.info), **more)
                return lesson
        return read_lesson(root, self.path)

    def without_text(self) -> Lesson:
        return Lesson(**_fields(self.info))


class Catalog:
    """Read-only. `refresh.Refresher` brings it up to date with the work tree."""

    def __init__(self, root: Path, db: sqlite3.Connection) -> None:
        self.root = root
        self.db = db
        self.own_events: Sequence[Event] = ()
        """For a followed store: this user's votes on its lessons, which are kept elsewhere."""
        self.muted: frozenset[str] = frozenset()

    def meta(self, key: str) -> Any:
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    @property
    def stamp(self) -> str:
        """Changes whenever a lesson or an event does."""
        return f"{self.meta('token')}-{self.meta('generation')}"

    def where(self, condition: str, *values: Any) -> list[LessonInfo]:
        rows = self.db.execute(f"SELECT info FROM lessons WHERE {condition} ORDER BY path", values)
        return [_unpack(packed) for (packed,) in rows]

    def lessons(self) -> Iterator[LessonInfo]:
        """Every lesson, reference document and skill version, by path."""
        after = ""
        while rows := self.db.execute(
            "SELECT path, info FROM lessons WHERE path > ? ORDER BY path LIMIT 2000", (after,)
        ).fetchall():
            yield from (_unpack(packed) for _, packed in rows)
            after = rows[-1][0]

    def skill_versions(self) -> list[LessonInfo]:
        """Every submission of a skill, current or not."""
        return [each for each in self.where("linked") if each.kind == "skill"]

    def fingerprints(self) -> dict[str, int]:
        """For each path, a number that changes with the lesson. Valid within this process."""
        return {
            path: hash(info) for path, info in self.db.execute("SELECT path, info FROM lessons")
        }

    def file_marks(self) -> dict[str, int]:
        """As `fingerprints`, but it changes with any key of the header too."""
        query = (
            "SELECT path, info, content FROM lessons LEFT JOIN parsed USING (path) ORDER BY path"
        )
        return {row[0]: hash(row) for row in self.db.execute(query)}

    def among(self, column: str, values: Collection[str]) -> list[LessonInfo]:
        """The lessons whose `path`, `id`, `rev`, `slug` or `title_key` is one of `values`."""
        return self.where(f"{column} {AMONG}", json.dumps(list(values))) if values else []

    def at(self, path: str) -> LessonInfo | None:
        return next(iter(self.where("path = ?", path)), None)

    def named(self, ids: Collection[str]) -> list[LessonInfo]:
        """By id or alias."""
        names = json.dumps(list(ids))
        return self.where(
            f"id {AMONG} OR path IN (SELECT path FROM aliases WHERE name {AMONG})", names, names
        )

    def read(self, path: str) -> Lesson | None:
        """The lesson as its file is now. One that is as we last saw it is not parsed again."""
        found = self.known([path]) or [Known(path, "", None, 0, "", self.stand_in(path))]
        return found[0].read(self.root)

    def known(self, paths: Collection[str]) -> list[Known]:
        """Those of these paths that are lessons, in order."""
        rows = self.db.execute(
            "SELECT path, info, content, coalesce(body_chars, 0), header FROM lessons "
            f"LEFT JOIN parsed USING (path) WHERE path {AMONG} ORDER BY path",
            (json.dumps(list(paths)),),
        )
        return [Known._make((*row, self.stand_in(row[0]))) for row in rows.fetchall()]

    def stand_in(self, path: str) -> str | None:
        """What the file was before a muted node changed it: empty if it was not there."""
        query = "SELECT text FROM stand_ins WHERE path = ?"
        row = self.db.execute(query, (path,)).fetchone() if self.muted else None
        return row[0] if row else None

    def standing(self, lesson: LessonInfo) -> Standing:
        row = self.db.execute(
            "SELECT state, leads_to, case_id, sources FROM standings WHERE path = ?", (lesson.path,)
        ).fetchone()
        return Standing(*row) if row else own_standing(lesson)

    def standings_of(self, lessons: Sequence[LessonInfo]) -> dict[str, Standing]:
        """`standing` for each, by path, in one query."""
        query = f"SELECT path, state, leads_to, case_id, sources FROM standings WHERE path {AMONG}"
        rows = self.db.execute(query, (json.dumps([each.path for each in lessons]),))
        stored = {path: Standing(*row) for path, *row in rows}
        return {each.path: stored.get(each.path) or own_standing(each) for each in lessons}

    def standings(self) -> dict[str, Standing]:
        """By path, where it differs from the lesson's own standing."""
        rows = self.db.execute("SELECT path, state, leads_to, case_id, sources FROM standings")
        return {path: Standing(*row) for path, *row in rows}

    def live_counts(self) -> Counter[str]:
        """How many lessons of each kind are live."""
        kind, status = (f"json_extract(info, '$[{_FIELDS.index(e)}]')" for e in ("kind", "status"))
        query = (
            f"SELECT {kind}, count(*) FROM lessons LEFT JOIN standings USING (path) "
            f"WHERE coalesce(state = 'live', {status} NOT {AMONG}) GROUP BY 1"
        )
        return Counter(dict(self.db.execute(query, (json.dumps(list(RETIRED_STATUSES)),))))

    def superseded_for(self, path: str) -> list[LessonInfo]:
        """The lessons that were retired in favour of this one."""
        led = "SELECT path FROM standings WHERE leads_to = ? AND state = 'superseded'"
        return [each for each in self.where(f"path IN ({led})", path) if each.kind != "skill"]

    def events(self, *types: str) -> list[Event]:
        """The valid events of these types, or of all, in their logical order."""
        condition, values = (f"type {AMONG}", [json.dumps(types)]) if types else ("1", [])
        rows = self.db.execute(f"SELECT id, data FROM events WHERE {condition}", values)
        own = (event for event in self.own_events if event.type in types)
        return in_order([*(Event(name, json.loads(data)) for name, data in rows), *own])

    def event_paths(self) -> frozenset[str]:
        return frozenset(path for (path,) in self.db.execute("SELECT path FROM events"))

    def events_at(self, paths: Collection[str]) -> list[Event]:
        query = f"SELECT id, data FROM events WHERE path {AMONG}"
        rows = self.db.execute(query, (json.dumps(list(paths)),))
        return in_order(Event(name, json.loads(data)) for name, data in rows)

    def votes(self, lessons: Sequence[LessonInfo]) -> dict[str, list[Event]]:
        """Each lesson's votes, by path: those on its text, and those on its earlier texts.

        A flag that a person has answered is marked as `ANSWERED`.
        """
        by_name: dict[str, list[LessonInfo]] = {}
        for lesson in lessons:
            for name in {*lesson.revs, lesson.version_id, *lesson.aliases}:
                by_name.setdefault(name, []).append(lesson)
        names = json.dumps(list(by_name))
        rows = self.db.execute(
            f"SELECT type, id, subject, rev, data FROM events WHERE subject {AMONG} "
            f"UNION SELECT type, id, subject, rev, data FROM events WHERE rev {AMONG}",
            (names, names),
        ).fetchall()
        answered = {
            flag for row in rows if row[0] == "keep" for flag in json.loads(row[4])["flags"]
        }
        found: dict[str, list[Event]] = {lesson.path: [] for lesson in lessons}
        own = [(e.id, e["id"], e["rev"], e.render()) for e in self.own_events if e.type == "vote"]
        for event_id, subject, rev, data in (*(row[1:] for row in rows if row[0] == "vote"), *own):
            owners = by_name.get(rev, [])
            earlier = [lesson for lesson in by_name.get(subject, ()) if rev not in lesson.revs]
            # A text that a merge moved to a sibling took its votes along.
            if earlier and not self.where("id = ?", fork_id(subject, rev)):
                owners = owners + earlier
            for lesson in owners:
                same_text = {"rev": lesson.rev} if rev == lesson.former_rev != "" else {}
                vote = json.loads(data) | same_text
                vote[ANSWERED] = event_id in answered and vote["value"] != "confirm"
                found[lesson.path].append(Event(event_id, vote))
        return found

    def last_seq(self) -> int:
        query = "SELECT coalesce(max(seq), 0) FROM events WHERE seq < ?"
        return int(self.db.execute(query, (_SANE_SEQ,)).fetchone()[0])

    def cases(self) -> "list[Case]":
        from misakanet.model.case import Case

        rows = self.db.execute("SELECT data FROM cases ORDER BY id")
        return [Case.from_json(json.loads(data)) for (data,) in rows]

    def records(self) -> dict[str, tuple[int, int]]:
        """Each node's wins and losses."""
        stored = json.loads(self.meta("records") or "{}")
        return {node: (wins, losses) for node, (wins, losses) in stored.items()}

    def warnings(self) -> list[tuple[str, str]]:
        """Files that were skipped or only partly understood, and why."""
        return self.db.execute("SELECT path, message FROM warnings ORDER BY path").fetchall()

    def repeated(self, column: str) -> list[LessonInfo]:
        """The lessons that share their `id` or `title_key` with another."""
        shared = f"SELECT {column} FROM lessons GROUP BY {column} HAVING count(*) > 1"
        return self.where(f"{column} IN ({shared})")
