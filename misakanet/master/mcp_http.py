"""The agents' MCP server over streamable HTTP, each caller under its token's name."""

from collections.abc import Callable
from typing import Any, TypeVar

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.requests import Request

from misakanet.master.auth.caller import Caller
from misakanet.master.middleware import BODY_BYTES, caller_of
from misakanet.master.site import Site
from misakanet.master.token_manager import Unauthorized
from misakanet.node import Node

T = TypeVar("T")
_Write = Callable[[Context, Callable[[Node], Any]], Any]
BuildServer = Callable[[Callable[[Context], Node], _Write], MCPServer]


def mcp_app(site: Site, build_server: BuildServer) -> Starlette:
    """An app with the one route /mcp. Its lifespan must be running."""

    def caller(context: Context) -> Caller:
        request = context.request_context.request
        if not isinstance(request, Request):
            raise Unauthorized("This call carries no token. Send it to /mcp with one.")
        return caller_of(request, site)

    def write(context: Context, action: Callable[[Node], T]) -> T:
        return caller(context).contribute("mcp.write", action)

    return build_server(lambda context: caller(context).node, write).streamable_http_app(
        # With no sessions, every call shows its token, and a client survives a takeover.
        stateless_http=True,
        json_response=True,
        max_request_body_size=BODY_BYTES,
        # The middleware checks Host and Origin, and also knows hub.public_url.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
