"""Read the JSON that an agent host writes, in which any field may be absent or of another type."""

import json
import re
from typing import Any

from misakanet.model.text import encodable

OUTPUT_CHARS = 200_000
CLAUDE_EDITORS = ("Edit", "Write", "MultiEdit", "NotebookEdit")

Json = dict[str, Any]


def json_object(value: Any) -> Json:
    """An object, also from a string that holds JSON. Anything else gives an empty one."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def json_objects(value: Any) -> list[Json]:
    """The objects in a list. Anything else has none."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def text_field(data: Json, *keys: str) -> str:
    """The first of these fields that holds text."""
    for key in keys:
        if (value := data.get(key)) and isinstance(value, str):
            return text_of(value)
    return ""


def text_of(content: Any) -> str:
    """A string, or the text of a message's blocks. A very long one is cut to its two ends."""
    if isinstance(content, list):
        content = "\n".join(text_field(each, "text") for each in json_objects(content))
    if not isinstance(content, str):
        return ""
    if len(content) > OUTPUT_CHARS:
        content = content[: OUTPUT_CHARS // 2] + "\n" + content[-OUTPUT_CHARS // 2 :]
    return encodable(content)


def without_status_line(output: str) -> str:
    return re.sub(r"\A(?:Error: )?Exit code:? -?\d+\s*", "", output)


def leaves_sandbox(arguments: Json) -> bool:
    """Whether a shell call asks to run outside the host's sandbox."""
    asked = arguments.get("dangerouslyDisableSandbox") or arguments.get(
        "with_escalated_permissions"
    )
    return bool(asked) or arguments.get("sandbox_permissions") == "require_escalated"


def patched_files(patch: str) -> tuple[str, ...]:
    """The files that a patch in Codex's format changes."""
    return tuple(re.findall(r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$", patch))


def copilot_edits(tool: str, arguments: Any) -> tuple[str, ...]:
    """The files that a call of Copilot CLI changes. A patch may be the whole of its arguments."""
    if tool not in ("create", "write", "edit", "apply_patch"):
        return ()
    given = json_object(arguments)
    path = text_field(given, "path", "file_path")
    return (path,) if path else patched_files(text_field(given, "input") or text_of(arguments))
