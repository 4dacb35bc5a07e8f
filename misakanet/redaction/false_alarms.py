"""Values that a person has declared to be no secret.

A person puts `not-a-secret` on the value's line, or has the value's fingerprint listed in the
lesson's header. Either holds for that value only, and in that file only.
"""

from collections.abc import Mapping
from typing import Any

from misakanet.model import frontmatter
from misakanet.model.text import digest
from misakanet.redaction.redact import Redaction, find_secrets, redact_at

LINE_MARK = "not-a-secret"
HEADER_KEY = "false_alarms"


def fingerprint(value: str) -> str:
    return digest("false alarm", value, length=20)


def marked(text: str) -> set[str]:
    """The fingerprints of the values that have the mark on their line."""
    if LINE_MARK not in text:
        return set()
    lines = {number for number, line in enumerate(text.split("\n"), 1) if LINE_MARK in line}
    return {fingerprint(each.value) for each in find_secrets(text) if each.line in lines}


def listed(header: Mapping[str, Any]) -> set[str]:
    """The fingerprints in a header."""
    entries = header.get(HEADER_KEY)
    return set(map(str, entries)) if isinstance(entries, list) else set()


def declared(text: str) -> set[str]:
    """The fingerprints of all that a file declares to be no secret."""
    header = frontmatter.split(text).header if HEADER_KEY in text else {}
    return marked(text) | listed(header)


def redact_file(text: str, where: str, *, by_agent: bool = False) -> tuple[str, list[Redaction]]:
    """Redact a whole file, but for what it declares. An agent's declarations do not count."""
    kept = set() if by_agent else declared(text)
    return redact_at(text, where, lambda value: fingerprint(value) in kept)
