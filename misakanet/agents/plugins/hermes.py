# Written by `misaka install`, which replaces this file. It passes Hermes's events to misaka.
"""The Hermes plugin: loaded through its entry point, or as a copy in Hermes's plugins folder.

The copy runs where misakanet is not installed, so this file imports nothing from it.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress
from typing import Any

_TIMEOUT_SECONDS = 10
_TOOLS = {"terminal": "Bash", "write_file": "Write", "patch": "Edit"}
_INTERRUPTED = 130


def register(context: Any) -> None:
    context.register_hook("pre_llm_call", on_turn)
    context.register_hook("transform_tool_result", on_tool_result)


def on_turn(session_id: str = "", is_first_turn: bool = False, **_: Any) -> dict[str, str] | None:
    """Gives the rules and the briefing, which Hermes adds to the user's first message."""
    text = _ask(session_id, hook_event_name="SessionStart") if is_first_turn else ""
    return {"context": text} if text else None


def on_tool_result(
    tool_name: str = "",
    args: dict[str, Any] | None = None,
    result: Any = "",
    session_id: str = "",
    tool_call_id: str = "",
    **_: Any,
) -> str | None:
    """Gives the result with our words in it. None leaves it to the next plugin."""
    try:
        outcome = json.loads(result) if tool_name in _TOOLS else None
    except (TypeError, ValueError):
        return None
    given = args or {}
    # `error` is set when the tool itself failed: the command was refused, or did not end.
    if not isinstance(outcome, dict) or outcome.get("error") or given.get("background"):
        return None
    code = outcome.get("exit_code")
    text = _ask(
        session_id,
        hook_event_name="PostToolUse",
        tool_name=_TOOLS[tool_name],
        tool_use_id=tool_call_id,
        tool_input={
            "command": given.get("command") or given.get("patch"),
            "file_path": given.get("path"),
        },
        tool_response={"output": outcome.get("output"), "exit_code": code},
        is_interrupt=code == _INTERRUPTED,
    )
    return json.dumps(outcome | {"misaka": text}, ensure_ascii=False) if text else None


def _ask(session: str, **event: Any) -> str:
    """Whatever goes wrong here, the agent's work must go on."""
    event |= {"session_id": session, "cwd": os.environ.get("TERMINAL_CWD") or os.getcwd()}
    with suppress(Exception):
        command, settings = _launcher()
        done = subprocess.run(
            [*command, "hook", "hermes"],
            input=json.dumps(event).encode(),
            capture_output=True,
            env=os.environ | settings,
            timeout=_TIMEOUT_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        return str(json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"])
    return ""


def _launcher() -> tuple[list[str], dict[str, str]]:
    """Start misaka as the MCP entry does, so that both reach one repo under one name."""
    try:
        from hermes_cli.config import load_config

        entry = load_config()["mcp_servers"]["misaka"]
        words = [entry["command"], *entry["args"]]
        settings = (entry.get("env") or {}).items()
        ours = {name: str(value) for name, value in settings if name.startswith("MISAKA")}
        return words[: len(words) - words[::-1].index("mcp") - 1], ours
    except (ImportError, KeyError, TypeError, ValueError):
        return [sys.executable, "-P", "-m", "misakanet"], {}
