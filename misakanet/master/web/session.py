"""Signing a browser in and out. The cookie holds a token, so revoking it signs the browser out."""

import hmac
import time
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request
from starlette.responses import RedirectResponse, Response

from misakanet.errors import Forbidden
from misakanet.hub.web_address import PAGES, public_url
from misakanet.master.auth.caller import Caller
from misakanet.master.middleware import client_of
from misakanet.master.routes.common import TheSite
from misakanet.master.site import Site
from misakanet.master.token_manager import MASTER, PREFIX, SESSION, Grant, Unauthorized
from misakanet.master.web.rendering import page
from misakanet.model.text import digest

router = APIRouter()
Field = Annotated[str, Form()]


def _cookie_name(request: Request) -> str:
    # Browsers share cookies among a host's ports, and two hubs may run on one host.
    return f"misaka_session_{request.url.port or 0}"


def _visitor(request: Request, site: TheSite) -> Caller:
    token = request.cookies.get(_cookie_name(request), "")
    try:
        grant = site.access.by_token(token, client_of(request))
    except Unauthorized:
        raise Unauthorized("Your session has ended. Sign in again." if token else "") from None
    request.state.grant = grant
    request.state.csrf = digest("csrf", token, length=32)
    return site.caller(grant)


Visitor = Annotated[Caller, Depends(_visitor)]


def _submitter(request: Request, caller: Visitor, csrf: Field = "") -> Caller:
    if not hmac.compare_digest(csrf.encode(errors="replace"), request.state.csrf.encode()):
        raise Forbidden("This form is not from your session. Reload the page and try again.")
    return caller


Submitter = Annotated[Caller, Depends(_submitter)]
"""A visitor who sent one of our own forms."""


@router.get("/login")
def follow_link(request: Request, site: TheSite, code: str = "") -> Response:
    if not code:
        return page(request, "login", destination=PAGES, message="")
    try:
        return _signed_in(request, site, *site.access.by_link(code, client_of(request)), PAGES)
    except Unauthorized:
        # Opening the link again is natural, and harmless in the browser that used it.
        if site.access.tokens.verify(request.cookies.get(_cookie_name(request), "")):
            return RedirectResponse(PAGES, 303)
        raise


@router.post("/login")
def sign_in(
    request: Request, site: TheSite, key: Field = "", name: Field = "", destination: Field = ""
) -> Response:
    """`key` is a token or the shared secret."""
    key, client = key.strip(), client_of(request)
    request.state.destination = destination
    if key.startswith(PREFIX):
        token, grant = key, site.access.by_token(key, client)
    else:
        token, grant = site.access.by_secret(key, client, MASTER, name.strip() or MASTER, SESSION)
    is_ours = destination.startswith(f"{PAGES}/")
    return _signed_in(request, site, token, grant, destination if is_ours else PAGES)


@router.post("/logout")
def sign_out(request: Request, site: TheSite, caller: Submitter) -> Response:
    if caller.grant.kind == SESSION:  # A pasted token may still be in use elsewhere.
        site.access.tokens.revoke(caller.grant.id, by=caller.grant.actor)
    response = RedirectResponse(f"{PAGES}/login", 303)
    response.delete_cookie(_cookie_name(request), path=PAGES)
    return response


def _signed_in(request: Request, site: Site, token: str, grant: Grant, where: str) -> Response:
    response = RedirectResponse(where, 303)
    response.set_cookie(
        _cookie_name(request),
        token,
        max_age=int(grant.expires - time.time()) + 1,
        path=PAGES,
        secure=public_url(site.config).lower() == f"https://{request.url.netloc}".lower(),
        httponly=True,
        # Strict would drop the cookie when a link in a chat card is followed.
        samesite="lax",
    )
    return response
