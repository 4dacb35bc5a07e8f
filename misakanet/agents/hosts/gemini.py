"""Gemini CLI. Qwen Code began as a fork of it, and builds on `read_tool_event`."""

from typing import TYPE_CHECKING

from misakanet.agents.hosts import claude
from misakanet.agents.hosts.host import Host, HostEvent, HostFiles, folder_in, user_home
from misakanet.model.host_json import Json, json_object, text_field, text_of
from misakanet.model.shell_results import (
    GEMINI_EDITORS,
    GEMINI_SHELL,
    gemini_command,
    gemini_result,
)

if TYPE_CHECKING:
    from pathlib import Path


def _home() -> "Path":
    return folder_in("GEMINI_CLI_HOME") or user_home()


def _files(project: "Path | None") -> HostFiles:
    folder = (project or _home()) / ".gemini"
    settings, skills = folder / "settings.json", (project or _home()) / ".agents/skills"
    return HostFiles(settings, settings, (project or folder) / "GEMINI.md", skills)


def read_tool_event(data: Json) -> HostEvent | None:
    event = claude.plain_event(data, text_field(data, "hook_event_name"))
    arguments, response = (json_object(data.get(key)) for key in ("tool_input", "tool_response"))
    if data.get("tool_name") in GEMINI_EDITORS:
        path = text_field(arguments, "file_path")
        has_failed = data.get("error") or response.get("error")
        return event._replace(edits=(path,)) if path and not has_failed else None
    command = gemini_command(arguments) if data.get("tool_name") == GEMINI_SHELL else ""
    if not command or data.get("is_interrupt"):
        return None
    error = text_field(data, "error")
    if result := gemini_result(error or text_of(response.get("llmContent"))):
        return claude.with_result(event, command, result.output, result.failed or bool(error))
    return claude.with_result(event, command, error, True) if error else None


def _read_event(data: Json) -> HostEvent | None:
    name = text_field(data, "hook_event_name")
    if name == "AfterTool":
        return read_tool_event(data)
    return claude.read_event(data | {"hook_event_name": "Stop" if name == "AfterAgent" else name})


HOST = Host(
    name="gemini",
    title="Gemini CLI",
    next_step="Start a new Gemini CLI session, in a folder that you trust.",
    programs=("gemini",),
    folder=lambda: _home() / ".gemini",
    files=_files,
    hook_events={
        "SessionStart": "",
        "AfterTool": f"{GEMINI_SHELL}|write_file|replace",
        "AfterAgent": "",
    },
    read_event=_read_event,
    reply=claude.reply,
    # Its timeouts are in milliseconds.
    hook_fields={"name": "misaka", "timeout": 10_000},
    allows_comments=True,
    # It hides any variable with AUTH in its name from a server, and git needs this one.
    server_defaults={"env": {"SSH_AUTH_SOCK": "$SSH_AUTH_SOCK"}},
    transcripts=lambda: sorted((_home() / ".gemini/tmp").glob("*/chats")),
)
