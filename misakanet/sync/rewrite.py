"""Histories that do not simply grow: a remote that was rewritten, and a local squash."""

from misakanet.errors import MisakaError
from misakanet.files import read_json, write_json
from misakanet.storage.git.ancestry import Commit, commits_beyond, is_shallow
from misakanet.storage.git.index_page import with_index
from misakanet.storage.git.repo import Blocked, Repo
from misakanet.sync import outgoing
from misakanet.sync.merge import common_base, merged_tree
from misakanet.sync.remote import Remote


class Rewritten(MisakaError):
    def __init__(self, remote: str) -> None:
        super().__init__(
            f"the history of {remote} was rewritten, perhaps to purge something, so nothing was "
            "sent or pulled. If that was meant, run `misaka sync --accept-rewrite`"
        )


class RemoteMemory:
    """The newest commit known to have been on the remote's main branch.

    It is kept apart from git's tracking ref, which anyone's `git fetch` overwrites.
    """

    def __init__(self, repo: Repo, remote: Remote) -> None:
        self._repo = repo
        self._remote = remote
        self._file = repo.private / "remote.json"

    def _stored(self) -> dict[str, str]:
        return read_json(self._file, dict[str, str]())

    def _tip(self) -> str:
        """Empty if what is stored is of another branch, which has a history of its own."""
        stored, remote = self._stored(), self._remote
        # An earlier release stored no branch, but it set the upstream of the one that it synced.
        unnamed = remote.local if remote.upstream == remote.branch else ""
        return stored.get("tip", "") if stored.get("branch", unnamed) == remote.local else ""

    def before_fetch(self) -> str:
        if self._stored().get("url", self._remote.url) != self._remote.url:
            return ""  # Another remote, which has a history of its own.
        seen, tracked = self._tip(), self._remote.tip_of(self._remote.branch)
        if tracked and (not seen or self._repo.is_ancestor(seen, tracked)):
            seen = tracked
            self.remember(seen)
        return seen

    def remember(self, tip: str) -> None:
        state = {"url": self._remote.url, "branch": self._remote.local, "tip": tip}
        if state != self._stored():
            write_json(self._file, state)

    def undelivered(self, head: str) -> int:
        """How many commits of `head` wait for delivery, as of the last fetch."""
        heads = self._remote.known().heads
        if is_shallow(self._repo) and (tip := self._tip()):
            # The cut hides that the remote's newest commit descends from this one.
            heads.append(self._repo.resolve(f"{tip}^{{commit}}"))
        return len(outgoing.work_in(commits_beyond(self._repo, head, heads)))

    def was_rewritten(self, seen: str, tip: str, head: str) -> bool:
        """Whether our history holds commits that the remote once had and has dropped."""
        if not seen or not head or (tip and self._repo.is_ancestor(seen, tip)):
            return False
        shared = self._repo.merge_bases(head, seen)
        return any(not tip or not self._repo.is_ancestor(each, tip) for each in shared)


def replay(repo: Repo, head: str, seen: str, tip: str, node: str) -> tuple[str, str]:
    """`head`, and a commit on the rewritten `tip` with only the work that was never delivered."""
    commits = commits_beyond(repo, head, [seen, tip])
    _require_only_knowledge(repo, commits)
    if not outgoing.work_in(commits):
        return head, tip
    delivered = common_base(repo, repo.merge_bases(head, seen), node)
    tree = with_index(repo, merged_tree(repo, delivered, head, tip))
    return head, repo.commit_tree(tree, [tip], "Keep the work that was not yet shared", node)


def squashed(repo: Repo, head: str, tip: str, node: str) -> tuple[str, str]:
    """`head`, and one commit that has its files but none of its unpublished history."""
    commits = commits_beyond(repo, head, [tip])
    if not outgoing.work_in(commits):
        return head, head
    _require_only_knowledge(repo, commits)
    tree = with_index(repo, repo.resolve(f"{head}^{{tree}}"))
    parents = repo.merge_bases(head, tip) if tip else []
    return head, repo.commit_tree(tree, parents, "Share the unpublished work", node)


def _require_only_knowledge(repo: Repo, commits: list[Commit]) -> None:
    if reason := outgoing.other_work(outgoing.changes(repo, commits)):
        raise Blocked(reason)
