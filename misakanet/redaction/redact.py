"""Find and remove secrets. Every commit passes through here."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from misakanet.redaction.labels import labelled
from misakanet.redaction.logins import logins
from misakanet.redaction.shapes import private_keys, tokens
from misakanet.redaction.values import Span

MARK = "[REDACTED]"

Keep = Callable[[str], bool]
"""Says whether a value that looks like a secret is to stay."""


@dataclass(frozen=True)
class Redaction:
    """A secret that was removed. It never holds the value."""

    where: str
    """Such as `body`, `title` or a file's path."""
    line: int
    """Counts from 1, in the text as it was given."""
    kind: str

    def __str__(self) -> str:
        return f"{self.where}, line {self.line}: {self.kind}"

    def moved(self, where: str, lines: int) -> "Redaction":
        """The same, in a larger text that has so many more lines above it."""
        return Redaction(where, self.line + lines, self.kind)

    def to_json(self) -> dict[str, Any]:
        return {"where": self.where, "line": self.line, "kind": self.kind}


@dataclass(frozen=True)
class Secret:
    """One finding. `line` counts from 1."""

    kind: str
    line: int
    value: str = field(repr=False)


def find_secrets(text: str) -> list[Secret]:
    """The secrets in `text`, in order. Placeholders and references to variables are not secrets."""
    found, line, position = [], 1, 0
    for span in _spans(text):
        line += text.count("\n", position, span.start)
        position = span.start
        found.append(Secret(span.kind, line, text[span.start : span.end]))
    return found


def redact(text: str) -> tuple[str, int]:
    """`text` with each secret replaced by `[REDACTED]`, and their number. JSON stays valid."""
    text, redactions = redact_at(text, "")
    return text, len(redactions)


def redact_at(text: str, where: str, keep: Keep | None = None) -> tuple[str, list[Redaction]]:
    """As `redact`, with what was removed. To honour a file's marks, use `redact_file`."""
    redactions: list[Redaction] = []
    # The number that each remaining line had at first, as a private key takes its lines with it.
    numbers: Sequence[int] = range(1, len(text) + 2)
    # Removing one secret changes what its neighbour stands next to, so look again.
    while spans := [s for s in _spans(text) if not (keep and keep(text[s.start : s.end]))]:
        parts, position, line, remaining = [], 0, 0, [1]
        for span in spans:
            passed = text.count("\n", position, span.start)
            remaining += numbers[line + 1 : line + 1 + passed]
            redactions.append(Redaction(where, numbers[line + passed], span.kind))
            line += passed + text.count("\n", span.start, span.end)
            parts += [text[position : span.start], f'"{MARK}"' if span.json_number else MARK]
            position = span.end
        numbers = [*remaining, *numbers[line + 1 : line + 1 + text.count("\n", position)]]
        text = "".join(parts) + text[position:]
    return text, sorted(redactions, key=lambda each: each.line)


def _spans(text: str) -> list[Span]:
    """Where the secrets are. Overlapping findings become one, named by the most exact rule."""
    merged: list[Span] = []
    found = (*private_keys(text), *tokens(text), *logins(text), *labelled(text))
    for span in sorted(found, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span._replace(start=_past_escape(text, span.start)))
    return merged


def _past_escape(text: str, start: int) -> int:
    """In `\\npm_...` the `n` may belong to a JSON escape, which must stay whole."""
    if text[start - 1 : start] != "\\":
        return start
    escape = re.match(r"u[0-9a-fA-F]{4}|[bfnrt/]", text[start : start + 5])
    return start + escape.end() if escape else start
