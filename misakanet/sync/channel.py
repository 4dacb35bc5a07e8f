"""What every outside service shares: how a call fails, and errors that hold no secret."""

import time
from collections.abc import Iterable
from email.utils import parsedate_to_datetime
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from misakanet.errors import InvalidInput, MisakaError
from misakanet.model.structured import load_json
from misakanet.model.text import one_line

if TYPE_CHECKING:
    from ssl import SSLContext

    import httpx

TIMEOUT_SECONDS = 15.0
_LONGEST_WAIT = 3600.0


class ChannelError(MisakaError):
    """A call failed, and may work later."""


class RateLimited(ChannelError):
    """The service asked for a pause."""

    def __init__(self, service: str, seconds: float) -> None:
        self.seconds = min(max(seconds, 1.0), _LONGEST_WAIT)
        super().__init__(f"{service} is rate limited. Retry in {self.seconds:.0f} s.")


class QuotaSpent(ChannelError):
    """The service will take nothing for a long time, so another channel should stand in."""

    seconds = _LONGEST_WAIT


class Rejected(ChannelError):
    """The service refused this one request, and would refuse it again."""


class ContentRejected(Rejected):
    """The service objects to what a message says. One that says less may pass."""


def checked_url(url: str, key: str) -> str:
    """`url`, if it can be called. The error leaves it out, as a webhook's address is a secret."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise InvalidInput(f"{key} must be an http:// or https:// address. Correct it.")
    return url


def call(service: str, method: str, url: str, **options: Any) -> "httpx.Response":
    """One HTTP request. Redirects are not followed, so credentials go only where configured."""
    import httpx

    try:
        return httpx.request(method, url, timeout=TIMEOUT_SECONDS, verify=_tls(), **options)
    except (httpx.LocalProtocolError, httpx.InvalidURL, UnicodeError):
        # These errors quote the header or the address.
        problem = "its address or token holds a character that HTTP cannot carry"
    except httpx.TimeoutException:
        problem = f"no answer within {TIMEOUT_SECONDS:.0f} s"
    except httpx.ConnectError as error:
        problem = one_line(str(error), 120)
    except httpx.HTTPError as error:
        problem = f"the connection broke ({type(error).__name__})"
    raise ChannelError(f"Cannot reach {service}: {problem}. Check the network and the config.")


@cache
def _tls() -> "SSLContext":
    """Loading the certificates takes longer than most calls, so it is done once."""
    import httpx

    return httpx.create_ssl_context()


def json_of(reply: "httpx.Response") -> Any:
    """The parsed body, or None if it is not JSON, as when a proxy answers."""
    try:
        return load_json(reply.text)
    except InvalidInput:
        return None


def seconds_in(header: str | None, default: float) -> float:
    """A wait, given as seconds or as an HTTP date."""
    if not header:
        return default
    if header.replace(".", "", 1).isdecimal():
        return float(header)
    try:
        return parsedate_to_datetime(header).timestamp() - time.time()
    except (ValueError, OverflowError):
        return default


def scrub(text: object, secrets: Iterable[str]) -> str:
    """Someone else's error text, short and safe to show."""
    line = str(text)
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        line = line.replace(secret, "***")
    return one_line(line, 300)


def clip(text: str, size: int) -> str:
    """`text`, cut with an ellipsis so that it takes at most `size` bytes inside a JSON string."""
    used = 0
    for position, char in enumerate(text):
        used += 2 if char in '"\\\n\t' else 6 if char < " " else len(char.encode(errors="replace"))
        if used > size - 3:
            return text[:position] + "…"
    return text
