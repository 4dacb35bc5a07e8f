"""Build the outgoing channels that the config names."""

from misakanet.config import Config
from misakanet.errors import InvalidInput
from misakanet.hub.notify.outbox import Message
from misakanet.hub.notify.sender import Channel
from misakanet.hub.words import Words
from misakanet.model.text import digest
from misakanet.orchestrator.strategies import strategy_named
from misakanet.sync.channel import ChannelError, Rejected
from misakanet.sync.feishu_api import FeishuApi, FeishuApp
from misakanet.sync.feishu_cards import notice_card
from misakanet.sync.feishu_ws_client import require_sdk
from misakanet.sync.issues.tracker import Tracker
from misakanet.sync.notifier import FEISHU_APP, Notifier, build_notifiers

_APP_INTERVAL = 0.25  # The limit is five messages a second to one chat.


def check_config(config: Config) -> None:
    """Raise now the errors that these settings would cause later. Contacts nothing."""
    Words.of(config.text("hub.language"))
    strategy_named(config.text("arbitration.strategy"))
    if config.number("hub.lease_seconds") < 1:
        raise InvalidInput("hub.lease_seconds must be at least 1. Correct it or remove the line.")
    if FeishuApp.from_config(config):
        require_sdk()
    if config.text("issues.repo"):
        Tracker(config)


def build_channels(config: Config) -> dict[str, Channel]:
    channels = {name: _plain(name, each) for name, each in build_notifiers(config).items()}
    if app := FeishuApp.from_config(config):
        channels[FEISHU_APP] = _feishu(FeishuApi(app), config.text("feishu.chat_id"))
    return channels


def _plain(name: str, notifier: Notifier) -> Channel:
    def send(message: Message) -> str:
        if notifier.notify(message.data["title"], message.data["body"]) is False:
            raise ChannelError("The notifier returned False. Check its config entry.")
        return ""

    interval = getattr(notifier, "interval", 0)
    return Channel(name, send, interval if isinstance(interval, int | float) else 0)


def _feishu(api: FeishuApi, group: str) -> Channel:
    def send(message: Message) -> str:
        data = message.data
        notice = notice_card(data["title"], data["body"])
        card, chat = data.get("card") or notice, data.get("chat") or group
        if old := data.get("replace"):
            try:
                api.update(old, card)
            except Rejected:
                pass  # Recalled, or too old to change: a new card takes its place.
            else:
                return str(old)
        if not chat:
            raise Rejected("Set feishu.chat_id. The bot gives it when you send it `id`.")
        # Every hub makes the same uuid, so a card sent just before a crash is not sent twice.
        uuid = digest(message.key, chat, *(each["shown"] for each in data.get("records", ())))
        try:
            return api.send(chat, card, uuid)
        except Rejected:
            if card is notice:
                raise
            return api.send(chat, notice, uuid + "-plain")

    return Channel(FEISHU_APP, send, _APP_INTERVAL)
