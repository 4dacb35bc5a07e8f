"""The parts of a Feishu card (schema 2.0). All text is plain, so none can link or mention."""

import json
import re
from typing import Any

from misakanet.model.text import one_line, printable
from misakanet.sync.channel import clip

Card = dict[str, Any]

# Feishu takes 30 KB. The rest is room for the request around the card.
CARD_BYTES = 28_000
_NOTICE_BYTES = 12_000
_EMAIL = re.compile(
    r"[\w.+-]{1,64}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63})+", re.ASCII | re.IGNORECASE
)
# With a country code, a Chinese mobile or landline number, or an American one.
_PHONE = re.compile(
    r"(?<![\w.])(?:\+\d[\d ()-]{6,18}\d|1[3-9]\d[ -]?\d{4}[ -]?\d{4}|0\d{2,3}-\d{7,8}"
    r"|\(?\d{3}\)?[ -]\d{3}-\d{4})(?!\w)",
    re.ASCII,
)


def _plain(content: str) -> Card:
    return {"tag": "plain_text", "content": content}


def text(content: str, *, quiet: bool = False) -> Card:
    style = {"text_size": "notation", "text_color": "grey"} if quiet else {}
    return {"tag": "div", "text": _plain(printable(content).strip("\n") or " ") | style}


def rule() -> Card:
    return {"tag": "hr"}


def button(label: str, value: dict[str, str], *, primary: bool = False) -> Card:
    return _button(label, {"type": "callback", "value": value}, primary)


def link(label: str, url: str) -> Card:
    return _button(label, {"type": "open_url", "default_url": url}, False)


def _button(label: str, behavior: Card, primary: bool) -> Card:
    return {
        "tag": "button",
        "text": _plain(one_line(label, 80)),
        "type": "primary" if primary else "default",
        "behaviors": [behavior],
    }


def card(title: str, elements: list[Card], colour: str = "blue") -> Card:
    return {
        "schema": "2.0",
        # Without update_multi, Feishu refuses to change a card that a group shares.
        "config": {"update_multi": True},
        "header": {"title": _plain(one_line(title, 150)), "template": colour},
        "body": {"elements": elements},
    }


def notice_card(title: str, body: str) -> Card:
    return card(title, [text(clip(body, _NOTICE_BYTES))])


def without_contacts(part: Any) -> Any:
    """A card, or a part of one, whose text has no e-mail address or phone number."""
    if isinstance(part, list):
        return [without_contacts(each) for each in part]
    if not isinstance(part, dict):
        return part
    if part.get("tag") == "plain_text":
        return part | {"content": _PHONE.sub("***", _EMAIL.sub("***", part["content"]))}
    return {key: without_contacts(value) for key, value in part.items()}


def content_of(whole: Card) -> str:
    return json.dumps(whole, ensure_ascii=False, separators=(",", ":"))


def sent_size(whole: Card) -> int:
    """Bytes on the wire, where the card is a JSON string inside JSON."""
    return len(json.dumps(content_of(whole), ensure_ascii=False).encode())
