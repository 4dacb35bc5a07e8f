"""OpenCode. It has plugins in place of hooks, and ours sends events in Claude Code's format."""

from typing import TYPE_CHECKING

from misakanet.agents.hosts import claude
from misakanet.agents.hosts.host import Host, HostFiles, folder_in, user_home

if TYPE_CHECKING:
    from pathlib import Path


def _folder() -> "Path":
    return (folder_in("XDG_CONFIG_HOME") or user_home() / ".config") / "opencode"


def _files(project: "Path | None") -> HostFiles:
    top, inside = project or _folder(), project / ".opencode" if project else _folder()
    return HostFiles(
        top / "opencode.json",
        inside / "plugins/misaka.js",
        top / "AGENTS.md",
        (project or user_home()) / ".agents/skills",
        server_override=top / "opencode.jsonc",
        rules_fallback=(project or user_home() / ".claude") / "CLAUDE.md",
    )


HOST = Host(
    name="opencode",
    title="OpenCode",
    next_step="Restart OpenCode.",
    programs=("opencode",),
    folder=_folder,
    files=_files,
    hook_events={},
    read_event=lambda data: claude.read_event(data, lambda data: None),
    reply=claude.reply,
    plugin={"misaka.js": "opencode.js"},
    holds_turns=False,
    allows_comments=True,
    servers_key="mcp",
    lists_command=True,
    server_defaults={"type": "local", "timeout": 30_000},
)
