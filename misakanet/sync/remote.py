"""Fetch from and push to the swarm's remote."""

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from misakanet.files import remove
from misakanet.model.patterns import lazy_pattern
from misakanet.model.slug import slugify
from misakanet.storage.git.ancestry import is_shallow
from misakanet.storage.git.branches import USUAL_NAMES, chosen_branch, remote_name
from misakanet.storage.git.dead_locks import Locks, configure, run_locking
from misakanet.storage.git.messages import without_credentials
from misakanet.storage.git.repo import Repo, Result
from misakanet.sync.faults import RemoteFault, explain, lost_race

INBOXES = "misaka/inbox/"
PROPOSALS = "misaka/review/"

Fence = Callable[[Callable[[Sequence[str]], Result]], Result]
"""Wraps a push of the main branch. It is given a function that pushes with further `git push`
arguments, and returns its result, or raises MisakaError to stop the delivery."""

_PASSING = lazy_pattern(
    r"not our ref|cannot lock ref|did not send all|bad object|unable to update local"
)
_UNSTORABLE = lazy_pattern(r"cannot lock ref|unable to update local|name too long|find remote ref")
_INBOX = lazy_pattern(rf"{INBOXES}[^/]+-([0-9a-f]{{12}})")
_WHOLE_HISTORY = "--depth=2147483647"
"""Unlike `--unshallow`, it is no error if another process has just done the same."""


class Published(NamedTuple):
    """What the remote holds, as of the last fetch."""

    tip: str
    inboxes: dict[str, str]

    @property
    def heads(self) -> list[str]:
        return list(filter(None, (self.tip, *self.inboxes.values())))


def inbox_base(name: str) -> str:
    """The tip that an inbox was made beside. Empty for a name that no node would give one."""
    found = _INBOX.fullmatch(name)
    return found[1] if found and len(name.encode("utf-8", "replace")) < 240 else ""


def object_format(repo: Repo, url: str, timeout: float) -> str:
    """The hash that a remote uses, which even an empty one announces. Empty if it won't say."""
    trace = {"GIT_TRACE_PACKET": "1"}
    said = repo.network("ls-remote", "--", url, "HEAD", timeout=timeout, env=trace).err
    found = re.search(r"< .*object-format=(sha1|sha256)\b", said)
    return found[1] if found else ""


def served_locks(repo: Repo, remote: str, *patterns: str) -> Locks:
    """A remote on this machine's disks is served by a child of ours, which may die with us."""
    url = repo.settings.get(f"remote.{remote}.url", "").removeprefix("file://")
    folder = repo.root / url
    return {
        each: patterns for each in (folder, folder / ".git") if url and os.path.isdir(each / "refs")
    }


class Remote:
    def __init__(self, repo: Repo, local_branch: str, timeout: float) -> None:
        self.repo = repo
        self.name = remote_name(repo)
        self.url = without_credentials(repo.settings.get(f"remote.{self.name}.url", ""))
        self.timeout = timeout
        self.local = local_branch
        merge = repo.settings.get(f"branch.{local_branch}.merge", "")
        self.upstream = merge.removeprefix("refs/heads/")
        follows = self.upstream and not self._belongs_to_another(self.upstream)
        self.branch = self.upstream if follows else local_branch
        self.start = ""
        """While the remote lacks a branch that the user chose: the tip of its default branch."""
        self.proposal = ""
        """This clone's branch for review, which is fetched too. No other node's is."""
        self._tracking = f"refs/remotes/{self.name}/"

    def _belongs_to_another(self, name: str) -> bool:
        """Whether the user chose a branch apart from the local one that follows `name`."""
        return chosen_branch(self.repo) == self.local and any(
            key.startswith("branch.") and key.endswith(".merge") and value == f"refs/heads/{name}"
            for key, value in self.repo.settings.items()
            if key != f"branch.{self.local}.merge"
        )

    def known(self) -> Published:
        """Without the network."""
        patterns = (self._tracking + self.branch, self._tracking + INBOXES)
        rows = self.repo.run("for-each-ref", "--format=%(refname) %(objectname)", *patterns)
        # Only these two separate: a ref's name may hold any other space or line break.
        named = (row.removeprefix(self._tracking) for row in rows.split("\n") if row)
        refs = dict(row.split(" ") for row in named)
        inboxes = {name: tip for name, tip in refs.items() if name.startswith(INBOXES)}
        return Published(refs.get(self.branch, ""), inboxes)

    def fetch(self, was_there: bool = False) -> Published:
        """`was_there` says that the remote once had our branch. If it is gone, it was renamed."""
        published = self._fetch()
        if not published.tip and (default := self.default_branch()) not in ("", self.branch):
            is_ours = chosen_branch(self.repo) == self.local and self.local not in USUAL_NAMES
            if self._belongs_to_another(default) or (is_ours and not was_there):
                published = self._fetch(default)
                self.start = self.repo.resolve(self._tracking + default)
            else:
                self.branch = default
                published = self._fetch()
        if self.upstream != self.branch:
            configure(self.repo, "sync", f"branch.{self.local}.remote", self.name)
            configure(self.repo, "sync", f"branch.{self.local}.merge", f"refs/heads/{self.branch}")
            self.upstream = self.branch
        return published

    def _fetch(self, *also: str) -> Published:
        # As patterns, so that a branch that does not exist yet is no error.
        names = [f"{name}*" for name in (self.branch, INBOXES, self.proposal, *also) if name]
        options = (
            "--progress",
            "--prune",
            "--no-tags",
            "--no-recurse-submodules",
            "--no-write-fetch-head",
            "--no-filter",  # A partial clone would fetch each new file later, with no time limit.
            *([_WHOLE_HISTORY] if is_shallow(self.repo) else []),
        )
        for _ in range(5):
            specs = (f"+refs/heads/{name}:{self._tracking}{name}" for name in names)
            result = self._talk("fetch", *options, "--refmap=", self.name, *specs)
            if not result.code:
                return self.known()
            if _UNSTORABLE.search(result.err):
                names = self._plain_branches() or names
            elif not _PASSING.search(result.err):  # Such as an inbox deleted during the fetch.
                break
        raise self._fault(result)

    def _plain_branches(self) -> list[str]:
        """The main branch and the inboxes, without one whose name no clone can store."""
        listed = self.repo.network("ls-remote", "--heads", self.name, timeout=self.timeout).out
        names = re.findall(r"\trefs/heads/(.*)", listed)
        return [name for name in names if name in (self.branch, self.proposal) or inbox_base(name)]

    def default_branch(self) -> str:
        """The branch that a plain `git clone` would check out. Empty if the remote won't say."""
        result = self.repo.network(
            "ls-remote", "--symref", self.name, "HEAD", "refs/heads/*", timeout=self.timeout
        )
        if result.code:
            raise self._fault(result)
        named = re.findall(r"refs/heads/(\S+)", result.out)
        named = [name for name in named if not name.startswith(("misaka/", "-"))]
        if named and not result.out.startswith("ref:"):
            return next((usual for usual in USUAL_NAMES if usual in named), str(named[0]))
        return named[0] if named else self._unborn_branch()

    def _unborn_branch(self) -> str:
        """Only a clone learns which branch an empty remote expects."""
        probe = self.repo.scratch()
        try:
            url = self.repo.settings[f"remote.{self.name}.url"]
            self.repo.network(
                "clone", "--bare", "--template=", "--", url, str(probe), timeout=self.timeout
            )
            head = (probe / "HEAD").read_text("utf-8") if (probe / "HEAD").exists() else ""
            found = re.fullmatch(r"ref: refs/heads/(\w\S*)\s*", head)
            return found[1] if found else ""
        finally:
            remove(probe)

    def push(self, commit: str, fence: Fence | None = None) -> bool:
        """Push to the main branch, never by force. False if another node was first."""

        def send(extra: Sequence[str]) -> Result:
            return self._push(f"{commit}:refs/heads/{self.branch}", *extra)

        result = fence(send) if fence else send(())
        if result.code and not lost_race(result):
            raise self._fault(result)
        return not result.code

    def push_inbox(self, commit: str, node: str, tip: str) -> bool:
        """Publish on a branch of our own, which no other node can race for.

        It never moves, so deleting it once folded can lose nothing. Its name ends in the `tip`
        that it was made beside, which tells whether the history was rewritten since.
        """
        name = f"{INBOXES}{slugify(node)}-{commit[:12]}-{tip[:12]}"
        return not self._push(f"{commit}:refs/heads/{name}").code

    def tip_of(self, branch: str) -> str:
        """As of the last fetch or push. Empty if the remote lacks it."""
        return self.repo.resolve(self._tracking + branch) if branch else ""

    def push_proposal(self, branch: str, commit: str, expected: str) -> str:
        """Set our own branch, or with no commit delete it, if it is still at `expected`.

        Gives what the server said.
        """
        ref = f"refs/heads/{branch}"
        result = self._push(f"{commit}:{ref}", f"--force-with-lease={ref}:{expected}")
        if result.code:
            raise self._fault(result)
        return result.err

    def delete(self, inboxes: Sequence[str]) -> None:
        """Best effort: an inbox that stays is harmless."""
        if inboxes:
            self._push(*(f":refs/heads/{name}" for name in inboxes[:200]))

    def _push(self, *args: str) -> Result:
        options = ("--porcelain", "--progress", "--no-follow-tags", "--recurse-submodules=no")
        # A clone of a single branch would otherwise keep no note of what it pushed to another.
        tracked = f"remote.{self.name}.fetch=+refs/heads/*:{self._tracking}*"
        return self._talk("-c", tracked, "push", *options, self.name, *args, pushing=True)

    def _talk(self, *args: str, pushing: bool = False) -> Result:
        shared = ("packed-refs.lock", "packed-refs.new", "reftable/tables.list.lock")
        locks = {self.repo.common_dir: (f"{self._tracking}**/*.lock", "shallow.lock", *shared)}
        served = ("refs/heads/**/*.lock", "refs/misaka/*.lock", "HEAD.lock", *shared)
        there = served_locks(self.repo, self.name, *served) if pushing else {}
        return run_locking(self.repo, "sync", {**locks, **there}, *args, timeout=self.timeout)

    def _fault(self, result: Result) -> RemoteFault:
        return explain(result, self.name, self.repo.root)
