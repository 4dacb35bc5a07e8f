"""Subscriptions, and what a node has not yet seen."""

from collections.abc import Iterator

from misakanet.files import read_json, write_json
from misakanet.model import layout
from misakanet.model.events import describe_vote
from misakanet.model.lesson import LessonInfo
from misakanet.model.text import digest, one_line
from misakanet.node.results import News, Recorded
from misakanet.node.workspace import Workspace
from misakanet.orchestrator.confidence import counted_votes, is_author
from misakanet.orchestrator.subscription import SubscriptionManager
from misakanet.storage.catalog import Catalog

Keyed = tuple[str, News]


class Inbox(Workspace):
    def subscriptions(self) -> SubscriptionManager:
        """Every agent's subscriptions."""
        return SubscriptionManager(self.events("subscription"))

    def subscribe(self, domain: str, *, push: bool = True) -> Recorded:
        """Follow a domain in the inbox. `*` is all of them."""
        return self._write_events(
            f"Subscribe to {domain}",
            lambda _: self.subscriptions().subscribe(self.name, domain),
            push,
        ).result()

    def unsubscribe(self, domain: str, *, push: bool = True) -> Recorded:
        return self._write_events(
            f"Unsubscribe from {domain}",
            lambda _: self.subscriptions().unsubscribe(self.name, domain),
            push,
        ).result()

    def inbox(self, acknowledge: bool = False) -> list[News]:
        """What happened to this node's lessons, then what is new in its domains.

        What was acknowledged is kept on this machine as a set, so no clock can hide an item.
        """
        from misakanet.sync import declined

        file = self.state_dir / f"inbox-{digest(self.name, length=8)}.json"
        seen = set(map(str, read_json(file, list[str]())))
        items = dict(self._read(lambda catalog: list(_news(catalog, self.name))))
        for note in declined.notes(self.root / ".git" / layout.PRIVATE):
            items[digest(note)] = News("declined", one_line(note))
        fresh = [news for key, news in items.items() if key not in seen]
        if acknowledge and fresh:
            write_json(file, sorted(seen | items.keys()))
        return fresh


def _news(catalog: Catalog, node: str) -> Iterator[Keyed]:
    subscriptions = SubscriptionManager(catalog.events("subscription"))
    own, followed = [], []
    for lesson in catalog.lessons():
        if is_author(node, lesson):
            own.append(lesson)
        elif subscriptions.follows(node, lesson.domain) and catalog.standing(lesson).live:
            followed.append(lesson)
    yield from _cases(catalog, {lesson.path: lesson for lesson in own})
    votes = catalog.votes(own)
    for lesson in own:
        for voter, vote in counted_votes(lesson, votes[lesson.path]).items():
            kind = "confirmed" if vote["value"] == "confirm" else "flagged"
            yield vote.id, News(kind, one_line(f"{voter} {describe_vote(vote)}", 300), lesson)
        yield from _changes(catalog, lesson, node)
    for lesson in sorted(followed, key=lambda each: each.updated, reverse=True):
        message = f"{lesson.author} wrote it, in {lesson.domain}"
        yield digest(lesson.rev), News("new", message, lesson)


def _cases(catalog: Catalog, own: dict[str, LessonInfo]) -> Iterator[Keyed]:
    for case in catalog.cases():
        for version in (each for each in case.versions if each.path in own):
            if case.pending:
                kind, message = "disputed", f"it is disputed in {case.id}"
            elif case.keeps(version):
                kind, message = "upheld", f"{case.judge} upheld it in {case.id}"
            else:
                kind, message = "overruled", f"{case.judge} set it aside in {case.id}"
            key = digest(case.id, version.id, kind, str(case.reopened), *case.verdicts)
            yield key, News(kind, message, own[version.path])


def _changes(catalog: Catalog, lesson: LessonInfo, node: str) -> Iterator[Keyed]:
    if lesson.author != node:
        yield digest("edited", lesson.rev), News("edited", f"{lesson.author} edited it", lesson)
    whole = catalog.read(lesson.path) if lesson.retired else None
    if whole and (who := one_line(str(whole.header.get("retired_by", "someone")), 100)) != node:
        yield (
            digest("retired", lesson.id, lesson.updated),
            News("retired", f"{who} retired it", lesson),
        )
