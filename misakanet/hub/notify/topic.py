"""A kind of thing that the hub tells channels of, and then keeps those messages up to date."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from misakanet.model.events import Event

Told = Mapping[str, Mapping[str, Mapping[str, Event]]]
"""The latest record by channel, subject and message id. Plain notices have the id ""."""


def latest_told(records: Iterable[Event], subject_field: str) -> Told:
    told: dict[str, dict[str, dict[str, Event]]] = {}
    for event in sorted(records, key=lambda event: event.order):
        messages = told.setdefault(event["channel"], {}).setdefault(event[subject_field], {})
        # A card takes the place of a line in a digest, or of a card that could not be updated.
        for replaced in ("", event.text("replaces"), event["message"]):
            messages.pop(replaced, None)
        messages[event["message"]] = event
    return told


@dataclass(frozen=True)
class Outdated:
    """A subject that a channel has not heard of, or whose message there is out of date."""

    id: str
    shown: str
    """Marks the state that a message would show now."""
    earlier: Event | None = None
    """The record of the message that is out of date."""
    follows: str = ""
    """For a subject that comes up again: the id of the record that ended its last turn."""

    @property
    def after(self) -> str:
        return self.earlier.id if self.earlier else self.follows

    @property
    def card(self) -> str:
        return str(self.earlier["message"]) if self.earlier else ""


class Topic(Protocol):
    prefix: str
    """Of its keys in the outbox."""
    subject_field: str
    """The field of a record that holds the subject's id."""

    def outdated(self, channel: str, *, news: bool) -> Iterator[Outdated]:
        """Without `news`, only what the channel has already heard of."""

    def record(self, item: Outdated) -> dict[str, Any]:
        """This topic's own fields of the event that records a message."""

    def message(self, channel: str, item: Outdated) -> dict[str, Any]: ...

    def digest(self, channel: str, items: Sequence[Outdated], *, new: bool) -> dict[str, Any]: ...
