"""Which operating system this is, as a lesson's `applies` names it, and who is at it."""

import os
import sys

from misakanet.redaction.privacy import Identity


def current_os() -> str:
    """`linux`, `wsl`, `macos` or `windows`. Other Unix systems count as `linux`."""
    system: str = sys.platform
    if sys.platform == "win32" or system in ("cygwin", "msys"):
        return "windows"
    if system == "darwin":
        return "macos"
    return "wsl" if "microsoft" in os.uname().release.lower() else "linux"


def current_identity() -> Identity:
    user = os.environ.get("USER") or os.environ.get("LOGNAME") or os.environ.get("USERNAME", "")
    return Identity(os.path.expanduser("~"), user)
