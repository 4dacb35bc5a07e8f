"""How the original's scripts find their repo."""

import os
from pathlib import Path

from misakanet.cli.output import Options, open_node
from misakanet.model import layout
from misakanet.node import Node


def script_repo() -> str | None:
    """`MISAKA_REPO` or `LESSONS_DIR`."""
    if named := os.environ.get("MISAKA_REPO"):
        return named
    if lessons := os.environ.get("LESSONS_DIR"):
        folder = Path(lessons).expanduser().absolute()
        return str(folder.parent if folder.name == layout.LESSONS else folder)
    return None


def script_node(name: str | None = None) -> Node:
    """To these scripts, a current folder with lessons/index.md is a swarm too."""
    return open_node(Options(script_repo(), name), Path() if os.path.isfile(layout.INDEX) else None)
