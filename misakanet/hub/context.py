"""What the parts of a running hub share."""

from collections.abc import Callable
from pathlib import Path

from misakanet.config import Config
from misakanet.hub.board import Board
from misakanet.hub.courier import Channel, Courier
from misakanet.hub.inbox import Inbox
from misakanet.hub.outbox import Message, Outbox
from misakanet.hub.store import Store
from misakanet.hub.words import Words
from misakanet.sync.notifier import CONSOLE, FEISHU_APP, FEISHU_WEBHOOK


class Context:
    """`config`, `board` and `couriers` are replaced whole, so any thread may read them."""

    def __init__(self, folder: Path, config: Config, channels: dict[str, Channel]) -> None:
        self.config = config
        self.channels = channels
        self.board = Board()
        self.couriers: dict[str, Courier] = {}
        self.store = Store(folder / "hub.db")
        self.inbox = Inbox(self.store)
        self.outbox = Outbox(self.store)

    @property
    def words(self) -> Words:
        return Words.of(self.config.text("hub.language"))

    def words_for(self, channel: str) -> Words:
        """The console speaks English, like the rest of the command."""
        return Words("en") if channel == CONSOLE else self.words

    def open_channels(self, active: Callable[[], bool], changed: Callable[[], None]) -> None:
        """Start a courier for each configured channel, in place of any that were running."""
        self.close_channels()
        self.couriers = {
            name: Courier(channel, self.outbox, active, changed)
            for name, channel in self.channels.items()
        }
        for courier in self.couriers.values():
            courier.start()

    def close_channels(self) -> None:
        for courier in self.couriers.values():
            courier.stop()
        for courier in self.couriers.values():
            courier.join(5)

    def busy(self, seconds: float) -> bool:
        """Whether some message may yet leave within that time."""
        return any(
            self.outbox.waiting(name) and not courier.down and courier.paused_for < seconds
            for name, courier in self.couriers.items()
        )

    @property
    def audience(self) -> list[str]:
        """The channels that get news. Feishu's webhook gets it only while the app cannot."""
        app = self.couriers.get(FEISHU_APP)
        if app is None or not self.config.text("feishu.chat_id"):
            return [name for name in self.couriers if name != FEISHU_APP]
        return [name for name in self.couriers if name != FEISHU_WEBHOOK or app.down]

    def post(self, message: Message) -> None:
        if self.outbox.put(message) and (courier := self.couriers.get(message.channel)):
            courier.wake()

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
        data = {"title": self.words("reply"), "body": text, "chat": chat}
        self.post(Message(f"reply/{key}", FEISHU_APP, data))

    def fall_back(self) -> None:
        """Move notices that the app cannot send to the webhook."""
        if FEISHU_WEBHOOK in self.audience:
            for message in self.outbox.unfinished(FEISHU_APP):
                if message.key.startswith("notice/"):
                    self.outbox.reroute(message, FEISHU_WEBHOOK)
                    for name in (FEISHU_APP, FEISHU_WEBHOOK):
                        self.couriers[name].wake()
