"""What pointers led to: on this machine, and for each lesson across the swarm."""

from collections import defaultdict
from typing import Any, NamedTuple

from misakanet.model.lesson import LessonInfo, format_seconds
from misakanet.orchestrator.event_targets import EventTargets
from misakanet.orchestrator.usage import Text, Usage, greatest, latest_gaps, total, usage_by_node
from misakanet.storage.catalog import Catalog
from misakanet.storage.memory import pointers
from misakanet.storage.memory.database import memory_file, transaction


class Help(NamedTuple):
    """What agents on this machine were told, and what came of it."""

    since: str = ""
    lessons: Usage = Usage()
    fixes: Usage = Usage()
    warnings: int = 0
    """How often a briefing named a fault."""
    met_anyway: int = 0
    errors_fixed: int = 0

    def to_json(self) -> dict[str, Any]:
        parts = {"lessons": self.lessons._asdict(), "fixes": self.fixes._asdict()}
        return self._asdict() | parts | {"since": self.since or None}


class LessonUse(NamedTuple):
    lesson: LessonInfo
    usage: Usage
    """Of its present text."""
    nodes: int

    def to_json(self) -> dict[str, Any]:
        return self.lesson.to_json() | self.usage._asdict() | {"nodes": self.nodes}


def help_here() -> Help:
    if not memory_file().exists():
        return Help()
    with transaction(write=False) as database:
        rows, fixed = pointers.totals(database), pointers.errors_fixed(database)
    if not rows:
        return Help()
    kinds = defaultdict(Usage, {kind: Usage(*counts) for kind, _, *counts in rows})
    since = format_seconds(min(row[1] for row in rows))
    briefed = kinds["briefing"]
    return Help(since, kinds["lesson"], kinds["fix"], briefed.shown, briefed.failing, fixed)


def local_usage(repo: str, node: str) -> dict[Text, Usage]:
    if not memory_file().exists():
        return {}
    with transaction(write=False) as database:
        rows = pointers.by_lesson(database, repo, node)
    return {(name, rev): Usage(*counts) for name, rev, *counts in rows}


def lesson_uses(
    catalog: Catalog, lessons: list[LessonInfo], node: str, local: dict[Text, Usage]
) -> list[LessonUse]:
    """The most helpful first. This node's own counts are newer than what it has sent."""
    by_node = usage_by_node(catalog.events("usage"))
    own = by_node.setdefault(node, {})
    own |= {text: greatest(usage, own.get(text, Usage())) for text, usage in local.items()}
    targets = EventTargets(lessons)
    by_path: dict[str, list[tuple[str, Usage]]] = {}
    for name, counts in by_node.items():
        for (lesson_id, rev), usage in counts.items():
            if (lesson := targets.find(lesson_id, rev)) and rev in lesson.revs:
                by_path.setdefault(lesson.path, []).append((name, usage))
    uses = (
        LessonUse(targets.by_path[path], total(usage for _, usage in rows), len(dict(rows)))
        for path, rows in sorted(by_path.items())
    )
    return sorted(uses, key=lambda each: (-each.usage.fixed, -each.usage.shown))


def shared_gaps(catalog: Catalog) -> list[dict[str, Any]]:
    """The errors with no lesson that nodes chose to report, the most frequent first."""
    found = [
        {"node": node, "error": gap["error"], "program": gap["program"], "count": gap["count"]}
        for node, gaps in latest_gaps(catalog.events("usage")).items()
        for gap in gaps
    ]
    return sorted(found, key=lambda gap: -gap["count"])
