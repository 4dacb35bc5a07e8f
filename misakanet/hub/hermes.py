"""HermesHub: the original hub's Python interface, over a Node. It needs no running process."""

import asyncio
import time
from collections.abc import Mapping
from typing import Any

from misakanet import __version__
from misakanet.config import Config, load_config
from misakanet.errors import MisakaError
from misakanet.hub.token_file import live_entries, token_file
from misakanet.model.case import Case
from misakanet.node import Node, Recorded
from misakanet.node.location import PathLike
from misakanet.sync.sync_scheduler import SyncScheduler


class HermesHub:
    def __init__(self, config_path: PathLike | None = None, *, node: Node | None = None) -> None:
        self.node = node or Node(config=load_config(config_path))
        self.node.keep_to_one_store()
        self.sync_scheduler = SyncScheduler(
            self.node.sync, self.config.number("sync.interval_minutes")
        )

    @property
    def config(self) -> Config:
        return self.node.config

    async def process_manifest(self, manifest: Mapping[str, Any]) -> dict[str, Any]:
        """Take in an agent's skills. A bad entry is listed under `errors`."""
        return (await asyncio.to_thread(self.node.submit_skills, manifest)).to_json()

    def resolve_arbitration(self, case_id: str, winner_id: str, notes: str = "") -> dict[str, Any]:
        try:
            case = self.node.case(case_id)
            result = self.node.resolve(case.id, winner_id, notes)
        except MisakaError as error:
            return {"status": "error", "message": str(error)}
        return result.delivery.to_json() | resolution(case, winner_id, result)

    def get_status(self) -> dict[str, Any]:
        node, status = self.node, self.node.status()
        agents, graph = node.agents(), node.graph().stats()
        tools = {str(tool) for agent in agents for tool in _items(agent.get("tools"))}
        return {
            "hub_name": self.config.text("hub.name"),
            "version": __version__,
            "storage": {
                "skills": len({skill.id for skill in node.skills()}),
                "lessons": status.lessons,
                "tools": len(tools),
                "users": sum(bool(agent.get("user_profile")) for agent in agents),
                "graph_nodes": graph["nodes"],
                "graph_edges": graph["edges"],
            },
            "sync_scheduler": {
                "running": self.sync_scheduler.running,
                "interval_minutes": self.config.number("sync.interval_minutes"),
                "last_sync": status.last_sync,
            },
            "agents_registered": len(agents),
            "master_tokens_active": _master_tokens(),
            "arbitration": {
                "pending": status.pending_cases,
                "resolved": len(node.cases(include_resolved=True)) - status.pending_cases,
            },
            "subscriptions": node.subscriptions().stats(),
        }


def resolution(case: Case, choice: str, result: Recorded) -> dict[str, Any]:
    """How the original's interfaces report that `choice` settled `case`."""
    winner = result.case.winning_version if result.case else None
    return {
        "status": "resolved",
        "case_id": case.id,
        "winner_id": winner.id if winner else choice,
        "skill_name": winner.title if winner else case.subject,
    }


def _master_tokens() -> int:
    grants = live_entries(token_file(), time.time()).values()
    return sum((grant["role"], grant["kind"]) == ("master", "token") for grant in grants)


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | dict) else []
