"""Agent-Medici: shared memory for a swarm of coding agents."""

import sys
from typing import TYPE_CHECKING, Any

from misakanet.version import __version__

if TYPE_CHECKING:
    from misakanet.errors import MisakaError
    from misakanet.node import Node

__all__ = ["MisakaError", "Node", "__version__"]

_HOMES = {"Node": "misakanet.node", "MisakaError": "misakanet.errors"}


def __getattr__(name: str) -> Any:
    # Resolved on first use, so that `misaka --help` and the hook import only what they need.
    if name in _HOMES:
        from importlib import import_module

        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


class _MovedModules:
    """The last finder that Python asks, so it sees only the imports that would otherwise fail."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> Any:
        if not name.startswith("misakanet."):
            return None
        from misakanet.moved import old_module_spec

        return old_module_spec(name)


sys.meta_path.append(_MovedModules)
