"""Lays gains over time out as bars. Positions are percentages, so text keeps its size."""

from collections.abc import Mapping, Sequence
from itertools import count, groupby
from typing import NamedTuple

from misakanet.node.views.gains import Gain, summed

_MOST_COLUMNS = 31
_LONGEST_IN_WEEKS = 26 * 7
_FILLED = 0.72
"""The share of a column's width that its bars take."""


class Period(NamedTuple):
    first: str
    last: str
    days: int
    gain: Gain


class Bar(NamedTuple):
    series: str
    value: int
    period: Period
    x: float
    width: float
    height: float


class Chart(NamedTuple):
    series: Sequence[str]
    bars: list[Bar]
    top: int
    """The value at the upper line. It is even, as there is a line halfway."""


def periods(by_day: Mapping[str, Gain]) -> list[Period]:
    """Days, weeks that end with today, or calendar months: whichever gives few enough."""
    days = list(by_day)
    if len(days) <= _MOST_COLUMNS:
        groups = [[day] for day in days]
    elif len(days) <= _LONGEST_IN_WEEKS:
        groups = [days[max(0, end - 7) : end] for end in range(len(days), 0, -7)][::-1]
    else:
        groups = [list(group) for _, group in groupby(days, key=lambda day: day[:7])]
    return [Period(g[0], g[-1], len(g), summed(by_day[day] for day in g)) for g in groups]


def chart(columns: Sequence[Period], series: Sequence[str], nested: bool) -> Chart:
    """`nested` bars stand in front of one another, as each series is a part of the one before."""
    top = _round_above(max(getattr(each.gain, name) for each in columns for name in series))
    room = 100 / len(columns)
    width = room * _FILLED / (1 if nested else len(series))
    bars = []
    for column, period in enumerate(columns):
        for place, name in enumerate(series):
            if value := getattr(period.gain, name):
                x = room * (column + (1 - _FILLED) / 2) + (0 if nested else place * width)
                height = max(1.0, 100 * value / top)
                bars.append(Bar(name, value, period, *(round(n, 2) for n in (x, width, height))))
    return Chart(series, bars, top)


def _round_above(value: int) -> int:
    rounds = (step * 10**power for power in count() for step in (2, 3, 4, 6, 8, 10, 12, 16))
    return int(next(each for each in rounds if each >= value and each % 2 == 0))
