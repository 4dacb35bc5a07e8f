"""Hermes Agent. Our plugin for it sends events in Claude Code's format."""

import sys
from typing import TYPE_CHECKING

from misakanet.agents.hosts import claude
from misakanet.agents.hosts.host import Host, HostEvent, HostFiles, folder_in, user_home
from misakanet.model.host_json import Json

if TYPE_CHECKING:
    from pathlib import Path


def _folder() -> "Path":
    usual = user_home() / ".hermes"
    if sys.platform == "win32":
        usual = (folder_in("LOCALAPPDATA") or user_home() / "AppData/Local") / "hermes"
    return folder_in("HERMES_HOME") or usual


def _files(project: "Path | None") -> HostFiles:
    folder = _folder()
    plugin = folder / "plugins/misaka/__init__.py"
    return HostFiles(folder / "config.yaml", plugin, None, folder / "skills")


def _read_event(data: Json) -> HostEvent | None:
    event = claude.read_event(data, lambda data: None)
    # Its only file of rules for every folder is SOUL.md, which holds the agent's persona.
    return event and event._replace(needs_rules=event.starts_session)


HOST = Host(
    name="hermes",
    title="Hermes Agent",
    next_step="Restart Hermes. It offers the MCP tools only if it has its `mcp` extra.",
    programs=("hermes",),
    folder=_folder,
    files=_files,
    hook_events={},
    read_event=_read_event,
    reply=claude.reply,
    has_project_files=False,
    plugin={"__init__.py": "hermes.py", "plugin.yaml": "hermes.yaml"},
    plugin_list=("plugins", "enabled"),
    holds_turns=False,
    servers_key="mcp_servers",
    # It starts a server with an almost empty environment, and git needs this variable.
    server_defaults={"env": {"SSH_AUTH_SOCK": "${SSH_AUTH_SOCK}"}},
)
