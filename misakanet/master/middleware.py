"""What every request passes first: Host, Origin, size and token.

A path is closed unless it is listed here, so a new route cannot forget its token.
"""

import json

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from misakanet.errors import InvalidInput, MisakaError
from misakanet.files import size_text
from misakanet.hub.web_address import PAGES
from misakanet.master import address
from misakanet.master.auth.caller import Caller
from misakanet.master.error_responses import Refused, json_failure, status_of
from misakanet.master.site import Site
from misakanet.master.token_manager import Grant
from misakanet.master.web.rendering import failure_page
from misakanet.model.structured import load_json

BODY_BYTES = 4 * 1024 * 1024
OPEN_BODY_BYTES = 256 * 1024
BODY_SECONDS = 60
SYSTEM_HEADER = "Misaka-System"
OPEN_PATHS = frozenset(
    ("/", "/favicon.ico", "/health", "/openapi.json", "/auth/token", "/.well-known/agent-card.json")
)
_LONG_FORMS = tuple(f"{PAGES}/{name}" for name in ("new", "edit/", "act/", "resume"))
"""These carry a lesson's text, or a command's output."""
_HEADERS = {
    # The pages have no script at all, so none is allowed.
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    # With `no-referrer`, browsers post our own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_page(path: str) -> bool:
    """Pages have their own sign-in, by cookie. No other route reads that cookie."""
    return path == PAGES or path.startswith(f"{PAGES}/")


def client_of(request: Request) -> str:
    return request.client.host if request.client else "unknown"


def grant_of(request: Request) -> Grant:
    """The grant that the middleware found for this request."""
    grant: Grant = request.state.grant
    return grant


def caller_of(request: Request, site: Site) -> Caller:
    return site.caller(grant_of(request), request.headers.get(SYSTEM_HEADER, ""))


class RequestChecks:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app = app
        self._site = site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope, receive)
        is_open = scope["path"] in OPEN_PATHS or is_page(scope["path"])
        is_small = is_open and not scope["path"].startswith(_LONG_FORMS)
        try:
            self._check_source(request.headers)
            body = await _read(request, OPEN_BODY_BYTES if is_small else BODY_BYTES)
            if not is_page(scope["path"]):
                body = await run_in_threadpool(self._admit, request, body, is_open)
        except ClientDisconnect:
            return None
        except MisakaError as error:
            # A page names the hub, which a request for another host must not learn.
            is_form = is_page(scope["path"]) and status_of(error) in (408, 413)
            refusal = failure_page(request, error) if is_form else json_failure(error)
            return await refusal(scope, receive, send_with_headers)

        unread = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send_with_headers)

    def _check_source(self, headers: Headers) -> None:
        host, config = headers.get("host", ""), self._site.config
        if not address.is_our_host(host, config):
            raise Refused(421, "This hub does not go by that host name. Set hub.public_url to it.")
        if "origin" in headers and not address.is_our_origin(headers["origin"], host, config):
            raise Refused(
                403, "Requests from other sites are refused. Behind a proxy, set hub.public_url."
            )

    def _admit(self, request: Request, body: bytes, is_open: bool) -> bytes:
        """Check the token, and return the body as clean JSON without its `token` field."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        fault = ""
        if body:
            try:
                value = load_json(body.decode("utf-8-sig"))
            except (InvalidInput, UnicodeDecodeError) as error:
                fault = str(error)
            else:
                inside = value.pop("token", None) if isinstance(value, dict) else None
                token = token or (inside if isinstance(inside, str) else "")
                body = json.dumps(value, ensure_ascii=False).encode()
                headers = MutableHeaders(scope=request.scope)
                # `curl -d` calls its JSON a form.
                headers["content-type"] = "application/json"
                headers["content-length"] = str(len(body))
        if not is_open:
            request.state.grant = self._site.access.by_token(token, client_of(request))
        if fault:
            raise InvalidInput(f"The body is not usable JSON: {fault}. Correct it and resend.")
        return body


async def _read(request: Request, limit: int) -> bytes:
    too_big = Refused(413, f"The body is over the limit of {size_text(limit)}. Send less at once.")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise too_big
    body = bytearray()
    with anyio.move_on_after(BODY_SECONDS):
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_big
        return bytes(body)
    raise Refused(408, f"The body did not arrive within {BODY_SECONDS} seconds. Send it again.")
