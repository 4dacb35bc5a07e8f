"""Run a command, pass its output through untouched, and keep the end of it."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from misakanet.model.text import decode

_KEPT_BYTES = 100_000
_QUIET_SECONDS = 0.5
# A pipe holds no more than this, so any further output comes from a process left running.
_PIPE_BYTES = 1024 * 1024


@dataclass(frozen=True)
class Finished:
    code: int
    """As a shell gives it: 127 for no such program, 128 + N for signal N."""
    output: str
    interrupted: bool = False


class _Tee(threading.Thread):
    """Copies a child's stream to one of ours."""

    def __init__(self, target: int) -> None:
        super().__init__(daemon=True)
        self.target = target
        self.source, self.child_end = _channel(target)
        self.kept = bytearray()
        self.passed = 0
        self.writing = False

    def run(self) -> None:
        # If our reader is gone, closing the source passes the broken pipe on to the child.
        with suppress(OSError):
            while chunk := os.read(self.source, 65536):
                self.writing = True
                self.kept += chunk
                del self.kept[_KEPT_BYTES // 4 : -_KEPT_BYTES]
                while chunk:
                    written = os.write(self.target, chunk)
                    self.passed += written
                    chunk = chunk[written:]
                self.writing = False
        os.close(self.source)

    def finish(self) -> str:
        """Wait for the child's last output, but not for a daemon that inherited its stream."""
        limit, before = self.passed + 2 * _PIPE_BYTES, -1
        while self.is_alive() and self.passed < limit and (self.writing or self.passed != before):
            before = self.passed
            self.join(_QUIET_SECONDS)
        return decode(bytes(self.kept))


def run_command(words: Sequence[str]) -> Finished:
    tees = [_Tee(1), _Tee(2)]
    # On Windows, only a lookup finds scripts such as `npm.cmd`.
    program = shutil.which(words[0]) if sys.platform == "win32" else None
    # From before the child exists, or an early signal would end us and leave it running.
    with _passing_signals() as relay:
        try:
            child = subprocess.Popen(
                [program or words[0], *words[1:]],
                stdout=tees[0].child_end,
                stderr=tees[1].child_end,
                close_fds=False,
            )
        except OSError as error:
            missing = isinstance(error, FileNotFoundError)
            message = f"{words[0]}: {'command not found' if missing else error.strerror}"
            print(message, file=sys.stderr)
            return Finished(127 if missing else 126, message)
        finally:
            for tee in tees:
                os.close(tee.child_end)
                tee.start()
        relay.pass_to(child)
        code = child.wait()
    output = "\n".join(tee.finish() for tee in tees).strip()
    return Finished(_exit_code(code), output, relay.signalled)


def _exit_code(code: int) -> int:
    if sys.platform == "win32":
        # A crash gives a code such as 0xC0000005, which `sys.exit` takes only as a signed number.
        return code - 2**32 if code >= 2**31 else code
    return 128 - code if code < 0 else code


def _channel(target: int) -> tuple[int, int]:
    """A pipe or, if ours is a terminal, a terminal: the command keeps its colours and prompts."""
    if sys.platform == "win32" or not os.isatty(target):
        return os.pipe()
    import termios

    source, child_end = os.openpty()
    settings = termios.tcgetattr(child_end)
    settings[1] &= ~termios.OPOST
    termios.tcsetattr(child_end, termios.TCSANOW, settings)
    termios.tcsetwinsize(child_end, termios.tcgetwinsize(target))
    return source, child_end


class _Relay:
    """Passes our signals to the child. Those that come before it has started wait for it."""

    def __init__(self) -> None:
        self.signalled = False
        self._child: subprocess.Popen[bytes] | None = None
        self._waiting: list[int] = []

    def handle(self, number: int, _frame: object) -> None:
        self.signalled = True
        if not self._child:
            self._waiting.append(number)
        # A terminal sends Ctrl-C to the child itself, and a second one often means "force".
        elif number != signal.SIGINT or not any(map(os.isatty, (0, 1, 2))):
            _send(self._child, number)

    def pass_to(self, child: "subprocess.Popen[bytes]") -> None:
        self._child = child
        for number in self._waiting:
            _send(child, number)


def _send(child: "subprocess.Popen[bytes]", number: int) -> None:
    with suppress(OSError, ValueError):
        child.send_signal(number)


@contextmanager
def _passing_signals() -> Iterator[_Relay]:
    relay = _Relay()
    numbers = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
    # One that we ignore, as under nohup, stays ignored, so that the child inherits that.
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, relay.handle) for number in heeded}
    try:
        yield relay
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
