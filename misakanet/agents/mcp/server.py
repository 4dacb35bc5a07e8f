"""The MCP server, whatever transport carries it."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool, ToolAnnotations

from misakanet import __version__
from misakanet.agents.mcp.guide import INSTRUCTIONS
from misakanet.agents.mcp.read_tools import ReadTools
from misakanet.agents.mcp.write_tools import Write, WriteTools
from misakanet.errors import MisakaError
from misakanet.model.text import printable

if TYPE_CHECKING:
    from misakanet.node import Node

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_REPLACES = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)


class _Server(MCPServer):
    async def list_tools(self) -> list[Tool]:
        """Without pydantic's generated titles, which would cost context in every session."""
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema = _untitled(tool.input_schema)
            tool.output_schema = _untitled(tool.output_schema)
        return tools


def build_server(node_for: Callable[[Context], "Node"], write: Write | None = None) -> MCPServer:
    """`node_for` gives the caller's Node. A hub passes `write`, to put changes on its worker."""
    server = _Server("misaka", instructions=INSTRUCTIONS, version=__version__, log_level=None)
    # A hub's callers are on other machines, and must not reach this one's fixes.
    is_local = write is None
    reading = ReadTools(node_for, is_local)
    writing = WriteTools(write or (lambda ctx, action: action(node_for(ctx))), is_local)
    tools: list[tuple[Callable[..., Any], ToolAnnotations]] = [
        (reading.search, _READS),
        (reading.show, _READS),
        (writing.add, _ADDS),
        (writing.edit, _REPLACES),
        (writing.retire, _REPLACES),
        (writing.restore, _ADDS),
        (writing.confirm, _ADDS),
        (writing.flag, _ADDS),
        (writing.dispute, _ADDS),
        (writing.submit_skill, _ADDS),
        (reading.inbox, _ADDS),
        (reading.status, _READS),
        (reading.onboarding, _READS),
    ]
    for tool, hints in tools:
        description = " ".join((tool.__doc__ or "").split())
        server.add_tool(_explained(tool), description=description, annotations=hints)
    return server


def _explained(tool: Callable[..., Any]) -> Callable[..., Any]:
    """The SDK hides the text of every exception but its own."""

    @functools.wraps(tool)
    def call(**arguments: Any) -> Any:
        try:
            return tool(**arguments)
        except (MisakaError, OSError) as error:
            from misakanet.redaction.redact import redact

            raise ToolError(printable(redact(str(error))[0])) from None

    return call


def _untitled(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_untitled(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    # A property that is itself named `title` has a schema for its value, not a string.
    kept = {k: v for k, v in schema.items() if k != "title" or not isinstance(v, str)}
    return {key: _untitled(value) for key, value in kept.items()}
