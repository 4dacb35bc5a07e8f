"""What this machine knows about one fault: how often it came, and each way that was tried."""

import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from misakanet.fixes.credentials import is_about_access
from misakanet.fixes.faults import Fault
from misakanet.fixes.remedies import RETRIED, Remedy, command_text
from misakanet.model.ids import short_hash

_MOST_WAYS = 6
_MOST_MISSES_IN_A_ROW = 3
_KEPT_PROJECTS = 20
_COMMAND_CHARS = 200
_RISKY = {
    "skips a safety check": r"--no-verify\b|--break-system-packages|chmod (?:-R )?0?777|HUSKY=0"
    r"|-DskipTests|--deselect\b",
    "discards work": r"git (?:stash (?:drop|clear)|reset --hard|checkout (?:-- )?\.(?:`| ))",
}


class Way(NamedTuple):
    """A remedy with its record."""

    remedy: Remedy
    call: str
    """The host's id of the failed call that it was learnt from."""
    command: str
    program: str
    projects: tuple[str, ...]
    worked: int = 1
    missed: int = 0
    missed_in_a_row: int = 0

    @property
    def is_dropped(self) -> bool:
        """One that has often worked is given one more chance."""
        return self.missed_in_a_row >= min(_MOST_MISSES_IN_A_ROW, self.worked + 1)

    @property
    def rank(self) -> tuple[bool, int]:
        return self.remedy.kind != RETRIED, self.worked - self.missed

    @property
    def record(self) -> str:
        if self.missed:
            return f"worked {self.worked} of {self.worked + self.missed} times"
        return "worked once" if self.worked == 1 else f"worked {self.worked} times"

    @property
    def risks(self) -> tuple[str, ...]:
        from misakanet.orchestrator.risky_advice import risks_in

        text = self.remedy.text
        return (*risks_in(text), *(risk for risk, form in _RISKY.items() if re.search(form, text)))


@dataclass(frozen=True)
class Fix:
    """An error that was met on this machine, and what made it go away. It is private."""

    id: str
    message: tuple[str, ...]
    first_command: str
    first_project: str
    """Where `message` is from."""
    ways: tuple[Way, ...] = ()
    seen: int = 0
    """In how many sessions."""
    projects: tuple[str, ...] = ()
    """Where it was met, the most frequent first."""
    last_seen: str = ""
    was_hard: bool = False
    was_offered: bool = False
    lesson: str = ""
    """The id of the lesson that was made from it."""

    @property
    def best(self) -> Way | None:
        """None until it has been fixed, and again once every way has stopped working."""
        live = (way for way in self.ways if not way.is_dropped)
        return max(live, key=lambda way: way.rank, default=None)

    @property
    def short_id(self) -> str:
        return short_hash(self.id)

    @property
    def error(self) -> str:
        return self.message[0]

    @property
    def command(self) -> str:
        return self.best.command if self.best else self.first_command

    @property
    def fix(self) -> str:
        return self.best.remedy.text if self.best else ""

    @property
    def worked(self) -> int:
        return self.best.worked if self.best else 0

    @property
    def is_proven(self) -> bool:
        """Whether it has worked again since it was found, and the fault is not one session's."""
        return self.worked > 1 and self.seen > 1

    @property
    def may_go_unasked(self) -> bool:
        """Someone should read a fix that is risky, or that is for a login, before it is shared."""
        is_safe = bool(self.best and not self.best.risks) and not is_about_access(self.message)
        return is_safe and self.is_proven and self.may_be_shared

    @property
    def may_be_shared(self) -> bool:
        """A retry teaches nobody a cause, and a folder of this machine is on no other."""
        if not self.best or self.lesson:
            return False
        return self.best.remedy.kind != RETRIED and not re.match(r"Run `cd [/~]\S*`", self.fix)

    def to_json(self) -> dict[str, Any]:
        best = self.best
        return {
            "id": self.id,
            "error": self.error,
            "command": self.command,
            "fix": self.fix,
            "seen": self.seen,
            "worked": self.worked,
            "project": best.projects[0] if best else "".join(self.projects[:1]),
            "call": best.call if best else "",
            "missed": best.missed if best else 0,
            "proven": self.is_proven,
            "risks": list(best.risks) if best else [],
            "projects": list(self.projects),
            "last_seen": self.last_seen,
            "lesson": self.lesson or None,
        }


def first_met(fault: Fault, project: str) -> Fix:
    return Fix(fault.id, fault.message, failed_command(fault), project)


def failed_command(fault: Fault) -> str:
    return " && ".join(command_text(each, limit=_COMMAND_CHARS) for each in fault.suspects[-2:])


def with_success(fix: Fix, fault: Fault, remedy: Remedy, call: str, project: str) -> Fix:
    known = next((way for way in fix.ways if way.remedy.key == remedy.key), None)
    if not known:
        kept = sorted(fix.ways, key=lambda way: way.rank, reverse=True)[: _MOST_WAYS - 1]
        new = Way(remedy, call, failed_command(fault), fault.program, (project,))
        if not kept:
            return replace(fix, ways=(new,), message=fault.message, first_project=project)
        return replace(fix, ways=(*kept, new))
    projects = tuple(dict.fromkeys((*known.projects, project)))[:_KEPT_PROJECTS]
    counted = known._replace(worked=known.worked + 1, missed_in_a_row=0, projects=projects)
    return replace(fix, ways=tuple(counted if way is known else way for way in fix.ways))


def with_miss(fix: Fix, key: str) -> Fix:
    def counted(way: Way) -> Way:
        return way._replace(missed=way.missed + 1, missed_in_a_row=way.missed_in_a_row + 1)

    return replace(fix, ways=tuple(counted(w) if w.remedy.key == key else w for w in fix.ways))
