"""Offer a node's work on a branch of its own, and take in what the reviewers did with it.

A host may merge, squash or rebase, so commits say nothing of what arrived. Files do: a version that
was offered, and that is in the main branch's history, has arrived.
"""

import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Protocol

from misakanet.files import read_json, write_json
from misakanet.model import layout, limits
from misakanet.model.lesson import parse_lesson
from misakanet.model.slug import slugify
from misakanet.model.text import decode, one_line
from misakanet.storage.git import objects
from misakanet.storage.git.ancestry import commits_beyond
from misakanet.storage.git.index_page import with_index
from misakanet.storage.git.objects import Entry
from misakanet.storage.git.repo import Repo
from misakanet.sync import outgoing
from misakanet.sync.faults import RemoteFault
from misakanet.sync.merge import common_base, merged_tree
from misakanet.sync.remote import PROPOSALS, Remote

Files = dict[str, str]
"""By path, a blob's id. An empty one stands for a deletion."""

_LISTED = 30


class PullRequests(Protocol):
    def open(self, branch: str, base: str, title: str, body: str) -> tuple[int, str]:
        """The number and link of the branch's open request, which is made if there is none."""

    def state(self, number: int) -> str:
        """`open`, `merged` or `closed`."""


@dataclass
class Proposal:
    """What a clone remembers of its branch. It is saved before each push, and again after."""

    branch: str = ""
    is_required: bool = False
    """Whether the main branch has lately been closed to this clone."""
    offered: dict[str, list[str]] = field(default_factory=dict)
    """Each version of a file that may have reached the branch."""
    held: Files = field(default_factory=dict)
    """What the branch is known to have held last."""
    link: str = ""
    number: int = 0

    @classmethod
    def of(cls, repo: Repo) -> "Proposal":
        stored = read_json(repo.private / "review.json", dict[str, Any]())
        blank = vars(cls())
        return cls(
            **blank | {k: v for k, v in stored.items() if type(v) is type(blank.get(k, ...))}
        )

    def save(self, repo: Repo) -> None:
        if self != Proposal.of(repo):
            write_json(repo.private / "review.json", asdict(self))

    @property
    def waiting(self) -> str:
        """Why its work is not shared, as a reason for `queued`."""
        if self.number:
            return f"it waits for review at {self.link}"
        where = f"at {self.link}" if self.link else "for it"
        return f"it waits for review on the branch {self.branch}. Open a pull request {where}"


class Outcome(NamedTuple):
    target: str
    """The main branch, with one commit on it for whatever has neither arrived nor been declined."""
    declined: Files
    is_over: bool


class Review:
    def __init__(self, repo: Repo, remote: Remote, node: str) -> None:
        self._repo, self._remote, self._node = repo, remote, node
        self.proposal = Proposal.of(repo)

    def take_in(self, head: str, tip: str, state: str) -> Outcome:
        """`state` is that of the pull request, if it is known."""
        repo, proposal = self._repo, self.proposal
        theirs = self._remote.tip_of(proposal.branch)
        base = common_base(repo, repo.merge_bases(head, tip), self._node)
        arrived = self._arrived(base, tip, theirs)
        is_closed = bool(proposal.held) and (state == "closed" or not theirs)
        left = {
            p: blob for p, blob in proposal.held.items() if is_closed and arrived.get(p) != blob
        }
        if arrived and theirs and not is_closed:
            # The rest was merged, and the branch is still there to show what a reviewer took out.
            offered = _files(repo, base, theirs)
            left = {p: b for p, b in proposal.held.items() if p not in offered and p not in arrived}
        settled = _entries(arrived | left)
        tree = merged_tree(
            repo, objects.edit_tree(repo, base, settled) if settled else base, head, tip
        )
        if not (work := _files(repo, tip, tree)):
            target = tip
        elif not settled and repo.is_ancestor(tip, head):
            target = head
        else:
            target = repo.commit_tree(with_index(repo, tree), [tip], _summary(work), self._node)
        is_over = is_closed or state == "merged" or (bool(proposal.held) and not work)
        return Outcome(target, left, is_over)

    def _arrived(self, base: str, tip: str, theirs: str) -> Files:
        """For each path, the last of our versions that the main branch has taken since `base`."""
        repo, proposal = self._repo, self.proposal
        if not proposal.offered or base == tip:
            return {}
        taken: dict[str, set[str]] = {}
        new_files: Files = {}
        for path, old, new in outgoing.changes(repo, commits_beyond(repo, tip, [base])):
            if path in proposal.offered:
                taken.setdefault(path, set()).add(new.blob if new else "")
                new_files |= {path: new.blob} if new and not old else {}
        on_branch = objects.list_tree(repo, theirs, *taken) if theirs and taken else {}
        arrived = {}
        for path, blobs in taken.items():
            offered = proposal.offered[path]
            if ours := [blob for blob in offered if blob in blobs]:
                arrived[path] = ours[-1]
            # A reviewer may have corrected it on the branch before merging.
            elif (path in on_branch and on_branch[path].blob in blobs) or self._is_one_lesson(
                path, offered[-1], new_files.get(path, "")
            ):
                arrived[path] = proposal.held.get(path, offered[-1])
        return arrived

    def _is_one_lesson(self, path: str, ours: str, theirs: str) -> bool:
        texts = objects.read_blobs(self._repo, filter(None, (ours, theirs)), limits.LESSON_BYTES)
        ids = [parse_lesson(path, decode(data)).header.get("id") for _, data in texts]
        return len(ids) == 2 and bool(ids[0]) and ids[0] == ids[1]

    def close(self) -> None:
        """Forget the proposal, and delete its branch. Any further work makes a new one."""
        if theirs := self._remote.tip_of(self.proposal.branch):
            with suppress(RemoteFault):  # A branch that stays is harmless, as nobody reads it.
                self._remote.push_proposal(self.proposal.branch, "", theirs)
        self.proposal = Proposal(is_required=self.proposal.is_required)
        self.proposal.save(self._repo)

    def has_news(self, head: str, tip: str) -> bool:
        return _files(self._repo, tip, head) != self.proposal.held

    def propose(self, head: str, tip: str) -> None:
        """Put on the branch what `head`, which descends from `tip`, adds, unless it is there."""
        repo, proposal = self._repo, self.proposal
        proposal.branch = (
            proposal.branch or f"{PROPOSALS}{slugify(self._node)}-{os.urandom(3).hex()}"
        )
        work, theirs = _files(repo, tip, head), self._remote.tip_of(proposal.branch)
        touched = work.keys() | proposal.held.keys()
        news = {
            path: work.get(path) for path in touched if work.get(path) != proposal.held.get(path)
        }
        # Adding keeps a reviewer's commits, but a clash with the main branch needs a new start.
        base = common_base(repo, repo.merge_bases(theirs, tip), self._node) if theirs else ""
        can_add = bool(theirs and proposal.held) and touched.isdisjoint(_files(repo, base, tip))
        if can_add and not news:
            return
        parent = theirs if can_add else tip
        ours = (
            objects.list_tree(repo, head, *news)
            if len(news) < 1000
            else objects.list_tree(repo, head)
        )
        edits = {path: ours.get(path) for path in news} if can_add else _entries(work)
        summary = _summary(dict.fromkeys(edits, ""))
        commit = repo.commit_tree(
            objects.edit_tree(repo, parent, edits), [parent], summary, self._node, skips_ci=False
        )
        for path, blob in work.items():
            proposal.offered[path] = [
                *(b for b in proposal.offered.get(path, ()) if b != blob),
                blob,
            ]
        proposal.save(repo)
        said = self._remote.push_proposal(proposal.branch, commit, theirs)
        proposal.offered = {path: proposal.offered[path] for path in work}
        proposal.held = work
        proposal.link = proposal.link or _link_in(said)
        proposal.save(repo)

    def request(self, requests: PullRequests) -> None:
        body = "\n".join(
            ["Lessons and events that wait for review:", "", *_listing(self.proposal.held)]
        )
        title = f"Lessons from {slugify(self._node)}"
        found = requests.open(self.proposal.branch, self._remote.branch, title, body)
        self.proposal.number, self.proposal.link = found
        self.proposal.save(self._repo)


def _files(repo: Repo, old: str, new: str) -> Files:
    """Without index.md, in which any two proposals would clash."""
    changes = (each for each in objects.diff(repo, old, new) if not layout.is_generated(each.path))
    return {path: entry.blob if entry else "" for path, _, entry in changes}


def _entries(files: Files) -> dict[str, Entry | None]:
    return {path: Entry("100644", blob) if blob else None for path, blob in files.items()}


def _listing(files: Files) -> list[str]:
    """Brackets go, as a path might otherwise tell the host to skip its checks."""
    names = [
        re.sub(r"[\[\]`]", "", one_line(p, 200)) for p in sorted(files) if not layout.is_event(p)
    ]
    rest = len(files) - len(names[:_LISTED])
    return [*(f"- `{name}`" for name in names[:_LISTED]), *[f"- other files: {rest}"] * bool(rest)]


def _summary(files: Files) -> str:
    return "\n".join(["Propose lessons for review", "", *_listing(files)])


def _link_in(said: str) -> str:
    """GitHub, GitLab and Gitea each answer a new branch with the link to a request for it."""
    found = re.search(
        r"^remote: +(https?://[^\s@]+/(?:pulls?|compare|merge_requests)/[!-~]+)", said, re.MULTILINE
    )
    return found[1] if found else ""
