"""What a host's transcript reader gives, and what the readers share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from misakanet.fixes.calls import Call
from misakanet.model.host_json import Json
from misakanet.model.lesson import parse_time

_MOST_PENDING = 200
_KEPT_IDS = 1000


class Entry(NamedTuple):
    call: Call
    session: str
    agent: str
    """Names a subagent. Its calls are never paired with another's."""
    folder: str
    timestamp: str
    url: str = ""
    """The project's remote, if the transcript has it."""


class Reader(ABC):
    """Takes a transcript's lines in order. It passes over those that it does not know."""

    def __init__(self) -> None:
        self.pending: dict[str, tuple[int, Any]] = {}
        """The calls that have no result yet, each with the place of its line."""
        self.recognises = False
        self._done: dict[str, None] = {}

    @abstractmethod
    def takes(self, line: Json) -> bool:
        """Whether the line is in its host's format. The first reader to say so gets it."""

    @abstractmethod
    def read(self, line: Json, place: int) -> Iterator[Entry]:
        """The calls that the line completes."""

    def is_new(self, call: str) -> bool:
        """Whether this call's result is met for the first time. It is noted."""
        if call in self._done:
            return False
        self._done[call] = None
        if len(self._done) > _KEPT_IDS:
            del self._done[next(iter(self._done))]
        return True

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
