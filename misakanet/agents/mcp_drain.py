"""MCP on stdio for a client that writes its requests and closes, as a shell's pipe does."""

from typing import Any

import anyio
from mcp.server import MCPServer
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp.types import JSONRPCError, JSONRPCRequest, JSONRPCResponse

_ANSWER_SECONDS = 60.0


async def serve_until_answered(server: MCPServer) -> None:
    """The SDK drops the requests in hand at the end of its input, so that end is held back."""
    # The SDK has no public way to serve on given streams, so a later one may lack this.
    if not (core := getattr(server, "_lowlevel_server", None)):
        await server.run_stdio_async()
        return
    unanswered: set[object] = set()
    to_server, requests = anyio.create_memory_object_stream[SessionMessage | Exception]()
    replies, from_server = anyio.create_memory_object_stream[SessionMessage]()

    async def pass_in(stdin: Any) -> None:
        async with to_server:
            async for item in stdin:
                message = getattr(item, "message", None)
                if isinstance(message, JSONRPCRequest):
                    unanswered.add(message.id)
                elif message and getattr(message, "method", "") == "notifications/cancelled":
                    cancelled = (message.params or {}).get("requestId")
                    if isinstance(cancelled, str | int):
                        unanswered.discard(cancelled)
                await to_server.send(item)
            with anyio.move_on_after(_ANSWER_SECONDS):
                while unanswered:
                    await anyio.sleep(0.02)

    async def pass_out(stdout: Any) -> None:
        async with stdout:
            async for item in from_server:
                await stdout.send(item)
                if isinstance(item.message, JSONRPCResponse | JSONRPCError):
                    unanswered.discard(item.message.id)

    async with stdio_server() as (stdin, stdout), anyio.create_task_group() as tasks:
        tasks.start_soon(pass_in, stdin)
        tasks.start_soon(pass_out, stdout)
        async with replies:
            await core.run(requests, replies, core.create_initialization_options())
