"""What a host's file must define, and helpers for reading a host's JSON."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from misakanet.model.text import encodable

OUTPUT_CHARS = 200_000
SETTINGS = ("MISAKA_HOME", "MISAKA_CONFIG")
"""The variables that a host must pass on for misaka to find the user's settings."""

Json = dict[str, Any]


class HostEvent(NamedTuple):
    name: str
    """The host's own name for the event."""
    session: str
    starts_session: bool = False
    forgets: bool = False
    """The agent's context was cleared or compacted, and earlier pointers went with it."""
    call: str = ""
    command: str = ""
    output: str = ""
    failed: bool | None = None
    """None when the host does not say."""


class HostFiles(NamedTuple):
    server: Path
    """Where MCP servers are listed, in JSON or TOML."""
    hooks: Path
    rules: Path | None


class Host(NamedTuple):
    name: str
    """As typed after `misaka install` and `misaka hook`."""
    title: str
    next_step: str
    """What the user must do after an install."""
    files: Callable[[Path | None], HostFiles]
    """Its files for a project or, given None, for the user."""
    hook_events: Mapping[str, str]
    """Each event to hook, with the tools that it should fire for. Empty if it has no tool."""
    read_event: Callable[[Json], HostEvent | None]
    """Gives None for an event that needs no answer."""
    reply: Callable[[HostEvent, str], Json]
    """The answer that puts a text into the agent's context."""
    recognises: Callable[[Json], bool] = lambda data: False
    """Whether an event is this host's, though it came through another host's hook entry."""
    flat_hooks: bool = False
    """Whether its hook file is versioned and lists handlers directly, not in groups."""
    servers_key: str = "mcpServers"
    server_defaults: Mapping[str, Any] = {}
    """Further fields for a new MCP server entry, which the user may then change."""


def folder_in(variable: str) -> Path | None:
    """The folder that an environment variable names, if it is set."""
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None


def json_object(value: Any) -> Json:
    """An object, also from a string that holds JSON. Anything else gives an empty one."""
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def text_field(data: Json, *keys: str) -> str:
    """The first of these fields that holds text. A very long one is cut to its two ends."""
    text = next((data[key] for key in keys if data.get(key) and isinstance(data[key], str)), "")
    if len(text) > OUTPUT_CHARS:
        text = text[: OUTPUT_CHARS // 2] + "\n" + text[-OUTPUT_CHARS // 2 :]
    return encodable(text)
