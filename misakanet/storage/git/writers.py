"""Which nodes have written to a repo, and when."""

from collections.abc import Mapping
from typing import NamedTuple

from misakanet.model.lesson import format_seconds
from misakanet.storage.git.repo import Repo, is_clone

_LAST_SECOND = 253_402_300_799


class Writers(NamedTuple):
    head: str
    last_commit: Mapping[str, str]
    """By the names that commits carry, the time of each one's latest."""


def committing_nodes(repo: Repo) -> set[str]:
    """The names that the commits of the present history carry."""
    return set(writers(repo).last_commit)


def writers(repo: Repo, earlier: Writers | None = None) -> Writers:
    """With an `earlier` answer, only the commits since then are read."""
    head = repo.resolve("HEAD") if is_clone(repo.root) else ""
    if earlier and earlier.head == head:
        return earlier
    if not head:
        return Writers("", {})
    span, latest = head, {}
    if earlier and earlier.head and repo.is_ancestor(earlier.head, head):
        span, latest = f"{earlier.head}..{head}", dict(earlier.last_commit)
    fields = "--format=%at %(trailers:key=Node,valueonly,separator=%x00)"
    for line in repo.attempt("log", fields, span, "--").out.split("\n"):
        seconds, _, names = line.partition(" ")
        for name in filter(None, names.split("\0")):
            latest[name] = max(latest.get(name, ""), commit_time(seconds))
    return Writers(head, latest)


def commit_time(seconds: str) -> str:
    """A commit may carry any number as its time, or none."""
    return format_seconds(min(int(seconds) if seconds.isdecimal() else 0, _LAST_SECOND))
