"""The one gate that every commit and every push passes: no secrets, nothing oversized."""

from contextlib import suppress
from typing import Any, NamedTuple

from misakanet.errors import InvalidInput
from misakanet.model import layout, limits
from misakanet.model.structured import load_json
from misakanet.model.text import decode, one_line
from misakanet.redaction.false_alarms import declared, fingerprint
from misakanet.redaction.fields import secrets_in_fields
from misakanet.redaction.redact import Secret, find_secrets, redact


class Held(NamedTuple):
    """A change that was kept out of a commit or a push."""

    path: str
    line: int
    reason: str

    def __str__(self) -> str:
        where = f"{self.path}:{self.line}" if self.line else self.path
        return f"{one_line(redact(where)[0])} {self.reason}"

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def objection(path: str, data: bytes, published: bytes = b"") -> Held | None:
    """Why this file may not be shared. Secrets that `published` already holds are past saving."""
    if len(data) > limits.LESSON_BYTES and not layout.is_generated(path):
        return Held(path, 0, "is over 1 MB. Shorten or split it")
    if named := find_secrets(path):
        return Held(path, 0, f"has a secret in its name ({named[0].kind}). Rename it")
    found = _secrets(path, data)
    known = {secret.value for secret in _secrets(path, published)} if found else set()
    for secret in found:
        if secret.value not in known:
            return Held(path, secret.line, f"holds a secret ({secret.kind}). Remove it")
    return None


def _secrets(path: str, data: bytes) -> list[Secret]:
    text = decode(data)
    if layout.is_event(path):
        # An event is judged as the strings that were redacted, not as their JSON escapes.
        with suppress(InvalidInput):
            return secrets_in_fields(load_json(text))
        return find_secrets(text)
    found = find_secrets(text)
    kept = declared(text) if found else set()
    return [secret for secret in found if fingerprint(secret.value) not in kept]
