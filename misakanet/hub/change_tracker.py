"""Notice what changed in the clone, whichever way it came, and tell the feed."""

from typing import Any

from misakanet.hub.context import Context
from misakanet.hub.feed import Feed
from misakanet.hub.notify.case_snapshot import CaseSnapshot
from misakanet.hub.notify.notice_snapshot import NoticeSnapshot
from misakanet.hub.words import abridged
from misakanet.model.ids import short_id
from misakanet.model.lesson import LessonInfo
from misakanet.model.text import digest, one_line
from misakanet.node import Node

FeedItem = tuple[str, dict[str, Any]]


class ChangeTracker:
    def __init__(self, node: Node, context: Context, feed: Feed) -> None:
        self._node, self._context, self._feed = node, context, feed
        self._stamp: str | None = None
        self._lessons: set[tuple[str, str]] = set()
        self._feedback: set[str] = set()

    def look(self, *, announce: bool) -> None:
        """Bring the snapshot up to date. Cheap when nothing changed."""
        node, context = self._node, self._context
        if (stamp := node.stamp) == self._stamp:
            return
        context.snapshot = CaseSnapshot.of(
            node.cases(include_resolved=True), node.events("announce")
        )
        context.notices = NoticeSnapshot.of(node.flagged(), node.events("notice"))
        lessons, feedback = node.lessons(include_all=True), node.events("feedback")
        arrived = [each for each in lessons if (each.path, each.rev) not in self._lessons]
        changes: list[FeedItem] = []
        if self._stamp is not None:
            changes += (("lesson.arrived", each.to_json()) for each in arrived)
            changes += (("feedback", e.data) for e in feedback if e.id not in self._feedback)
            if arrived and announce:
                self._tell(arrived)
        statuses = {case.id: case.status for case in context.snapshot.cases.values()}
        settled = {case_id: status for case_id, status in statuses.items() if status != "pending"}
        before = context.store.recall("cases", settled)
        changes += (
            ("case.opened" if case.pending else "case.resolved", case.to_json())
            for case in context.snapshot.cases.values()
            if before.get(case.id) != case.status
        )
        if changes:
            self._feed.extend(changes)
        context.store.remember("cases", statuses)
        self._lessons = {(each.path, each.rev) for each in lessons}
        self._stamp, self._feedback = stamp, {event.id for event in feedback}

    def _tell(self, arrived: list[LessonInfo]) -> None:
        self._context.notify(
            "lessons/" + digest(*(each.id + each.rev for each in arrived)),
            lambda words: words("New lessons: {count}", count=len(arrived)),
            abridged(f"{one_line(e.title, 100)} ({e.author}, {short_id(e.id)})" for e in arrived),
            console_only=not self._context.config.flag("hub.announce_lessons"),
        )
