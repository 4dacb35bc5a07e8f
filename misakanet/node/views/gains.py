"""What the swarm gained in a period: by day, and by lesson."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from misakanet.errors import InvalidInput
from misakanet.node.views.survey import Survey

MAX_DAYS = 3660


class Gain(NamedTuple):
    shown: int = 0
    """Pointers to a lesson that agents were given."""
    followed: int = 0
    """Those that an agent then read or tried."""
    fixed: int = 0
    """Those after which the error went away."""
    added: int = 0
    """New lessons."""
    reused: int = 0
    """Confirmations by a node other than the author."""

    @property
    def helped(self) -> int:
        return self.fixed + self.reused


_SHOWN, _FOLLOWED, _FIXED, _ADDED, _REUSED = range(len(Gain._fields))


class Gains(NamedTuple):
    by_day: dict[str, Gain]
    """Every day of the period, oldest first, in ISO form."""
    by_path: dict[str, Gain]
    """Only the lessons that gained something."""


def summed(gains: Iterable[Gain]) -> Gain:
    return Gain(*map(sum, zip(*gains, strict=True)))


def gains_in(survey: Survey, days: int, today: date) -> Gains:
    """Of the `days` that end with today."""
    if not 1 <= days <= MAX_DAYS:
        raise InvalidInput(f"A period is 1 to {MAX_DAYS:,} days.")
    return survey.remembered((days, today), lambda: _gains(survey, days, today))


def _gains(survey: Survey, days: int, today: date) -> Gains:
    backs = reversed(range(min(days, today.toordinal())))
    by_day = {(today - timedelta(back)).isoformat(): [0] * len(Gain._fields) for back in backs}
    by_path: dict[str, list[int]] = defaultdict(lambda: [0] * len(Gain._fields))
    for day, lesson_id, rev, shown, followed, fixed in survey.usage.growth:
        if day in by_day and (entry := survey.named(lesson_id, rev)):
            for counts in (by_day[day], by_path[entry.lesson.path]):
                counts[_SHOWN] += shown
                counts[_FOLLOWED] += followed
                counts[_FIXED] += fixed
    for path, entry in survey.entries.items():
        # A copy has the votes of the lesson that it repeats.
        if entry.lesson.kind != "skill" and entry.standing.state != "copy":
            if entry.created in by_day:
                by_day[entry.created][_ADDED] += 1
                by_path[path][_ADDED] += 1
            for _, day in entry.confirmed:
                if day in by_day:
                    by_day[day][_REUSED] += 1
                    by_path[path][_REUSED] += 1
    return Gains(
        {day: Gain._make(counts) for day, counts in by_day.items()},
        {path: Gain._make(counts) for path, counts in by_path.items()},
    )
