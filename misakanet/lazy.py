"""Names that a module offers, but imports only when they are asked for.

A hook runs after every command, and most of its time is spent importing.
"""

import sys
from collections.abc import Callable
from typing import Any


def lazy_names(module: str, homes: dict[str, str]) -> Callable[[str], Any]:
    """The `__getattr__` for `module`. `homes` gives the module that defines each name."""

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        __import__(homes[name])
        return getattr(sys.modules[homes[name]], name)

    return find
