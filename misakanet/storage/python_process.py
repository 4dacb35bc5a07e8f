"""Start another process of this package."""

import os
import subprocess
import sys
from typing import Any


def command_for(module: str, *arguments: str) -> list[str]:
    """The child must spell file names as we do, and `-X utf8` is not inherited."""
    return [sys.executable, "-X", f"utf8={sys.flags.utf8_mode}", "-P", "-m", module, *arguments]


def start_module(module: str, *arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
    """Run one of our modules in a Python that finds the same packages. Raises OSError."""
    if not os.path.basename(sys.executable or "").lower().startswith(("python", "pypy")):
        raise OSError("this program embeds Python, so it cannot start another")
    options["creationflags"] = options.get("creationflags", 0) | getattr(
        subprocess, "CREATE_NO_WINDOW", 0
    )
    return subprocess.Popen(
        command_for(module, *arguments),
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))},
        stderr=subprocess.DEVNULL,
        **options,
    )
