"""The verdicts and reopenings of a case, and what became of one that no longer exists."""

from collections.abc import Collection
from typing import Any, NamedTuple

from misakanet.model.case import Version
from misakanet.model.lesson import fork_id, label
from misakanet.orchestrator.event_targets import EventTargets
from misakanet.storage.catalog import Catalog


class CaseStep(NamedTuple):
    at: str
    judge: str
    outcome: str
    """A verdict's outcome, or `reopened`."""
    winner: str = ""
    notes: str = ""

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def case_history(catalog: Catalog, ids: Collection[str]) -> list[CaseStep]:
    """Newest first."""
    return [
        CaseStep(
            label(event["at"]),
            label(event.text("judge") or event.node),
            event["outcome"] if event.type == "verdict" else "reopened",
            label(event.text("winner")),
            event.text("notes"),
        )
        for event in reversed(catalog.events("verdict", "reopen"))
        if event["case"] in ids
    ]


def last_shown(catalog: Catalog, case_id: str) -> list[Version]:
    """The versions that people last saw under this id, each with today's title and path."""
    events = [e for e in catalog.events("announce", "verdict") if e["case"] == case_id]
    shown = events[-1]["versions"] if events else []
    ids = {name for v in shown for name in (v["id"].partition("@")[0], fork_id(v["id"], v["rev"]))}
    targets = EventTargets(catalog.named(ids) + catalog.among("rev", {v["rev"] for v in shown}))
    versions = []
    for each in shown:
        found = targets.find(each["id"], each["rev"])
        fields: dict[str, Any] = {key: label(each[key]) for key in ("label", "id", "rev", "source")}
        fields |= {"title": found.title, "path": found.path} if found else {}
        versions.append(Version(**fields))
    return versions
