"""Claude Code. Other hosts copy its event format, so they build on `read_event` and `reply`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from misakanet.agents.hosts.host import Host, HostEvent, HostFiles, folder_in, user_home
from misakanet.model.host_json import (
    CLAUDE_EDITORS,
    Json,
    json_object,
    leaves_sandbox,
    patched_files,
    text_field,
    without_status_line,
)

if TYPE_CHECKING:
    from pathlib import Path

_SHELLS = ("", "bash", "shell", "powershell")


def _folder() -> "Path":
    return folder_in("CLAUDE_CONFIG_DIR") or user_home() / ".claude"


def _files(project: "Path | None") -> HostFiles:
    folder = project / ".claude" if project else _folder()
    top = project or folder_in("CLAUDE_CONFIG_DIR") or user_home()
    return HostFiles(
        top / (".mcp.json" if project else ".claude.json"),
        folder / "settings.json",
        (project or folder) / "CLAUDE.md",
        folder / "skills",
        # It reads a project's AGENTS.md while there is no CLAUDE.md.
        also_read=(top / "AGENTS.md",) if project and not (top / "CLAUDE.md").exists() else (),
    )


def plain_event(data: Json, name: str) -> HostEvent:
    """Who sent it, and from where."""
    # A subagent has a context of its own, and has not seen what its parent was shown.
    agent = text_field(data, "agent_id")
    session, folder = text_field(data, "session_id") + agent, text_field(data, "cwd")
    call, sent = text_field(data, "tool_call_id", "tool_use_id"), text_field(data, "timestamp")
    return HostEvent(name, session, call=call, agent=agent, folder=folder, sent=sent)


def with_result(
    event: HostEvent, command: str, output: str, failed: bool | None, saved_in: str = ""
) -> HostEvent | None:
    """`saved_in` is the file with the whole output, if the host has cut it."""
    whole: str | None = output
    if saved_in:
        from misakanet.storage.transcripts.saved_output import whole_output

        whole = whole_output(output, saved_in, failed)
    return None if whole is None else event._replace(command=command, output=whole, failed=failed)


def read_event(data: Json, exit_code: Callable[[Json], Any] = lambda data: 0) -> HostEvent | None:
    """`exit_code` fills in for a `PostToolUse` without one. In Claude Code that is a success."""
    error = text_field(data, "error")
    name = text_field(data, "hook_event_name") or ("PostToolUseFailure" if error else "")
    event = plain_event(data, name)
    if name.lower() in ("sessionstart", "subagentstart"):
        return event._replace(
            starts_session=True, forgets=data.get("source") in ("clear", "compact")
        )
    if name.lower() == "stop":
        # A turn that a hook has prolonged is not prolonged again.
        return None if data.get("stop_hook_active") else event._replace(ends_turn=True)
    tool, arguments = text_field(data, "tool_name"), json_object(data.get("tool_input"))
    if tool in (*CLAUDE_EDITORS, "apply_patch") and name.lower() == "posttooluse":
        path = text_field(arguments, "file_path", "notebook_path")
        edits = (path,) if path else patched_files(text_field(arguments, "command"))
        return event._replace(edits=edits) if edits else None
    if tool.lower() not in _SHELLS:
        return None
    response = data.get("tool_response")
    result = response if isinstance(response, dict) else {"output": response}
    if data.get("is_interrupt") or result.get("interrupted"):
        return None
    failed: bool | None
    if name.lower() == "posttoolusefailure":
        output, failed = without_status_line(error), True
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
    event = event._replace(sandboxed=not leaves_sandbox(arguments))
    saved_in = text_field(result, "persistedOutputPath")
    return with_result(event, text_field(arguments, "command"), output, failed, saved_in)


def reply(event: HostEvent, text: str) -> Json:
    if event.ends_turn:
        return {"decision": "block", "reason": text}
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


HOST = Host(
    name="claude",
    title="Claude Code",
    next_step="Start a new Claude Code session, and approve the misaka server if it asks.",
    programs=("claude",),
    folder=_folder,
    files=_files,
    hook_events={
        "SessionStart": "",
        "SubagentStart": "",
        "PostToolUse": "|".join(("Bash", "PowerShell", *CLAUDE_EDITORS)),
        "PostToolUseFailure": "Bash|PowerShell",
        "Stop": "",
    },
    read_event=read_event,
    reply=reply,
    transcripts=lambda: [_folder() / "projects"],
    guests=("cursor", "copilot"),
)
