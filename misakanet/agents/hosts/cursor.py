"""Cursor. It also runs the hooks that were installed for Claude Code, with events of its own."""

from typing import TYPE_CHECKING

from misakanet.agents.hosts import claude
from misakanet.agents.hosts.host import Host, HostEvent, HostFiles, user_home
from misakanet.model.host_json import Json, json_object, text_field, text_of

if TYPE_CHECKING:
    from pathlib import Path

_OWN_FIELDS = {"conversation_id", "error_message", "tool_output", "failure_type"}


def _files(project: "Path | None") -> HostFiles:
    folder = (project or user_home()) / ".cursor"
    # Cursor keeps a user's rules in its own settings, not in a file.
    rules = project / "AGENTS.md" if project else None
    return HostFiles(folder / "mcp.json", folder / "hooks.json", rules, folder / "skills")


def _recognises(data: Json) -> bool:
    return text_field(data, "hook_event_name")[:1].islower() or not _OWN_FIELDS.isdisjoint(data)


def _read_event(data: Json) -> HostEvent | None:
    roots = data.get("workspace_roots")
    renamed = {
        "cwd": text_field(data, "cwd")
        or text_of(roots[0] if isinstance(roots, list) and roots else ""),
        "stop_hook_active": data.get("loop_count") or data.get("status") in ("aborted", "error"),
        "session_id": text_field(data, "conversation_id", "session_id"),
        "error": text_field(data, "error", "error_message"),
        "is_interrupt": data.get("is_interrupt") or data.get("failure_type") == "permission_denied",
    }
    if "tool_output" in data:
        renamed["tool_response"] = json_object(data["tool_output"]) or {
            "output": data["tool_output"]
        }
    return claude.read_event(data | renamed)


HOST = Host(
    name="cursor",
    title="Cursor",
    next_step="Restart Cursor, and enable the misaka server if it asks.",
    programs=("cursor", "cursor-agent"),
    folder=lambda: user_home() / ".cursor",
    files=_files,
    hook_events={
        "sessionStart": "",
        "postToolUse": "Shell|Write",
        "postToolUseFailure": "Shell",
        "stop": "",
    },
    read_event=_read_event,
    reply=lambda event, text: {
        "followup_message" if event.ends_turn else "additional_context": text
    },
    recognises=_recognises,
    flat_hooks=True,
)
