"""GitHub Copilot CLI. It also runs a project's hooks for Claude Code, with events of its own."""

from typing import TYPE_CHECKING

from misakanet.agents.hosts import claude
from misakanet.agents.hosts.host import Host, HostEvent, HostFiles, folder_in, user_home
from misakanet.model.host_json import Json, copilot_edits, json_object, text_field

if TYPE_CHECKING:
    from pathlib import Path

_SHELLS = ("bash", "powershell")
# A command that outlasts its wait ends in one of these calls, which do not name it.
_READERS = ("read_bash", "read_powershell")


def _folder() -> "Path":
    return folder_in("COPILOT_HOME") or user_home() / ".copilot"


def _files(project: "Path | None") -> HostFiles:
    if project:
        return HostFiles(
            project / ".mcp.json",
            project / ".github/hooks/misaka.json",
            project / "AGENTS.md",
            project / ".agents/skills",
            also_read=(project / "CLAUDE.md",),
        )
    folder = _folder()
    return HostFiles(
        folder / "mcp-config.json",
        folder / "hooks/misaka.json",
        folder / "copilot-instructions.md",
        user_home() / ".agents/skills",
    )


def _recognises(data: Json) -> bool:
    is_start = "timestamp" in data and "source" in data and "transcript_path" not in data
    return is_start or "tool_result" in data or "toolResult" in data


def _read_event(data: Json) -> HostEvent | None:
    """Its fields are in camelCase if the hook file names the event so, and in snake_case if not."""
    data = {"session_id": data.get("sessionId")} | data
    result = json_object(data.get("tool_result", data.get("toolResult")))
    if not result:
        return claude.read_event(data) if "tool_name" not in data else None
    if text_field(result, "result_type", "resultType") not in ("success", ""):
        return None
    tool = text_field(data, "tool_name", "toolName").lower()
    arguments = data.get("tool_input", data.get("toolArgs"))
    event = claude.plain_event(data, "PostToolUse")
    if edits := copilot_edits(tool, arguments):
        return event._replace(edits=edits)
    from misakanet.model.shell_results import copilot_result

    # A command that exits with 1 is a success too, and only the text gives the code.
    ended = copilot_result(text_field(result, "text_result_for_llm", "textResultForLlm"))
    if not (ended and (tool in _SHELLS or (tool in _READERS and ended.failed))):
        return None
    return claude.with_result(event, text_field(json_object(arguments), "command"), *ended)


def _reply(event: HostEvent, text: str) -> Json:
    """VS Code reads the same hook file, and takes its context only in Claude Code's form."""
    return claude.reply(event, text) | ({} if event.ends_turn else {"additionalContext": text})


HOST = Host(
    name="copilot",
    title="GitHub Copilot CLI",
    next_step="Start a new Copilot session. A project's hooks run only in a folder that you trust.",
    programs=("copilot",),
    folder=_folder,
    files=_files,
    hook_events={
        "SessionStart": "",
        "PostToolUse": "|".join(("Bash", "PowerShell", "Edit", "Write", "apply_patch", *_READERS)),
        "Stop": "",
    },
    read_event=_read_event,
    reply=_reply,
    recognises=_recognises,
    flat_hooks=True,
    hook_fields={"type": "command", "timeoutSec": 10},
    transcripts=lambda: [_folder() / "session-state"],
)
