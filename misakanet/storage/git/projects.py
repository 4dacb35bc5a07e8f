"""Which project a folder belongs to: the same answer in every clone and worktree of it."""

import os
from typing import NamedTuple

from misakanet.model.patterns import lazy_pattern

_SECONDS = 2
_ADDRESS = lazy_pattern(
    r"[a-z][a-z+]*://(?:[^/]*@)?(?P<host>[^/:]+)(?::\d*)?/+(?P<path>[^?#]*).*"
    r"|(?:[^/@]*@)?(?P<scp_host>[^/:\\]{2,}):/?(?P<scp_path>[^/].*)"
)


class Checkout(NamedTuple):
    """The git work tree that holds a folder."""

    top: str = ""
    names: tuple[str, ...] = ()
    """Each remote, `origin` first, and then the root commit."""


def project_of(folder: str, url: str = "") -> str:
    """Its remote, else its root commit, else its path. `url` stands in if the folder is gone."""
    if not os.path.isdir(folder):
        return normalised_url(url) if url else folder
    found = (
        remotes_of(folder) or _root_commit(folder) or _git(folder, "rev-parse", "--show-toplevel")
    )
    return found[0] if found else os.path.realpath(folder)


def checkout_of(folder: str) -> Checkout:
    if not (top := _git(folder, "rev-parse", "--show-toplevel")):
        return Checkout()
    remotes = remotes_of(folder)
    # A clone of a folder on this machine belongs to that folder's project.
    remotes += [
        name for each in remotes if os.path.isdir(f"{each}/.git") for name in remotes_of(each)
    ]
    return Checkout(top[0], (*remotes, *_root_commit(folder)))


def remotes_of(folder: str) -> list[str]:
    lines = _git(folder, "config", "--local", "--get-regexp", r"^remote\..*\.url$")
    lines.sort(key=lambda line: not line.startswith("remote.origin.url "))
    return [normalised_url(line.partition(" ")[2]) for line in lines]


def _root_commit(folder: str) -> list[str]:
    return _git(folder, "rev-list", "--max-parents=0", "--first-parent", "HEAD")


def project_named(name: str) -> str:
    """For what a person wrote: a folder, a URL, or a project as `misaka fixes` prints it."""
    folder = os.path.expanduser(name)
    return project_of(folder) if os.path.isabs(folder) else normalised_url(name)


def normalised_url(url: str) -> str:
    """Such as `github.com/team/shop`, over SSH or HTTPS, and without any credentials."""
    if found := _ADDRESS.fullmatch(url):
        url = "/".join(filter(None, found.groups())).lower()
    return url.removeprefix("file://").rstrip("/").removesuffix(".git")


def _git(folder: str, *args: str) -> list[str]:
    """Nothing if git fails, as it does outside a repo."""
    import subprocess

    from misakanet.storage.git.program import git_program

    env = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        done = subprocess.run(
            [git_program(), "-C", folder, *args],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
            env=env,
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [] if done.returncode else done.stdout.splitlines()
