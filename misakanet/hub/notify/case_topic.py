"""What each channel is owed about the cases."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from misakanet.hub.context import Context
from misakanet.hub.notify.cards import case_message, digest_message, gone_message
from misakanet.hub.notify.case_snapshot import shown_by, state_mark
from misakanet.hub.notify.outbox import CASE_PREFIX
from misakanet.hub.notify.topic import Outdated
from misakanet.hub.web_address import case_page
from misakanet.model.case import Case
from misakanet.node.results import Comparison
from misakanet.sync.notifier import FEISHU_APP


class CaseTopic:
    prefix, subject_field = CASE_PREFIX, "case"

    def __init__(self, context: Context, evidence: Callable[[Case], Comparison]) -> None:
        self._context, self._evidence = context, evidence

    def outdated(self, channel: str, *, news: bool) -> Iterator[Outdated]:
        snapshot = self._context.snapshot
        told = snapshot.told.get(channel, {})
        if news:
            yield from (Outdated(c.id, state_mark(c)) for c in snapshot.pending if c.id not in told)
        for case_id, messages in told.items():
            mark = state_mark(snapshot.cases.get(case_id))
            yield from (
                Outdated(case_id, mark, e) for e in messages.values() if shown_by(e) != mark
            )

    def record(self, item: Outdated) -> dict[str, Any]:
        if case := self._case(item):
            return case.to_event() | {"type": "announce"}
        assert item.earlier is not None
        return {key: item.earlier[key] for key in ("type", "case", "kind", "subject", "versions")}

    def message(self, channel: str, item: Outdated) -> dict[str, Any]:
        words = self._context.words_for(channel)
        if not (case := self._case(item)):
            return gone_message(item.id, self.record(item)["subject"], words)
        evidence = self._evidence(case) if channel == FEISHU_APP else None
        page = case_page(self._context.config, item.id)
        changed = item.earlier is not None and not item.card
        return case_message(case, words, page, evidence, changed=changed)

    def digest(self, channel: str, items: Sequence[Outdated], *, new: bool) -> dict[str, Any]:
        rows = [(item.id, self.record(item)["subject"], self._case(item)) for item in items]
        return digest_message(rows, self._context.words_for(channel), new=new)

    def _case(self, item: Outdated) -> Case | None:
        return self._context.snapshot.cases.get(item.id)
