"""A turn ends: ask the agent, once, to make a lesson of a fix that has earned it."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from misakanet.agents.hook.debug import explain
from misakanet.agents.hosts.host import HostEvent
from misakanet.storage.memory.database import memory_file, transaction
from misakanet.storage.memory.sessions import editing, has_met_a_fix, peek

if TYPE_CHECKING:
    from misakanet.fixes.fix import Fix
    from misakanet.node import Node


def on_turn_end(open_node: Callable[[], "Node"], event: HostEvent) -> str:
    name = event.parent_session
    if (
        not (name and memory_file().exists() and has_met_a_fix(name))
        or peek(name).was_asked_to_share
    ):
        explain("silent: this session has met no fix, or was asked already")
        return ""
    from misakanet.storage.memory.fixes import FixTable

    with transaction(write=False) as database:
        met = [each for each in FixTable(database).met_in(name) if _has_earned_it(*each)]
    request = _first_request(open_node(), name, met) if met else ""
    if not request:
        explain("silent: no fix is proven or hard-won, and new to the team")
    return request


def _first_request(node: "Node", name: str, met: "list[tuple[Fix, str]]") -> str:
    from misakanet.agents.hook.fix_words import request_to_share

    if not node.is_ready():
        return ""
    for fix, tried in sorted(met, key=lambda each: (not each[1], -each[0].seen)):
        disputes = tried if tried and node.holds(tried) else ""
        if (
            _has_earned_it(fix, disputes)
            and node.should_offer(fix, bool(disputes))
            and _claim(name, fix)
        ):
            return request_to_share(fix, disputes)
    return ""


def _has_earned_it(fix: "Fix", disputes: str) -> bool:
    return (
        fix.may_be_shared
        and not fix.was_offered
        and (fix.is_proven or fix.was_hard or bool(disputes))
    )


def _claim(name: str, fix: "Fix") -> bool:
    """False if another hook was first, for this session or for this fix."""
    from misakanet.storage.memory.fixes import FixTable

    with transaction() as database, editing(database, name) as session:
        table = FixTable(database)
        current = [each for each in table.named(fix.id) if not each.was_offered]
        if session.was_asked_to_share or not current:
            return False
        session.was_asked_to_share = True
        table.save(replace(current[0], was_offered=True))
    return True
