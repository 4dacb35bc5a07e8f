"""Sending and updating cards as a Feishu or Lark app. Plain HTTP, as the SDK never retries."""

import threading
import time
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from misakanet.config import Config
from misakanet.errors import InvalidInput
from misakanet.sync.channel import (
    ChannelError,
    ContentRejected,
    QuotaSpent,
    RateLimited,
    Rejected,
    call,
    checked_url,
    json_of,
    scrub,
    seconds_in,
)
from misakanet.sync.feishu_cards import Card, content_of

_DOMAINS = {"feishu": "https://open.feishu.cn", "lark": "https://open.larksuite.com"}
_MESSAGES = "/open-apis/im/v1/messages"
_RATE = (230020, 99991400)
_STALE_TOKEN = (99991661, 99991663, 99991664, 99991665, 99991668)
_MONTHLY_QUOTA = 99991403
# Sensitive words; an e-mail address or a phone number.
_BAD_CONTENT = (230022, 230028)
# Too long, a bad card; and for an update: recalled, deleted, or older than 14 days.
_REFUSED_FOR_GOOD = (230025, 230099, 230011, 230110, 230031)
_ADVICE = {
    230001: "Check feishu.chat_id.",
    230002: "Add the bot to the group, and check feishu.chat_id.",
    230006: "Turn on the app's Bot feature, and publish a version.",
    230013: "Widen the app's availability to that user.",
    99991672: "Grant the app im:message:send_as_bot, and publish a version.",
}


class _StaleToken(ChannelError):
    pass


@dataclass(frozen=True)
class FeishuApp:
    id: str
    secret: str = field(repr=False)
    domain: str

    @classmethod
    def from_config(cls, config: Config) -> "FeishuApp | None":
        """None if no app is configured."""
        app_id, secret = config.text("feishu.app_id"), config.text("feishu.app_secret")
        if not app_id:
            return None
        if not secret:
            raise InvalidInput(
                "feishu.app_id is set without its secret. "
                "Run: misaka hub secret set feishu.app_secret"
            )
        domain = config.text("feishu.domain")
        domain = _DOMAINS.get(domain.lower(), domain if "://" in domain else f"https://{domain}")
        return cls(app_id, secret, checked_url(domain, "feishu.domain").rstrip("/"))


class FeishuApi:
    def __init__(self, app: FeishuApp) -> None:
        self._app = app
        self._lock = threading.Lock()
        self._token = ""
        self._expires = 0.0

    def send(self, chat: str, card: Card, uuid: str) -> str:
        """Post a card and return its message id. Feishu drops a repeat of `uuid` for an hour."""
        body = {"receive_id": chat, "msg_type": "interactive", "content": content_of(card)}
        path = f"{_MESSAGES}?receive_id_type=chat_id"
        data = self._authorised("POST", path, body | {"uuid": uuid[:50]}).get("data")
        return str(data.get("message_id", "")) if isinstance(data, dict) else ""

    def update(self, message: str, card: Card) -> None:
        path = f"{_MESSAGES}/{quote(message, safe='')}"
        self._authorised("PATCH", path, {"content": content_of(card)})

    def sign_in(self) -> str:
        """A tenant token, fetched again shortly before it expires."""
        with self._lock:
            if time.monotonic() >= self._expires:
                answer = self._call(
                    "POST",
                    "/open-apis/auth/v3/tenant_access_token/internal",
                    {"app_id": self._app.id, "app_secret": self._app.secret},
                    advice="Check feishu.app_id, feishu.app_secret and feishu.domain.",
                )
                life = answer.get("expire")
                self._token = str(answer.get("tenant_access_token", ""))
                self._expires = time.monotonic() + (life if isinstance(life, int) else 0) * 0.9
            return self._token

    def _authorised(self, method: str, path: str, body: dict[str, str]) -> dict[str, Any]:
        try:
            return self._call(method, path, body, self.sign_in())
        except _StaleToken:
            self._expires = 0.0
            return self._call(method, path, body, self.sign_in())

    def _call(
        self,
        method: str,
        path: str,
        body: dict[str, str],
        token: str = "",
        advice: str = "Look the code up in Feishu's error list.",
    ) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        reply = call("Feishu", method, self._app.domain + path, json=body, headers=headers)
        answer = json_of(reply)
        answer = answer if isinstance(answer, dict) else {}
        code = answer.get("code")
        if code == _MONTHLY_QUOTA:
            raise QuotaSpent(
                f"Feishu's API quota for this month is spent ({code}). The hub tries again each "
                "hour. Raise the tenant's plan, or set feishu.webhook_url to get notices meanwhile."
            )
        if reply.status_code == 429 or code in _RATE:
            wait = reply.headers.get("x-ogw-ratelimit-reset") or reply.headers.get("retry-after")
            raise RateLimited("Feishu", seconds_in(wait, 2))
        if not isinstance(code, int):
            raise ChannelError(f"Feishu answered HTTP {reply.status_code}. Check feishu.domain.")
        if code == 0:
            return answer
        said = scrub(answer.get("msg", ""), (self._app.secret, token))
        problem = f"Feishu refused ({code}: {said}). {_ADVICE.get(code, advice)}"
        if code in _STALE_TOKEN:
            raise _StaleToken(problem)
        if code in _BAD_CONTENT:
            raise ContentRejected(problem)
        for_good = code in _REFUSED_FOR_GOOD or (method == "PATCH" and code == 230001)
        raise (Rejected if for_good else ChannelError)(problem)
