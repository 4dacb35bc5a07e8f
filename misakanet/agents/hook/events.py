"""Read an event and write the reply, each in the dialect of the host that sent it."""

import json

from misakanet.agents.hosts import HOSTS, claude
from misakanet.agents.hosts.host import Host, HostEvent
from misakanet.model.host_json import Json


def parse_event(host: str, raw: bytes) -> HostEvent | None:
    """The event, or None if it is not one that we act on."""
    try:
        data = json.loads(raw.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        return None
    return _sender(host, data).read_event(data) if isinstance(data, dict) else None


def render_reply(host: str, event: HostEvent, text: str) -> str:
    """The JSON that puts `text` into the agent's context."""
    return json.dumps(_sender(host, {"hook_event_name": event.name}).reply(event, text))


def _sender(installed_for: str, data: Json) -> Host:
    named = HOSTS.get(installed_for, claude.HOST)
    return next((host for host in HOSTS.values() if host.recognises(data)), named)
