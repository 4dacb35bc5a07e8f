"""Which commits touched each lesson's file.

Git walks the whole history to answer for one file, so one walk here answers for all of them, and a
later one reads only the new commits.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from misakanet.model import layout
from misakanet.model.text import one_line
from misakanet.storage.git.ancestry import unread_commits
from misakanet.storage.git.repo import Repo
from misakanet.storage.git.writers import commit_time

_FORMAT = "--format=%x01%H%x02%at%x02%an%x02%(trailers:key=Node,valueonly)%x02%s%x02"
_LOG = ("log", "-z", "--raw", "--no-abbrev", "--topo-order", "--root", "--no-follow", _FORMAT)


class Touch(NamedTuple):
    """What one commit did to one file."""

    commit: str
    date: str
    node: str
    subject: str
    path: str
    blob: str
    renamed_from: str
    number: int
    """Higher for a later commit."""


class FileLog(NamedTuple):
    head: str
    by_path: Mapping[str, tuple[Touch, ...]]
    """Newest first."""
    commits: int = 0


def file_log(repo: Repo, earlier: FileLog | None) -> FileLog:
    head, span = unread_commits(repo, earlier.head if earlier else "")
    if not span:
        return earlier if earlier and head else FileLog("", {})
    old = earlier if earlier and span != head else FileLog("", {})
    output = repo.attempt(*_LOG, "-M", "--full-history", span, "--", *layout.LIBRARY).out
    entries = output.split("\x01")[:0:-1]
    by_path = dict(old.by_path)
    for number, entry in enumerate(entries, old.commits):
        for touch in _touches(entry, number):
            before = by_path.get(touch.path, ())
            # After a wrong clock, git lists some commits of the earlier history again.
            if layout.is_lesson(touch.path) and all(e.commit != touch.commit for e in before):
                by_path[touch.path] = (touch, *before)
    return FileLog(head, by_path, old.commits + len(entries))


def touches_of(repo: Repo, log: FileLog, path: str) -> list[Touch]:
    """Newest first, through its renames."""
    found: list[Touch] = []
    name, before = path, log.commits
    while name:
        earlier, name = [each for each in log.by_path.get(name, ()) if each.number < before], ""
        for touch in earlier:
            found.append(touch)
            if touch.renamed_from:
                name, before = touch.renamed_from, touch.number
                break
    if found:
        return found
    # A sibling that a merge made has no commit but that merge, and a skill is no lesson's file.
    entries = repo.attempt(*_LOG, "--", path).out.split("\x01")[1:]
    return [touch for entry in entries for touch in _touches(entry, 0, path)]


def _touches(entry: str, number: int, path: str = "") -> Iterator[Touch]:
    """A merge lists no files, and counts as touching `path`."""
    if entry.count("\x02") != 5:
        return
    commit, seconds, author, node, subject, files = entry.split("\x02")
    about = (commit, commit_time(seconds), one_line(node or author), one_line(subject))
    fields = iter(files.strip("\0\n").split("\0"))
    for summary in fields:
        blob, status = summary.split()[-2:] if " " in summary else ("", "")
        source = next(fields, "") if status.startswith("R") else ""
        if name := next(fields, path):
            yield Touch(*about, name, blob, source, number)
