"""Feishu's app as a channel. It sends or changes a card, more plainly each time it is refused."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from misakanet.config import Config
from misakanet.hub.notify.outbox import Message
from misakanet.hub.notify.sender import Channel
from misakanet.hub.words import Words
from misakanet.model.text import digest
from misakanet.sync.channel import ContentRejected, Rejected
from misakanet.sync.feishu_api import FeishuApi
from misakanet.sync.feishu_cards import Card, notice_card, without_contacts
from misakanet.sync.notifier import FEISHU_APP

_INTERVAL = 0.25  # The limit is five messages a second to one chat.


def app_channel(api: FeishuApi, config: Config) -> Channel:
    words = Words.of(config.text("hub.language"))

    def send(message: Message) -> str:
        data = message.data
        cards, chat = _versions(data, words), data.get("chat") or config.text("feishu.chat_id")

        def update(card: Card, suffix: str) -> str:
            api.update(data["replace"], card)
            return str(data["replace"])

        if data.get("replace"):
            with suppress(Rejected):  # Recalled, or too old to change: a new card takes its place.
                return _first_taken(cards, update, ContentRejected)
        if not chat:
            raise Rejected("Set feishu.chat_id. The bot gives it when you send it `id`.")
        # Every hub makes the same uuid, so a card sent just before a crash is not sent twice.
        uuid = digest(message.key, chat, *(each["shown"] for each in data.get("records", ())))
        return _first_taken(
            cards, lambda card, suffix: api.send(chat, card, uuid + suffix), Rejected
        )

    return Channel(FEISHU_APP, send, _INTERVAL)


def _versions(data: dict[str, Any], words: Words) -> dict[str, Card]:
    """From the fullest to the plainest, by what each adds to the uuid."""
    notice = notice_card(data["title"], data["body"])
    card = data.get("card") or notice
    bare = notice_card(
        words("Feishu refused the text of a message"),
        data.get("pointer") or words("See the hub's pages or its console."),
    )
    versions = {"": card}
    plainer = {"-masked": without_contacts(card), "-plain": without_contacts(notice), "-bare": bare}
    for suffix, version in plainer.items():
        if version not in versions.values():
            versions[suffix] = version
    return versions


def _first_taken(
    cards: dict[str, Card], send: Callable[[Card, str], str], refusal: type[Rejected]
) -> str:
    *fuller, plainest = cards
    for suffix in fuller:
        with suppress(refusal):
            return send(cards[suffix], suffix)
    return send(cards[plainest], plainest)
