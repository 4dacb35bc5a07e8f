"""Signing a browser in and out. The cookie holds a token, so revoking it signs the browser out."""

import time
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from starlette.responses import RedirectResponse, Response

from misakanet.hub.web_address import PAGES, public_url
from misakanet.master.auth.caller import Caller
from misakanet.master.middleware import client_of
from misakanet.master.routes.common import TheSite
from misakanet.master.site import Site
from misakanet.master.token_manager import MASTER, PREFIX, SESSION, Grant, Unauthorized
from misakanet.master.web.forms import Posted, check_csrf
from misakanet.master.web.rendering import CARRIED, own_address, page, url
from misakanet.model.text import digest

router = APIRouter()


def _cookie_name(request: Request) -> str:
    # Browsers share cookies among a host's ports, and two hubs may run on one host.
    return f"misaka_session_{request.url.port or 0}"


def _cookie(request: Request) -> str:
    return request.cookies.get(_cookie_name(request), "")


def _visitor(request: Request, site: TheSite) -> Caller:
    token = _cookie(request)
    try:
        grant = site.access.by_token(token, client_of(request))
    except Unauthorized:
        # The cookie lapses with its token, so a form may come with none.
        had_one = token or request.method == "POST"
        raise Unauthorized("Your session has ended. Sign in again." if had_one else "") from None
    request.state.grant = grant
    request.state.csrf = digest("csrf", token, length=32)
    if request.method == "GET":
        request.state.typed = request.app.state.drafts.take(grant.id, request.scope["path"])
    return site.caller(grant)


Visitor = Annotated[Caller, Depends(_visitor)]


@router.get("/login")
def follow_link(request: Request, site: TheSite, code: str = "") -> Response:
    if not code:
        return page(request, "login", destination=PAGES, message="", carried={})
    try:
        return _signed_in(request, site, *site.access.by_link(code, client_of(request)), PAGES)
    except Unauthorized:
        # Opening the link again is natural, and harmless in the browser that used it.
        if site.access.tokens.verify(_cookie(request)):
            return RedirectResponse(PAGES, 303)
        raise


@router.post("/login")
@router.post("/resume")
def sign_in(request: Request, form: Posted, site: TheSite) -> Response:
    """`key` is a token or the shared secret. `/resume` may also carry a whole lesson's text."""
    client, destination = client_of(request), own_address(form["destination"])
    typed = {k.removeprefix(CARRIED): v for k, v in form.items() if k.startswith(CARRIED)}
    request.state.typed = typed | {"page": destination}
    # With no key, they may have followed a login link in another tab.
    key = form["key"].strip() or _cookie(request)
    if key.startswith(PREFIX):
        token, grant = key, site.access.by_token(key, client)
    elif key:
        name = form["name"].strip() or MASTER
        token, grant = site.access.by_secret(key, client, MASTER, name, SESSION)
    else:
        raise Unauthorized("Give a token or the shared secret.")
    if typed:
        request.app.state.drafts.hold(grant.id, destination, typed)
    return _signed_in(request, site, token, grant, destination)


@router.post("/logout")
def sign_out(request: Request, form: Posted, site: TheSite, caller: Visitor) -> Response:
    check_csrf(request, form)
    if caller.grant.kind == SESSION:  # A pasted token may still be in use elsewhere.
        site.access.tokens.revoke(caller.grant.id, by=caller.grant.actor)
    response = RedirectResponse(url("login"), 303)
    response.delete_cookie(_cookie_name(request), path=PAGES)
    return response


def _signed_in(request: Request, site: Site, token: str, grant: Grant, where: str) -> Response:
    response = RedirectResponse(where, 303)
    response.set_cookie(
        _cookie_name(request),
        token,
        max_age=int(grant.expires - time.time()) + 1,
        path=PAGES,
        secure=_came_by_tls(request, public_url(site.config).lower()),
        httponly=True,
        # Strict would drop the cookie when a link in a chat card is followed.
        samesite="lax",
    )
    return response


def _came_by_tls(request: Request, public: str) -> bool:
    """A proxy may not pass `Host` on. A forged header here only makes the cookie stricter."""
    named = (f"https://{request.url.netloc}".lower(), request.headers.get("origin"))
    forwarded = request.headers.get("x-forwarded-proto") == "https"
    return public.startswith("https://") and (public in named or forwarded)
