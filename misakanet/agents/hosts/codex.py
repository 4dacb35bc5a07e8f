"""Codex. Its events are Claude Code's, but one event serves for success and for failure."""

import os
from pathlib import Path
from typing import Any

from misakanet.agents.hosts import claude
from misakanet.agents.hosts.host import SETTINGS, Host, HostFiles, folder_in
from misakanet.model.host_json import Json, json_object, text_field

_TRANSCRIPT_BYTES = 1024 * 1024
# Codex starts a server with an almost empty environment. Without these the server would not find
# the user's settings, and git could not reach the remote.
_PASSED_ON = (
    *SETTINGS,
    *("MISAKA_REPO", "MISAKANET_NODE_ID", "SSH_AUTH_SOCK", "DBUS_SESSION_BUS_ADDRESS"),
    *(f"XDG_{kind}_HOME" for kind in ("CONFIG", "DATA", "STATE", "CACHE")),
    *("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"),
)


def _folder() -> Path:
    return folder_in("CODEX_HOME") or Path.home() / ".codex"


def _files(project: Path | None) -> HostFiles:
    folder = project / ".codex" if project else _folder()
    return HostFiles(
        folder / "config.toml", folder / "hooks.json", (project or folder) / "AGENTS.md"
    )


def _exit_code(data: Json) -> Any:
    """The event has no exit code, but the transcript usually does."""
    path, call = text_field(data, "transcript_path"), text_field(data, "tool_use_id")
    if not call or not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as stream:
            stream.seek(max(0, os.path.getsize(path) - _TRANSCRIPT_BYTES))
            lines = stream.read(_TRANSCRIPT_BYTES).split(b"\n")
    except OSError:
        return None
    for line in reversed(lines):
        if call.encode() in line and b'"exit_code"' in line:
            record = json_object(line.decode("utf-8", "replace"))
            item = json_object(json_object(record.get("payload")).get("item"))
            if item.get("id") == call:
                return item.get("exit_code")
    return None


HOST = Host(
    name="codex",
    title="Codex",
    next_step="Start Codex and trust the new hooks under /hooks, or it will not run them.",
    files=_files,
    hook_events={"SessionStart": "", "PostToolUse": "Bash|apply_patch", "Stop": ""},
    read_event=lambda data: claude.read_event(data, _exit_code),
    reply=claude.reply,
    servers_key="mcp_servers",
    server_defaults={"startup_timeout_sec": 30, "env_vars": list(_PASSED_ON)},
    transcripts=lambda: [_folder() / "sessions", _folder() / "archived_sessions"],
)
