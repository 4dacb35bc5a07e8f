"""stores.json: the stores that this machine's user has chosen, and the nodes that they muted."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from misakanet.config import state_dir
from misakanet.files import read_json, write_json

TEAM, PRIVATE = "team", "private"


@dataclass
class Registry:
    chosen: list[str] = field(default_factory=list)
    """The folders that `init` or `join` was run on."""
    followed: dict[str, dict[str, str]] = field(default_factory=dict)
    """By name, each one's `url` and the `path` where it is read."""
    muted: list[str] = field(default_factory=list)
    told: list[str] = field(default_factory=list)
    """The folders that were ignored, and of which the user has been told."""


def _file() -> Path:
    return state_dir() / "stores.json"


def read_registry() -> Registry:
    """Without any part that has been damaged."""
    stored = read_json(_file(), dict[str, Any]())
    lists = {
        key: [each for each in stored[key] if isinstance(each, str)]
        for key in ("chosen", "muted", "told")
        if isinstance(stored.get(key), list)
    }
    entries = stored["followed"] if isinstance(stored.get("followed"), dict) else {}
    followed = {
        name: entry
        for name, entry in entries.items()
        if isinstance(entry, dict) and all(isinstance(entry.get(k), str) for k in ("url", "path"))
    }
    return Registry(followed=followed, **lists)


def registry_damage() -> str:
    """A warning, if the file is there and cannot be read."""
    if read_json(_file(), dict[str, Any]()) or not _file().exists():
        return ""
    return (
        f"{_file()} is damaged, so no store is followed and no node is muted. Correct it, or "
        "delete it and run `misaka follow` and `misaka mute` again."
    )


@contextmanager
def changing_registry() -> Iterator[Registry]:
    from misakanet.config.private_files import OWNER_ONLY, changing

    with changing(_file()):
        if registry_damage():
            _file().replace(_file().with_suffix(".damaged.json"))
        registry = read_registry()
        yield registry
        later_keys = read_json(_file(), dict[str, Any]())
        write_json(_file(), later_keys | asdict(registry), OWNER_ONLY)
