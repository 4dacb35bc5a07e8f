"""Which repo and which node name are meant, when the caller does not say."""

import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from misakanet.config import Config, state_dir
from misakanet.config.folders import clones_dir, default_store, followed_dir, private_store
from misakanet.errors import InvalidInput
from misakanet.files import read_json, write_json
from misakanet.model import layout, limits
from misakanet.model.text import one_line
from misakanet.node.registry import changing_registry, read_registry

PathLike = str | os.PathLike[str]


def absolute(path: PathLike) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


class Place(NamedTuple):
    """The repo that a node works in, and how it came to be that one."""

    root: Path
    is_alone: bool = False
    """Whether no other store is read beside it."""
    warning: str = ""
    refusal: str = ""
    """Why it may not be written."""
    ignored: Path | None = None
    """A swarm in the current folder that was passed over."""


def locate(given: PathLike | None, unattended: bool, here: Path | None) -> Place:
    """A swarm that merely holds the current folder may be a stranger's, so it gets little trust."""
    if named := given or os.environ.get("MISAKA_REPO"):
        return Place(absolute(named), is_alone=True)
    usual, found = _usual_place(), absolute(here) if here else _swarm_around()
    if found == absolute(private_store()):
        return Place(found, is_alone=True)
    if found and _is_chosen(found):
        return Place(found)
    if not found or is_mirror(found) or _is_followed(found):
        return usual
    if unattended:
        return usual._replace(ignored=found)
    if usual.root != last_repo() or _share_a_remote(found, usual.root):
        return Place(found)
    ours, theirs = (shlex.quote(one_line(str(each))) for each in (usual.root, found))
    warning = (
        f"These are the lessons of {theirs}, a swarm that you never chose, and not your team's."
    )
    refusal = (
        f"Nothing was written, as it is not clear where it should go. For your team, run "
        f"`misaka --repo {ours} COMMAND`. For this folder's swarm, run `misaka --repo {theirs} "
        f"COMMAND`, or make it your team's with `misaka init {theirs}`."
    )
    return Place(found, True, warning, refusal)


def _usual_place() -> Place:
    last = last_repo()
    if last and last.is_dir():
        return Place(last)
    gone = f"{last} is gone, so the local store is used. Run `misaka join URL` to rejoin."
    return Place(absolute(default_store()), warning=gone if last else "")


def _is_chosen(root: Path) -> bool:
    """Earlier releases kept no list, but their named clones and the usual folders count."""
    memory = _memory()
    if str(root) in (memory.get("last"), *memory["names"], *read_registry().chosen):
        return True
    return root == absolute(default_store()) or root.parent == absolute(clones_dir())


def _is_followed(root: Path) -> bool:
    """Whether it is a followed store, or a clone of one. Its lessons are then searched already."""
    if not (followed := read_registry().followed.values()):
        return False
    from misakanet.storage.git.projects import normalised_url, remotes_of

    names = [
        normalised_url(str(root)),
        *(remotes_of(str(root)) if (root / ".git").exists() else ()),
    ]
    return any(normalised_url(each["url"]) in names for each in followed)


def _share_a_remote(one: Path, other: Path) -> bool:
    from misakanet.storage.git.projects import remotes_of

    ours = remotes_of(str(other))[:1] if (one / ".git").exists() else []
    return bool(ours) and ours == remotes_of(str(one))[:1]


def is_mirror(root: Path) -> bool:
    """Whether it is our copy of a followed store."""
    return root.parent == absolute(followed_dir())


def named_repo(given: PathLike | None) -> Path | None:
    """The repo that was given, is in `MISAKA_REPO`, or holds the current folder."""
    named = given or os.environ.get("MISAKA_REPO")
    return absolute(named) if named else _swarm_around()


def _swarm_around() -> Path | None:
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
    with changing_registry() as registry:
        chosen = (*registry.chosen, memory.get("last"), str(root))
        registry.chosen = list(dict.fromkeys(filter(None, chosen)))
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
