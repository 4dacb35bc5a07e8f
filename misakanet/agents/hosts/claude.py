"""Claude Code. Other hosts copy its event format, so they build on `read_event` and `reply`."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from misakanet.agents.hosts.host import (
    Host,
    HostEvent,
    HostFiles,
    Json,
    folder_in,
    json_object,
    text_field,
)

_SHELLS = ("", "bash", "shell", "powershell")
_STATUS_LINE = re.compile(r"\A(?:Error: )?Exit code:? -?\d+\s*")


def _files(project: Path | None) -> HostFiles:
    if project:
        return HostFiles(
            project / ".mcp.json", project / ".claude/settings.json", project / "CLAUDE.md"
        )
    moved = folder_in("CLAUDE_CONFIG_DIR")
    folder = moved or Path.home() / ".claude"
    return HostFiles(
        (moved or Path.home()) / ".claude.json", folder / "settings.json", folder / "CLAUDE.md"
    )


def read_event(data: Json, exit_code: Callable[[Json], Any] = lambda data: 0) -> HostEvent | None:
    """`exit_code` fills in for a `PostToolUse` without one. In Claude Code that is a success."""
    error = text_field(data, "error")
    name = text_field(data, "hook_event_name") or ("PostToolUseFailure" if error else "")
    # A subagent has a context of its own, and has not seen what its parent was shown.
    session = text_field(data, "session_id") + text_field(data, "agent_id")
    if name.lower() == "sessionstart":
        forgets = data.get("source") in ("clear", "compact")
        return HostEvent(name, session, starts_session=True, forgets=forgets)
    if text_field(data, "tool_name").lower() not in _SHELLS:
        return None
    arguments, response = json_object(data.get("tool_input")), data.get("tool_response")
    result = response if isinstance(response, dict) else {"output": response}
    if data.get("is_interrupt") or result.get("interrupted"):
        return None
    failed: bool | None
    if name.lower() == "posttoolusefailure":
        output, failed = _STATUS_LINE.sub("", error), True
    elif name.lower() == "posttooluse":
        if arguments.get("run_in_background") or result.get("backgroundTaskId"):
            return None
        streams = text_field(result, "stdout", "output"), text_field(result, "stderr")
        output = "\n".join(filter(None, streams))
        code = result.get("exitCode", result.get("exit_code"))
        code = exit_code(data) if code is None else code
        failed = code != 0 if isinstance(code, int) else None
    else:
        return None
    call, command = text_field(data, "tool_use_id"), text_field(arguments, "command")
    return HostEvent(name, session, call=call, command=command, output=output, failed=failed)


def reply(event: HostEvent, text: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


HOST = Host(
    name="claude",
    title="Claude Code",
    next_step="Start a new Claude Code session, and approve the misaka server if it asks.",
    files=_files,
    hook_events={
        "SessionStart": "",
        "PostToolUse": "Bash|PowerShell",
        "PostToolUseFailure": "Bash|PowerShell",
    },
    read_event=read_event,
    reply=reply,
)
