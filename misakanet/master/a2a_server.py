"""A2A: an agent card, and skills to search and to submit a manifest."""

import logging
from typing import Any

from a2a.helpers import get_data_parts, get_message_text, new_data_part, new_message, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.context import ServerCallContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.routes.common import DefaultServerCallContextBuilder
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentInterface,
    AgentSkill,
    HTTPAuthSecurityScheme,
    Message,
    SecurityRequirement,
    SecurityScheme,
    StringList,
)
from a2a.utils.errors import UnsupportedOperationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from misakanet import __version__
from misakanet.errors import InvalidInput, MisakaError
from misakanet.hub.web_address import public_url
from misakanet.master.auth.caller import Caller
from misakanet.master.error_responses import Refused
from misakanet.master.middleware import grant_of
from misakanet.master.site import Site
from misakanet.model.structured import load_json
from misakanet.model.text import one_line, printable

PATH = "/a2a"
_MODES = ["text/plain", "application/json"]
_SKILLS = [
    AgentSkill(
        id="search",
        name="Search lessons",
        description='Send an error or a question as text, or data {"query", "top", "domain"}.',
        tags=["search", "lessons"],
        examples=["sqlite3.OperationalError: database is locked"],
    ),
    AgentSkill(
        id="submit_manifest",
        name="Submit a skill manifest",
        description='Send data {"skills": [{"id", "name", "description", "domain"}]}.',
        tags=["skills", "manifest"],
        examples=['{"skills": [{"id": "db/migrate", "description": "Runs migrations"}]}'],
    ),
]


def a2a_routes(site: Site) -> list[Route]:
    # These log a malformed request's content with a traceback. Its sender is told what is wrong.
    for name in ("a2a.server.routes", "a2a.compat"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    handler = DefaultRequestHandler(
        agent_executor=_Executor(site), task_store=InMemoryTaskStore(), agent_card=_card(site, "")
    )
    (rpc,) = create_jsonrpc_routes(handler, PATH, _WithGrant(), enable_v0_3_compat=True)

    def require_enabled() -> None:
        if not site.config.flag("a2a.server.enabled"):
            raise Refused(404, "A2A is off on this hub. Set a2a.server.enabled to turn it on.")

    async def card(request: Request) -> Response:
        require_enabled()
        # The middleware has checked the Host header, and it is the name that this client can reach.
        base = public_url(site.config) or f"http://{request.headers['host']}"
        response: Response = await create_agent_card_routes(_card(site, base))[0].endpoint(request)
        return response

    async def call(request: Request) -> Response:
        require_enabled()
        response: Response = await rpc.endpoint(request)
        return response

    return [Route("/.well-known/agent-card.json", card), Route(PATH, call, methods=["POST"])]


def _card(site: Site, base: str) -> AgentCard:
    bearer = SecurityScheme(http_auth_security_scheme=HTTPAuthSecurityScheme(scheme="Bearer"))
    return AgentCard(
        name=site.config.text("hub.name"),
        description="The shared memory of a swarm of coding agents.",
        version=__version__,
        supported_interfaces=[
            AgentInterface(url=base + PATH, protocol_binding="JSONRPC", protocol_version="1.0")
        ],
        capabilities=AgentCapabilities(streaming=False),
        security_schemes={"bearer": bearer},
        security_requirements=[SecurityRequirement(schemes={"bearer": StringList()})],
        default_input_modes=_MODES,
        default_output_modes=_MODES,
        skills=_SKILLS,
    )


class _WithGrant(DefaultServerCallContextBuilder):
    def build(self, request: Request) -> ServerCallContext:
        context = super().build(request)
        # The SDK may log a context, so it gets the grant and not the token.
        context.state["headers"].pop("authorization", None)
        context.state["grant"] = grant_of(request)
        return context


class _Executor(AgentExecutor):
    """Answers each message with one message, so no task is ever kept."""

    def __init__(self, site: Site) -> None:
        self._site = site

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        caller = self._site.caller(context.call_context.state["grant"])
        try:
            text, data = await run_in_threadpool(_answer, caller, context.message or Message())
        except MisakaError as error:
            text, data = f"Error: {error}", {"status": "error", "message": printable(str(error))}
        parts = [new_text_part(printable(text)), new_data_part(data)]
        await event_queue.enqueue_event(new_message(parts, context_id=context.context_id))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise UnsupportedOperationError("Calls end with their answer, so none can be cancelled.")


def _answer(caller: Caller, message: Message) -> tuple[str, dict[str, Any]]:
    request = _request(message)
    if request.get("type") == "SKILL_MANIFEST" and isinstance(request.get("payload"), dict):
        return _submit(caller, request["payload"], str(request.get("sender") or ""))
    if "skills" in request:
        return _submit(caller, request, "")
    query, top, domain = request.get("query"), request.get("top", 5), request.get("domain", "")
    # Protobuf carries every number as a float.
    if not (query and isinstance(query, str) and isinstance(domain, str) and top in range(1, 101)):
        raise InvalidInput(
            'Send text to search for, data {"query", "top": 1 to 100, "domain"}, '
            'or a manifest {"skills": [...]}.'
        )
    results = caller.node.search(query, top=int(top), domain=domain)
    lines = [
        f"{hit.lesson.title} ({hit.short_handle}): {one_line(hit.snippet)}" for hit in results.hits
    ]
    lead = {"strong": [], "weak": ["These only share words with it."], "none": ["Nothing found."]}
    return "\n".join(lead[results.match] + lines), results.to_json()


def _request(message: Message) -> dict[str, Any]:
    """The data part. Clients that can only send text may send a manifest as JSON text."""
    for data in get_data_parts(message.parts):
        if isinstance(data, dict):
            return data
    text = get_message_text(message)
    try:
        data = load_json(text)
    except InvalidInput:
        data = None
    if isinstance(data, dict) and ("skills" in data or data.get("type") == "SKILL_MANIFEST"):
        return data
    return {"query": text}


def _submit(caller: Caller, manifest: dict[str, Any], sender: str) -> tuple[str, dict[str, Any]]:
    result = caller.submit_manifest(manifest, sender)
    report = result.report
    text = (
        f"Processed {report.processed}: {report.added} added, {report.merged} merged, "
        f"{report.conflicts} in conflict; {len(report.errors)} refused. "
        f"Delivery: {result.delivery.state}."
    )
    if result.redactions:
        text += f" Redacted: {'; '.join(map(str, result.redactions[:10]))}."
    return text, result.to_json()
