"""Which hub is active: one parentless commit on a side ref, replaced by compare-and-swap.

No clocks are compared. A standby takes over once it has seen the same commit for the holder's
whole term, on its own clock. The holder counts itself out before that.

Where the host refuses the side ref, the commit goes on a branch. Hubs watch both places.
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
BRANCH = "refs/heads/misaka/hub-lease"
_TRUSTED_SHARE = 0.8
_RENEWALS_PER_TERM = 3
_LONGEST_PACE = 15.0
_LONGEST_TERM = 3600.0


class Terms(NamedTuple):
    holder: str
    """Stands for one clone on one machine. Empty once the lease is released."""
    name: str
    seconds: float


class _Sighting(NamedTuple):
    commit: str
    terms: Terms
    since: float


class Lease:
    """Call `keep_up` every `pace` seconds. `detail` says why the lease is held or not."""

    def __init__(self, repo: Repo, remote: str, terms: Terms, timeout: float) -> None:
        self.terms = terms
        self.detail = f"waiting for {remote} to answer"
        self.rival_is_alive = self.blocked = False
        self.is_taken = False
        """Whether another hub had it when the remote last answered."""
        self._repo, self._remote, self._timeout = repo, remote, timeout
        self._lock = threading.Lock()
        self._ref, self._ours = REF, ""
        self._good_until = self._pushed_from = self._push_at = 0.0
        self._lost_at: str | None = None
        self._seen: dict[str, _Sighting] = {}

    @property
    def held(self) -> bool:
        return time.monotonic() < self._good_until

    @property
    def pace(self) -> float:
        usual = min(self.terms.seconds / 4, _LONGEST_PACE)
        until_push = self._push_at - time.monotonic()
        return min(usual, until_push) if until_push > 0 else usual

    def keep_up(self) -> None:
        """`step` when a push is due. Until then it only reads, which hosts limit far less."""
        with self._lock:
            if time.monotonic() < self._push_at:
                if self._ours and (found := self._list()) and not self._is_still_ours(found):
                    self._give_up()
                    self._claim(found)
                return
        self.step()

    def step(self) -> None:
        """Renew the lease, or watch it and take it when it is free."""
        with self._lock:
            renewal = self._swap(self._ours, self.terms, self._push) if self._ours else None
            if (renewal and renewal.code == 0) or not (found := self._list()):
                return
            if renewal and found[self._ref] == self._ours:
                self._block(f"{self._remote} refuses the lease: {renewal.reason}")
            else:
                self._give_up()
                self._claim(found)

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

    def _list(self) -> dict[str, str]:
        """The commit in each place, which is empty if it has none. Nothing, if there is a fault."""
        listed = self._repo.network("ls-remote", self._remote, REF, BRANCH, timeout=self._timeout)
        if listed.code:
            self._block(f"cannot reach {self._remote}: {listed.reason}")
            return {}
        rows = {row.partition("\t")[2]: row.partition("\t")[0] for row in listed.out.split("\n")}
        return {ref: rows.get(ref, "") for ref in (REF, BRANCH)}

    def _is_still_ours(self, found: dict[str, str]) -> bool:
        other = BRANCH if self._ref == REF else REF
        if found[self._ref] != self._ours or not self._is_free(other, found[other]):
            return False
        self.detail, self.blocked = "holds the lease", False
        return True

    def _give_up(self) -> None:
        if self._ours:
            self._discard(self._ref, self._ours)
            self.detail = "lost the lease"
        self._ours, self._good_until, self._push_at, self.blocked = "", 0.0, 0.0, False

    def _claim(self, found: dict[str, str]) -> None:
        # Both are looked at each time, since a term counts from the first sight.
        taken = [ref for ref, commit in found.items() if not self._is_free(ref, commit)]
        self.is_taken = bool(taken)
        if self.is_taken:
            return
        self._ref = BRANCH if found[BRANCH] and not found[REF] else REF
        current, is_first = found[self._ref], not any(found.values())
        claim = self._create() if is_first else self._swap(current, self.terms, self._push)
        if not claim.code:
            if all(found.values()):
                self._push([f"--force-with-lease={BRANCH}:{found[BRANCH]}", f":{BRANCH}"])
            return
        # After a race the ref has moved. If it has not, something holds its lock file.
        stuck, self._lost_at = self._lost_at == current, current
        if _lost_race(claim) and not stuck:
            self.detail, self.is_taken = "another hub took the lease first", True
            return
        self._block(f"{self._remote} refuses the lease: {claim.reason}")
        if _is_refusal(claim):
            self._push_at = time.monotonic() + _term(self.terms) / _RENEWALS_PER_TERM

    def _create(self) -> Result:
        """Make a remote's first lease, in whichever place it allows."""
        claim = self._swap("", self.terms, self._push, holds=False)
        if _is_refusal(claim):
            self._ref = BRANCH
            claim = self._swap("", self.terms, self._push, holds=False)
        if not claim.code:
            # Another hub may just have made one in the other place. One of us sees the other.
            if (found := self._list()) and self._is_still_ours(found):
                self._hold(self.terms)
            else:
                self._discard(self._ref, self._ours)
                self._ours, self._push_at = "", 0.0
        return claim

    def _is_free(self, ref: str, current: str) -> bool:
        if not current:
            return True
        seen = self._seen.get(ref)
        if not seen or seen.commit != current:
            self.rival_is_alive = bool(seen)
            if not (terms := self._read(ref, current)):
                return False
            seen = self._seen[ref] = _Sighting(current, terms, time.monotonic())
        # Our own name there was left by a hub that died on this clone: one runs here at a time.
        abandoned = seen.terms.holder in ("", self.terms.holder)
        if abandoned or time.monotonic() - seen.since >= seen.terms.seconds:
            return True
        self.detail = f"{seen.terms.name} holds the lease"
        return False

    def _read(self, ref: str, commit: str) -> Terms | None:
        """None if it cannot be fetched. Its term may be longer than ours, so none is assumed."""
        fetched = self._repo.network(
            *("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--no-write-fetch-head"),
            *("--no-tags", "--no-auto-gc", "--no-recurse-submodules", "--refmap="),
            *(self._remote, ref),
            timeout=self._timeout,
        )
        read = self._repo.attempt("cat-file", "commit", commit)
        if read.code:
            self.detail = "another hub holds the lease"
            if fetched.code:
                self._block(f"cannot read the lease on {self._remote}: {fetched.reason}")
            return None
        self._discard(ref, commit)
        try:
            found, _ = json_prefix(read.out, read.out.index("\n\n{") + 2)
            seconds = min(max(float(found["seconds"]), 1.0), _LONGEST_TERM)
            return Terms(label(found["holder"]), label(found["name"]), seconds)
        except (ValueError, KeyError, TypeError, OverflowError, InvalidInput):
            return Terms("unknown", "another hub", self.terms.seconds)

    def _swap(
        self, expected: str, terms: Terms, push: Callable[[list[str]], Result], holds: bool = True
    ) -> Result:
        # The nonce makes each renewal a new commit, even within one second.
        fields = json.dumps(terms._asdict() | {"nonce": os.urandom(8).hex()})
        commit = self._commit(f"Hub lease\n\n{fields}")
        started = time.monotonic()
        result = push([f"--force-with-lease={self._ref}:{expected}", f"{commit}:{self._ref}"])
        if result.code == 0:
            commit, self._ours = self._ours, commit
            self._seen.pop(self._ref, None)
            self._push_at = time.monotonic() + _term(terms) / _RENEWALS_PER_TERM
            self._pushed_from = started
            if terms.holder and holds:
                self._hold(terms)
        else:
            self._repo.signing_fault = ""  # The remote may want a signature, so ask again.
        self._discard(self._ref, commit)
        return result

    def _hold(self, terms: Terms) -> None:
        """No standby saw our commit before its push began, so the term counts from then."""
        self.detail, self.blocked, self.is_taken = "holds the lease", False, False
        self._good_until = self._pushed_from + _term(terms) * _TRUSTED_SHARE

    def _commit(self, message: str) -> str:
        tree = self._repo.run("mktree", input="")
        try:
            return self._repo.commit_tree(tree, [], message, "hub")
        except SigningFailed:
            # A lease holds no knowledge, and a locked key should not leave the swarm with no hub.
            return self._repo.commit_tree(tree, [], message, "hub", sign=False)

    def _push(self, words: list[str]) -> Result:
        options = ("--no-verify", "--no-follow-tags", "--recurse-submodules=no")
        locks = served_locks(self._repo, self._remote, f"{self._ref}.lock")
        command = ("push", *options, self._remote, *words)
        return run_locking(self._repo, "lease", locks, *command, timeout=self._timeout)

    def _discard(self, ref: str, commit: str) -> None:
        """A branch's commits are left to gc, as its tracking ref and that ref's log name them."""
        if ref == REF:
            self._forget(commit)

    def _block(self, why: str) -> None:
        self.detail, self.blocked = why, True

    def _forget(self, commit: str) -> None:
        """Drop a spent lease commit. Thousands a day would otherwise wait two weeks for gc."""
        if commit:
            remove(self._repo.common_dir / "objects" / commit[:2] / commit[2:])


def _lost_race(result: Result) -> bool:
    signs = ("stale info", "cannot lock ref", "failed to update", "already exists", "incorrect old")
    return any(sign in result.err for sign in signs)


def _is_refusal(result: Result) -> bool:
    return "[remote rejected]" in result.err and not _lost_race(result)


def _term(terms: Terms) -> float:
    return min(terms.seconds, _LONGEST_TERM)
