"""The per-user folders. `MISAKA_HOME` moves them all."""

from pathlib import Path

from misakanet.config.base_folders import base_folder


def config_dir() -> Path:
    return Path(base_folder("config"))


def cache_dir() -> Path:
    """Holds only what can be rebuilt."""
    return Path(base_folder("cache"))


def state_dir() -> Path:
    """Holds what this machine must remember: tokens, outboxes, what was read."""
    return Path(base_folder("state"))


def default_store() -> Path:
    """The knowledge repo of a user who has set up nothing."""
    return Path(base_folder("data")) / "store"


def clones_dir() -> Path:
    """Where `join` puts a clone when it is given no path."""
    return Path(base_folder("data")) / "swarms"


def private_store() -> Path:
    return Path(base_folder("data")) / "private"


def followed_dir() -> Path:
    """Holds the copies of the stores that are followed."""
    return Path(base_folder("data")) / "followed"
