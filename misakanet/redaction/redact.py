"""Find and remove secrets. Every commit passes through here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from misakanet.redaction.scan import secret_spans
from misakanet.redaction.values import MARK as MARK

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
    for span in secret_spans(text):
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
    while spans := [s for s in secret_spans(text) if not (keep and keep(text[s.start : s.end]))]:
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
