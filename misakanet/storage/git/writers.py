"""Which nodes have written to a repo, and when."""

from collections.abc import Mapping
from typing import NamedTuple

from misakanet.model.lesson import format_seconds
from misakanet.storage.git.ancestry import unread_commits
from misakanet.storage.git.repo import Repo

_LAST_SECOND = 253_402_300_799


class Writers(NamedTuple):
    head: str
    last_commit: Mapping[str, str]
    """By the names that commits carry, the time of each one's latest."""
    machines: frozenset[str] = frozenset()
    """The names that committed from a clone of their own, and not only through a hub."""


def committing_nodes(repo: Repo) -> set[str]:
    """The names that the commits of the present history carry."""
    return set(writers(repo).last_commit)


def writers(repo: Repo, earlier: Writers | None = None) -> Writers:
    """With an `earlier` answer, only the commits since then are read."""
    head, span = unread_commits(repo, earlier.head if earlier else "")
    if not span:
        return earlier if earlier and head else Writers("", {})
    old = earlier if earlier and span != head else Writers("", {})
    latest, machines = dict(old.last_commit), set(old.machines)
    fields = f"--format=%at%x01{_trailers('Mark')}%x01{_trailers('Node')}"
    for line in repo.attempt("log", fields, span, "--").out.split("\n"):
        seconds, mark, names = [*line.split("\x01", 2), "", ""][:3]
        for name in filter(None, names.split("\0")):
            latest[name] = max(latest.get(name, ""), commit_time(seconds))
            machines.update([name] if mark else ())
    return Writers(head, latest, frozenset(machines))


def _trailers(key: str) -> str:
    return f"%(trailers:key={key},valueonly,separator=%x00)"


def commit_time(seconds: str) -> str:
    """A commit may carry any number as its time, or none."""
    return format_seconds(min(int(seconds) if seconds.isdecimal() else 0, _LAST_SECOND))
