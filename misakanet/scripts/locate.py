"""How the original's scripts find their repo."""

import os
from pathlib import Path

from misakanet.cli.output import Options, open_node
from misakanet.model import layout
from misakanet.node import Node


def script_repo() -> str | None:
    """`MISAKA_REPO`, `LESSONS_DIR`, or a current folder with lessons/index.md. Else the usual."""
    if named := os.environ.get("MISAKA_REPO"):
        return named
    if lessons := os.environ.get("LESSONS_DIR"):
        folder = Path(lessons).expanduser().absolute()
        return str(folder.parent if folder.name == layout.LESSONS else folder)
    return "." if os.path.isfile(layout.INDEX) else None


def script_node(name: str | None = None) -> Node:
    return open_node(Options(script_repo(), name))
