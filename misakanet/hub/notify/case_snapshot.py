"""A snapshot of the cases, and of what each channel was told about them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from misakanet.hub.notify.topic import Told, latest_told
from misakanet.model.case import Case
from misakanet.model.events import Event
from misakanet.orchestrator.arbitration_queue import case_mark, versions_mark

GONE = "gone"


def state_mark(case: Case | None) -> str:
    """Changes whenever a message about the case goes out of date."""
    if case is None:
        return GONE
    return case_mark(case) if case.pending else f"{case.outcome}:{case.winner}"


@dataclass(frozen=True)
class CaseSnapshot:
    """Read from any thread without the clone's lock, so a click never waits for git."""

    cases: Mapping[str, Case] = field(default_factory=dict)
    told: Told = field(default_factory=dict)

    @classmethod
    def of(cls, cases: Iterable[Case], announcements: Iterable[Event]) -> "CaseSnapshot":
        return cls({case.id: case for case in cases}, latest_told(announcements, "case"))

    @property
    def pending(self) -> list[Case]:
        return [case for case in self.cases.values() if case.pending]


def shown_by(announcement: Event) -> str:
    """The `state_mark` of the case when it was announced."""
    return announcement.text("shown") or versions_mark(announcement["versions"])
