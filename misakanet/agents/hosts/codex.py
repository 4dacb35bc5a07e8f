"""Codex. Its events are Claude Code's, but one event serves for success and for failure."""

import os
from typing import TYPE_CHECKING, Any

from misakanet.agents.hosts import claude
from misakanet.agents.hosts.host import SETTINGS, Host, HostEvent, HostFiles, folder_in, user_home
from misakanet.model.host_json import Json, json_object, text_field
from misakanet.model.shell_results import codex_reply

if TYPE_CHECKING:
    from pathlib import Path

_TRANSCRIPT_BYTES = 1024 * 1024
# Codex starts a server with an almost empty environment. Without these the server would not find
# the user's settings, and git could not reach the remote.
_PASSED_ON = (
    *SETTINGS,
    *("MISAKA_REPO", "MISAKANET_NODE_ID", "SSH_AUTH_SOCK", "DBUS_SESSION_BUS_ADDRESS"),
    *(f"XDG_{kind}_HOME" for kind in ("CONFIG", "DATA", "STATE", "CACHE")),
    *("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"),
)


def _folder() -> "Path":
    return folder_in("CODEX_HOME") or user_home() / ".codex"


def _files(project: "Path | None") -> HostFiles:
    folder = project / ".codex" if project else _folder()
    return HostFiles(
        folder / "config.toml",
        folder / "hooks.json",
        (project or folder) / "AGENTS.md",
        (project or user_home()) / ".agents/skills",
        rules_override=(project or folder) / "AGENTS.override.md",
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
    places = [place for place, line in enumerate(lines) if call.encode() in line]
    for place in reversed(places):
        item = json_object(json_object(_record(lines[place]).get("payload")).get("item"))
        if item.get("id") == call and "exit_code" in item:
            return item["exit_code"]
    # An earlier Codex has the code in a reply's text: for a long command, a later call's reply.
    if not any(b"_call_output" in lines[at] or b"_command_end" in lines[at] for at in places):
        return None
    from misakanet.storage.transcripts.codex import CodexReader

    reader = CodexReader()
    calls = (entry.call for line in lines[places[0] :] for entry in reader.read(_record(line), 0))
    return next((each.failed for each in calls if each.id == call), None)


def _record(line: bytes) -> Json:
    return json_object(line.decode("utf-8", "replace"))


def _read_event(data: Json) -> HostEvent | None:
    """An earlier Codex may give the hook the model's reply, which states the code itself."""
    text = text_field(data, "tool_response")
    if "Wall time: " in text[:400] and (reply := codex_reply(text)):
        if reply.running:
            return None
        data = data | {"tool_response": {"output": reply.output, "exit_code": reply.code}}
    return claude.read_event(data, _exit_code)


HOST = Host(
    name="codex",
    title="Codex",
    next_step="Start Codex and trust the new hooks under /hooks, or it will not run them.",
    programs=("codex",),
    folder=_folder,
    files=_files,
    hook_events={"SessionStart": "", "PostToolUse": "Bash|apply_patch", "Stop": ""},
    read_event=_read_event,
    reply=claude.reply,
    servers_key="mcp_servers",
    server_defaults={"startup_timeout_sec": 30, "env_vars": list(_PASSED_ON)},
    transcripts=lambda: [_folder() / "sessions", _folder() / "archived_sessions"],
)
