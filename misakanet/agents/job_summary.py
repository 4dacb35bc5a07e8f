"""The summary page of a job on GitHub Actions or Gitea Actions."""

import re

from misakanet.model.text import one_line, printable
from misakanet.redaction.redact import redact

_COMMAND_CHARS = 200


def add_to_summary(path: str, command: str, pointers: str) -> None:
    """Lessons are untrusted, so they go in a code block that none of their text can close."""
    text = f"$ {one_line(redact(command)[0], _COMMAND_CHARS)}\n{printable(pointers)}"
    fence = max(("``", *re.findall("`+", text)), key=len) + "`"
    section = f"\n\n### Lessons for a failed command\n\n{fence}text\n{text}\n{fence}\n"
    with open(path, "ab") as summary:
        summary.write(section.encode("utf-8", "replace"))
