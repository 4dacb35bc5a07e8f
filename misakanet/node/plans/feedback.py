"""Plans that record how a skill worked, and which skills a node has."""

from difflib import get_close_matches
from typing import Any

from misakanet.model.text import one_line
from misakanet.node.plans.change import Change
from misakanet.orchestrator.skill_weights import report_keys, usage_by_skill
from misakanet.storage.catalog import Catalog


def plan_feedback(catalog: Catalog, fields: dict[str, Any], node: str) -> tuple[Change, str]:
    """Also gives the skill's id as it is recorded, which is after redaction."""
    change = Change(catalog.root)
    event = change.clean({"type": "feedback", **fields})
    change.message = f"Report {event['result']} with {event['skill']}"
    change.record([] if _is_repeat(catalog, event, node) else [event])
    return change, event["skill"]


def unknown_skill_note(catalog: Catalog, skill: str) -> str:
    """Empty for a skill that was submitted or is in an inventory. Feedback may repeat a typo."""
    usage = usage_by_skill(catalog.events("inventory", "skill", "skill_remove"))
    submitted = (each.id for each in catalog.skill_versions() if catalog.standing(each).live)
    known = {*submitted, *usage}
    if skill in known:
        return ""
    close = get_close_matches(skill, sorted(known), n=1)
    advice = f"Did you mean {one_line(close[0])}?" if close else "See `misaka skill list`."
    return f"No such skill is known here. {advice}"


def plan_inventory(catalog: Catalog, fields: dict[str, Any], node: str) -> Change:
    change = Change(catalog.root, f"Report the skills of {node}")
    event = change.clean({"type": "inventory", **fields})
    usage = usage_by_skill(catalog.events("feedback", "inventory", "skill", "skill_remove"))
    held = dict.fromkeys(event["skills"], True) | dict.fromkeys(event["removed"], False)
    known = {id: each.holders.get(node) for id, each in usage.items()}
    # An inventory with an origin is always kept, or replaying it could undo a later one.
    is_news = "origin" in event or any(known.get(id) != has for id, has in held.items())
    change.record([event] if is_news and not _is_repeat(catalog, event, node) else [])
    return change


def _is_repeat(catalog: Catalog, event: dict[str, Any], node: str) -> bool:
    keys = report_keys(node, event)
    earlier = catalog.events("feedback", "inventory") if keys else []
    return any(keys & report_keys(each.node, each.data) for each in earlier)
