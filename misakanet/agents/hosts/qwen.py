"""Qwen Code. Its events have Claude Code's names, and its tools are Gemini CLI's."""

from typing import TYPE_CHECKING

from misakanet.agents.hosts import claude, gemini
from misakanet.agents.hosts.host import Host, HostEvent, HostFiles, folder_in, user_home
from misakanet.model.host_json import Json
from misakanet.model.shell_results import GEMINI_SHELL

if TYPE_CHECKING:
    from pathlib import Path


def _folder() -> "Path":
    return folder_in("QWEN_HOME") or user_home() / ".qwen"


def _files(project: "Path | None") -> HostFiles:
    folder = project / ".qwen" if project else _folder()
    settings = folder / "settings.json"
    # It reads a project's AGENTS.md too, so a block there for another host serves for both.
    others = (project / "AGENTS.md",) if project else ()
    rules = (project or folder) / "QWEN.md"
    return HostFiles(settings, settings, rules, folder / "skills", also_read=others)


def _read_event(data: Json) -> HostEvent | None:
    if data.get("hook_event_name") in ("PostToolUse", "PostToolUseFailure"):
        return gemini.read_tool_event(data)
    return claude.read_event(data)


HOST = Host(
    name="qwen",
    title="Qwen Code",
    next_step="Start a new Qwen Code session, and approve the misaka server if it asks.",
    programs=("qwen",),
    folder=_folder,
    files=_files,
    hook_events={
        "SessionStart": "",
        "SubagentStart": "",
        "PostToolUse": f"{GEMINI_SHELL}|write_file|edit",
        "PostToolUseFailure": GEMINI_SHELL,
        "Stop": "",
    },
    read_event=_read_event,
    reply=claude.reply,
    allows_comments=True,
    transcripts=lambda: sorted(
        (folder_in("QWEN_RUNTIME_DIR") or _folder()).glob("projects/*/chats")
    ),
)
