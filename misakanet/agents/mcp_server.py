"""The MCP server, whatever transport carries it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol, TypeVar

from mcp.server import MCPServer
from mcp.server.mcpserver import Context

from misakanet import __version__
from misakanet.agents.tools.guide import INSTRUCTIONS, ONBOARDING

if TYPE_CHECKING:
    from misakanet.node import Node

T = TypeVar("T")


class Write(Protocol):
    def __call__(self, work: Callable[[], T], /) -> T: ...


def build_server(node_for: Callable[[Context], "Node"], write: Write) -> MCPServer:
    """`node_for` gives the caller's Node, and `write` runs each call that changes something."""
    server = MCPServer("misaka", instructions=INSTRUCTIONS, version=__version__, log_level=None)

    @server.tool()
    def onboarding() -> str:
        """Explain how to use these tools."""
        return ONBOARDING

    return server
