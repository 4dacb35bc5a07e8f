"""The errors that a lesson's header records. They are no part of its rev."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from misakanet.errors import InvalidInput
from misakanet.model import limits
from misakanet.model.frontmatter import Header

KEY = "errors"


class RecordedError(NamedTuple):
    message: str
    """The lines that say what went wrong, best first."""
    command: str = ""

    def to_json(self) -> dict[str, str]:
        return {"message": self.message} | ({"command": self.command} if self.command else {})


def recorded_errors(header: Header, key: str = KEY) -> list[RecordedError]:
    """A person may also write an error as a plain string."""
    found = (_read(entry) for entry in _entries(header, key))
    return [each for each in found if each.message.strip()]


def with_errors(header: Header, errors: Iterable[RecordedError]) -> Header:
    """The header with those errors added that it lacks. Its own entries stay as they are."""
    entries = _entries(header)
    known = {_read(entry).message for entry in entries}
    new = {each.message: each.to_json() for each in errors if each.message not in known}
    if new and len(entries) + len(new) > limits.RECORDED_ERRORS:
        raise InvalidInput(
            f"A lesson records at most {limits.RECORDED_ERRORS} errors. "
            "Add this one with `misaka confirm LESSON --error TEXT`."
        )
    return header | {KEY: [*entries, *new.values()]} if new else header


def _entries(header: Header, key: str = KEY) -> list[Any]:
    value = header.get(key)
    return value if isinstance(value, list) else [value] if value else []


def _read(entry: Any) -> RecordedError:
    fields = entry if isinstance(entry, dict) else {"message": entry}
    if len(fields) == 1 and fields.keys().isdisjoint(RecordedError._fields):
        # To YAML, the list item `- KeyError: port` is a mapping.
        fields = {"message": "{}: {}".format(*next(iter(fields.items())))}
    message, command = fields.get("message"), fields.get("command")
    return RecordedError(*(text if isinstance(text, str) else "" for text in (message, command)))
