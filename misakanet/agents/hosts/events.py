"""The hosts' hook formats. One reader serves all, as Cursor also runs Claude Code's hooks."""

import json
import os
import re
from typing import Any, NamedTuple

from misakanet.model.text import encodable

OUTPUT_CHARS = 200_000

_TRANSCRIPT_BYTES = 1024 * 1024
_SHELLS = ("", "bash", "shell", "powershell")
_STATUS_LINE = re.compile(r"\A(?:Error: )?Exit code:? -?\d+\s*")


class HostEvent(NamedTuple):
    name: str
    """The host's own name for the event."""
    session: str
    starts_session: bool = False
    forgets: bool = False
    """The agent's context was cleared or compacted, and earlier pointers went with it."""
    call: str = ""
    command: str = ""
    output: str = ""
    failed: bool | None = None
    """None when the host does not say."""


def parse_event(host: str, raw: bytes) -> HostEvent | None:
    """The event, or None if it is not one that we act on."""
    try:
        data = json.loads(raw.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        return None
    if not isinstance(data, dict):
        return None
    error = _text(data, "error", "error_message")
    name = _text(data, "hook_event_name") or ("PostToolUseFailure" if error else "")
    # A subagent has a context of its own, and has not seen what its parent was shown.
    session = _text(data, "conversation_id", "session_id") + _text(data, "agent_id")
    if name.lower() == "sessionstart":
        forgets = data.get("source") in ("clear", "compact")
        return HostEvent(name, session, starts_session=True, forgets=forgets)
    if _text(data, "tool_name").lower() not in _SHELLS:
        return None
    arguments, result = _object(data.get("tool_input")), _result(data)
    stopped = data.get("is_interrupt") or result.get("interrupted")
    if stopped or data.get("failure_type") == "permission_denied":
        return None
    failed: bool | None
    if name.lower() == "posttoolusefailure":
        output, failed = _STATUS_LINE.sub("", error), True
    elif name.lower() == "posttooluse":
        if arguments.get("run_in_background") or result.get("backgroundTaskId"):
            return None
        output = "\n".join(
            filter(None, (_text(result, "stdout", "output"), _text(result, "stderr")))
        )
        code = result.get("exitCode", result.get("exit_code"))
        if code is None:
            code = _codex_exit_code(data) if host == "codex" else 0
        failed = code != 0 if isinstance(code, int) else None
    else:
        return None
    call, command = _text(data, "tool_use_id"), _text(arguments, "command")
    return HostEvent(name, session, call=call, command=command, output=output, failed=failed)


def render_reply(host: str, event: HostEvent, text: str) -> str:
    """The JSON that puts `text` into the agent's context."""
    if host == "cursor" or event.name[:1].islower():
        return json.dumps({"additional_context": text})
    return json.dumps(
        {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}
    )


def _codex_exit_code(data: dict[str, Any]) -> Any:
    """Codex sends one event for every outcome, with no exit code. Its transcript usually has it."""
    path, call = _text(data, "transcript_path"), _text(data, "tool_use_id")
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
            record = _object(line.decode("utf-8", "replace"))
            item = _object(_object(record.get("payload")).get("item"))
            if item.get("id") == call:
                return item.get("exit_code")
    return None


def _result(data: dict[str, Any]) -> dict[str, Any]:
    if "tool_output" in data:
        return _object(data["tool_output"]) or {"output": data["tool_output"]}
    response = data.get("tool_response")
    return response if isinstance(response, dict) else {"output": response}


def _object(value: Any) -> dict[str, Any]:
    """An object, which Cursor may send as a JSON string."""
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def _text(data: dict[str, Any], *keys: str) -> str:
    """The first of these fields that holds text. Of a very long one, its two ends."""
    text = next((data[key] for key in keys if data.get(key) and isinstance(data[key], str)), "")
    if len(text) > OUTPUT_CHARS:
        text = text[: OUTPUT_CHARS // 2] + "\n" + text[-OUTPUT_CHARS // 2 :]
    return encodable(text)
