"""Reading the file of tokens. TokenManager writes it, and the hub's status counts it."""

from pathlib import Path
from typing import Any

from misakanet.config.private_files import private_file
from misakanet.files import read_json

_TEXTS = ("id", "role", "name", "kind")
_TIMES = ("created", "expires")


def token_file() -> Path:
    return private_file("tokens.json")


def live_entries(path: Path, now: float) -> dict[str, dict[str, Any]]:
    """The fields of each grant, by its token's hash. A damaged entry grants nothing."""
    stored = read_json(path, dict[str, Any]())
    return {key: entry for key, entry in stored.items() if _fits(entry) and entry["expires"] > now}


def _fits(entry: Any) -> bool:
    return (
        isinstance(entry, dict)
        and entry.keys() == {*_TEXTS, *_TIMES}
        and all(isinstance(entry[key], str) for key in _TEXTS)
        and all(isinstance(entry[key], int | float) for key in _TIMES)
    )
