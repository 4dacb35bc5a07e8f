"""What a host's file must define.

A hook needs none of a host's paths, so these files import pathlib only when one is asked for.
"""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from misakanet.model.host_json import Json

if TYPE_CHECKING:
    from pathlib import Path
else:
    # Quoting it in the tuples below would start Python's compiler, which costs a hook more.
    Path = os.PathLike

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
    needs_rules: bool = False
    """The host has no file for the rule block, so the hook must give it."""
    host: str = ""
    """The host that sent it, which may not be the one that the hook was installed for."""
    sent: str = ""
    """The host's timestamp."""

    @property
    def key(self) -> str:
        """What tells that two hooks were sent the same event. Some hosts give a call no id."""
        return self.call or self.sent

    @property
    def parent_session(self) -> str:
        """The session of the agent that the user talks to."""
        return self.session.removesuffix(self.agent)


class HostFiles(NamedTuple):
    server: Path
    """Where MCP servers are listed, in JSON, TOML or YAML."""
    hooks: Path
    """The file that lists hooks, or the main file of our plugin."""
    rules: Path | None
    skills: Path
    """A folder from which it loads skills."""
    server_override: Path | None = None
    """Used in place of `server`, if it exists."""
    rules_override: Path | None = None
    """Read in place of `rules`, if it holds anything."""
    rules_fallback: Path | None = None
    """Read only while `rules` does not exist, so making that file would hide this one."""
    also_read: tuple[Path, ...] = ()
    """Other files of rules. If one has the rule block already, `rules` needs none."""


class Host(NamedTuple):
    name: str
    """As typed after `misaka install` and `misaka hook`."""
    title: str
    next_step: str
    """What the user must do after an install."""
    programs: tuple[str, ...]
    folder: Callable[[], Path]
    """Its own folder. The host is present if this exists, or one of `programs` is on PATH."""
    files: Callable[[Path | None], HostFiles]
    """Its files for a project or, given None, for the user."""
    hook_events: Mapping[str, str]
    """Each event to hook, with the tools that it should fire for. Empty if it has no tool."""
    read_event: Callable[[Json], HostEvent | None]
    """Gives None for an event that needs no answer."""
    reply: Callable[[HostEvent, str], Json]
    """The answer that puts a text into the agent's context."""
    recognises: Callable[[Json], bool] = lambda data: False
    """Whether an event is this host's, though it came through Claude Code's hook entry."""
    holds_turns: bool = True
    """Whether a hook can keep a turn from ending. If not, a fix is offered as soon as it works."""
    has_project_files: bool = True
    allows_comments: bool = False
    """Whether its JSON files may have comments and trailing commas."""
    flat_hooks: bool = False
    """Whether its hook file is versioned and lists handlers directly, not in groups."""
    hook_fields: Mapping[str, Any] = {"timeout": 10}
    """Further fields for a new hook."""
    plugin: Mapping[str, str] = {}
    """For a host with no hook file: our plugin's files, each with its source in `plugins/`."""
    plugin_list: tuple[str, ...] = ()
    """The list in its config that must name a plugin before it is loaded."""
    servers_key: str = "mcpServers"
    lists_command: bool = False
    """Whether a server's program and arguments are one list, beside an `environment`."""
    server_defaults: Mapping[str, Any] = {}
    """Further fields for a new MCP server entry, which the user may then change."""
    transcripts: Callable[[], list[Path]] = list
    """The folders in which it keeps transcripts that `learn` can read."""
    guests: tuple[str, ...] = ()
    """The other hosts that run its hooks, each of which `recognises` its own events."""


def user_home() -> "Path":
    from pathlib import Path

    return Path.home()


def folder_in(variable: str) -> "Path | None":
    """The folder that an environment variable names, if it is set."""
    from pathlib import Path

    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None
