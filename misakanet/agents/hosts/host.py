"""What a host's file must define."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from misakanet.model.host_json import Json

SETTINGS = ("MISAKA_HOME", "MISAKA_CONFIG")
"""The variables that a host must pass on for misaka to find the user's settings."""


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
    agent: str = ""
    """Names a subagent, and ends `session`."""
    folder: str = ""
    edits: tuple[str, ...] = ()
    sandboxed: bool = True
    ends_turn: bool = False

    @property
    def parent_session(self) -> str:
        """The session of the agent that the user talks to."""
        return self.session.removesuffix(self.agent)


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
    transcripts: Callable[[], list[Path]] = list
    """The folders in which it keeps transcripts that `learn` can read."""


def folder_in(variable: str) -> Path | None:
    """The folder that an environment variable names, if it is set."""
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None
