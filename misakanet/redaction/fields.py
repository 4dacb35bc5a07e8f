"""Secrets in structured data: a header, a manifest or an event."""

from collections.abc import Callable
from typing import Any

from misakanet.redaction.redact import Keep, Redaction, Secret, find_secrets, redact, redact_at

# Takes a string, the place where it stands and the label before it. Gives its replacement.
_Visit = Callable[[str, str, str], str]


def redact_fields(
    value: Any, where: str = "", keep: Keep | None = None
) -> tuple[Any, list[Redaction]]:
    """Redact every string in `value`. A string's place is its keys, such as `deploy.body`."""
    redactions: list[Redaction] = []

    def visit(text: str, place: str, label: str) -> str:
        text, found = redact_at(text, place, keep)
        redactions.extend(found)
        if label:
            labelled, found = redact_at(label + text, place, keep)
            if labelled.startswith(label):
                redactions.extend(found)
                return labelled.removeprefix(label)
        return text

    return _walk(value, where, "", visit), redactions


def secrets_in_fields(value: Any) -> list[Secret]:
    """What `redact_fields` would remove."""
    secrets: list[Secret] = []

    def visit(text: str, _: str, label: str) -> str:
        secrets.extend(find_secrets(text) or (find_secrets(label + text) if label else ()))
        return text

    _walk(value, "", "", visit)
    return secrets


def _walk(value: Any, where: str, key: str, visit: _Visit) -> Any:
    if isinstance(value, str):
        # `{"password": "..."}` is a secret only by its key.
        is_word = len(value) < 5000 and len(value.split()) == 1
        return visit(value, where, f"{key}: " if key and is_word else "")
    if isinstance(value, dict):
        walked = {}
        for given, item in value.items():
            name = visit(str(given), where or "a field's name", "")
            label = value.get("name", value.get("key")) if given == "value" else None
            place = _within(where, name)
            walked[name] = _walk(item, place, label if isinstance(label, str) else name, visit)
        return walked
    if isinstance(value, list | tuple):
        return [_walk(item, _item_place(item, where), "", visit) for item in value]
    return value


def _item_place(item: Any, where: str) -> str:
    """An entry with an id, such as a skill in a manifest, goes by that id."""
    name = item.get("id") if isinstance(item, dict) else None
    return _within(where, redact(name)[0]) if isinstance(name, str) else where


def _within(where: str, name: str) -> str:
    return f"{where}.{name[:100]}" if where else name[:100]
