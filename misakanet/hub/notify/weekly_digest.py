"""Sends each week's digest to the channels that asked for it, once. Git records that it went."""

import logging
from datetime import datetime, timedelta

from misakanet.config import Config
from misakanet.config.keys import WEEKDAYS
from misakanet.errors import InvalidInput, MisakaError
from misakanet.hub.context import Context
from misakanet.hub.notify.notice_snapshot import WEEKLY
from misakanet.hub.notify.outbox import WEEKLY_PREFIX, Message
from misakanet.hub.notify.weekly_text import weekly_message
from misakanet.hub.web_address import overview_page
from misakanet.model.text import one_line
from misakanet.node import Node

log = logging.getLogger(__name__)

_WEEK = timedelta(days=7)


def last_due(config: Config, now: datetime) -> datetime:
    """The latest time for a digest that has come, in this machine's time zone."""
    local = now.astimezone().replace(tzinfo=None)
    back = (local.weekday() - WEEKDAYS.index(config.text("weekly_digest.day"))) % 7
    due = local - timedelta(days=back)
    due = due.replace(hour=config.integer("weekly_digest.hour"), minute=0, second=0, microsecond=0)
    return due if due <= local else due - _WEEK


class WeeklyDigest:
    def __init__(self, context: Context, node: Node) -> None:
        self._context, self._node = context, node

    @property
    def channels(self) -> list[str]:
        return [str(name) for name in self._context.config.items("weekly_digest.channels")]

    def check(self) -> None:
        """Not a reason to refuse the config, as a channel whose ${VAR} is unset is merely off."""
        known = self._context.channels
        if unknown := [name for name in self.channels if name not in known]:
            raise InvalidInput(
                f"weekly_digest.channels names {one_line(', '.join(unknown), 200)}, but this "
                f"hub's channels are: {', '.join(known)}. Correct the name or set that channel up."
            )

    def is_due(self) -> bool:
        return not all(map(self._context.outbox.knows, self._owed()))

    def send(self) -> None:
        """Call it just after a pull, which shows what other hubs have sent."""
        context, node = self._context, self._node
        if not self.is_due():
            return
        try:
            node.fetch_proposals()
        except MisakaError as error:
            log.warning("The digest may miss a proposal: %s", error)
        overview, config = node.overview(_WEEK.days), context.config
        for key, (channel, week) in self._owed().items():
            words = context.words_for(channel)
            data = weekly_message(overview, config.text("hub.name"), overview_page(config), words)
            record = {"type": "notice", "topic": WEEKLY, "subject": week, "channel": channel}
            records = [record | {"shown": "sent", "after": ""}]
            context.post(Message(key, channel, data | {"records": records}))

    def withdraw(self) -> None:
        """Drop a waiting digest that another hub has sent, or that a later week has overtaken."""
        outbox, owed = self._context.outbox, self._owed()
        for channel in self._context.senders:
            for message in outbox.unfinished(channel):
                if message.key.startswith(WEEKLY_PREFIX) and message.key not in owed:
                    outbox.cancel(message)

    def _owed(self) -> dict[str, tuple[str, str]]:
        """By its key in the outbox, each digest's channel and week."""
        context = self._context
        due, told = last_due(context.config, self._node.clock()), context.notices.told(WEEKLY)
        # A hub further east, or one with an earlier day, may be at the next week already.
        week, following = f"{due:%G-W%V}", f"{due + _WEEK:%G-W%V}"
        return {
            f"{WEEKLY_PREFIX}{channel}/{week}": (channel, week)
            for channel in self.channels
            if channel in context.channels and not {week, following} & told.get(channel, {}).keys()
        }
