"""The agents' MCP server over streamable HTTP, each caller under its token's name."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.requests import Request

from misakanet.master.caller import Write
from misakanet.master.gate import BODY_BYTES, grant_of
from misakanet.master.site import Site
from misakanet.master.token_manager import Grant, Unauthorized
from misakanet.node import Node

T = TypeVar("T")
BuildServer = Callable[[Callable[[Context], Node], Write], MCPServer]
_grant: ContextVar[Grant] = ContextVar("grant")


def mcp_app(site: Site, build_server: BuildServer) -> Starlette:
    """An app with the one route /mcp. Its lifespan must be running."""

    def node_for(context: Context) -> Node:
        request = context.request_context.request
        if not isinstance(request, Request):
            raise Unauthorized("This call carries no token. Send it to /mcp with one.")
        # A tool asks for its node before it writes, which is how `write` learns who it is.
        _grant.set(grant_of(request))
        return site.caller(_grant.get()).node

    def write(work: Callable[[], T], /) -> T:
        return site.caller(_grant.get()).contribute("mcp.write", lambda _: work())

    return build_server(node_for, write).streamable_http_app(
        # With no sessions, every call shows its token, and a client survives a takeover.
        stateless_http=True,
        json_response=True,
        max_request_body_size=BODY_BYTES,
        # The gate checks Host and Origin, and also knows hub.public_url.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
