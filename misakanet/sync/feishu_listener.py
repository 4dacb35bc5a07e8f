"""The child process that holds Feishu's socket. Only this file imports the SDK.

It speaks JSON lines. In: the app's credentials, then `{"id", "answer"}` for each event.
Out: `{"state", "detail"}` every second, and `{"id", "kind", "event"}`.
It ends when its input closes, so it never outlives the hub.
"""

import asyncio
import itertools
import json
import logging
import os
import queue
import re
import signal
import sys
import threading
import time
from typing import Any

# Feishu gives up on a click after 3 s.
_ANSWER_SECONDS = 2.5


class _Pipe:
    def __init__(self) -> None:
        # Anything that the SDK prints must stay out of the protocol.
        self._out = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        self._answers: queue.Queue[dict[str, Any]] = queue.Queue()
        self._ids = itertools.count()
        self.settings = json.loads(sys.stdin.buffer.readline())
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        for line in sys.stdin.buffer:
            self._answers.put(json.loads(line))
        os._exit(0)

    def tell(self, **message: Any) -> None:
        self._out.write(json.dumps(message).encode() + b"\n")
        self._out.flush()

    def ask(self, kind: str, event: Any) -> Any:
        """Raises if the hub has not stored the event. Feishu then retries it, or tells the user."""
        number, deadline = next(self._ids), time.monotonic() + _ANSWER_SECONDS
        self.tell(id=number, kind=kind, event=event)
        while True:
            reply = self._answers.get(timeout=max(deadline - time.monotonic(), 0))
            if reply["id"] == number:
                return reply["answer"]


class _LastError(logging.Handler):
    """Keeps the SDK's last complaint, less any address: the socket's holds a ticket."""

    text = ""

    def emit(self, record: logging.LogRecord) -> None:
        self.text = re.sub(r"\w+://\S+", "<address>", record.getMessage())


def main() -> None:
    # Ctrl-C reaches the whole process group, and the hub decides when this process ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    pipe = _Pipe()

    import lark_oapi as lark
    from lark_oapi.ws.client import loop

    problem = _LastError()
    logging.getLogger("Lark").handlers = [problem]
    logging.getLogger("Lark").propagate = False

    def forward(kind: str) -> Any:
        return lambda data: pipe.ask(kind, json.loads(lark.JSON.marshal(data.event)))

    handler = (
        lark.EventDispatcherHandler.builder("", "")
        .register_p2_im_message_receive_v1(forward("message"))
        .register_p2_card_action_trigger(forward("click"))
        .build()
    )
    client = lark.ws.Client(
        pipe.settings["id"],
        pipe.settings["secret"],
        log_level=lark.LogLevel.ERROR,
        event_handler=handler,
        domain=pipe.settings["domain"],
    )

    async def heartbeat() -> None:
        # On the SDK's own loop, so it stops when the SDK hangs. There is no public way to ask
        # whether the socket is up: on_reconnected does not fire for the first connection.
        last, sent = None, 0.0
        while True:
            state = "connected" if client._conn is not None else "connecting"
            if state != last or time.monotonic() - sent >= 1:
                pipe.tell(state=state, detail=problem.text)
                last, sent = state, time.monotonic()
            await asyncio.sleep(0.1)

    beating = loop.create_task(heartbeat())
    try:
        client.start()
    except Exception as error:
        pipe.tell(state="failed", detail=problem.text or type(error).__name__)
    beating.cancel()
    os._exit(1)


if __name__ == "__main__":
    main()
