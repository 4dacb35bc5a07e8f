"""What stdin is connected to."""

import os
import sys
import time
from contextlib import suppress

_PATIENCE = 0.2


def on_terminal() -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        # NUL, which scripts and agents give as stdin, also counts as a tty there.
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdin.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return True


def is_piped() -> bool:
    """Whether stdin has something already. An agent's shell may hold it open and send nothing."""
    with suppress(OSError, ValueError):
        return bool(sys.stdin and not on_terminal() and _has_data(sys.stdin.fileno()))
    return False


def _has_data(descriptor: int) -> bool:
    if sys.platform == "win32":  # There, `select` takes only sockets.
        import _winapi
        import msvcrt
        import stat

        if not stat.S_ISFIFO(os.fstat(descriptor).st_mode):
            return True
        deadline = time.monotonic() + _PATIENCE
        while not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(descriptor))[0]:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
        return True
    import select

    return bool(select.select([descriptor], [], [], _PATIENCE)[0])
