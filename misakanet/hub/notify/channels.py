"""Build the outgoing channels that the config names."""

from misakanet.config import Config
from misakanet.errors import InvalidInput
from misakanet.hub.notify.feishu_app import app_channel
from misakanet.hub.notify.outbox import Message
from misakanet.hub.notify.sender import Channel
from misakanet.hub.words import Words
from misakanet.orchestrator.strategies import strategy_named
from misakanet.sync.channel import ChannelError
from misakanet.sync.feishu_api import FeishuApi, FeishuApp
from misakanet.sync.feishu_ws_client import require_sdk
from misakanet.sync.issues.tracker import Tracker
from misakanet.sync.notifier import FEISHU_APP, Notifier, build_notifiers


def check_config(config: Config) -> None:
    """Raise now the errors that these settings would cause later. Contacts nothing."""
    Words.of(config.text("hub.language"))
    strategy_named(config.text("arbitration.strategy"))
    if config.number("hub.lease_seconds") < 1:
        raise InvalidInput("hub.lease_seconds must be at least 1. Correct it or remove the line.")
    if config.integer("weekly_digest.hour") > 23:
        raise InvalidInput("weekly_digest.hour must be 0 to 23. Correct it or remove the line.")
    if FeishuApp.from_config(config):
        require_sdk()
    if config.text("issues.repo"):
        Tracker(config)


def build_channels(config: Config) -> dict[str, Channel]:
    channels = {name: _plain(name, each) for name, each in build_notifiers(config).items()}
    if app := FeishuApp.from_config(config):
        channels[FEISHU_APP] = app_channel(FeishuApi(app), config)
    return channels


def _plain(name: str, notifier: Notifier) -> Channel:
    def send(message: Message) -> str:
        if notifier.notify(message.data["title"], message.data["body"]) is False:
            raise ChannelError("The notifier returned False. Check its config entry.")
        return ""

    interval = getattr(notifier, "interval", 0)
    return Channel(name, send, interval if isinstance(interval, int | float) else 0)
