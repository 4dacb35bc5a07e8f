"""The work that waits for review, as of the last time that its branches were fetched."""

import re
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from misakanet.model import layout, limits
from misakanet.model.lesson import parse_lesson
from misakanet.model.text import decode, one_line
from misakanet.storage.git import objects
from misakanet.storage.git.ancestry import commits_beyond
from misakanet.storage.git.branches import knowledge_branch, remote_name
from misakanet.storage.git.locks import clone_lock
from misakanet.storage.git.repo import Repo
from misakanet.storage.git.writers import commit_time
from misakanet.sync import outgoing
from misakanet.sync.faults import explain
from misakanet.sync.remote import PROPOSALS

_COPIES = "refs/misaka/proposals/"
"""Apart from the remote-tracking refs, which say what this clone itself has sent."""
_MOST_BRANCHES = 200
_MOST_TITLES = 20


class WaitingProposal(NamedTuple):
    branch: str
    node: str
    updated: str
    titles: tuple[str, ...]
    """Of the first few lessons that it adds or changes."""
    lessons: int
    events: int
    link: str
    """The repo's page on its host. Empty if the remote has no web address."""

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"titles": list(self.titles), "link": self.link or None}


def fetch_proposals(repo: Repo, timeout: float) -> None:
    if not (name := remote_name(repo)):
        return
    options = ("--prune", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
    spec = f"+refs/heads/{PROPOSALS}*:{_COPIES}*"
    with clone_lock(repo, "proposals", 2 * timeout):
        # With this lock held, such a file is what a killed fetch left.
        for left in (repo.common_dir / _COPIES).glob("**/*.lock"):
            left.unlink(missing_ok=True)
        result = repo.network("fetch", *options, "--refmap=", name, spec, timeout=timeout)
    if result.code:
        raise explain(result, name, repo.root)


def waiting_proposals(repo: Repo) -> tuple[WaitingProposal, ...]:
    """The one that has waited longest first."""
    fields = "%(refname)%00%(objectname)%00%(committerdate:unix)"
    listing = ("for-each-ref", f"--count={_MOST_BRANCHES}", "--sort=-committerdate")
    rows = [
        row.split("\0") for row in repo.run(*listing, f"--format={fields}", _COPIES).split("\n")
    ]
    if not rows[0][0]:
        return ()
    remote, branch = remote_name(repo), knowledge_branch(repo).name
    upstream = repo.settings.get(f"branch.{branch}.merge", branch).removeprefix("refs/heads/")
    main = repo.resolve(f"refs/remotes/{remote}/{upstream}")
    link = _web_address(repo.settings.get(f"remote.{remote}.url", ""))
    found = []
    for ref, tip, seconds in reversed(rows):
        node, titles, lessons, events = _outstanding(repo.root, tip, main)
        if lessons or events:
            name = one_line(PROPOSALS + ref.removeprefix(_COPIES), 300)
            when = commit_time(seconds)
            found.append(WaitingProposal(name, node, when, titles, lessons, events, link))
    return tuple(found)


@lru_cache(2 * _MOST_BRANCHES)
def _outstanding(root: Path, tip: str, main: str) -> tuple[str, tuple[str, ...], int, int]:
    """Its node, titles and counts. After a squash the branch stays, so files show what arrived."""
    repo = Repo(root)
    base = next(iter(repo.merge_bases(tip, main)), "") if main else ""
    node, offered = _offered(root, tip, base)
    arrived = _arrived(root, main, base) if offered else frozenset()
    left = {path: title for (path, blob), title in offered.items() if (path, blob) not in arrived}
    events = sum(map(layout.is_event, left))
    return node, tuple(filter(None, left.values())), len(left) - events, events


@lru_cache(2 * _MOST_BRANCHES)
def _offered(root: Path, tip: str, base: str) -> tuple[str, dict[tuple[str, str], str]]:
    """Who made the branch, and by path and blob, the titles of what it changes."""
    repo = Repo(root)
    files = {
        path: new.blob if new else ""
        for path, _, new in objects.diff(repo, base, tip)
        if layout.is_lesson(path) or layout.is_event(path)
    }
    first = list(islice(filter(layout.is_lesson, files), _MOST_TITLES))
    texts = dict(objects.read_blobs(repo, filter(None, map(files.get, first)), limits.LESSON_BYTES))
    titles = {path: parse_lesson(path, decode(texts.get(files[path], b""))).title for path in first}
    span = f"{base}..{tip}" if base else tip
    names = repo.attempt("log", "-50", "--format=%(trailers:key=Node,valueonly)", span, "--").out
    node = one_line(next(filter(None, names.split("\n")), ""), 100)
    return node, {(path, blob): titles.get(path, "") for path, blob in files.items()}


@lru_cache(16)
def _arrived(root: Path, main: str, base: str) -> frozenset[tuple[str, str]]:
    repo = Repo(root)
    changes = outgoing.changes(repo, commits_beyond(repo, main, [base]))
    return frozenset((path, new.blob if new else "") for path, _, new in changes)


def _web_address(url: str) -> str:
    """Without any login that the remote's address holds."""
    if found := re.fullmatch(r"(https?://)(?:[^/]*@)?([\w.:-]+/[\w./~-]+?)(?:\.git)?/?", url):
        return found[1] + found[2]
    found = re.fullmatch(r"git@([\w.-]+):([\w./-]+?)(?:\.git)?/?", url)
    return f"https://{found[1]}/{found[2]}" if found else ""
