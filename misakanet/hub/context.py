"""What the parts of a running hub share."""

from collections.abc import Callable
from pathlib import Path

from misakanet.config import Config
from misakanet.hub.chat.request_queue import RequestQueue
from misakanet.hub.notify.case_snapshot import CaseSnapshot
from misakanet.hub.notify.notice_snapshot import NoticeSnapshot
from misakanet.hub.notify.outbox import WEEKLY_PREFIX, Message, Outbox
from misakanet.hub.notify.sender import Channel, Sender
from misakanet.hub.store import Store
from misakanet.hub.words import Words
from misakanet.node.views.survey import Entry
from misakanet.sync.notifier import CONSOLE, FEISHU_APP, FEISHU_WEBHOOK


class Context:
    """`config`, the snapshots and `senders` are replaced whole, so any thread may read them."""

    def __init__(self, folder: Path, config: Config, channels: dict[str, Channel]) -> None:
        self.config = config
        self.channels = channels
        self.snapshot = CaseSnapshot()
        self.notices = NoticeSnapshot()
        self.senders: dict[str, Sender] = {}
        self.store = Store(folder / "hub.db")
        self.requests = RequestQueue(self.store)
        self.outbox = Outbox(self.store)

    @property
    def words(self) -> Words:
        return Words.of(self.config.text("hub.language"))

    @property
    def flagged(self) -> dict[str, Entry]:
        """By id, the lessons that enough nodes have flagged for a card."""
        least, entries = self.config.integer("hub.announce_flags"), self.notices.flagged.items()
        return {name: entry for name, entry in entries if 0 < least <= len(entry.flags)}

    def words_for(self, channel: str) -> Words:
        """The console speaks English, like the rest of the command."""
        return Words("en") if channel == CONSOLE else self.words

    def open_channels(self, active: Callable[[], bool], changed: Callable[[], None]) -> None:
        """Start a sender for each configured channel, in place of any that were running."""
        self.close_channels()
        self.senders = {
            name: Sender(channel, self.outbox, active, changed)
            for name, channel in self.channels.items()
        }
        for sender in self.senders.values():
            sender.start()

    def close_channels(self) -> None:
        for sender in self.senders.values():
            sender.stop()
        for sender in self.senders.values():
            sender.join(5)

    def busy(self, seconds: float) -> bool:
        """Whether some message may yet leave within that time."""
        return any(
            self.outbox.waiting(name) and not sender.down and sender.paused_for < seconds
            for name, sender in self.senders.items()
        )

    @property
    def audience(self) -> list[str]:
        """The channels that get news. Feishu's webhook gets it only while the app cannot."""
        app = self.senders.get(FEISHU_APP)
        if app is None or not self.config.text("feishu.chat_id"):
            return [name for name in self.senders if name != FEISHU_APP]
        return [name for name in self.senders if name != FEISHU_WEBHOOK or app.down]

    def post(self, message: Message) -> None:
        if self.outbox.put(message) and (sender := self.senders.get(message.channel)):
            sender.wake()

    def notify(
        self, key: str, title: Callable[[Words], str], body: str, *, console_only: bool = False
    ) -> None:
        """Tell every channel, once for each `key`."""
        channels = [CONSOLE] if console_only else self.audience
        if FEISHU_APP in channels and FEISHU_WEBHOOK in channels:
            channels.remove(FEISHU_APP)
        for name in channels:
            data = {"title": title(self.words_for(name)), "body": body}
            self.post(Message(f"notice/{name}/{key}", name, data))

    def reply(self, key: str, chat: str, text: str) -> None:
        data = {"title": self.words("Arbitration"), "body": text, "chat": chat}
        self.post(Message(f"reply/{key}", FEISHU_APP, data))

    def fall_back(self) -> None:
        """Move notices that the app cannot send to the webhook."""
        if FEISHU_WEBHOOK in self.audience:
            has_own_digest = FEISHU_WEBHOOK in self.config.items("weekly_digest.channels")
            moving = ("notice/",) if has_own_digest else ("notice/", WEEKLY_PREFIX)
            for message in self.outbox.unfinished(FEISHU_APP):
                if message.key.startswith(moving):
                    self.outbox.reroute(message, FEISHU_WEBHOOK)
                    for name in (FEISHU_APP, FEISHU_WEBHOOK):
                        self.senders[name].wake()
