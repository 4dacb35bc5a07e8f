"""Which operating system this is, as a lesson's `applies` names it."""

import os
import sys


def current_os() -> str:
    """`linux`, `wsl`, `macos` or `windows`. Other Unix systems count as `linux`."""
    system: str = sys.platform
    if system in ("win32", "cygwin", "msys"):
        return "windows"
    if system == "darwin":
        return "macos"
    return "wsl" if "microsoft" in os.uname().release.lower() else "linux"
