"""Carry one write or one sync through git, and say truthfully how far it got."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from misakanet.config import Config
from misakanet.errors import MisakaError, write_advice
from misakanet.files import delete, is_confined
from misakanet.model import layout
from misakanet.model.text import one_line
from misakanet.node.clone import namesakes
from misakanet.node.results import Delivery
from misakanet.redaction.redact import find_secrets, redact
from misakanet.storage.git import commits, pending
from misakanet.storage.git.branches import movable_branch, remote_name
from misakanet.storage.git.gate import Held
from misakanet.storage.git.hand_moves import other_ends
from misakanet.storage.git.objects import PathChange
from misakanet.storage.git.obstructions import clear_the_way
from misakanet.storage.git.repo import Blocked, GitError, Repo, is_clone
from misakanet.storage.git.work_tree import differences
from misakanet.storage.swarm_file import read_swarm, render_swarm, require_writable
from misakanet.sync.remote import Fence, object_format
from misakanet.sync.replicate import Exchange, Replicator, writing
from misakanet.sync.review import Proposal, PullRequests

_UNFOUNDED = "unfounded"
"""Marks a repo that a write made, until it is a swarm. That write may be killed in between."""


class Publisher:
    def __init__(
        self, root: Path, node: str, timeout: float, fence: Fence | None, own_name: bool = True
    ) -> None:
        """`own_name` is false for a name that other machines may rightly write under too."""
        if find_secrets(node):
            raise MisakaError("The node's name looks like a secret. Choose another with --node.")
        self.repo = Repo(root, timeout, namesakes.machine_key() if own_name else b"")
        self.node = node
        self.timeout = timeout
        self.fence = fence
        self.config: Config | None = None
        """With it, a pull request is opened for work that needs review."""
        self.uncommitted = ""
        """Why something that was saved is in no commit."""
        self.committed: list[str] = []
        self.held: list[Held] = []
        self.notes: list[str] = []
        self.exchange = Exchange()
        self.arrivals: list[PathChange] = []

    @property
    def has_remote(self) -> bool:
        return is_clone(self.repo.root) and bool(remote_name(self.repo))

    @property
    def takes_counts(self) -> bool:
        """Under review they go only with other work, or each day would bring a pull request."""
        proposal = Proposal.of(self.repo)
        is_reviewed = proposal.is_required or read_swarm(self.repo.root).review
        return self.has_remote and (bool(proposal.held) or not is_reviewed)

    def make_repo(self, marker: str = "", url: str = "") -> None:
        """Make the folder a git repo, if it is none: one that can share through `url`."""
        if not is_clone(self.repo.root):
            self.repo.create(marker, url and object_format(self.repo, url, self.timeout))

    @contextmanager
    def writing(self, any_format: bool = False) -> Iterator[None]:
        """Hold the clone for a write. The first one makes a folder into a swarm."""
        if not any_format:
            require_writable(read_swarm(self.repo.root))
        try:
            self.make_repo(_UNFOUNDED)
            with writing(self.repo):
                if (self.repo.private / _UNFOUNDED).exists():
                    self.found()
                if not any_format:
                    with suppress(Blocked):  # Saving then says what is in the way.
                        clear_the_way(self.repo, self.node)
                yield
        except OSError as error:
            reason = error.strerror or error
            step = write_advice(error)
            raise MisakaError(f"Cannot write in {self.repo.root}: {reason}. {step}") from None

    def found(self, extra: Mapping[str, str] | None = None) -> None:
        """Add the files that mark a swarm, and take in the lessons that are already there."""
        wanted = {layout.SWARM_FILE: render_swarm(redact(self.repo.root.name)[0]), **(extra or {})}
        missing = {
            path: text
            for path, text in wanted.items()
            if not os.path.lexists(self.repo.root / path)
        }
        pending.save(self.repo, missing)
        self.commit_hand_edits(message="Set up the swarm")
        (self.repo.private / _UNFOUNDED).unlink(missing_ok=True)

    def commit(
        self,
        files: Mapping[str, str],
        vouched: Iterable[str],
        message: str,
        removed: Iterable[str] = (),
    ) -> None:
        """Once the files are saved nothing raises: a failed commit only delays them."""
        own, moved = {*files, *vouched}, set[str]()
        if own:
            with suppress(GitError, OSError):  # Nothing may keep the files from being saved.
                moved = other_ends(self.repo, own)
            pending.save(self.repo, files, vouched)
        for path in removed:
            if is_confined(self.repo.root, path):
                delete(self.repo.root / path)
                moved.add(path)
        try:
            held = commits.commit(self.repo, one_line(redact(message)[0], 120), self.node, moved)
            self.held += (each for each in held if each.path in own)
        except (Blocked, GitError, OSError) as fault:
            self.uncommitted = str(fault).rstrip(".")

    def commit_hand_edits(self, allow_deletions: bool = False, message: str = "") -> None:
        try:
            require_writable(read_swarm(self.repo.root))
            movable_branch(self.repo)
            edits = commits.hand_edits(self.repo, allow_deletions)
            saved = pending.waiting(self.repo)
            commits.restore(self.repo, edits.restored)
            message = (
                message
                or f"Edit {one_line(redact(', '.join(edits.paths[:20]))[0], 100) or 'lessons'}"
            )
            self.held += edits.held + commits.commit(self.repo, message, self.node, edits.paths)
        except (MisakaError, OSError) as fault:
            if pending.waiting(self.repo) or differences(self.repo).changed:
                self.uncommitted = str(fault).rstrip(".")
            return
        self.committed = sorted(set(edits.paths) - {each.path for each in self.held})
        if lessons := sum(map(layout.is_lesson, edits.restored)):
            self.notes.append(
                f"Put back lessons that had vanished or were left empty: {lessons}. To delete them "
                "on every node, delete the files and run `misaka sync --allow-deletions`."
            )
        self.notes += unshared_notes([p for p in edits.excluded if p not in saved], edits.stray)

    def deliver(
        self, send: bool = True, by: Callable[[], Delivery | None] | None = None
    ) -> Delivery:
        """After a write: share it, unless told not to. `by` may have another thread do that."""
        if not send:
            self.exchange = Exchange(undelivered="sending was turned off for this write")
        elif by and self.has_remote and (done := by()):
            self.exchange = Exchange(done.reason, done.warning, proposal=done.proposal)
        else:
            return self.replicate()
        return self.delivery()

    def replicate(self, **options: bool) -> Delivery:
        """Takes the options of `Replicator.exchange`."""
        if self.has_remote:
            try:
                with self.repo.reading():
                    replicator = Replicator(
                        self.repo, self.node, self.timeout, self.fence, self._pull_requests
                    )
                    self.exchange = replicator.exchange(**options)
            except (GitError, OSError) as fault:
                self.exchange = Exchange(str(fault).rstrip("."), str(fault).rstrip("."))
            self.arrivals += self.exchange.changes
            if self.exchange.moved:
                namesakes.look(self.repo, self.node, *self.exchange.moved)
            if not self.exchange.not_pulled:
                self.repo.note_sync()
        return self.delivery()

    def _pull_requests(self, url: str) -> PullRequests | None:
        from misakanet.sync.issues.pull_requests import requests_for

        return requests_for(self.config, url) if self.config else None

    def delivery(self) -> Delivery:
        unsaved = self.uncommitted or (str(self.held[0]) if self.held else "")
        if not self.has_remote:
            return Delivery("local", unsaved)
        reason = unsaved or self.exchange.undelivered
        delivery = Delivery("queued" if reason else "shared", reason, self.exchange.not_pulled)
        delivery.proposal = self.exchange.proposal if reason else ""
        delivery.in_review = bool(delivery.proposal) and reason == Proposal.of(self.repo).waiting
        if self.repo.mark_key and (warning := namesakes.warning(self.repo, self.node)):
            delivery.cautions = (warning,)
        return delivery


def unshared_notes(excluded: list[str], stray: list[str]) -> list[str]:
    """Sentences on the lessons that search finds here, but `sync` leaves out."""
    reasons = {
        "a .gitignore file, .git/info/exclude or git's --skip-worktree excludes them": excluded,
        "they look like an editor's or a tool's copies. Rename or delete them": stray,
    }
    return [
        f"Not shared, as {reason}: {one_line(redact(', '.join(paths[:20]))[0], 200)}."
        for reason, paths in reasons.items()
        if paths
    ]
