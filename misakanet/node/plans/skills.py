"""Plans that submit and remove skills."""

from typing import Any

from misakanet.model.lesson import Lesson
from misakanet.node.plans.change import Change
from misakanet.orchestrator.skill_indexer import ManifestReport, SkillIndexer
from misakanet.redaction.false_alarms import FalseAlarms
from misakanet.redaction.redact import Redaction
from misakanet.storage.catalog import Catalog


def plan_submission(
    catalog: Catalog, manifest: Any, redactions: list[Redaction], node: str, keep: FalseAlarms
) -> tuple[Change, ManifestReport]:
    losers = (e.rev for e in catalog.skill_versions() if catalog.standing(e).state == "loser")
    indexer = SkillIndexer(catalog.events("skill", "skill_remove", "agent"), losers)
    report = indexer.process_manifest(manifest, node)
    change = Change(catalog.root, f"Submit the skills of {report.agent_id}", redactions, keep)
    change.record(report.payloads)
    return change, report


def plan_removal(catalog: Catalog, skill: Lesson) -> tuple[Change, Lesson]:
    change = Change(catalog.root, f"Remove the skill {skill.id}")
    if catalog.standing(skill).state != "retired":
        submissions = [event.id for event in catalog.events("skill") if event["id"] == skill.id]
        change.record([{"type": "skill_remove", "id": skill.id, "supersedes": submissions}])
    return change, skill
