"""The per-user folders. `MISAKA_HOME` moves them all."""

import os
from pathlib import Path


def _folder(kind: str, inside_home: str) -> Path:
    if home := os.environ.get("MISAKA_HOME"):
        return Path(home).expanduser().absolute() / inside_home
    import platformdirs

    return Path(getattr(platformdirs, f"user_{kind}_dir")("misaka", appauthor=False))


def config_dir() -> Path:
    return _folder("config", "")


def cache_dir() -> Path:
    """Holds only what can be rebuilt."""
    return _folder("cache", "cache")


def state_dir() -> Path:
    """Holds what this machine must remember: tokens, outboxes, what was read."""
    return _folder("state", "state")


def default_store() -> Path:
    """The knowledge repo of a user who has set up nothing."""
    return _folder("data", "") / "store"


def clones_dir() -> Path:
    """Where `join` puts a clone when it is given no path."""
    return _folder("data", "") / "swarms"


def private_store() -> Path:
    return _folder("data", "") / "private"


def followed_dir() -> Path:
    """Holds the copies of the stores that are followed."""
    return _folder("data", "") / "followed"
