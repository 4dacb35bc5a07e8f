"""Events: immutable facts that every node must agree on, one JSON file each."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from misakanet.errors import InvalidInput
from misakanet.model import layout
from misakanet.model.lesson import parse_time
from misakanet.model.patterns import lazy_pattern
from misakanet.model.slug import slugify
from misakanet.model.structured import load_json, plain
from misakanet.model.text import digest

VOTE_VALUES = ("confirm", "stale", "incorrect", "duplicate")
OUTCOMES = ("winner", "both", "duplicate", "neither")
RESULTS = ("success", "partial", "failure")
USAGE_COUNTS = ("shown", "read", "tried", "fixed", "failing")
EDGE_TYPES = ("implies", "related", "depends", "evolves", "similar", "belongs_to", "owns")
FOLDED_TYPES = ("dispute", "verdict", "reopen", "announce", "skill", "skill_remove")
"""The events that standings and cases depend on. Votes are counted per lesson instead."""

ANSWERED = "answered"
"""The catalog adds this field, in memory, to a flag that a `keep` event has answered."""

_CASE_ID = lazy_pattern("ARB-[0-9a-f]{4,40}")
_VERSIONS = [{"label": str, "id": str, "rev": str, "source": str}]
_CASE = {"case": str, "kind": str, "subject": str, "versions": _VERSIONS}
_ENVELOPE = {"type": str, "node": str, "seq": int, "at": str}

# The fields that each type must have. A tuple lists the allowed values; a list gives its items'
# shape. Further fields are kept.
SHAPES: dict[str, dict[str, Any]] = {
    "vote": {"id": str, "rev": str, "value": VOTE_VALUES, "note": str},
    "error_match": {"id": str, "rev": str, "fits": bool, "error": str, "command": str, "note": str},
    "keep": {"id": str, "rev": str, "flags": [str], "failing": int, "judge": str, "note": str},
    "usage": {
        "day": str,
        "lessons": [{"id": str, "rev": str} | dict.fromkeys(USAGE_COUNTS, int)],
        "gaps": [{"error": str, "program": str, "count": int}],
    },
    "dispute": {"lessons": [{"id": str, "rev": str}], "kind": str, "note": str},
    "verdict": _CASE
    | {"outcome": OUTCOMES, "winner": str, "notes": str, "supersedes": [str], "parents": [str]},
    "reopen": {"case": str, "supersedes": [str]},
    "announce": _CASE | {"channel": str, "message": str},
    "notice": {"topic": str, "subject": str, "channel": str, "message": str, "shown": str},
    "skill": {
        "id": str,
        "rev": str,
        "name": str,
        "description": str,
        "domain": str,
        "body": str,
        "sources": [str],
        "parents": [str],
        "supersedes": [str],
    },
    "skill_remove": {"id": str, "supersedes": [str]},
    "agent": {"agent": str, "active": bool},
    "feedback": {"skill": str, "result": RESULTS, "scenario": str, "tags": [str], "related": [str]},
    "inventory": {"skills": [str], "removed": [str]},
    "subscription": {"agent": str, "domain": str, "active": bool},
    "link": {"source": str, "target": str, "edge": EDGE_TYPES},
    "merge": {"source": str, "target": str},
}


@dataclass(frozen=True)
class Event:
    """One event. Its id is the hash of its content, so a repeat is the same event."""

    id: str
    data: dict[str, Any]

    @property
    def type(self) -> str:
        return str(self.data["type"])

    @property
    def node(self) -> str:
        return str(self.data["node"])

    @property
    def order(self) -> tuple[int, str]:
        """Sorts events by their logical clock. Wall time is for display only."""
        return self.data["seq"], self.id

    @property
    def path(self) -> str:
        moment = parse_time(self.data["at"])
        month = f"{moment:%Y-%m}" if moment else "undated"
        return f"{layout.EVENTS}/{slugify(self.node)}/{month}/{self.id}.json"

    def __getitem__(self, key: str) -> Any:
        return self.data[key]

    def text(self, key: str) -> str:
        """An optional string field."""
        value = self.data.get(key)
        return value if isinstance(value, str) else ""

    def render(self) -> str:
        return json.dumps(self.data, ensure_ascii=False, indent=1, sort_keys=True) + "\n"


def make_event(data: dict[str, Any]) -> Event:
    """Check an event's fields and give it its id."""
    data = plain(data)
    if not _fits(data, _ENVELOPE) or not 0 <= data["seq"] < 2**53:
        raise InvalidInput("it lacks a valid type, node, seq or at")
    if data["type"] not in SHAPES:
        raise InvalidInput(f"its type {data['type'][:40]!r} is unknown to this release")
    for name, shape in SHAPES[data["type"]].items():
        if not _fits(data.get(name), shape):
            raise InvalidInput(f"its field {name!r} is missing or not valid")
    if "case" in SHAPES[data["type"]] and not _CASE_ID.fullmatch(data["case"]):
        raise InvalidInput("its field 'case' is not a case's id")
    if data["type"] == "verdict" and data["outcome"] in ("winner", "duplicate"):
        labels = [version["label"] for version in data["versions"]]
        if data["winner"] not in labels:
            raise InvalidInput("its winner is not one of its versions")
    canonical = json.dumps(data, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return Event(digest(canonical, length=20), data)


def parse_event(path: str, text: str) -> Event:
    """Read an event file. Raises InvalidInput if it is damaged, edited or of an unknown type."""
    event = make_event(load_json(text))
    if not path.endswith(f"/{event.id}.json"):
        raise InvalidInput("it was edited: its content does not match its name")
    return event


def in_order(events: Iterable[Event]) -> list[Event]:
    """Without repeats, and in the same order on every node."""
    return sorted({event.id: event for event in events}.values(), key=lambda event: event.order)


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(_fits(value.get(k), s) for k, s in shape.items())
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if isinstance(shape, tuple):
        return value in shape
    return type(value) is shape


def describe_vote(vote: Event) -> str:
    """What the voter did, such as `flagged it as stale: NOTE`."""
    deed = "confirmed it" if vote["value"] == "confirm" else f"flagged it as {vote['value']}"
    return f"{deed}: {vote['note']}" if vote["note"] else deed


def describe_error_match(event: Event) -> str:
    """What the node said of a lesson and an error."""
    deed = "Said that it also fixes" if event["fits"] else "Said that it is unrelated to"
    return f"{deed}: {event['error']}" + (f" ({event['note']})" if event["note"] else "")
