"""Values that a person has declared to be no secret.

A person names the value, or puts `not-a-secret` on its line. What was kept without a mark is then
listed by fingerprint in the lesson's header, so that later writes and other nodes keep it too.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from misakanet.model import frontmatter
from misakanet.model.text import digest
from misakanet.redaction.redact import Redaction, find_secrets, redact_at

LINE_MARK = "not-a-secret"
HEADER_KEY = "false_alarms"


@dataclass(frozen=True)
class FalseAlarms:
    """Called with a value that looks like a secret, it says whether the value is to stay."""

    fingerprints: frozenset[str] = frozenset()
    named: tuple[str, ...] = ()
    """Values as a person typed them."""

    def __call__(self, value: str) -> bool:
        # A person cannot see where a finding ends, so they may type a little more or less.
        return fingerprint(value) in self.fingerprints or any(
            value in text or (text in value and 2 * len(text) > len(value)) for text in self.named
        )

    def __or__(self, other: "FalseAlarms") -> "FalseAlarms":
        return FalseAlarms(self.fingerprints | other.fingerprints, self.named + other.named)


NO_FALSE_ALARMS = FalseAlarms()


def fingerprint(value: str) -> str:
    return digest("false alarm", value, length=20)


def marked(text: str) -> set[str]:
    """The fingerprints of the values that have the mark on their line."""
    if LINE_MARK not in text:
        return set()
    lines = {number for number, line in enumerate(text.split("\n"), 1) if LINE_MARK in line}
    return {fingerprint(each.value) for each in find_secrets(text) if each.line in lines}


def marked_in_fields(value: Any) -> set[str]:
    """As `marked`, for every string in a manifest or a header."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return {each for item in value for each in marked_in_fields(item)}
    return marked(value) if isinstance(value, str) else set()


def listed(header: Mapping[str, Any]) -> set[str]:
    """The fingerprints in a header or an event."""
    entries = header.get(HEADER_KEY)
    return set(map(str, entries)) if isinstance(entries, list) else set()


def declared(text: str) -> set[str]:
    """The fingerprints of all that a file declares to be no secret."""
    header = frontmatter.split(text).header if HEADER_KEY in text else {}
    return marked(text) | listed(header)


def redact_file(text: str, where: str, *, by_agent: bool = False) -> tuple[str, list[Redaction]]:
    """Redact a whole file, but for what it declares. An agent's declarations do not count."""
    return redact_at(text, where, None if by_agent else FalseAlarms(frozenset(declared(text))))
