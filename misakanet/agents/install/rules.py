"""The rule block in CLAUDE.md or AGENTS.md. It is fixed text, and never holds a lesson."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from misakanet.agents.install import paragraphs
from misakanet.agents.rule_text import RULES
from misakanet.errors import InvalidInput

START = "<!-- MISAKANET_LESSONS_START -->"
END = "<!-- MISAKANET_LESSONS_END -->"
_NOTE = "<!-- misaka rules, version 2. `misaka install` rewrites this block. -->"
BLOCK = "\n".join((START, _NOTE, RULES, END))

# Claude Code reads a project's AGENTS.md only while there is no CLAUDE.md. One that we create
# imports it, or the project's own rules would silently stop applying.
_IMPORT = "\n@AGENTS.md\n"
_IMPORTING_BLOCK = BLOCK.replace(END, _IMPORT + END)
_MARKER = re.compile(rf"^[ \t]*({START}|{END})[ \t]*(?=\r?$)", re.MULTILINE)


@dataclass(frozen=True)
class Rules:
    path: Path
    in_project: bool = True
    label: ClassVar[str] = "rule block"

    def add(self, text: str) -> str:
        span = _span(text)
        if span is None:
            first = self.in_project and self.path.name == "CLAUDE.md" and not text
            return paragraphs.append(text, _IMPORTING_BLOCK if first else BLOCK)
        present = text[span[0] : span[1]].replace("\r\n", "\n")
        block = _IMPORTING_BLOCK if _IMPORT in present else BLOCK
        if present == block:
            return text
        return text[: span[0]] + block.replace("\n", paragraphs.newline_of(text)) + text[span[1] :]

    def remove(self, text: str) -> str:
        span = _span(text)
        return text if span is None else paragraphs.cut(text, *span)

    def commands(self, text: str) -> list[list[str]]:
        return []

    def fault(self, text: str) -> str:
        if _span(text) is None:
            return "is missing"
        return "" if self.add(text) == text else "is from another version, or was edited"


def _span(text: str) -> tuple[int, int] | None:
    markers = list(_MARKER.finditer(text))
    if not markers:
        return None
    if [marker[1] for marker in markers] != [START, END]:
        raise InvalidInput(f"it must have one {START} line and, after it, one {END} line")
    return markers[0].start(), markers[1].end()
