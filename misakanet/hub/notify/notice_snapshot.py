"""A snapshot of the flagged lessons, and of what each channel was told of them and of each week."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from misakanet.hub.notify.topic import Told, latest_told
from misakanet.model.events import Event
from misakanet.model.text import digest
from misakanet.node.views.survey import Entry

FLAGGED, WEEKLY = "flagged", "weekly"


def flags_mark(entry: Entry) -> str:
    """Changes with the lesson's text, and with each flag that comes or goes."""
    return mark_of(entry.lesson.rev, (flag.id for flag in entry.flags))


def mark_of(rev: str, flags: Iterable[str]) -> str:
    return digest(rev, *sorted(flags))


@dataclass(frozen=True)
class NoticeSnapshot:
    """Read from any thread without the clone's lock, so a click never waits for git."""

    flagged: Mapping[str, Entry] = field(default_factory=dict)
    """By id, the most flagged first."""
    by_topic: Mapping[str, Told] = field(default_factory=dict)

    @classmethod
    def of(cls, flagged: Iterable[Entry], notices: list[Event]) -> "NoticeSnapshot":
        by_topic = {
            topic: latest_told((e for e in notices if e["topic"] == topic), "subject")
            for topic in (FLAGGED, WEEKLY)
        }
        return cls({entry.lesson.id: entry for entry in flagged}, by_topic)

    def told(self, topic: str) -> Told:
        return self.by_topic.get(topic, {})
