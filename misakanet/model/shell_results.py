"""Read a command's output and status out of the text that a host gives its model.

Hooks and transcripts hold the same text. In a transcript, what the hooks added follows it.
"""

import re
from typing import NamedTuple

from misakanet.model.host_json import Json, text_field

GEMINI_SHELL = "run_shell_command"
GEMINI_EDITORS = ("write_file", "replace", "edit")

_GEMINI_FIELDS = ("Error", "Exit Code", "Signal", "Background PIDs", "Process Group PGID")
_CODEX_HEAD = r"(?sm).{0,400}?^Output:\n?"
_COPILOT_SAVED = r"Output too large .*? Saved to: (.*copilot-tool-output[\w.-]*)$"


class ShellResult(NamedTuple):
    output: str
    failed: bool
    saved_in: str = ""
    """The file that holds the whole output, if `output` is only its start."""


class CodexReply(NamedTuple):
    output: str
    code: int | None
    running: str
    """The number of the process, if the command has not ended yet."""


def codex_reply(text: str) -> CodexReply | None:
    """None if the text lacks the lines with which Codex begins its reply to a shell call."""
    head = re.match(_CODEX_HEAD, text)
    code = head and re.search(r"(?:Process exited with code|Exit code:) (-?\d{1,10})", head[0])
    running = head and re.search(r"Process running with session ID (\d+)", head[0])
    if not (head and (code or running)):
        return None
    number = int(code[1]) if code else None
    return CodexReply(text[head.end() :], number, running[1] if running else "")


def gemini_result(text: str) -> ShellResult | None:
    """For Gemini CLI and Qwen Code. None if the command did not run to its end."""
    start = re.search(r"(?m)^Directory: .*\nOutput: ", text) or re.search(r"(?m)^Output: ", text)
    # The output of a command that was stopped follows a sentence, and may hold such a line itself.
    if not start or "Below is the output before it" in text[: start.start()]:
        return None
    body = text[start.end() :]
    if (last := body.rfind("\nProcess Group PGID: ")) < 0:
        last = len(re.split(r"\n(?:</untrusted_context>|\n<hook_context>)", body)[0])
    body, fields = body[:last], {}
    for name in reversed(_GEMINI_FIELDS):
        before, _, line = body.rpartition("\n")
        # A command's own last line may begin with "Error: " too.
        if line.startswith(f"{name}: ") and (name != "Error" or line.endswith(": (none)")):
            body, fields[name] = before, line[len(name) + 2 :]
    failed = any(fields.get(name, "0") not in ("0", "(none)") for name in ("Exit Code", "Signal"))
    return ShellResult("" if body == "(empty)" else body, failed)


def gemini_command(arguments: Json) -> str:
    """The command line, or nothing for one that runs in the background."""
    return "" if arguments.get("is_background") else text_field(arguments, "command")


def copilot_result(text: str) -> ShellResult | None:
    """None if the command is still running."""
    endings = list(re.finditer(r"<[^<>\n]{0,80} with exit code (-?\d{1,10})>", text))
    if not endings:
        return None
    saved = re.match(_COPILOT_SAVED, text[:2000], re.MULTILINE)
    output = text[: endings[-1].start()].removesuffix("\n")
    return ShellResult(output, endings[-1][1] != "0", saved[1] if saved else "")
