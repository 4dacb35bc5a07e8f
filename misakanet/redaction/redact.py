"""Find and remove secrets. Every commit passes through here."""

import re
from dataclasses import dataclass, field

from misakanet.redaction.labels import labelled
from misakanet.redaction.logins import logins
from misakanet.redaction.shapes import private_keys, tokens
from misakanet.redaction.values import Span

MARK = "[REDACTED]"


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
    count = 0
    # Removing one secret changes what its neighbour stands next to, so look again.
    while spans := _spans(text):
        parts, position = [], 0
        for span in spans:
            parts += [text[position : span.start], f'"{MARK}"' if span.json_number else MARK]
            position = span.end
        text = "".join(parts) + text[position:]
        count += len(spans)
    return text, count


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
