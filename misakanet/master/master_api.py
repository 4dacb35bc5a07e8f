"""The hub's web app: REST, events, A2A, MCP and the review page, behind one middleware."""

from typing import TYPE_CHECKING, Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from misakanet import __version__
from misakanet.errors import MisakaError
from misakanet.master.a2a_server import a2a_routes
from misakanet.master.error_responses import Refused, json_failure
from misakanet.master.middleware import RequestChecks, is_page
from misakanet.master.routes import (
    agents,
    cases,
    events,
    graph,
    hub,
    lessons,
    overview,
    shapes,
    tokens,
)
from misakanet.master.site import Site
from misakanet.master.web.app import mount_pages
from misakanet.master.web.rendering import failure_page
from misakanet.model.text import one_line

if TYPE_CHECKING:
    from misakanet.master.mcp_http import BuildServer

_FAILURES: dict[int | str, dict[str, Any]] = {
    status: {
        "description": meaning,
        "content": {"application/json": {"schema": shapes.Failure.model_json_schema()}},
    }
    for status, meaning in {
        400: "The input was refused",
        401: "The token or secret is missing or wrong",
        403: "The token may not do this",
        404: "There is no such thing",
        409: "The name is ambiguous, the case is closed, or the lesson has changed",
        413: "The body is too large",
        422: "A field is missing or of the wrong type",
        429: "Too many failed logins",
        503: "The hub is on standby, or cannot write",
    }.items()
}


def create_app(site: Site, mcp: "BuildServer | None" = None) -> FastAPI:
    tools = None
    if mcp:
        from misakanet.master.mcp_http import mcp_app

        tools = mcp_app(site, mcp)
    app = FastAPI(
        title="Agent-Medici hub",
        version=__version__,
        # FastAPI's own documentation pages load scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        lifespan=tools.router.lifespan_context if tools else None,
    )
    app.state.site = site
    app.add_middleware(RequestChecks, site=site)
    for family in (lessons, overview, cases, agents, graph, hub, events, tokens):
        app.include_router(family.router, responses=_FAILURES)
    app.router.routes += [*a2a_routes(site), *(tools.routes if tools else ())]
    mount_pages(app)
    for kind in (MisakaError, RequestValidationError, HTTPException, OSError, Exception):
        app.add_exception_handler(kind, _answer_failure)
    return app


def _answer_failure(request: Request, error: Exception) -> Response:
    is_for_people = is_page(request.scope["path"])
    failure = _explained(error, is_for_people)
    response = failure_page(request, failure) if is_for_people else json_failure(failure)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _explained(error: Exception, is_for_people: bool) -> MisakaError:
    if isinstance(error, MisakaError):
        return error
    if isinstance(error, RequestValidationError) and is_for_people:
        names = ", ".join(str(each["loc"][-1]) for each in error.errors()[:5])
        step = "Correct it, or start from the overview."
        return Refused(422, f"This address has a value that is not valid: {names}. {step}")
    if isinstance(error, RequestValidationError):
        # FastAPI's own answer repeats the input, which may be the shared secret.
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
        return Refused(422, f"{one_line('; '.join(faults), 500)}. See /openapi.json.")
    if isinstance(error, HTTPException):
        return Refused(error.status_code, f"{error.detail}. Check the address and the method.")
    if isinstance(error, OSError):
        return Refused(503, f"The hub cannot use its disk: {error.strerror}. Run `misaka doctor`.")
    return Refused(500, "The hub met an error that it did not expect. See its log.")
