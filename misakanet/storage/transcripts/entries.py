"""What a host's transcript reader gives, and what the readers share."""

from contextlib import suppress
from typing import Any, NamedTuple

from misakanet.fixes.calls import Call
from misakanet.model.lesson import parse_time

_MOST_PENDING = 200


class Entry(NamedTuple):
    call: Call
    session: str
    agent: str
    """Names a subagent. Its calls are never paired with another's."""
    folder: str
    timestamp: str
    url: str = ""
    """The project's remote, if the transcript has it."""


class Reader:
    """Takes a transcript's lines in order. It passes over those that it does not know."""

    def __init__(self) -> None:
        self.pending: dict[str, tuple[int, Any]] = {}
        """The calls that have no result yet, each with the place of its line."""
        self.recognises = False

    def wait_for(self, name: str, place: int, call: Any) -> None:
        self.pending[name] = place, call
        if len(self.pending) > _MOST_PENDING:
            del self.pending[next(iter(self.pending))]


def seconds(timestamp: str) -> float:
    """Zero if it is no time."""
    with suppress(OverflowError, OSError):
        if moment := parse_time(timestamp):
            return max(0.0, moment.timestamp())
    return 0.0
