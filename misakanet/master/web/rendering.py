"""Templates to responses. Every value is escaped, and loses its control and bidi characters."""

from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape
from starlette.requests import Request
from starlette.responses import HTMLResponse

from misakanet.errors import MisakaError, StaleVerdict
from misakanet.hub.web_address import PAGES
from misakanet.hub.words import Words, language_for
from misakanet.master.error_responses import headers_of, status_of
from misakanet.master.token_manager import Unauthorized
from misakanet.master.web import phrases
from misakanet.model.ids import short_hash, short_id
from misakanet.model.text import printable

FOLDER = Path(__file__).parent
CARRIED = "typed."
"""Starts the names under which the sign-in form carries the fields of another."""
_SIGN_IN = (f"{PAGES}/login", f"{PAGES}/resume")
_WRITTEN = ("title", "body", "error", "command", "note", "notes")
_NOTICES = ("did", "saved", "masked")


def url(*parts: str, **query: object) -> str:
    """The address of a page. Empty query values are left out."""
    given = urlencode({key: value for key, value in query.items() if value})
    return quote("/".join((PAGES, *parts))) + (f"?{given}" if given else "")


def own_address(address: str) -> str:
    """The address if it is that of one of our pages, and else the first page's."""
    return address if address.startswith((f"{PAGES}/", f"{PAGES}?")) else PAGES


def page(request: Request, template: str, **values: Any) -> HTMLResponse:
    language = language_for(request.headers.get("accept-language", ""))
    refusal, typed = getattr(request.state, "refusal", None), _typed(request)
    frame = {
        "hub_name": request.app.state.site.config.text("hub.name"),
        "grant": getattr(request.state, "grant", None),
        "csrf": getattr(request.state, "csrf", ""),
        "takes_writes": request.app.state.site.service.takes_writes,
        "here": _here(request),
        "notice": {name: request.query_params.get(name, "") for name in _NOTICES},
        "typed": typed,
        "is_resumed": bool(typed) and request.method == "GET",
        "written": [typed[name] for name in _WRITTEN if typed.get(name, "").strip()],
        "refusal": str(refusal or ""),
    }
    html = _templates(language).get_template(f"{template}.html").render(frame | values)
    status = 409 if isinstance(refusal, StaleVerdict) else status_of(refusal) if refusal else 200
    return HTMLResponse(html, status)


def failure_page(request: Request, error: MisakaError) -> HTMLResponse:
    request.state.refusal = None
    if isinstance(error, Unauthorized) or request.scope["path"] in _SIGN_IN:
        typed = _typed(request)
        carried = {CARRIED + name: typed[name] for name in typed if name not in ("csrf", "page")}
        response = page(
            request, "login", message=str(error), destination=_here(request), carried=carried
        )
    else:
        response = page(request, "failure", message=str(error), status=status_of(error))
    response.status_code = status_of(error)
    response.headers.update(headers_of(error))
    return response


def _typed(request: Request) -> dict[str, str]:
    """The fields of a form that has not been saved."""
    return dict(getattr(request.state, "typed", {}))


def _here(request: Request) -> str:
    """The page that the person is on, without any notice. A form says which page it was on."""
    if request.method != "GET" or request.scope["path"] in _SIGN_IN:
        return own_address(_typed(request).get("page", ""))
    query = urlencode([each for each in request.query_params.items() if each[0] not in _NOTICES])
    return quote(request.scope["path"]) + (f"?{query}" if query else "")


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
    words = Words(language)
    templates.globals.update(
        _=words,
        language=language,
        url=url,
        counted=partial(phrases.counted, words),
        name_of=partial(phrases.name_of, words),
    )
    templates.filters.update(
        with_code=_with_code,
        without_links=phrases.without_links,
        number="{:,}".format,
        short_id=short_id,
        short_hash=short_hash,
        translated=partial(phrases.translated, words),
        setting=partial(phrases.setting, words),
        step=partial(phrases.step, words),
    )
    return templates
