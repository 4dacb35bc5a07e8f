"""How long to leave the issue tracker alone after it has asked for a pause."""

import time
from typing import TYPE_CHECKING

from misakanet.sync.channel import RateLimited, seconds_in

if TYPE_CHECKING:
    import httpx

_SERVICE = "The issue tracker"
_USUAL_WAIT = 60.0


class RateLimits:
    def __init__(self) -> None:
        self.last_waits = {"read": 0.0, "write": 0.0}
        """Apart, since reads go on passing while writes are limited."""
        self._until = 0.0

    def check(self) -> None:
        if (wait := self._until - time.monotonic()) > 0:
            raise RateLimited(_SERVICE, wait)

    def passed(self, reply: "httpx.Response") -> None:
        self.last_waits[_kind(reply)] = 0.0

    def refused(self, reply: "httpx.Response", said: str) -> RateLimited | None:
        """None unless this refusal is a rate limit. GitHub also sends those as 403."""
        status, headers, kind = reply.status_code, reply.headers, _kind(reply)
        if status not in (403, 429):
            return None
        if "retry-after" not in headers and headers.get("x-ratelimit-remaining") == "0":
            reset = seconds_in(headers.get("x-ratelimit-reset"), time.time() + _USUAL_WAIT)
            limited = RateLimited(_SERVICE, reset - time.time())
        elif status == 429 or "retry-after" in headers or "rate limit" in said.lower():
            # GitHub may ban a client that meets a secondary limit again without backing off.
            asked = seconds_in(headers.get("retry-after"), _USUAL_WAIT)
            limited = RateLimited(_SERVICE, max(asked, 2 * self.last_waits[kind]))
            self.last_waits[kind] = limited.seconds
        else:
            return None
        self._until = time.monotonic() + limited.seconds
        return limited


def _kind(reply: "httpx.Response") -> str:
    return "read" if reply.request.method == "GET" else "write"
