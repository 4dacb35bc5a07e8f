"""How far to trust a lesson: authority x recency x cross-validation, and votes."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from misakanet.model.events import ANSWERED, Event, in_order
from misakanet.model.lesson import LessonInfo, parse_time

NEUTRAL = 0.4
"""The confidence of a new lesson from a node with no record."""
OLDER_REV_WEIGHT = 0.5
_VOTE_WEIGHTS = {"confirm": 1.0, "incorrect": -1.0, "stale": -0.5, "duplicate": -0.25}
_UNDATED_DAYS = 180.0


class _Trust(NamedTuple):
    authority: float
    recency: float
    cross: float
    votes: float
    """Between 0.5 and 1.5."""
    support: float = 0.0
    """Confirmations less flags, weighted."""
    confirmed_by: tuple[str, ...] = ()
    flags: tuple[tuple[str, str], ...] = ()
    """Node and reason."""


class Trust(_Trust):
    earlier: frozenset[str] = frozenset()
    """The nodes whose vote was on an earlier text of the lesson."""
    approved: bool = False
    """Whether its first author has confirmed another node's rewrite. That is no vote."""

    @property
    def confidence(self) -> float:
        return round(min(1.0, self.authority * self.recency * self.cross * self.votes), 4)

    @property
    def worked_for(self) -> int:
        """How many nodes have confirmed the present text."""
        return len(set(self.confirmed_by) - self.earlier)

    @property
    def objections(self) -> dict[str, int]:
        """For each reason, how many nodes have flagged the present text."""
        return dict(Counter(reason for node, reason in self.flags if node not in self.earlier))

    @property
    def discredited(self) -> bool:
        """Whether two or more nodes call the present text incorrect, and fewer confirm it."""
        return self.objections.get("incorrect", 0) > max(1, self.worked_for)

    @property
    def rank_weight(self) -> float:
        """Enough to order close matches, never enough to bury a much better one."""
        return min(1.2, max(0.8, math.pow(max(self.confidence, 0.01) / NEUTRAL, 0.15)))

    def to_json(self) -> dict[str, Any]:
        factors = ("authority", "recency", "cross", "votes")
        return {name: round(getattr(self, name), 4) for name in factors} | {
            "confirmed_by": list(self.confirmed_by),
            "flags": [{"node": node, "reason": reason} for node, reason in self.flags],
        }


class ConfidenceModel:
    def __init__(self, records: Mapping[str, tuple[int, int]] | None = None) -> None:
        """`records` holds each node's wins and losses."""
        self._records = records or {}

    def authority(self, node: str) -> float:
        wins, losses = self._records.get(node, (0, 0))
        return min(1.0, max(0.1, 0.5 + 0.1 * wins - 0.05 * losses))

    @staticmethod
    def recency(written: datetime | None, now: datetime) -> float:
        days = (now - written).days if written else _UNDATED_DAYS
        return math.exp(-0.001 * max(0.0, days))

    @staticmethod
    def cross_validation(sources: int) -> float:
        return 0.8 if sources <= 1 else 0.95 if sources == 2 else 1.0

    def assess(
        self, lesson: LessonInfo, now: datetime, sources: int = 1, votes: Iterable[Event] = ()
    ) -> Trust:
        """`votes` are those on this lesson. Each node's latest counts, and never the author's."""
        authority, cross = self.authority(lesson.author), self.cross_validation(sources)
        recency = self.recency(parse_time(lesson.updated), now)
        if not (votes := list(votes)):
            return Trust(authority, recency, cross, 1.0, 0, (), ())
        latest = sorted(counted_votes(lesson, votes).items())
        support = sum(_weight(vote, lesson) for _, vote in latest)
        trust = Trust(
            authority=authority,
            recency=recency,
            cross=cross,
            votes=1 + 0.5 * math.tanh(support / 3),
            support=support,
            confirmed_by=tuple(node for node, vote in latest if vote["value"] == "confirm"),
            flags=tuple(
                (node, vote["value"]) for node, vote in latest if vote["value"] != "confirm"
            ),
        )
        trust.earlier = frozenset(node for node, vote in latest if vote["rev"] != lesson.rev)
        trust.approved = is_approved(lesson, votes)
        return trust


def _weight(vote: Event, lesson: LessonInfo) -> float:
    weight = _VOTE_WEIGHTS[vote["value"]]
    if vote["rev"] == lesson.rev:
        return weight
    # That an author's text worked says nothing for what another node has made of it.
    return 0.0 if weight > 0 and lesson.author != lesson.source else weight * OLDER_REV_WEIGHT


def counted_votes(lesson: LessonInfo, votes: Iterable[Event]) -> dict[str, Event]:
    """Each node's latest vote, without the author's, and without a flag that was answered."""
    latest = {vote.node: vote for vote in in_order(votes) if not is_author(vote.node, lesson)}
    return {node: vote for node, vote in latest.items() if not vote.data.get(ANSWERED)}


def is_approved(lesson: LessonInfo, votes: Iterable[Event]) -> bool:
    said = ((vote.node, vote["value"], vote["rev"]) for vote in votes)
    return may_approve(lesson.source, lesson) and (lesson.source, "confirm", lesson.rev) in said


def may_approve(node: str, lesson: LessonInfo) -> bool:
    """Whether the node wrote this lesson, and another has rewritten it."""
    return node == lesson.source != lesson.author


def is_author(node: str, lesson: LessonInfo) -> bool:
    return node in (lesson.source, lesson.edited_by)
