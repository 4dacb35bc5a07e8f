"""Which submissions of a skill are current, and which were upgraded or removed."""

from collections import defaultdict
from collections.abc import Iterable

from misakanet.model.events import Event


def current_events(events: Iterable[Event]) -> list[Event]:
    """The `skill` events that nothing has replaced. Two revs of one id are a conflict."""
    by_skill: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        if event.type in ("skill", "skill_remove"):
            by_skill[event["id"]].append(event)
    return [event for history in by_skill.values() for event in _current(history)]


def _current(history: list[Event]) -> list[Event]:
    replaced = {earlier for event in history for earlier in event["supersedes"]}
    removed = {
        earlier
        for event in history
        if event.type == "skill_remove"
        for earlier in event["supersedes"]
    }
    submitted = [event for event in history if event.type == "skill" and event.id not in removed]
    standing = [event for event in submitted if event.id not in replaced]
    # A node that is behind may submit a rev that another has already upgraded. That is no
    # conflict, unless it knowingly went back, or the two each gave up their rev for the other's.
    ahead = [
        event
        for event in standing
        if not any(
            event["rev"] in other["parents"] and other.id not in event["supersedes"]
            for other in submitted
            if other["rev"] != event["rev"] and other["rev"] not in event["parents"]
        )
    ]
    return ahead or standing
