"""Read an event and write the reply, each in the dialect of the host that sent it."""

import json

from misakanet.agents.hosts import NAMES, host_named
from misakanet.agents.hosts.host import Host, HostEvent
from misakanet.model.host_json import Json


def parse_event(host: str, raw: bytes) -> HostEvent | None:
    """The event, or None if it is not one that we act on."""
    try:
        # Cursor on Windows may send two byte-order marks.
        data = json.loads(raw.decode("utf-8", "replace").lstrip("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        return None
    if not isinstance(data, dict):
        return None
    sender = _sender(host, data)
    event = sender.read_event(data)
    return event and event._replace(host=sender.name)


def render_reply(host: str, event: HostEvent, text: str) -> str:
    """The JSON that puts `text` into the agent's context."""
    sender = (
        host_named(event.host) if event.host else _sender(host, {"hook_event_name": event.name})
    )
    return json.dumps(sender.reply(event, text))


def _sender(installed_for: str, data: Json) -> Host:
    """Cursor and Copilot CLI also run the hooks that were installed for Claude Code."""
    named = host_named(installed_for if installed_for in NAMES else "claude")
    guests = map(host_named, named.guests)
    return next((host for host in guests if host.recognises(data)), named)
