"""Which agent follows which domains."""

from collections.abc import Iterable
from typing import Any

from misakanet.errors import InvalidInput
from misakanet.model.events import Event, in_order
from misakanet.model.lesson import label
from misakanet.model.text import fold_case

EVERYTHING = "*"


class SubscriptionManager:
    """Each change returns the events to record: none if it changes nothing."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self._active: set[tuple[str, str]] = set()
        for event in in_order(event for event in events if event.type == "subscription"):
            self._set(event["agent"], event["domain"], event["active"])

    def subscribe(self, agent: str, domain: str) -> list[dict[str, Any]]:
        return self._change(agent, domain, True)

    def unsubscribe(self, agent: str, domain: str) -> list[dict[str, Any]]:
        return self._change(agent, domain, False)

    def domains(self, agent: str) -> list[str]:
        return sorted(domain for who, domain in self._active if who == agent)

    def follows(self, agent: str, domain: str) -> bool:
        return (agent, EVERYTHING) in self._active or (agent, fold_case(domain)) in self._active

    def stats(self) -> dict[str, int]:
        return {
            "total": len(self._active),
            "agents": len({agent for agent, _ in self._active}),
            "domains": len({domain for _, domain in self._active}),
        }

    def _change(self, agent: str, domain: str, active: bool) -> list[dict[str, Any]]:
        agent, domain = label(agent), fold_case(label(domain))
        if not agent or not domain:
            raise InvalidInput("Name a domain, or `*` for all of them.")
        if ((agent, domain) in self._active) == active:
            return []
        self._set(agent, domain, active)
        return [{"type": "subscription", "agent": agent, "domain": domain, "active": active}]

    def _set(self, agent: str, domain: str, active: bool) -> None:
        (self._active.add if active else self._active.discard)((agent, fold_case(domain)))
