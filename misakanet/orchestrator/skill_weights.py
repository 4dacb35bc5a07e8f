"""How well each skill works and who has it, from feedback and inventories."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import fsum
from typing import Any

from misakanet.model.events import Event, in_order

SCORES = {"success": 1.0, "partial": 0.5, "failure": -0.2}
UNTRIED = 0.3


@dataclass
class Usage:
    """What the reports say about one skill."""

    feedback: list[Event] = field(default_factory=list)
    holders: dict[str, bool] = field(default_factory=dict)
    """By node: whether its last inventory that names the skill has it."""

    @property
    def deprecated(self) -> bool:
        """Removed, and no other node still lists it."""
        return bool(self.holders) and not any(self.holders.values())

    @property
    def weight(self) -> float:
        return 0.0 if self.deprecated else mean_score(self.feedback)

    def attributes(self) -> dict[str, Any]:
        results = Counter(event["result"] for event in self.feedback)
        counts = {result: results[result] for result in SCORES}
        return {"weight": self.weight, **counts} | (
            {"status": "deprecated"} if self.deprecated else {}
        )


def mean_score(feedback: Sequence[Event]) -> float:
    scores = [SCORES[event["result"]] for event in feedback]
    return round(fsum(scores) / len(scores), 4) if scores else UNTRIED


def report_keys(node: str, data: dict[str, Any]) -> set[tuple[str, ...]]:
    """Two reports that share a key are the same report."""
    keys: set[tuple[str, ...]] = set()
    if origin := data.get("origin"):
        keys.add(("origin", str(origin)))
    if data["type"] == "feedback" and (session := data.get("session")):
        keys.add(("session", node, str(session), data["skill"]))
    return keys


def without_repeats(events: Iterable[Event]) -> list[Event]:
    """In order. Two clones may each record one report before they meet; the first counts."""
    seen: set[tuple[str, ...]] = set()
    kept = []
    for event in in_order(events):
        keys = (
            report_keys(event.node, event.data)
            if event.type in ("feedback", "inventory")
            else set()
        )
        if not keys & seen:
            kept.append(event)
        seen |= keys
    return kept


def usage_by_skill(events: Iterable[Event]) -> dict[str, Usage]:
    """Every skill that a report names. `skill remove` forgets what came before it."""
    usage: dict[str, Usage] = defaultdict(Usage)
    for event in without_repeats(events):
        if event.type == "feedback":
            usage[event["skill"]].feedback.append(event)
            for other in event["related"]:
                usage.setdefault(other, Usage())
        elif event.type == "inventory":
            for skill in (*event["skills"], *event["removed"]):
                usage[skill].holders[event.node] = skill not in event["removed"]
        elif event.type == "skill_remove":
            usage.pop(event["id"], None)
        elif event.type == "skill" and event["id"] in usage and usage[event["id"]].deprecated:
            usage[event["id"]].holders.clear()
    return dict(usage)


def pooled(usages: Sequence[Usage]) -> Usage:
    """The usage of skills that were merged into one."""
    holders: dict[str, bool] = {}
    for usage in usages:
        holders |= {node: has or holders.get(node, False) for node, has in usage.holders.items()}
    feedback = [event for usage in usages for event in usage.feedback]
    # Dropping the old name after a merge must not deprecate the skill that is kept.
    return Usage(
        feedback, holders if usages[0].holders else {n: True for n in holders if holders[n]}
    )
