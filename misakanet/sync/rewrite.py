"""Histories that do not simply grow: a remote that was rewritten, and a local squash."""

from misakanet.errors import MisakaError
from misakanet.files import read_json, write_json
from misakanet.storage.git.index_page import with_index
from misakanet.storage.git.repo import Blocked, Repo
from misakanet.sync import outgoing
from misakanet.sync.merge import merge, merged_tree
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

    def before_fetch(self) -> str:
        stored = self._stored()
        if stored.get("url", self._remote.url) != self._remote.url:
            return ""  # Another remote, which has a history of its own.
        seen, tracked = stored.get("tip", ""), self._remote.known().tip
        if tracked and (not seen or self._repo.is_ancestor(seen, tracked)):
            seen = tracked
            self.remember(seen)
        return seen

    def remember(self, tip: str) -> None:
        state = {"url": self._remote.url, "tip": tip}
        if state != self._stored():
            write_json(self._file, state)

    def was_rewritten(self, seen: str, tip: str, head: str) -> bool:
        """Whether our history holds commits that the remote once had and has dropped."""
        if not seen or not head or (tip and self._repo.is_ancestor(seen, tip)):
            return False
        shared = self._repo.merge_bases(head, seen)
        return any(not tip or not self._repo.is_ancestor(each, tip) for each in shared)


def replay(repo: Repo, head: str, seen: str, tip: str, node: str) -> tuple[str, str]:
    """`head`, and a commit on the rewritten `tip` with only the work that was never delivered."""
    _require_only_knowledge(repo, head, [seen, tip])
    delivered = ""
    for each in repo.merge_bases(head, seen):
        delivered = merge(repo, delivered, each, node)
    if not outgoing.undelivered(repo, head, [seen, tip]):
        return head, tip
    tree = with_index(repo, merged_tree(repo, delivered, head, tip))
    return head, repo.commit_tree(tree, [tip], "Keep the work that was not yet shared", node)


def squashed(repo: Repo, head: str, tip: str, node: str) -> tuple[str, str]:
    """`head`, and one commit that has its files but none of its unpublished history."""
    published = [tip] if tip else []
    if not outgoing.undelivered(repo, head, published):
        return head, head
    _require_only_knowledge(repo, head, published)
    tree = with_index(repo, repo.resolve(f"{head}^{{tree}}"))
    parents = repo.merge_bases(head, tip) if tip else []
    return head, repo.commit_tree(tree, parents, "Share the unpublished work", node)


def _require_only_knowledge(repo: Repo, head: str, published: list[str]) -> None:
    if reason := outgoing.other_work(outgoing.changes(repo, head, published)):
        raise Blocked(reason)
