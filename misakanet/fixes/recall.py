"""Which earlier fix fits an error, and which ones a new session should be warned of."""

from collections.abc import Iterable
from typing import NamedTuple

from misakanet.fixes.faults import QUOTING, Fault, paths_in
from misakanet.fixes.fix import Fix, Way
from misakanet.fixes.remedies import CHANGED, RETRIED, without_value


class Recalled(NamedTuple):
    fix: Fix
    way: Way


def fitting(fault: Fault, project: str, known: Iterable[Fix]) -> list[Recalled]:
    """The ways that are meant for this error, best first, and also those that were dropped."""
    found = [
        Recalled(fix, way) for fix in known for way in fix.ways if _fits(fault, project, fix, way)
    ]
    return sorted(found, key=lambda each: (each.fix.id == fault.id, each.way.rank), reverse=True)


def recall(fault: Fault, project: str, known: Iterable[Fix]) -> Recalled | None:
    found = fitting(fault, project, known)
    return next((e for e in found if not (e.way.is_dropped or is_in_use(e.way, fault))), None)


def is_in_use(way: Way, fault: Fault) -> bool:
    """Whether the command that failed already has the form which this way advises."""
    remedy = way.remedy
    words = {without_value(word) for each in fault.suspects for word in (*each.prefix, *each.words)}
    is_changed = remedy.kind == CHANGED and bool(remedy.added)
    return is_changed and words.issuperset(remedy.added) and words.isdisjoint(remedy.removed)


def _fits(fault: Fault, project: str, fix: Fix, way: Way) -> bool:
    remedy, is_here = way.remedy, project in way.projects
    is_same_program = way.program in fault.programs or fault.kind == QUOTING
    if remedy.places:
        is_there = any(place in fault.message[0].lower() for place in remedy.places)
        return is_here and is_there and (fix.id == fault.id or not remedy.is_about_a_name)
    if fix.id == fault.id:
        return is_here or (is_same_program and not remedy.is_local)
    # The same words about another name: a build that was stale for one export is for the next.
    is_general = not remedy.is_about_a_name and remedy.kind != RETRIED
    return is_here and is_general and is_same_program and _ends(fault.message) == _ends(fix.message)


def _ends(message: tuple[str, ...]) -> list[list[str]]:
    """The ends of its paths, which are the same in every clone."""
    return [path.split("/")[-2:] for path in paths_in(message[0])]


def worth_a_warning(project: str, recent: Iterable[tuple[Fix, int]]) -> list[Recalled]:
    """Faults that recur here, or in several projects. Each comes with its sessions in this one."""
    found = []
    for fix, _ in sorted(recent, key=lambda each: (each[1], each[0].seen), reverse=True):
        is_of_the_machine = len(fix.projects) > 1
        if fix.seen < 2 or not (is_of_the_machine or project in fix.projects):
            continue
        ways = (
            way
            for way in fix.ways
            if not way.is_dropped and (project in way.projects or not way.remedy.is_local)
        )
        # Nobody is there to weigh a risky step, as the agent takes a briefing on trust.
        if (way := max(ways, key=lambda way: way.rank, default=None)) and not way.risks:
            found.append(Recalled(fix, way))
    return sorted(found, key=lambda each: each.way.remedy.kind == RETRIED)
