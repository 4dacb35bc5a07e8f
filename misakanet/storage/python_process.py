"""Start another process of this package."""

import os
import subprocess
import sys
from typing import Any


def start_module(module: str, *arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
    """Run one of our modules in a Python that finds the same packages. Raises OSError."""
    if not os.path.basename(sys.executable or "").lower().startswith(("python", "pypy")):
        raise OSError("this program embeds Python, so it cannot start another")
    options["creationflags"] = options.get("creationflags", 0) | getattr(
        subprocess, "CREATE_NO_WINDOW", 0
    )
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))},
        stderr=subprocess.DEVNULL,
        **options,
    )
