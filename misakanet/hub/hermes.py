"""HermesHub: the original hub's Python interface, over a Node. It needs no running process."""

import asyncio
import time
from collections.abc import Mapping
from typing import Any

from misakanet import __version__
from misakanet.config import Config, load_config, state_dir
from misakanet.errors import MisakaError
from misakanet.node import Node
from misakanet.node.location import PathLike
from misakanet.storage.files import read_json
from misakanet.sync.sync_scheduler import SyncScheduler


class HermesHub:
    def __init__(self, config_path: PathLike | None = None, *, node: Node | None = None) -> None:
        self.node = node or Node(config=load_config(config_path))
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
            subject = self.node.case(case_id).subject
            result = self.node.resolve(case_id, winner_id, notes)
        except MisakaError as error:
            return {"status": "error", "message": str(error)}
        winner = result.case.winning_version if result.case else None
        return result.delivery.to_json() | {
            "status": "resolved",
            "case_id": result.case.id if result.case else case_id,
            "winner_id": winner.id if winner else winner_id,
            "skill_name": winner.title if winner else subject,
        }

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


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | dict) else []


def _master_tokens() -> int:
    """Counted from TokenManager's file, since that class is in a layer above."""
    tokens = read_json(state_dir() / "master" / "tokens.json", dict[str, Any]()).values()
    now = time.time()
    return sum(
        t["role"] == "master" and t["kind"] == "token" and t["expires"] > now for t in tokens
    )
