"""Why a fetch or a push failed, and what to do about it."""

import re
from pathlib import Path

from misakanet.errors import MisakaError
from misakanet.model.patterns import lazy_pattern
from misakanet.storage.git.messages import summary
from misakanet.storage.git.repo import SIGNING_ADVICE, TIMED_OUT, Result
from misakanet.storage.git.trace import SIGNER

_REJECTED = lazy_pattern(r"\[remote rejected\] \((.*)\)")
_LOST_RACE = lazy_pattern(
    r"\[rejected\]|cannot lock ref|failed to (?:update|lock)|incorrect old value|already exists"
    r"|atomic (?:push |transaction )?fail|unable to migrate objects"
)
_DECLINED = lazy_pattern(r"hook declined|declined due to|protected branch", re.IGNORECASE)
_OTHER_HASH = lazy_pattern("mismatched algorithms|support this repository's hash algorithm")
_NO_ACCESS = lazy_pattern(
    r"Authentication|could not read (?:Username|Password)|Permission|denied|not allowed to push"
    r"|not authorized|error: 40[13]|unable to create temporary object",
    re.IGNORECASE,
)
_NO_CONNECTION = lazy_pattern(
    r"Could not read from remote|unable to (?:access|connect|look up)|hung up|RPC failed|early EOF"
    r"|disconnect|connection|not found|does not (?:appear|exist)",
    re.IGNORECASE,
)
_UNSUPPORTED = "the receiving end does not support"
_UNSIGNED_PUSH = lazy_pattern("failed to sign the push|ssh fingerprint for key|defaultKeyCommand")
_SIGNATURE = lazy_pattern(r"\b(?:un)?signed\b(?!-off)|signature|\bGPG\b", re.IGNORECASE)
_PROTECTED = lazy_pattern(
    r"protected (?:branch|ref)|branch \S* ?is protected|(?:pull|merge) request"
    r"|required status check",
    re.IGNORECASE,
)


class RemoteFault(MisakaError):
    """The remote could not be reached, or refused us."""

    def __init__(self, message: str, refused: bool = False) -> None:
        super().__init__(message)
        self.refused = refused
        self.is_protected = False
        """Whether the branch takes changes only through review."""


def lost_race(result: Result) -> bool:
    """Whether a push failed only because another was first."""
    said = result.out + result.err
    return bool(_LOST_RACE.search(said)) and not _DECLINED.search(said) and not result.culprit


def explain(result: Result, remote: str, root: Path) -> RemoteFault:
    if fault := _local_fault(result, remote):
        return fault
    refused = _REJECTED.search(result.out)
    result = result._replace(err=f"{result.err}\n{refused[1] if refused else ''}")
    said = result.reason
    if result.disk_is_full and not refused:
        return RemoteFault(f"the disk is full: {said}. Free some space")
    if _OTHER_HASH.search(said):
        return RemoteFault(
            f"one of {remote} and this repo uses SHA-1, and the other SHA-256. Run "
            f"`misaka join URL NEW-FOLDER`, and then `misaka import {root}`"
        )
    if _NO_ACCESS.search(said) and not (
        _DECLINED.search(said) or (refused and _PROTECTED.search(said))
    ):
        return RemoteFault(
            f"{remote} denied access: {said}. "
            "Give git a credential helper or an SSH key that works without a prompt"
        )
    if refused:
        fault = RemoteFault(f"{remote} refused the push: {said}. {_next_step(said)}", refused=True)
        fault.is_protected = bool(_PROTECTED.search(said)) and not _SIGNATURE.search(said)
        return fault
    answered = _UNSUPPORTED in result.err
    if not answered and (result.code == TIMED_OUT or _NO_CONNECTION.search(result.err)):
        return RemoteFault(f"{remote} is unreachable: {said}")
    return RemoteFault(f"git could not exchange commits with {remote}: {said}")


def _local_fault(result: Result, remote: str) -> RemoteFault | None:
    """What this clone's own set-up stopped, though the remote answered."""
    if f"{_UNSUPPORTED} --signed push" in result.err:
        return RemoteFault(
            f"push.gpgSign is set, and {remote} takes no signed pushes. "
            "In the clone, run `git config push.gpgSign if-asked`"
        )
    if result.culprit == SIGNER or _UNSIGNED_PUSH.search(result.err):
        return RemoteFault(
            f"git could not sign the push, as push.gpgSign asks: {result.reason}. {SIGNING_ADVICE}"
        )
    if result.culprit:
        # A pre-push hook's output is on both streams.
        said = summary(f"{result.out}\n{result.err}") or "it gave no reason"
        return RemoteFault(
            f"git's {result.culprit} hook on this machine stopped it: {said}. "
            "Do what the hook asks, or turn it off for this clone",
            refused=result.code != TIMED_OUT,
        )
    return None


def _next_step(said: str) -> str:
    if _SIGNATURE.search(said):
        return (
            "If it wants signed commits, set commit.gpgSign and user.signingKey in git's config, "
            "and run `misaka sync --squash`"
        )
    if _PROTECTED.search(said):
        return "Ask for the right to push to this branch, then run `misaka sync`"
    return "If it objects to a file, correct that and run `misaka sync --squash`"
