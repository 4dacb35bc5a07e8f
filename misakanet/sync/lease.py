"""Which hub is active: one parentless commit on a side ref, replaced by compare-and-swap.

No clocks are compared. A standby takes over once it has seen the same commit for the holder's
whole term, on its own clock. The holder counts itself out before that.
"""

import json
import os
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from misakanet.errors import InvalidInput, MisakaError
from misakanet.files import remove
from misakanet.model.lesson import label
from misakanet.model.structured import json_prefix
from misakanet.storage.git.dead_locks import run_locking
from misakanet.storage.git.repo import Repo, Result, SigningFailed
from misakanet.sync.remote import served_locks

REF = "refs/misaka/hub-lease"
_TRUSTED_SHARE = 0.8
_LONGEST_TERM = 3600.0


class Terms(NamedTuple):
    holder: str
    """Stands for one clone on one machine. Empty once the lease is released."""
    name: str
    seconds: float


class Lease:
    """Call `step` every `pace` seconds. `detail` says why the lease is held or not."""

    def __init__(self, repo: Repo, remote: str, terms: Terms, timeout: float) -> None:
        self.terms = terms
        self.detail = "has not asked for the lease yet"
        self.rival_is_alive = self.blocked = False
        self._repo, self._remote, self._timeout = repo, remote, timeout
        self._lock = threading.Lock()
        self._ours = ""
        self._good_until = 0.0
        self._lost_at: str | None = None
        self._theirs, self._their_terms, self._since = "", terms, 0.0

    @property
    def held(self) -> bool:
        return time.monotonic() < self._good_until

    @property
    def pace(self) -> float:
        return min(self.terms.seconds, _LONGEST_TERM) / 4

    def step(self) -> None:
        """Renew the lease, or watch it and take it when it is free."""
        with self._lock:
            renewal = self._swap(self._ours, self.terms, self._push) if self._ours else None
            if renewal and renewal.code == 0:
                return
            listed = self._repo.network("ls-remote", self._remote, REF, timeout=self._timeout)
            current = listed.out.partition("\t")[0]
            if listed.code:
                self._block(f"cannot reach {self._remote}: {listed.reason}")
            elif renewal and current == self._ours:
                self._block(f"{self._remote} refuses the lease: {renewal.reason}")
            else:
                self._give_up()
                self._claim(current)

    def fence(self, push: Callable[[list[str]], Result]) -> Result:
        """Run a push together with a renewal: if this hub was deposed, nothing lands."""
        with self._lock:
            if self._ours:
                result = self._swap(self._ours, self.terms, lambda more: push(["--atomic", *more]))
                if "does not support --atomic" in result.err:
                    # The next best thing: a renewal leaves no rival time to take over.
                    result = self._swap(self._ours, self.terms, self._push)
                    result = result if result.code else push([])
                if "stale info" not in result.out + result.err:
                    return result
                self._give_up()
        raise MisakaError("another hub has taken over")

    def release(self) -> None:
        """Let a standby take over at once."""
        with self._lock:
            self._good_until = 0.0
            if self._ours:
                self._swap(self._ours, self.terms._replace(holder=""), self._push)
            self._give_up()

    def _give_up(self) -> None:
        if self._ours:
            self._forget(self._ours)
            self.detail = "lost the lease"
        self._ours, self._good_until, self.blocked = "", 0.0, False

    def _claim(self, current: str) -> None:
        if self._is_free(current) and (claim := self._swap(current, self.terms, self._push)).code:
            # After a race the ref has moved. If it has not, something holds its lock file.
            stuck, self._lost_at = self._lost_at == current, current
            if _lost_race(claim) and not stuck:
                self.detail = "another hub took the lease first"
            else:
                self._block(f"{self._remote} refuses the lease: {claim.reason}")

    def _is_free(self, current: str) -> bool:
        if not current:
            return True
        if current != self._theirs:
            self.rival_is_alive = bool(self._theirs)
            self._theirs, self._their_terms = current, self._read(current)
            self._since = time.monotonic()
        theirs = self._their_terms
        self.detail = f"{theirs.name} holds the lease"
        # Our own name there was left by a hub that died on this clone: one runs here at a time.
        abandoned = theirs.holder in ("", self.terms.holder)
        return abandoned or time.monotonic() - self._since >= theirs.seconds

    def _read(self, commit: str) -> Terms:
        self._repo.network(
            *("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--no-write-fetch-head"),
            *("--no-tags", "--no-auto-gc", "--no-recurse-submodules", self._remote, REF),
            timeout=self._timeout,
        )
        text = self._repo.attempt("cat-file", "commit", commit).out
        self._forget(commit)
        try:
            found, _ = json_prefix(text, text.index("\n\n{") + 2)
            seconds = min(max(float(found["seconds"]), 1.0), _LONGEST_TERM)
            return Terms(label(found["holder"]), label(found["name"]), seconds)
        except (ValueError, KeyError, TypeError, OverflowError, InvalidInput):
            return Terms("unknown", "another hub", self.terms.seconds)

    def _swap(self, expected: str, terms: Terms, push: Callable[[list[str]], Result]) -> Result:
        # The nonce makes each renewal a new commit, even within one second.
        fields = json.dumps(terms._asdict() | {"nonce": os.urandom(8).hex()})
        commit = self._commit(f"Hub lease\n\n{fields}")
        started = time.monotonic()
        result = push([f"--force-with-lease={REF}:{expected}", f"{commit}:{REF}"])
        if result.code == 0:
            commit, self._ours = self._ours, commit
            self.detail, self.blocked, self._theirs = "holds the lease", False, ""
            if terms.holder:
                self._good_until = started + min(terms.seconds, _LONGEST_TERM) * _TRUSTED_SHARE
        else:
            self._repo.signing_fault = ""  # The remote may want a signature, so ask again.
        self._forget(commit)
        return result

    def _commit(self, message: str) -> str:
        tree = self._repo.run("mktree", input="")
        try:
            return self._repo.commit_tree(tree, [], message, "hub")
        except SigningFailed:
            # A lease holds no knowledge, and a locked key should not leave the swarm with no hub.
            return self._repo.commit_tree(tree, [], message, "hub", sign=False)

    def _push(self, words: list[str]) -> Result:
        options = ("--no-verify", "--no-follow-tags", "--recurse-submodules=no")
        locks = served_locks(self._repo, self._remote, f"{REF}.lock")
        command = ("push", *options, self._remote, *words)
        return run_locking(self._repo, "lease", locks, *command, timeout=self._timeout)

    def _block(self, why: str) -> None:
        self.detail, self.blocked = why, True

    def _forget(self, commit: str) -> None:
        """Drop a spent lease commit. Thousands a day would otherwise wait two weeks for gc."""
        if commit:
            remove(self._repo.common_dir / "objects" / commit[:2] / commit[2:])


def _lost_race(result: Result) -> bool:
    signs = ("stale info", "cannot lock ref", "failed to update", "already exists", "incorrect old")
    return any(sign in result.err for sign in signs)
