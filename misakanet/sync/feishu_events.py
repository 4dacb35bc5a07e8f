"""Feishu's events as plain values. A field that is absent or of another type reads as empty."""

from typing import Any, NamedTuple

from misakanet.errors import InvalidInput
from misakanet.model.lesson import label
from misakanet.model.structured import load_json


class Click(NamedTuple):
    """A press on a card's button."""

    user: str
    chat: str
    action: str
    case: str
    choice: str
    seen: str
    lesson: str = ""


class Said(NamedTuple):
    """A message to the bot."""

    id: str
    user: str
    chat: str
    parent: str
    """The message that it replies to."""
    text: str
    by_person: bool


def read_click(event: dict[str, Any]) -> Click:
    value = _dig(event, "action", "value")
    return Click(
        user=label(_dig(event, "operator", "open_id")),
        chat=label(_dig(event, "context", "open_chat_id")),
        action=label(_dig(value, "action")),
        case=label(_dig(value, "case_id")),
        choice=label(_dig(value, "winner_id") or _dig(value, "choice"), 300),
        seen=label(_dig(value, "seen")),
        lesson=label(_dig(value, "lesson_id"), 300),
    )


def read_message(event: dict[str, Any]) -> Said:
    message = _dig(event, "message")
    return Said(
        id=label(_dig(message, "message_id")),
        user=label(_dig(event, "sender", "sender_id", "open_id")),
        chat=label(_dig(message, "chat_id")),
        parent=label(_dig(message, "parent_id")),
        text=_text_of(message),
        by_person=_dig(event, "sender", "sender_type") in ("user", None),
    )


def _dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text_of(message: Any) -> str:
    """A text or rich-text message's words. For any other kind, something that is no command."""
    try:
        content = load_json(str(_dig(message, "content")))
    except InvalidInput:
        content = None
    if isinstance(text := _dig(content, "text"), str):
        return text
    lines = _dig(content, "content")
    rows = [row for row in lines if isinstance(row, list)] if isinstance(lines, list) else []
    return " ".join(label(_dig(part, "text"), 5000) for row in rows for part in row).strip() or "-"
