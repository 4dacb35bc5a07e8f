"""Keeps what each channel shows in step with one topic, such as the cases.

What is owed is worked out from git each time: the subjects, less the announcements. So a hub that
takes over sends what its predecessor had not, and nothing that it had.
"""

from typing import Any

from misakanet.hub.context import Context
from misakanet.hub.notify.outbox import Message
from misakanet.hub.notify.topic import Outdated, Topic
from misakanet.model.text import digest
from misakanet.sync.notifier import FEISHU_APP

# A digest is also sent once the window has held this many times `digest_over` messages.
_STREAM_FACTOR = 4
_STREAM_SECONDS = 600
_DIGEST_GAP_SECONDS = 60


def announcements_in(message: Message) -> list[dict[str, Any]]:
    """The events that record a sent message."""
    card = "" if message.data.get("digest") else message.receipt
    old = message.data.get("replace", "")
    fields = {"message": card} | ({"replaces": old} if old and old != card else {})
    return [record | fields for record in message.data["records"]]


class Announcer:
    def __init__(self, context: Context, topic: Topic) -> None:
        self._context, self._topic = context, topic

    def catch_up(self) -> None:
        """Queue a message for each subject that is out of date, and drop those no longer needed."""
        audience = self._context.audience
        for channel in self._context.senders:
            outdated = list(self._topic.outdated(channel, news=channel in audience))
            self._settle(channel, self._not_queued(channel, outdated))

    def show(self, key: str, item: Outdated, chat: str) -> None:
        """Send a card because someone asked. It is kept up to date like any other."""
        data = self._data(FEISHU_APP, item) | {"chat": chat}
        self._context.post(Message(f"shown/{key}", FEISHU_APP, data))

    def _not_queued(self, channel: str, outdated: list[Outdated]) -> list[Outdated]:
        outbox, field = self._context.outbox, self._topic.subject_field
        owed = {(item.id, item.after, item.shown) for item in outdated}
        queued: set[tuple[str, str]] = set()
        for message in outbox.unfinished(channel):
            if message.key.startswith(self._topic.prefix):
                says = {(r[field], r["after"], r["shown"]) for r in message.data["records"]}
                if says <= owed or not outbox.cancel(message):
                    queued |= {(subject, after) for subject, after, _ in says}
        return [item for item in outdated if (item.id, item.after) not in queued]

    def _settle(self, channel: str, outdated: list[Outdated]) -> None:
        context, prefix = self._context, f"{self._topic.prefix}{channel}/"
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
                records = [self._record(channel, item) for item in batch]
                data = self._topic.digest(channel, batch, new=new)
                self._post(f"{prefix}digest/", channel, batch, data | {"records": records})
            else:
                for item in batch:
                    self._post(f"{prefix}one/", channel, [item], self._data(channel, item))

    def _post(
        self, prefix: str, channel: str, outdated: list[Outdated], data: dict[str, Any]
    ) -> None:
        key = prefix + digest(*(f"{item.id} {item.after}" for item in outdated))
        self._context.post(Message(key, channel, data))

    def _data(self, channel: str, item: Outdated) -> dict[str, Any]:
        tracking = {"records": [self._record(channel, item)], "replace": item.card}
        return self._topic.message(channel, item) | tracking

    def _record(self, channel: str, item: Outdated) -> dict[str, Any]:
        """The announcement, but for its message id, which is known only after sending."""
        marks = {"shown": item.shown, "after": item.after, "channel": channel}
        return self._topic.record(item) | marks
