"""What Feishu is owed about lessons that several nodes have flagged."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from misakanet.errors import Ambiguous, NotFound
from misakanet.hub.context import Context
from misakanet.hub.notify.flagged_cards import (
    Ending,
    ended_message,
    flagged_digest,
    flagged_message,
)
from misakanet.hub.notify.notice_snapshot import FLAGGED, flags_mark
from misakanet.hub.notify.outbox import FLAGGED_PREFIX
from misakanet.hub.notify.topic import Outdated
from misakanet.hub.web_address import lesson_page
from misakanet.model.lesson import label
from misakanet.model.text import one_line
from misakanet.node import Node
from misakanet.sync.notifier import FEISHU_APP, FEISHU_WEBHOOK

_ENDED = "ended"


def ending_of(node: Node, lesson_id: str, rev: str, flags: Collection[str]) -> Ending:
    """Why these flags on the text `rev` of a lesson no longer wait for an answer."""
    try:
        shown = node.show(lesson_id)
    except (NotFound, Ambiguous):
        return Ending("retire")
    header = shown.lesson.header
    if not shown.standing.live:
        note = label(header.get("retired_reason"), 500)
        return Ending("retire", label(header.get("retired_by")), note)
    if shown.lesson.rev != rev:
        return Ending("edit", shown.lesson.edited_by)
    for keep in reversed(node.events("keep")):
        if set(keep["flags"]).intersection(flags):
            return Ending("keep", keep["judge"], keep["note"])
    return Ending("withdraw")


class FlaggedTopic:
    prefix, subject_field = FLAGGED_PREFIX, "subject"

    def __init__(self, context: Context, node: Node) -> None:
        self._context, self._node = context, node

    def outdated(self, channel: str, *, news: bool) -> Iterator[Outdated]:
        if channel not in (FEISHU_APP, FEISHU_WEBHOOK):
            return
        flagged, told = self._context.flagged, self._context.notices.told(FLAGGED).get(channel, {})
        for lesson_id in flagged | dict.fromkeys(told):
            entry, records = flagged.get(lesson_id), list(told.get(lesson_id, {}).values())
            mark = flags_mark(entry) if entry else _ENDED
            # An ended card is left alone: flags that come weeks later need a card that is seen.
            live = [each for each in records if each["shown"] != _ENDED]
            if entry and news and not live:
                yield Outdated(lesson_id, mark, follows=records[-1].id if records else "")
            for earlier in live:
                # One more flag is worth changing a card, but not another message.
                if earlier["shown"] != mark and (earlier["message"] or not entry):
                    yield Outdated(lesson_id, mark, earlier)

    def record(self, item: Outdated) -> dict[str, Any]:
        if entry := self._context.flagged.get(item.id):
            title, rev = one_line(entry.lesson.title, 120), entry.lesson.rev
            flags = " ".join(flag.id for flag in entry.flags)
        else:
            assert item.earlier is not None
            title, rev, flags = map(item.earlier.text, ("title", "rev", "flags"))
        own = {"title": title, "rev": rev, "flags": flags}
        return own | {"type": "notice", "topic": FLAGGED, "subject": item.id}

    def message(self, channel: str, item: Outdated) -> dict[str, Any]:
        context = self._context
        page = lesson_page(context.config, item.id)
        if entry := context.flagged.get(item.id):
            text = self._node.show(entry.lesson.path).lesson.body
            return flagged_message(entry, text, context.words, page)
        record = self.record(item)
        ending = ending_of(self._node, item.id, record["rev"], record["flags"].split())
        return ended_message(item.id, record["title"], ending, context.words, page)

    def digest(self, channel: str, items: Sequence[Outdated], *, new: bool) -> dict[str, Any]:
        rows = [(item.id, self.record(item)["title"]) for item in items]
        return flagged_digest(rows, self._context.words, new=new)
