"""Notifiers: anything with `notify(title, body)`, chosen in config.yaml."""

import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, Protocol

from misakanet.config import Config
from misakanet.errors import InvalidInput
from misakanet.model.text import one_line, printable
from misakanet.sync.channel import (
    ChannelError,
    RateLimited,
    Rejected,
    call,
    checked_url,
    seconds_in,
)
from misakanet.sync.feishu_notifier import FeishuNotifier

CONSOLE = "console"
FEISHU_APP = "feishu"
FEISHU_WEBHOOK = "feishu-webhook"


class Notifier(Protocol):
    """Raise, or return False, to have the message retried.

    An attribute `interval` sets the least number of seconds between two messages.
    """

    def notify(self, title: str, body: str) -> object: ...


class ConsoleNotifier:
    def notify(self, title: str, body: str) -> None:
        lines = [one_line(title), *(f"  {line}" for line in printable(body).splitlines())]
        sys.stdout.write("\n".join(lines) + "\n")
        sys.stdout.flush()


class WebhookNotifier:
    """Posts `{"title", "body", "text"}`. Slack-style incoming webhooks read `text`."""

    interval = 1.0

    def __init__(self, url: str, headers: Mapping[str, str] | None = None) -> None:
        self._url = checked_url(str(url), "A webhook's url")
        self._headers = {str(name): str(value) for name, value in (headers or {}).items()}

    def notify(self, title: str, body: str) -> None:
        message = {"title": title, "body": body, "text": _inert(f"{title}\n{body}")}
        reply = call("the webhook", "POST", self._url, json=message, headers=self._headers)
        if reply.status_code == 429:
            raise RateLimited("The webhook", seconds_in(reply.headers.get("retry-after"), 30))
        if not reply.is_success:
            error = Rejected if reply.status_code in (400, 413, 422) else ChannelError
            raise error(f"The webhook answered HTTP {reply.status_code}. Check its url.")


def _inert(text: str) -> str:
    """Chat services read `<!channel>` and `@all` in this field as a call to everyone."""
    escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return escaped.replace("@", "@\u200b")


_BUILT_IN: dict[str, Callable[..., Notifier]] = {
    "webhook": WebhookNotifier,
    "feishu": FeishuNotifier,
}


def build_notifiers(config: Config) -> dict[str, Notifier]:
    """Every configured notifier, by name. The console is always one."""
    built: dict[str, Notifier] = {CONSOLE: ConsoleNotifier()}
    if url := config.text("feishu.webhook_url"):
        built[FEISHU_WEBHOOK] = FeishuNotifier(url, config.text("feishu.webhook_secret"))
    for position, entry in enumerate(config.items("notifiers"), 1):
        options = dict(entry) if isinstance(entry, Mapping) else {"type": entry}
        kind = str(options.pop("type", ""))
        name = one_line(str(options.pop("name", "")), 60)
        # An entry whose ${VAR} is unset is off, like any other channel with no address.
        if kind == CONSOLE or (kind in _BUILT_IN and options.get("url") == ""):
            continue
        notifier = _build(kind, options, f"Entry {position} of notifiers")
        if name in (*built, FEISHU_APP, FEISHU_WEBHOOK):
            raise InvalidInput(f"The notifier name {name} is taken. Choose another.")
        base = kind.rpartition(":")[2]
        taken = base in (*built, FEISHU_APP)
        built[name or (f"{base}-{position}" if taken else base)] = notifier
    return built


def _build(kind: str, options: dict[str, Any], where: str) -> Notifier:
    if kind not in _BUILT_IN and ":" not in kind:
        raise InvalidInput(f"{where} needs a type: webhook, feishu or your own module:Class.")
    module, _, attribute = kind.partition(":")
    try:
        factory = _BUILT_IN.get(kind) or getattr(import_module(module), attribute)
        notifier: Notifier = factory(**options)
    except InvalidInput:
        raise
    except Exception as error:
        # Other errors may quote an option's value.
        safe = isinstance(error, ImportError | AttributeError | TypeError)
        cause = one_line(str(error), 200) if safe else type(error).__name__
        raise InvalidInput(f"{where} cannot be built: {cause}. Correct the entry.") from None
    if not callable(getattr(notifier, "notify", None)):
        raise InvalidInput(f"{where} has no method notify(title, body). Add one to {kind}.")
    return notifier
