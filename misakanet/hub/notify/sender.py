"""Carries one channel's messages, on its own thread, so a dead channel delays no other."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from misakanet.errors import MisakaError
from misakanet.hub.notify.outbox import Message, Outbox
from misakanet.sync.channel import QuotaSpent, RateLimited, Rejected

log = logging.getLogger(__name__)

DOWN_AFTER = 3
FIRST_RETRY_SECONDS = 0.5
_LONGEST_RETRY_SECONDS = 120.0
# Replies are given up, since a late one is useless and the bot may have left that chat.
_REPLY_ATTEMPTS = 8


@dataclass(frozen=True)
class Channel:
    name: str
    send: Callable[[Message], str]
    """Returns the message's id, if the service gives one."""
    interval: float = 0.0


def explain(error: Exception) -> str:
    """Why a send failed. A custom notifier's error may quote a secret, so only its type shows."""
    if isinstance(error, MisakaError):
        return str(error)
    return f"The notifier raised {type(error).__name__}. Check its code and its config entry."


class Sender:
    """Calls `changed` when an announcement has left, or the channel has gone down."""

    def __init__(
        self,
        channel: Channel,
        outbox: Outbox,
        active: Callable[[], bool],
        changed: Callable[[], None],
    ) -> None:
        self.channel = channel
        self.problem = ""
        self._outbox, self._active, self._changed = outbox, active, changed
        self._failures = 0
        self._not_before = 0.0
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name=channel.name, daemon=True)

    @property
    def down(self) -> bool:
        return self._failures >= DOWN_AFTER

    @property
    def paused_for(self) -> float:
        return max(self._not_before - time.monotonic(), 0.0)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._wake.set()

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()

    def join(self, timeout: float) -> None:
        self._thread.join(timeout)

    def _run(self) -> None:
        # A new message cuts a retry's wait short, but never a pause that the service asked for.
        while not self._stopping.wait(self.paused_for):
            self._wake.clear()
            try:
                rest = self._carry_one()
            except Exception:
                log.exception("The outbox of %s cannot be used", self.channel.name)
                rest = _LONGEST_RETRY_SECONDS
            if not self._stopping.is_set():
                self._wake.wait(rest)

    def _carry_one(self) -> float:
        """Returns how long to rest."""
        message = self._outbox.take(self.channel.name, active=self._active())
        if message is None:
            # Otherwise a channel whose messages all went to the fallback is never tried again.
            self._failures = min(self._failures, DOWN_AFTER - 1)
            return 5.0
        try:
            receipt = self.channel.send(message)
        except RateLimited as limit:
            self._outbox.failed(message, counts=False)
            self._not_before = time.monotonic() + limit.seconds
            self._note(str(limit))
            return 0.0
        except QuotaSpent as spent:
            self._failures = max(self._failures, DOWN_AFTER)
            return self._retry(message, spent, spent.seconds)
        except Rejected as error:
            self._note(f"A message was dropped. {error}")
            receipt = ""
        except Exception as error:
            return self._retry(message, error)
        else:
            self._failures, self.problem = 0, ""
        self._not_before = time.monotonic() + self.channel.interval
        self._outbox.sent(message, receipt)
        if message.data.get("records"):
            self._changed()
        return 0.0

    def _retry(self, message: Message, error: Exception, pause: float = 0.0) -> float:
        self._note(explain(error))
        self._not_before = time.monotonic() + max(pause, self.channel.interval)
        if "chat" in message.data and message.attempts + 1 >= _REPLY_ATTEMPTS:
            self._outbox.done(message)
        else:
            self._outbox.failed(message)
        self._failures += 1
        if self.down:
            self._changed()
        if pause:
            return 0.0
        return min(FIRST_RETRY_SECONDS * 2.0 ** min(self._failures - 1, 20), _LONGEST_RETRY_SECONDS)

    def _note(self, problem: str) -> None:
        if problem != self.problem:
            log.warning("%s: %s", self.channel.name, problem)
        self.problem = problem
