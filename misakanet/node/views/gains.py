"""What the swarm gained in a period: by day, and by lesson."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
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
    period = ((today - timedelta(days=back)).isoformat() for back in reversed(range(days)))
    by_day = {day: [0] * len(Gain._fields) for day in period}
    by_path: dict[str, list[int]] = defaultdict(lambda: [0] * len(Gain._fields))
    for day, path, column, amount in _steps(survey, next(iter(by_day))):
        if day in by_day:
            by_day[day][column] += amount
            by_path[path][column] += amount
    return Gains(
        {day: Gain(*counts) for day, counts in by_day.items()},
        {path: Gain(*counts) for path, counts in by_path.items()},
    )


def _steps(survey: Survey, since: str) -> Iterator[tuple[str, str, int, int]]:
    """A day, a lesson's path, the place of a field in `Gain`, and an amount."""
    added, reused = map(Gain._fields.index, ("added", "reused"))
    for day, lesson_id, rev, *amounts in survey.usage.growth:
        if day >= since and (entry := survey.named(lesson_id, rev)):
            yield from ((day, entry.lesson.path, *each) for each in enumerate(amounts) if each[1])
    for path, entry in survey.entries.items():
        # A copy has the votes of the lesson that it repeats.
        if entry.lesson.kind != "skill" and entry.standing.state != "copy":
            if entry.created >= since:
                yield entry.created, path, added, 1
            for _, day in entry.confirmed:
                if day >= since:
                    yield day, path, reused, 1
