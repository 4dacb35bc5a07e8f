"""The one gate that every commit and every push passes: no secrets, nothing oversized."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from misakanet.errors import InvalidInput
from misakanet.model import layout, limits
from misakanet.model.structured import load_json
from misakanet.model.text import decode, one_line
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
    found = list(_secrets(path, data))
    known = {secret.value for secret in _secrets(path, published)} if found else set()
    for secret in found:
        if secret.value not in known:
            return Held(path, secret.line, f"holds a secret ({secret.kind}). Remove it")
    return None


def _secrets(path: str, data: bytes) -> Iterator[Secret]:
    text = decode(data)
    if layout.is_event(path):
        # Judged as the strings that were redacted, not as their JSON escapes.
        try:
            strings = list(_strings(load_json(text)))
        except InvalidInput:
            strings = [text]
        for string in strings:
            yield from find_secrets(string)
    else:
        yield from find_secrets(text)


def _strings(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, str):
        yield value
        yield f"{key}: {value}" if _is_word(value) else ""
    elif isinstance(value, dict):
        for name, item in value.items():
            yield name
            yield from _strings(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)


def _is_word(text: str) -> bool:
    return len(text) < 500 and len(text.split()) == 1


def redact_data(value: Any, key: str = "") -> tuple[Any, int]:
    """Redact every string in a header, manifest or event. Returns the count too."""
    if isinstance(value, str):
        text, count = redact(value)
        if key and _is_word(text):
            # `{"password": "..."}` is a secret only by its key.
            labelled, more = redact(f"{key}: {text}")
            return labelled.removeprefix(f"{key}: "), count + more
        return text, count
    if isinstance(value, dict):
        names = [redact(str(name)) for name in value]
        items = [
            redact_data(item, name) for (name, _), item in zip(names, value.values(), strict=True)
        ]
        cleaned = {name: item for (name, _), (item, _) in zip(names, items, strict=True)}
        return cleaned, sum(count for _, count in (*names, *items))
    if isinstance(value, list | tuple):
        items = [redact_data(item) for item in value]
        return [item for item, _ in items], sum(count for _, count in items)
    return value, 0
