"""Wait for a git that may hang: for as long as it keeps talking, and no longer."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO


class _Reader(threading.Thread):
    """Collects a pipe as it comes. On Windows, `communicate` shows nothing before the end."""

    def __init__(self, pipe: IO[bytes] | None) -> None:
        super().__init__(daemon=True)
        self.data = bytearray()
        self._pipe = _taken(pipe)
        self.start()

    def run(self) -> None:
        with suppress(OSError), open(self._pipe, "rb", buffering=0) as stream:
            while chunk := stream.read(65536):
                self.data += chunk


def output_of(
    process: "subprocess.Popen[bytes]", data: bytes, timeout: float
) -> tuple[bytes, bytes] | None:
    """Its stdout and stderr, given `data`. None if it was ended for `timeout` silent seconds."""
    try:
        out, err, heard = _Reader(process.stdout), _Reader(process.stderr), 0
        threading.Thread(target=_write, args=(_taken(process.stdin), data), daemon=True).start()
        while True:
            deadline = time.monotonic() + timeout
            for reader in (out, err):
                reader.join(max(deadline - time.monotonic(), 0))
            # A helper that lives on, such as a shared ssh connection, may still have its pipes.
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
                for reader in (out, err):
                    reader.join(0.1)
                return bytes(out.data), bytes(err.data)
            if len(err.data) == heard:
                return None
            heard = len(err.data)
    finally:
        if process.poll() is None:
            _end(process)


def _taken(pipe: IO[bytes] | None) -> int:
    """A descriptor for one thread alone: closing a pipe that another thread reads would block."""
    assert pipe
    with pipe:
        return os.dup(pipe.fileno())


def _write(pipe: int, data: bytes) -> None:
    with suppress(OSError), open(pipe, "wb") as stream:
        stream.write(data)


def _end(process: "subprocess.Popen[bytes]") -> None:
    """End it with its helpers. Where we can, ask first: git removes its lock files on SIGTERM."""
    if sys.platform == "win32":
        # By its full path, since Windows would look in the current folder first.
        taskkill = os.path.expandvars(r"%SystemRoot%\System32\taskkill.exe")
        with suppress(OSError):
            subprocess.run([taskkill, "/T", "/F", "/PID", str(process.pid)], capture_output=True)
        with suppress(OSError, subprocess.TimeoutExpired):
            process.kill()
            process.wait(2)
    else:
        for request in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(process.pid, request)
                process.wait(2)
