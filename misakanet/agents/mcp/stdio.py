"""`misaka mcp`: the server on stdio, with one warm Node that keeps itself in step."""

import logging
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import anyio
from mcp.server import MCPServer
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp.types import JSONRPCError, JSONRPCRequest, JSONRPCResponse

from misakanet.agents.mcp.server import build_server
from misakanet.errors import MisakaError
from misakanet.heap import keep_heap_small

if TYPE_CHECKING:
    from misakanet.node import Node
    from misakanet.node.results import News

_RETRY_SECONDS = 30.0
_IDLE_SECONDS = 600.0
_EXIT_SECONDS = 5.0
_ANSWER_SECONDS = 60.0

_log = logging.getLogger(__name__)


class _Keeper:
    """Holds the Node and watches its repo. The user may `join` one after the host has started."""

    def __init__(self, open_node: Callable[[], "Node"], interval: float) -> None:
        self._open_node = open_node
        self._interval = interval
        self._lock = threading.Lock()
        self._node: Node | None = None
        self._changed = threading.Event()
        self._closing = False

    def node(self) -> "Node":
        with self._lock:
            current, fresh = self._node, self._open_node()
            if current and (current.root, current.name) == (fresh.root, fresh.name):
                return current
            self._node = fresh
            self._changed.set()
            return fresh

    def keep(self) -> None:
        while not self._closing:
            self._changed.clear()
            try:
                node = self.node()
                if self._changed.is_set():
                    continue
                if node.holds_code():
                    # People work in that tree, so only a tool call or a command may move it.
                    node.pull_unasked()
                    self._changed.wait(_IDLE_SECONDS)
                elif node.root.is_dir() and not self._closing:
                    node.watch(_report, interval=self._interval, stop=self._changed)
                else:
                    self._changed.wait(1)
            except (MisakaError, OSError) as error:
                _log.warning("Not syncing for now: %s", error)
                self._changed.wait(_RETRY_SECONDS)

    def close(self) -> None:
        self._closing = True
        self._changed.set()


def serve_stdio(open_node: Callable[[], "Node"], interval: float) -> None:
    """Serve until the host closes stdin. A fault in the set-up is a tool's error, not an exit."""
    keep_heap_small()
    keeper = _Keeper(open_node, interval)
    server = build_server(lambda _: keeper.node())
    thread = threading.Thread(target=keeper.keep, name="misaka-keeper", daemon=True)
    thread.start()
    try:
        anyio.run(_serve_until_answered, server)
    finally:
        keeper.close()
        thread.join(_EXIT_SECONDS)


async def _serve_until_answered(server: MCPServer) -> None:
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


def _report(news: "News") -> None:
    if news.kind == "problem":
        _log.warning("Cannot sync: %s", news.message)
