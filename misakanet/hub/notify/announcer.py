"""Keeps what each channel shows in step with the cases.

What is owed is worked out from git each time: the cases, less the announcements. So a hub that
takes over sends what its predecessor had not, and nothing that it had.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from misakanet.hub.context import Context
from misakanet.hub.notify.cards import case_message, digest_message, gone_message
from misakanet.hub.notify.case_snapshot import CaseSnapshot, shown_by, state_mark
from misakanet.hub.notify.outbox import CASE_PREFIX, Message
from misakanet.hub.web_address import case_page
from misakanet.model.case import Case
from misakanet.model.events import Event
from misakanet.model.text import digest
from misakanet.node.results import Comparison
from misakanet.sync.notifier import FEISHU_APP

# A digest is also sent once the window has held this many times `digest_over` messages.
_STREAM_FACTOR = 4
_STREAM_SECONDS = 600
_DIGEST_GAP_SECONDS = 60


@dataclass(frozen=True)
class _Outdated:
    """A case that a channel has not heard of, or whose message there is out of date."""

    id: str
    case: Case | None
    earlier: Event | None = None

    @property
    def after(self) -> str:
        return self.earlier.id if self.earlier else ""

    @property
    def card(self) -> str:
        return str(self.earlier["message"]) if self.earlier else ""

    def record(self, channel: str) -> dict[str, Any]:
        """The announcement, but for its message id, which is known only after sending."""
        if self.case is not None:
            fields = self.case.to_event()
        else:
            assert self.earlier is not None
            fields = {key: self.earlier[key] for key in ("case", "kind", "subject", "versions")}
        marks = {"shown": state_mark(self.case), "after": self.after}
        return fields | marks | {"type": "announce", "channel": channel}


def announcements_in(message: Message) -> list[dict[str, Any]]:
    """The events that record a sent message."""
    card = "" if message.data.get("digest") else message.receipt
    old = message.data.get("replace", "")
    fields = {"message": card} | ({"replaces": old} if old and old != card else {})
    return [record | fields for record in message.data["records"]]


class Announcer:
    def __init__(self, context: Context, evidence: Callable[[Case], Comparison]) -> None:
        self._context = context
        self._evidence = evidence

    def catch_up(self) -> None:
        """Queue a message for each case that is out of date, and drop those no longer needed."""
        context = self._context
        context.fall_back()
        audience = context.audience
        for channel in context.senders:
            outdated = list(_outdated(context.snapshot, channel, news=channel in audience))
            self._settle(channel, self._not_queued(channel, outdated))

    def show(self, key: str, case: Case, chat: str) -> None:
        """Send a case's card because someone asked. It is kept up to date like any other."""
        data = self._data(FEISHU_APP, _Outdated(case.id, case)) | {"chat": chat}
        self._context.post(Message(f"shown/{key}", FEISHU_APP, data))

    def _not_queued(self, channel: str, outdated: list[_Outdated]) -> list[_Outdated]:
        outbox = self._context.outbox
        owed = {(item.id, item.after, state_mark(item.case)) for item in outdated}
        queued: set[tuple[str, str]] = set()
        for message in outbox.unfinished(channel):
            if message.key.startswith(CASE_PREFIX):
                says = {(r["case"], r["after"], r["shown"]) for r in message.data["records"]}
                if says <= owed or not outbox.cancel(message):
                    queued |= {(case, after) for case, after, _ in says}
        return [item for item in outdated if (item.id, item.after) not in queued]

    def _settle(self, channel: str, outdated: list[_Outdated]) -> None:
        context, prefix = self._context, f"{CASE_PREFIX}{channel}/"
        limit = context.config.integer("feishu.digest_over")
        # Changing a card disturbs nobody, so those are never folded into a digest.
        for item in outdated:
            if item.card:
                self._post(f"{prefix}update/", channel, [item], self._data(channel, item))
        stream = context.outbox.recent(f"{prefix}one/", _STREAM_SECONDS) >= _STREAM_FACTOR * limit
        if stream and context.outbox.recent(f"{prefix}digest/", _DIGEST_GAP_SECONDS):
            return
        for new in (True, False):
            batch = [item for item in outdated if not item.card and (item.earlier is None) == new]
            if len(batch) > limit or (batch and stream):
                records = [item.record(channel) for item in batch]
                rows = [(d.id, r["subject"], d.case) for d, r in zip(batch, records, strict=True)]
                data = digest_message(rows, context.words_for(channel), new=new)
                self._post(f"{prefix}digest/", channel, batch, data | {"records": records})
            else:
                for item in batch:
                    self._post(f"{prefix}one/", channel, [item], self._data(channel, item))

    def _post(
        self, prefix: str, channel: str, outdated: list[_Outdated], data: dict[str, Any]
    ) -> None:
        key = prefix + digest(*(f"{item.id} {item.after}" for item in outdated))
        self._context.post(Message(key, channel, data))

    def _data(self, channel: str, item: _Outdated) -> dict[str, Any]:
        words, record = self._context.words_for(channel), item.record(channel)
        if item.case is None:
            data = gone_message(item.id, record["subject"], words)
        else:
            evidence = self._evidence(item.case) if channel == FEISHU_APP else None
            page = case_page(self._context.config, item.id)
            changed = item.earlier is not None and not item.card
            data = case_message(item.case, words, page, evidence, changed=changed)
        return data | {"records": [record], "replace": item.card}


def _outdated(snapshot: CaseSnapshot, channel: str, *, news: bool) -> Iterator[_Outdated]:
    told = snapshot.told.get(channel, {})
    if news:
        yield from (_Outdated(case.id, case) for case in snapshot.pending if case.id not in told)
    for case_id, messages in told.items():
        case = snapshot.cases.get(case_id)
        for earlier in messages.values():
            if shown_by(earlier) != state_mark(case):
                yield _Outdated(case_id, case, earlier)
