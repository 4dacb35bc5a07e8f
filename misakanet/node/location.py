"""Which repo and which node name are meant, when the caller does not say."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from misakanet.config import Config, state_dir
from misakanet.errors import InvalidInput
from misakanet.files import read_json, write_json
from misakanet.model import layout, limits
from misakanet.model.text import one_line

PathLike = str | os.PathLike[str]


def absolute(path: PathLike) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def named_repo(given: PathLike | None) -> Path | None:
    """The repo that was given, is in `MISAKA_REPO`, or holds the current folder."""
    if named := given or os.environ.get("MISAKA_REPO"):
        return absolute(named)
    with suppress(OSError):  # The current folder may be gone.
        here = Path.cwd()
        return next((folder for folder in (here, *here.parents) if _is_swarm(folder)), None)
    return None


def _is_swarm(folder: Path) -> bool:
    marker = folder / layout.SWARM_FILE
    if not marker.is_file():
        return False
    with marker.open("rb") as stream:  # Docker's users have files of that name too.
        return (folder / layout.LESSONS).is_dir() or stream.read(7) == b"format:"


def last_repo() -> Path | None:
    """The one last made by `init` or `join`. It may be gone."""
    last = _memory().get("last")
    return Path(last) if last else None


def node_name(given: str | None, config: Config, root: Path) -> str:
    name = given or os.environ.get("MISAKANET_NODE_ID") or config.text("node.name")
    name = name or _memory()["names"].get(str(root))
    return checked_name(name or _host_name())


def checked_name(name: str) -> str:
    clean = one_line(name)
    if not 0 < len(clean) <= limits.LABEL_CHARS:
        raise InvalidInput(
            f"A node's name has 1 to {limits.LABEL_CHARS} characters. Choose another."
        )
    return clean


def _host_name() -> str:
    host = os.uname().nodename if hasattr(os, "uname") else os.environ.get("COMPUTERNAME", "")
    return host.partition(".")[0].lower() or "node"


def inherited_name(root: PathLike, config: Config) -> str | None:
    """The name for a new clone: the last given to `init` or `join`, unless one is configured."""
    if os.environ.get("MISAKANET_NODE_ID") or config.text("node.name"):
        return None
    memory = _memory()
    names = memory["names"]
    earlier = names.get(str(absolute(root)))
    name: str | None = earlier or memory.get("name") or names.get(memory.get("last"))
    return name


def remember(root: Path, name: str | None) -> None:
    """Make `root` the default repo, and `name` the node's name there and in later clones."""
    memory = _memory()
    if name:
        memory |= {"name": name, "names": memory["names"] | {str(root): name}}
    write_json(state_dir() / "repos.json", memory | {"last": str(root)})


def _memory() -> dict[str, Any]:
    """What `remember` stored, without any part that has been damaged since."""
    stored = read_json(state_dir() / "repos.json", dict[str, Any]())
    names = stored["names"] if isinstance(stored.get("names"), dict) else {}
    memory = {key: value for key, value in stored.items() if isinstance(value, str)}
    return {
        **memory,
        "names": {root: name for root, name in names.items() if isinstance(name, str)},
    }
