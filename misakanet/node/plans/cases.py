"""Plans that open, settle, reopen or announce a case."""

from collections.abc import Collection, Mapping
from typing import Any

from misakanet.errors import InvalidInput, StaleVerdict
from misakanet.model.case import Case
from misakanet.node.plans import neighbours
from misakanet.node.plans.change import Change
from misakanet.node.plans.editing import check_unchanged
from misakanet.orchestrator.arbitration_queue import ArbitrationQueue
from misakanet.storage.catalog import Catalog
from misakanet.storage.catalog.lookup import read_live


def plan_dispute(
    catalog: Catalog, first: str, second: str, note: str, expected_rev: str | None = None
) -> tuple[Change, str]:
    """Also gives the first lesson's path, by which the case is found afterwards."""
    a, b = read_live(catalog, first), read_live(catalog, second)
    check_unchanged(a, expected_rev)
    if a.path == b.path:
        raise InvalidInput("Those are the same lesson. Name two that disagree.")
    cases = ArbitrationQueue(catalog.cases()).cases(include_resolved=True)
    shared = next((case for case in cases if {a.path, b.path} <= paths_in(case)), None)
    if shared and not shared.pending:
        raise InvalidInput(
            f"{shared.id} has settled these two. Run `misaka cases reopen {shared.id}`."
        )
    change = Change(catalog.root, f"Dispute: {a.title}")
    if not shared:
        change.record([neighbours.dispute(change, a, b, note)])
    return change, a.path


def plan_verdict(
    catalog: Catalog, name: str, winner: str, judge: str, notes: str, seen: Collection[str] | None
) -> tuple[Change, Case]:
    queue = ArbitrationQueue(catalog.cases())
    case, verdict = queue.get(name), queue.verdict(name, winner, judge, notes, seen)
    message = f"Resolve {case.id}: {verdict['winner'] or verdict['outcome']}"
    return _naming_versions(catalog, case, message, verdict), case


def plan_reopening(
    catalog: Catalog, name: str, seen: Collection[str] | None = None
) -> tuple[Change, Case]:
    queue = ArbitrationQueue(catalog.cases())
    case = queue.get(name)
    if seen is not None and set(seen) != set(case.verdicts):
        raise StaleVerdict(f"{case.id} has changed since it was shown. Look at it again.")
    change = Change(catalog.root, f"Reopen {case.id}")
    change.record([queue.reopening(name)])
    return change, case


def plan_announcement(
    catalog: Catalog, case: Case, channel: str, message: str, extra: Mapping[str, Any]
) -> tuple[Change, Case]:
    event = {**extra, **case.to_event(), "type": "announce", "channel": channel, "message": message}
    return _naming_versions(catalog, case, f"Announce {case.id}", event), case


def paths_in(case: Case) -> set[str]:
    return {version.path for version in case.versions}


def _naming_versions(
    catalog: Catalog, case: Case, message: str, event: Mapping[str, Any]
) -> Change:
    change = Change(catalog.root, message)
    for lesson in catalog.among("path", paths_in(case)):
        change.name(lesson)
    change.record([event])
    return change
