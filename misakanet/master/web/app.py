"""Adds the review page to the hub's app."""

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.staticfiles import StaticFiles

from misakanet.hub.web_address import PAGES
from misakanet.master.web import session
from misakanet.master.web.drafts import Drafts
from misakanet.master.web.pages import cases, editor, graph, health, lesson, lists, overview
from misakanet.master.web.rendering import FOLDER, url

_SHORTCUTS = {"/": PAGES, f"{PAGES}/": PAGES, "/favicon.ico": url("static", "icon.svg")}


def mount_pages(app: FastAPI) -> None:
    app.state.drafts = Drafts()
    for module in (session, overview, cases, lists, lesson, editor, graph, health):
        app.include_router(module.router, prefix=PAGES, include_in_schema=False)
    app.mount(url("static"), StaticFiles(directory=FOLDER / "static"))
    for path in _SHORTCUTS:
        app.add_route(path, _redirect, include_in_schema=False)


async def _redirect(request: Request) -> Response:
    return RedirectResponse(_SHORTCUTS[request.scope["path"]], 303)
