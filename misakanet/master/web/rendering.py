"""Templates to responses. Every value is escaped, and loses its control and bidi characters."""

from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape
from starlette.requests import Request
from starlette.responses import HTMLResponse

from misakanet.errors import MisakaError
from misakanet.hub.web_address import PAGES
from misakanet.hub.words import Words, language_for
from misakanet.master.error_responses import headers_of, status_of
from misakanet.master.token_manager import Unauthorized
from misakanet.master.web.markdown import render_markdown
from misakanet.model.text import printable

FOLDER = Path(__file__).parent


def url(*parts: str, **query: object) -> str:
    """The address of a page. Empty query values are left out."""
    given = urlencode({key: value for key, value in query.items() if value})
    return quote("/".join((PAGES, *parts))) + (f"?{given}" if given else "")


def page(request: Request, template: str, **values: Any) -> HTMLResponse:
    language = language_for(request.headers.get("accept-language", ""))
    frame = {
        "hub_name": request.app.state.site.config.text("hub.name"),
        "grant": getattr(request.state, "grant", None),
        "csrf": getattr(request.state, "csrf", ""),
    }
    return HTMLResponse(
        _templates(language).get_template(f"{template}.html").render(frame | values)
    )


def failure_page(request: Request, error: MisakaError) -> HTMLResponse:
    if isinstance(error, Unauthorized):
        path = request.scope["path"]
        wanted = quote(path) if request.method == "GET" and path != url("login") else ""
        destination = getattr(request.state, "destination", wanted)
        response = page(request, "login", message=str(error), destination=destination)
    else:
        response = page(request, "failure", message=str(error), status=status_of(error))
    response.status_code = status_of(error)
    response.headers.update(headers_of(error))
    return response


def _clean(value: object) -> object:
    if isinstance(value, Markup):
        return Markup(printable(value))
    return printable(value) if isinstance(value, str) else value


def _with_code(message: str) -> Markup:
    """A message, with what it has between backticks set as code."""
    parts = enumerate(message.split("`"))
    return Markup().join(
        Markup("<code>{}</code>").format(p) if n % 2 else escape(p) for n, p in parts
    )


@cache
def _templates(language: str) -> Environment:
    templates = Environment(
        loader=FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_clean,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(_=Words(language), language=language, url=url)
    templates.filters.update(markdown=render_markdown, with_code=_with_code)
    return templates
