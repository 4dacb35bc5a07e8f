"""The step function: one agent's calls go in, and its attempts at each error come out.

Hooks feed it live, and `learn` feeds it transcripts.
"""

from collections.abc import Sequence
from typing import NamedTuple

from misakanet.fixes.calls import Observed
from misakanet.fixes.changes import Change, same_job
from misakanet.fixes.credentials import is_about_access, without_new_values
from misakanet.fixes.faults import Fault
from misakanet.fixes.invocations import Invocation, unquoted
from misakanet.fixes.remedies import Remedy, remedy_for

_MOST_OPEN = 8
# For this many commands, a failure waits for a changed command, and then only for the same one.
_NEAR, _FAR = 8, 30
_NEXT = 2
_KEPT = 12


class OpenFailure(NamedTuple):
    """A failure that has not gone away yet."""

    fault: Fault
    call: str
    project: str
    state: tuple[Invocation, ...] = ()
    """The other steps of the failed command. Running them again is nothing new."""
    age: int = 0
    failures: int = 1
    changed_in_vain: bool = False
    between: tuple[Invocation, ...] = ()
    edits: tuple[str, ...] = ()
    moved_on: bool = False
    """The job has got as far as another error, so what is done now is meant for that one."""
    sandboxed: bool = True


class Attempt(NamedTuple):
    """The job of a failed command was run again."""

    failure: OpenFailure
    worked: bool
    remedy: Remedy | None
    actions: tuple[tuple[str, ...], ...]
    """The telling words of each thing that was done, to compare with a lesson."""

    @property
    def was_hard(self) -> bool:
        return self.failure.failures >= 3 or self.failure.changed_in_vain


class Step(NamedTuple):
    waiting: list[OpenFailure]
    """The failures that are open after the call."""
    attempts: list[Attempt]
    fault: Fault | None
    """The error that the call met."""
    is_new: bool
    """Whether no error like it was open."""


def step(waiting: Sequence[OpenFailure], call: Observed, project: str = "") -> Step:
    still_open, attempts = [], []
    for failure in waiting:
        after, attempt = _follow(failure, call)
        still_open += [after] if after else []
        attempts += [attempt] if attempt else []
    if (fault := call.fault) and not any(each.fault.id == fault.id for each in still_open):
        others = tuple(each for each in call.invocations if not each.only_looks)[:_KEPT]
        still_open.append(OpenFailure(fault, call.id, project, others, sandboxed=call.sandboxed))
    is_new = bool(fault) and not any(fault and each.fault.is_like(fault) for each in waiting)
    return Step(still_open[-_MOST_OPEN:], attempts, fault, is_new)


def _follow(failure: OpenFailure, call: Observed) -> tuple[OpenFailure | None, Attempt | None]:
    if not call.invocations:
        return _noting(failure, (), call.edits), None
    failure = failure._replace(age=failure.age + 1)
    if failure.age > _FAR:
        return None, None
    fault = failure.fault
    if is_about_access(fault.message):
        known = {
            word
            for each in (*fault.suspects, *failure.state)
            for word in (*each.prefix, *each.words)
        }
        masked = tuple(without_new_values(each, known) for each in call.invocations)
        call = call._replace(invocations=masked)
    change = same_job(fault, call.invocations, failure.age <= _NEXT)
    if change and failure.age > _NEAR and change.before.words != change.after.words:
        change = None
    comes_again = bool(call.fault and fault.is_like(call.fault)) or fault.message[0] in call.lines
    if not change:
        if comes_again:
            return failure._replace(age=0, failures=failure.failures + 1), None
        return _noting(failure, () if call.is_blocked else call.invocations, ()), None
    failure = _noting(failure, call.invocations[: call.invocations.index(change.after)], ())
    is_refused = bool(call.fault and any(map(call.fault.mentions, change.added)))
    if comes_again or is_refused:
        attempt = _attempt(failure, change, call, worked=False)
        return failure._replace(
            age=0,
            failures=failure.failures + 1,
            changed_in_vain=failure.changed_in_vain or bool(attempt.actions),
            between=(),
            edits=(),
            moved_on=False,
        ), attempt
    if call.is_blocked:
        # A new error may only hide the old one, so that is not called fixed until the job runs.
        has_acted = bool(failure.between or failure.edits)
        return failure._replace(age=0, moved_on=change.is_rerun and has_acted), None
    return None, _attempt(failure, change, call, worked=True)


def _noting(failure: OpenFailure, steps: Sequence[Invocation], edits: Sequence[str]) -> OpenFailure:
    if failure.moved_on:
        return failure
    known = {each.words for each in failure.state}
    new = [each for each in steps if each.words not in known and not each.only_looks]
    written = [each.written for each in new if each.written]
    paths = (*failure.edits, *edits, *written)
    between = (*failure.between, *(each for each in new if not each.written and not each.is_filter))
    return failure._replace(between=between[-_KEPT:], edits=tuple(dict.fromkeys(paths))[:_KEPT])


def _attempt(failure: OpenFailure, change: Change, call: Observed, worked: bool) -> Attempt:
    left_sandbox = failure.sandboxed and not call.sandboxed
    remedy = remedy_for(failure.fault, change, failure.between, failure.edits, left_sandbox)
    actions = [
        *((unquoted(word).partition("=")[0],) for word in change.added),
        *((each.program, *each.verbs[:1]) for each in failure.between),
        *((path.replace("\\", "/").rpartition("/")[2],) for path in failure.edits),
    ]
    return Attempt(failure, worked, remedy, tuple(actions))
