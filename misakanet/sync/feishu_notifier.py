"""Feishu's custom-bot webhook. It can only send."""

import base64
import hmac
import time
from typing import Any

from misakanet.sync.channel import (
    ChannelError,
    RateLimited,
    Rejected,
    call,
    checked_url,
    json_of,
    scrub,
    seconds_in,
)
from misakanet.sync.feishu_cards import notice_card

_THROTTLED = 11232
_BAD_CONTENT = (9499, 11246, 19036)
_ADVICE = {
    19021: "Check feishu.webhook_secret, and this machine's clock.",
    19022: "Add this machine's address to the bot's IP allow-list.",
    19024: "Turn off the bot's keyword check, and use its signature instead.",
}


def signature(timestamp: str, secret: str) -> str:
    # The secret goes in the key, and the message is empty.
    return base64.b64encode(hmac.digest(f"{timestamp}\n{secret}".encode(), b"", "sha256")).decode()


class FeishuNotifier:
    interval = 0.65  # The limit is 100 messages a minute.

    def __init__(self, url: str, secret: str = "") -> None:
        self._url = checked_url(str(url), "The Feishu webhook's address")
        self._secret = str(secret)

    def notify(self, title: str, body: str) -> None:
        # A card, because a text message would obey an <at> tag in a lesson's title.
        message: dict[str, Any] = {"msg_type": "interactive", "card": notice_card(title, body)}
        if self._secret:
            now = str(int(time.time()))
            message |= {"timestamp": now, "sign": signature(now, self._secret)}
        reply = call("the Feishu webhook", "POST", self._url, json=message)
        answer = json_of(reply)
        answer = answer if isinstance(answer, dict) else {}
        code = answer.get("code", answer.get("StatusCode"))
        if reply.status_code == 429 or code == _THROTTLED:
            wait = seconds_in(reply.headers.get("retry-after"), 10)
            raise RateLimited("The Feishu webhook", wait)
        if reply.is_success and code == 0:
            return
        advice = "Check feishu.webhook_url."
        if not isinstance(code, int):
            raise ChannelError(f"The Feishu webhook answered HTTP {reply.status_code}. {advice}")
        said = scrub(answer.get("msg", ""), (self._secret, self._url.rpartition("/")[2]))
        error = Rejected if code in _BAD_CONTENT else ChannelError
        raise error(f"The Feishu webhook refused ({code}: {said}). {_ADVICE.get(code, advice)}")
