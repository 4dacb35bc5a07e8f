"""The faults that were met here, each with its sessions and its fixes."""

import json
import sqlite3
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from misakanet.fixes.faults import Fault
from misakanet.fixes.fix import Fix, Way, first_met, with_miss, with_success
from misakanet.fixes.recall import fitting, is_in_use
from misakanet.fixes.remedies import Remedy
from misakanet.fixes.tracking import Attempt, OpenFailure, Step
from misakanet.model.lesson import format_seconds
from misakanet.model.text import digest
from misakanet.storage.memory.database import memory_file, transaction, trim
from misakanet.storage.memory.sessions import as_tuples

_STORED = ("message", "first_command", "first_project", "ways", "was_hard", "was_offered", "lesson")


class Occasion(NamedTuple):
    """When and where a call was made."""

    session: str
    """The host's id, which subagents share with their parent."""
    project: str
    repo: str
    """The knowledge repo that was in use."""
    at: float


class FixTable:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database

    def all(self) -> list[Fix]:
        """The most frequent first, fixed or not."""
        return sorted(self._select("1"), key=lambda fix: (fix.seen, fix.last_seen), reverse=True)

    def named(self, prefix: str) -> list[Fix]:
        return self._select("is_fixed AND substr(id, 1, ?) = ?", len(prefix), prefix)

    def like(self, fault: Fault) -> list[Fix]:
        """Those with a fix that are this fault, or are worded as one of its lines is."""
        among = "id = ? OR shape IN (SELECT value FROM json_each(?))"
        return self._select(f"is_fixed AND ({among})", fault.id, json.dumps(fault.shapes))

    def met_in(self, session: str) -> list[tuple[Fix, str]]:
        """Each with the lesson, if any, that was tried for it there and did not work."""
        query = "SELECT fault, disputes FROM sightings WHERE session = ? ORDER BY at DESC"
        rows = self._db.execute(query, (digest(session),)).fetchall()
        return [(fix, lesson) for name, lesson in rows for fix in self.named(name)]

    def recurring(self, project: str, since: float) -> list[tuple[Fix, int]]:
        """Those with a fix that were last met after that time, with their sessions in a project."""
        rows = self._db.execute(
            "SELECT fault, sum(project = ?) FROM sightings JOIN faults ON id = fault "
            "WHERE is_fixed AND last >= ? GROUP BY fault HAVING count(*) > 1",
            (project, since),
        ).fetchall()
        return [(fix, here) for name, here in rows for fix in self.named(name)]

    def met_with(self, repo: str) -> list[Fix]:
        """Those that were met while this knowledge repo was in use."""
        return self._select("is_fixed AND id IN (SELECT fault FROM sightings WHERE repo = ?)", repo)

    def record(self, step: Step, occasion: Occasion) -> None:
        """Count what one call showed. Nothing counts twice, whoever reports it."""
        for attempt in step.attempts:
            self._count(attempt, occasion)
        if not (step.fault and step.fault.reusable):
            return
        self._sight(self._own(step.fault, occasion.project).id, occasion)
        fits = fitting(step.fault, occasion.project, self.like(step.fault))
        for fix, _ in fits[:1]:
            self._sight(fix.id, occasion)
        for fix, way in fits if step.is_new else ():
            if is_in_use(way, step.fault) and self._is_first(
                occasion.session, fix.id, way.remedy.key
            ):
                self.save(with_miss(self.named(fix.id)[0], way.remedy.key))
        trim(self._db, "faults", "sightings", "counted")

    def first_session_of(self, call: str, occasion: Occasion) -> str:
        """A session that was forked or resumed begins with a copy of another's calls."""
        name = digest(call, repr(occasion.at))
        self._db.execute("INSERT OR IGNORE INTO counted VALUES (?, ?)", (name, occasion.session))
        row = self._db.execute("SELECT session FROM counted WHERE id = ?", (name,)).fetchone()
        return str(row[0])

    def note_dispute(self, failure: OpenFailure, session: str, lesson: str) -> None:
        fits = fitting(failure.fault, failure.project, self.like(failure.fault))
        self._db.execute(
            "UPDATE sightings SET disputes = ? WHERE fault = ? AND session = ?",
            (lesson, fits[0].fix.id if fits else "", digest(session)),
        )

    def save(self, fix: Fix) -> None:
        data = json.dumps({name: getattr(fix, name) for name in _STORED})
        row = (bool(fix.ways), data, fix.id)
        self._db.execute("UPDATE faults SET is_fixed = ?, data = ? WHERE id = ?", row)

    def forget(self, fix: Fix) -> None:
        self._db.execute("DELETE FROM faults WHERE id = ?", (fix.id,))

    def _count(self, attempt: Attempt, occasion: Occasion) -> None:
        failure, remedy = attempt.failure, attempt.remedy
        if not remedy:
            return
        outcome = (remedy.key, str(attempt.worked))
        # Some hosts give a hook no id for a call, so `learn` cannot tell which ones were counted.
        unnamed = (occasion.session, "unnamed", failure.fault.id, *outcome)
        if not failure.call:
            self._is_first(*unnamed)
        elif self._is_counted(*unnamed) or not self._is_first(
            occasion.session, failure.call, *outcome
        ):
            return
        fits = fitting(failure.fault, failure.project, self.like(failure.fault))
        known = next((fix for fix, way in fits if way.remedy.key == remedy.key), None)
        if attempt.worked:
            fix = known or self._own(failure.fault, failure.project)
            fix = with_success(fix, failure.fault, remedy, failure.call, failure.project)
            self.save(replace(fix, was_hard=fix.was_hard or attempt.was_hard))
            self._sight(fix.id, occasion._replace(project=failure.project))
        elif known:
            self.save(with_miss(known, remedy.key))

    def _is_counted(self, *parts: str) -> bool:
        row = self._db.execute("SELECT 1 FROM counted WHERE id = ?", (digest(*parts),))
        return bool(row.fetchone())

    def _is_first(self, *what: str) -> bool:
        query = "INSERT OR IGNORE INTO counted VALUES (?, '')"
        return bool(self._db.execute(query, (digest(*what),)).rowcount)

    def _own(self, fault: Fault, project: str) -> Fix:
        if found := self._select("id = ?", fault.id):
            return found[0]
        self._db.execute("INSERT INTO faults VALUES (?, ?, 0, 0, '')", (fault.id, fault.shapes[0]))
        fix = first_met(fault, project)
        self.save(fix)
        return fix

    def _sight(self, name: str, occasion: Occasion) -> None:
        session, project, repo, at = occasion
        self._db.execute(
            "INSERT OR IGNORE INTO sightings (fault, session, project, repo, at) "
            "VALUES (?, ?, ?, ?, ?)",
            (name, digest(session), project, repo, at),
        )
        self._db.execute("UPDATE faults SET last = max(last, ?) WHERE id = ?", (at, name))

    def _select(self, condition: str, *values: Any) -> list[Fix]:
        rows = self._db.execute(f"SELECT id, last, data FROM faults WHERE {condition}", values)
        return [self._fix(*row) for row in rows.fetchall()]

    def _fix(self, name: str, last: float, data: str) -> Fix:
        stored = {key: as_tuples(value) for key, value in json.loads(data).items()}
        stored["ways"] = tuple(Way(Remedy(*way[0]), *way[1:]) for way in stored["ways"])
        counts = self._db.execute(
            "SELECT project, count(*) FROM sightings WHERE fault = ? "
            "GROUP BY project ORDER BY count(*) DESC",
            (name,),
        ).fetchall()
        return Fix(
            name,
            seen=sum(count for _, count in counts),
            projects=tuple(project for project, _ in counts),
            last_seen=format_seconds(last),
            **stored,
        )


def stored_fixes(choose: Callable[[FixTable], list[Fix]]) -> list[Fix]:
    """Read some fixes, without making the file if there is none."""
    if not memory_file().exists():
        return []
    with transaction(write=False) as database:
        return choose(FixTable(database))
