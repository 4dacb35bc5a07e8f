"""Agent-Medici: shared memory for a swarm of coding agents."""

import sys
from typing import TYPE_CHECKING, Any

from misakanet.lazy import lazy_names
from misakanet.version import __version__

if TYPE_CHECKING:
    from misakanet.errors import MisakaError
    from misakanet.node import Node
else:
    __getattr__ = lazy_names(
        __name__, {"Node": "misakanet.node", "MisakaError": "misakanet.errors"}
    )

__all__ = ["MisakaError", "Node", "__version__"]


class _MovedModules:
    """The last finder that Python asks, so it sees only the imports that would otherwise fail."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> Any:
        if not name.startswith("misakanet."):
            return None
        from misakanet.moved import old_module_spec

        return old_module_spec(name)


sys.meta_path.append(_MovedModules)
