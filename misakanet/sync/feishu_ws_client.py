"""Keeps one connection to Feishu, through the SDK in a child process.

The SDK has no stop, takes seconds to import, and after a refused reconnect waits forever with no
connection. So it runs apart, and is replaced whenever it has gone too long without a socket.
"""

import json
import logging
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from misakanet.errors import MissingExtra
from misakanet.sync.channel import scrub
from misakanet.sync.feishu_api import FeishuApp

log = logging.getLogger(__name__)

# Takes "click" or "message" and the event, and returns the answer for Feishu.
Handler = Callable[[str, dict[str, Any]], dict[str, Any] | None]

IMPORT_SECONDS = 180.0
PATIENCE_SECONDS = 10.0
_LONGEST_PAUSE = 60.0


def require_sdk() -> None:
    if find_spec("lark_oapi") is None:
        raise MissingExtra("Feishu", "hub")


class FeishuListener:
    """`state` is starting, ok or failing, and `detail` says why."""

    def __init__(self, app: FeishuApp, handler: Handler) -> None:
        require_sdk()
        self.app = app
        self.state, self.detail = "starting", "connecting"
        self._handler = handler
        self._stopping = threading.Event()
        self._deadline = 0.0
        self._failures = 0
        self._thread = threading.Thread(target=self._supervise, name="feishu", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _supervise(self) -> None:
        while not self._stopping.is_set():
            try:
                self._run_child()
            except OSError as error:
                self._report("failing", f"cannot start the listener: {error.strerror}")
            self._failures += 1
            self._stopping.wait(min(2.0 ** min(self._failures - 2, 10), _LONGEST_PAUSE))

    def _run_child(self) -> None:
        # -P: the working folder may be a shared repo, and nothing may be imported from one.
        command = [sys.executable, "-P", str(Path(__file__).with_name("feishu_listener.py"))]
        pipe = subprocess.PIPE
        child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self._deadline = time.monotonic() + IMPORT_SECONDS
        reader = threading.Thread(target=self._converse, args=(child,), daemon=True)
        reader.start()
        while reader.is_alive() and time.monotonic() < self._deadline:
            if self._stopping.wait(0.1):
                break
        child.kill()
        child.wait()
        reader.join()
        if self.state != "failing" and not self._stopping.is_set():
            self._report("failing", "the listener hung or ended, and is being restarted")

    def _converse(self, child: "subprocess.Popen[bytes]") -> None:
        assert child.stdin is not None and child.stdout is not None
        was = ""
        with suppress(OSError, ValueError), child.stdin as to_child, child.stdout as from_child:

            def tell(message: dict[str, Any]) -> None:
                to_child.write(json.dumps(message).encode() + b"\n")
                to_child.flush()

            # Through the pipe, since other users can read a process's arguments.
            tell(asdict(self.app))
            for line in from_child:
                message = json.loads(line)
                if "state" in message:
                    self._heard(message["state"], was, message["detail"])
                    was = message["state"]
                    continue
                try:
                    answer = self._handler(message["kind"], message["event"])
                except Exception:
                    # With no answer, Feishu retries a message and reports a click as failed.
                    log.exception("Could not store a Feishu %s", message["kind"])
                else:
                    tell({"id": message["id"], "answer": answer})

    def _heard(self, state: str, was: str, detail: str) -> None:
        if state == "connected" or state != was:
            # A slow network gets longer on each try.
            self._deadline = time.monotonic() + PATIENCE_SECONDS * min(self._failures + 1, 6)
        if state == "connected":
            self._failures = 0
            self._report("ok", "connected")
        elif state == "failed":
            self._report("failing", f"{detail}. Check feishu.app_id, app_secret and domain")
        elif detail:
            self._report("failing", detail)

    def _report(self, state: str, detail: str) -> None:
        detail = scrub(detail, [self.app.secret])
        if state != self.state:
            log.log(logging.INFO if state == "ok" else logging.WARNING, "Feishu: %s", detail)
        self.state, self.detail = state, detail
