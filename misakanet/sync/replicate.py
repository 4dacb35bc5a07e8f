"""Exchange commits with the remote: fetch, merge, push, then move the work tree."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import count

from misakanet.errors import MisakaError
from misakanet.model import layout, limits
from misakanet.model.text import decode, one_line
from misakanet.storage.git.ancestry import Commit, commits_beyond
from misakanet.storage.git.branches import knowledge_branch, movable_branch
from misakanet.storage.git.checkout import LocalChanges, advance, finish_interrupted, mend_index
from misakanet.storage.git.dead_locks import run_locking
from misakanet.storage.git.gate import Held
from misakanet.storage.git.hand_moves import require_no_hand_move
from misakanet.storage.git.index_page import with_index
from misakanet.storage.git.locks import clone_lock
from misakanet.storage.git.objects import PathChange, read_file_at
from misakanet.storage.git.obstructions import pin_attributes
from misakanet.storage.git.pending import finish_saving
from misakanet.storage.git.repo import Blocked, Repo
from misakanet.storage.git.work_tree import fill_in, left_out
from misakanet.storage.swarm_file import Swarm, parse_swarm, require_writable
from misakanet.sync import declined, outgoing
from misakanet.sync.faults import RemoteFault
from misakanet.sync.merge import MERGE_SUBJECT, merge, merged_tree
from misakanet.sync.remote import Fence, Published, Remote, inbox_base
from misakanet.sync.review import PullRequests, Review
from misakanet.sync.rewrite import RemoteMemory, Rewritten, replay, squashed

RACES_BEFORE_INBOX = 2
WRITE_PATIENCE = 300.0


@dataclass
class Exchange:
    """How one exchange went."""

    undelivered: str = ""
    """Why some commit is not on the remote. Empty if all are."""
    not_pulled: str = ""
    """Why the work tree lacks what the remote has. Empty if it is up to date."""
    blocked_by_edits: bool = False
    held: list[Held] = field(default_factory=list)
    changes: list[PathChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    pushes: int = 0
    moved: tuple[str, str] | None = None
    """The branch's tip before and after, if it took in commits from the remote."""
    proposal: str = ""
    """The link or the branch, while work waits for review."""


@contextmanager
def writing(repo: Repo) -> Iterator[None]:
    """Hold the clone for a commit or a checkout, first finishing what a killed process began."""
    with clone_lock(repo, "write", WRITE_PATIENCE), repo.reading():
        pin_attributes(repo)
        finish_saving(repo)
        # Such as another program's lock, or a full disk. The next run tries again.
        with suppress(MisakaError, OSError):
            mend_index(repo)
            finish_interrupted(repo)
        fill_in(repo)
        yield


class Replicator:
    """Runs one exchange."""

    def __init__(
        self,
        repo: Repo,
        node: str,
        timeout: float,
        fence: Fence | None = None,
        requests_for: Callable[[str], PullRequests | None] = lambda url: None,
    ) -> None:
        self.repo = repo
        self.node = node
        self.fence = fence
        self.timeout = timeout
        self.branch = knowledge_branch(repo)
        self.remote = remote = Remote(repo, self.branch.name, timeout)
        self.memory = RemoteMemory(repo, self.remote)
        self.review = Review(repo, self.remote, node)
        self.remote.proposal = self.review.proposal.branch if self.review.proposal.offered else ""
        self.result = Exchange()
        self._requests = cache(lambda: requests_for(remote.url))
        self._is_refused = False

    def exchange(
        self,
        send: bool = True,
        tidy: bool = False,
        squash: bool = False,
        accept_rewrite: bool = False,
        insist: bool = False,
    ) -> Exchange:
        """`tidy` also sees to it that every inbox is folded into the main branch and deleted.

        `insist` tries a protected main branch again, though the work is under review already.
        """
        try:
            with clone_lock(self.repo, "sync", 2 * self.timeout):
                published = self._fetch(accept_rewrite)
                if squash:
                    onto = published.tip or self.remote.start
                    self._replace_history(squashed(self.repo, self._head(), onto, self.node))
                self._deliver(published, send, tidy, insist)
            if left_out(self.repo):
                with writing(self.repo):  # It fills a sparse checkout in.
                    pass
        except (MisakaError, OSError) as fault:
            self.result.not_pulled = str(fault).rstrip(".")
            # After a rewrite, what counted as delivered may no longer be.
            if isinstance(fault, Rewritten) or self.memory.undelivered(self._head()):
                self.result.undelivered = self.result.not_pulled
        if self.result.undelivered and (proposal := self.review.proposal).held:
            self.result.proposal = proposal.link or proposal.branch
        return self.result

    def _head(self) -> str:
        return self.repo.resolve(self.branch.ref)

    def _fetch(self, accept_rewrite: bool = False) -> Published:
        seen = self.memory.before_fetch()
        published = self.remote.fetch(was_there=bool(seen))
        if self.memory.was_rewritten(seen, published.tip, self._head()):
            if not accept_rewrite:
                raise Rewritten(self.remote.name)
            if published.tip:
                self._replace_history(
                    replay(self.repo, self._head(), seen, published.tip, self.node)
                )
        self.memory.remember(published.tip)
        return published

    def _replace_history(self, change: tuple[str, str]) -> None:
        """Move to a commit that does not descend from ours, keeping ours under a backup ref."""
        old, new = change
        if old == new:
            return
        backup = f"refs/misaka/backup/{old[:12]}"
        with writing(self.repo):
            branch = movable_branch(self.repo)
            if branch.tip != old:
                raise Blocked("another process committed meanwhile. Run the command again")
            locks = {self.repo.common_dir: [f"{backup}.lock"]}
            self.repo.checked(run_locking(self.repo, "write", locks, "update-ref", backup, old))
            self.result.changes += advance(self.repo, branch, new)
        self.result.notes.append(f"The earlier local history is kept as {backup}.")

    def _deliver(self, published: Published, send: bool, tidy: bool, insist: bool) -> None:
        """To the main branch or, if that is closed to us, to a branch for review."""
        review, tip = self.review, published.tip
        is_required = bool(tip) and self._swarm_at(tip).review
        if tip and (is_required or review.proposal.offered):
            if not self._take_in(tip):
                return
            if is_required or not (send and (insist or review.has_news(self._head(), tip))):
                self._propose(tip, send)
                return
        self._race(published, send, tidy)
        if self._is_refused and (tip := self.remote.known().tip):
            refusal, review.proposal.is_required = self.result.undelivered, True
            if self._take_in(tip):
                self._propose(tip, send, refusal)
        elif self.result.pushes and not self.result.undelivered and review.proposal.is_required:
            review.proposal.is_required = False
            review.close()

    def _take_in(self, tip: str) -> bool:
        """Move to the main branch, with only the work that still waits. False if that cannot be."""
        head, review = self._head(), self.review
        commits = commits_beyond(self.repo, head, [tip])
        work = bool(outgoing.work_in(commits))
        if work and (obstacle := self._obstacle(head, commits, tip)):
            self.result.undelivered = obstacle
            self._land(head, merge(self.repo, tip, head, self.node))
            return False
        if not (work or review.proposal.offered):
            self._land(head, tip)
            return True
        state = (
            self._ask_tracker(lambda t: t.state(review.proposal.number))
            if review.proposal.number
            else ""
        )
        outcome = review.take_in(head, tip, state or "")
        declined.keep(self.repo, outcome.declined)
        self._land(head, outcome.target, replaces=True)
        if self.result.not_pulled:
            self.result.undelivered = self.result.not_pulled if work else ""
            return False
        if outcome.is_over:
            review.close()
        return True

    def _propose(self, tip: str, send: bool, refusal: str = "") -> None:
        """`refusal` is why the main branch would not take it."""
        head, review = self._head(), self.review
        self.result.undelivered = ""
        if head == tip or not self.repo.is_ancestor(tip, head):
            return
        if not send:
            is_there = not review.has_news(head, tip)
            self.result.undelivered = (
                review.proposal.waiting if is_there else "it has not been sent yet"
            )
            return
        try:
            review.propose(head, tip)
        except RemoteFault as fault:
            self.result.undelivered = refusal if refusal and fault.refused else str(fault)
            return
        if not review.proposal.number:
            self._ask_tracker(review.request)
        self.result.undelivered = review.proposal.waiting

    def _ask_tracker(self, ask: Callable[[PullRequests], str | None]) -> str | None:
        """The branch is what counts, so a tracker that fails costs only a note."""
        try:
            return ask(requests) if (requests := self._requests()) else None
        except (MisakaError, KeyError, TypeError, ValueError) as error:
            self.result.notes.append(f"The pull request could not be opened or read. {error}")
            return None

    def _swarm_at(self, commit: str) -> Swarm:
        return parse_swarm(
            decode(read_file_at(self.repo, commit, layout.SWARM_FILE, limits.CONFIG_BYTES))
        )

    def _race(self, published: Published, send: bool, tidy: bool) -> None:
        deadline, alone = time.monotonic() + self.timeout, False
        for attempt in count(1):
            head = self._head()
            folded, waiting = self._sort_inboxes(published)
            commits = commits_beyond(self.repo, head, [published.tip, *waiting])
            work = bool(outgoing.work_in(commits))
            obstacle = self._obstacle(head, commits, published.tip) if work else ""
            if work and not send:
                obstacle = obstacle or "it has not been sent yet"
            self.result.undelivered = obstacle
            # A node in a hurry to deliver leaves the folding to others after its first try.
            folding = waiting if not alone and (tidy or attempt == 1 or not work) else []
            target = self._target(published.tip, folding, head, work)
            if obstacle or not send or target == published.tip:
                break
            target = self._indexed(target, published.tip)
            try:
                self.result.pushes += 1
                if self.remote.push(target, self.fence):
                    self.memory.remember(target)
                    folded += [name for name, tip in published.inboxes.items() if tip in folding]
                    break
            except RemoteFault as fault:
                if work and folding and fault.refused and not alone:
                    alone = True  # What the server objects to may be in another node's inbox.
                    continue
                self.result.undelivered = str(fault) if work else ""
                self._is_refused = work and fault.is_protected
                folded = []
                break
            if work and attempt >= RACES_BEFORE_INBOX and not self.fence and published.tip:
                self.result.pushes += 1
                work = not self.remote.push_inbox(head, self.node, published.tip)
            if (not work and not tidy) or (
                attempt >= RACES_BEFORE_INBOX and time.monotonic() > deadline
            ):
                self.result.undelivered = (
                    "other nodes kept winning the race to push" if work else ""
                )
                break
            time.sleep(random.uniform(0, min(2.0, 0.1 * 2**attempt)))
            published = self._fetch()
        if send and (tidy or self.result.pushes < 2):
            self.remote.delete(folded)
        self._land(head, target)

    def _sort_inboxes(self, published: Published) -> tuple[list[str], list[str]]:
        """The names of the inboxes already in the main branch, and the tips of those to fold."""
        if not published.inboxes or not published.tip:
            return [], []
        prefix = f"refs/remotes/{self.remote.name}/"
        merged = self.repo.run(
            "for-each-ref", "--format=%(refname)", "--merged", published.tip, prefix
        )
        folded = [name for name in published.inboxes if prefix + name in merged.split("\n")]
        waiting = []
        for name, tip in published.inboxes.items():
            if name in folded:
                continue
            # `--merged` walks by date, and so it may have missed this one.
            if not (commits := commits_beyond(self.repo, tip, [published.tip])):
                folded.append(name)
                continue
            if not inbox_base(name):
                fault = "no node names an inbox so"
            elif not self.repo.is_ancestor(inbox_base(name), published.tip):
                fault = "it predates a history rewrite"
            elif outgoing.other_work(outgoing.changes(self.repo, commits)):
                fault = "it holds more than knowledge"
            else:
                waiting.append(tip)
                continue
            self.result.notes.append(f"Ignored the branch {one_line(name, 120)}: {fault}.")
        return folded, waiting

    def _obstacle(self, head: str, commits: list[Commit], tip: str) -> str:
        if self.branch.obstacle:
            return self.branch.obstacle
        if not tip and (tip := self.remote.start):
            commits = commits_beyond(self.repo, head, [tip])  # The rest is published already.
        if tip:
            try:
                require_writable(self._swarm_at(tip))
            except MisakaError as newer:
                return str(newer).rstrip(".")
        found = outgoing.changes(self.repo, commits)
        if reason := outgoing.other_work(found):
            return reason
        if held := outgoing.leak(self.repo, found, outgoing.work_in(commits), tip):
            self.result.held = [held]
            return f"in an unpushed commit, {held}, then run `misaka sync --squash`"
        return ""

    def _target(self, tip: str, inboxes: list[str], head: str, has_work: bool) -> str:
        """The commit that holds everything. If ours adds only merges, those are thrown away."""
        if head and inboxes and all(self.repo.is_ancestor(each, head) for each in (tip, *inboxes)):
            return head
        for inbox in inboxes:
            tip = merge(self.repo, tip, inbox, self.node)
        return merge(self.repo, tip, head, self.node) if has_work else tip

    def _indexed(self, target: str, tip: str) -> str:
        """`target` with a true index.md, which is never merged."""
        tree = self.repo.resolve(f"{target}^{{tree}}")
        indexed = with_index(self.repo, tree)
        if indexed == tree:
            return target
        parents = self.repo.run("log", "-1", "--format=%P", target, "--").split()
        if len(parents) < 2 or self.repo.run("for-each-ref", "--contains", target, "--count=1"):
            parents = [tip, target] if tip else [target]
        subject = MERGE_SUBJECT if len(parents) > 1 else "Update the index"
        return self.repo.commit_tree(indexed, parents, subject, self.node)

    def _land(self, head: str, target: str, replaces: bool = False) -> None:
        """With `replaces`, what `head` has and `target` lacks is meant to go."""
        if not target or target == head:
            return
        try:
            with writing(self.repo):
                branch = movable_branch(self.repo)
                # A lesson may have been saved while we talked to the remote.
                if branch.tip != head and replaces:
                    tree = with_index(self.repo, merged_tree(self.repo, head, branch.tip, target))
                    target = self.repo.commit_tree(
                        tree, [target], "Keep what was just saved", self.node
                    )
                elif branch.tip != head:
                    target = merge(self.repo, target, branch.tip, self.node)
                require_no_hand_move(self.repo, branch.tip, target)
                changes = advance(self.repo, branch, target)
            self.result.changes += changes
            if any(not layout.is_generated(each.path) for each in changes):
                self.result.moved = (branch.tip, target)
        except (MisakaError, OSError) as fault:
            self.result.blocked_by_edits = isinstance(fault, LocalChanges)
            self.result.not_pulled = str(fault).rstrip(".")
