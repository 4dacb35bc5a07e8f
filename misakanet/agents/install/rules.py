"""The rule block in CLAUDE.md or AGENTS.md. It is fixed text, and never holds a lesson."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from misakanet.agents.install import paragraphs
from misakanet.agents.install.host_file import read_host_file
from misakanet.agents.rule_text import RULES
from misakanet.errors import InvalidInput

START = "<!-- MISAKANET_LESSONS_START -->"
END = "<!-- MISAKANET_LESSONS_END -->"
_NOTE = "<!-- misaka rules, version 2. `misaka install` rewrites this block. -->"
BLOCK = "\n".join((START, _NOTE, RULES, END))

# Claude Code reads a project's AGENTS.md only while there is no CLAUDE.md. One that we create
# imports it, or the project's own rules would silently stop applying.
_IMPORT = "\n@AGENTS.md\n"
# OpenCode and Hermes read a project's CLAUDE.md only while there is no AGENTS.md, and they have no
# imports. So an AGENTS.md that we create beside one names it.
_REFERENCE = "\nThis project's own rules are in CLAUDE.md. Read that file first, and follow it.\n"
_MARKER = re.compile(rf"^[ \t]*({START}|{END})[ \t]*(?=\r?$)", re.MULTILINE)


@dataclass(frozen=True)
class Rules:
    path: Path
    in_project: bool = True
    label: ClassVar[str] = "rule block"

    def add(self, text: str) -> str:
        span = _span(text)
        if span is None:
            return paragraphs.append(text, _block("" if text else self._link()))
        present = text[span[0] : span[1]].replace("\r\n", "\n")
        block = _block(next((link for link in (_IMPORT, _REFERENCE) if link in present), ""))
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

    def _link(self) -> str:
        """What keeps a new file from hiding the project's own rules."""
        if self.in_project and self.path.name == "CLAUDE.md":
            return _IMPORT
        if self.in_project and self.path.name == "AGENTS.md":
            with suppress(InvalidInput, OSError):
                theirs = self.remove(read_host_file(self.path.with_name("CLAUDE.md")).text)
                return _REFERENCE if theirs.strip() else ""
        return ""


def _block(link: str) -> str:
    return BLOCK.replace(END, link + END)


def _span(text: str) -> tuple[int, int] | None:
    markers = list(_MARKER.finditer(text))
    if not markers:
        return None
    if [marker[1] for marker in markers] != [START, END]:
        raise InvalidInput(f"it must have one {START} line and, after it, one {END} line")
    return markers[0].start(), markers[1].end()
