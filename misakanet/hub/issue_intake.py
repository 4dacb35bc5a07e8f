"""Turn feedback issues into events, once each, and close them.

An issue is closed only when its event is on the remote, and the event names the issue. So a hub
that dies at any step, or the one that takes over, can simply do every open issue again.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from misakanet.errors import InvalidInput, MisakaError
from misakanet.hub.context import Context
from misakanet.hub.words import abridged
from misakanet.model.text import digest, one_line
from misakanet.node import Node
from misakanet.node.feedback import record_report
from misakanet.redaction.redact import redact
from misakanet.sync.channel import Rejected
from misakanet.sync.issues.report import Feedback, Report, is_report, read_report
from misakanet.sync.issues.tracker import Denied, Issue, Tracker

# A full listing also catches an author who has since been given push access.
_FULL_LISTING_SECONDS = 3600
_REFUSALS_IN_A_ROW = 5
_MALFORMED = """\
This issue was not counted, because {reason}.

Edit it and the hub will read it again. Use the feedback form, or a body like this:

```json
{{"node_id": "my-node", "skill": "db/vacuum", "result": "success", "scenario": "What happened"}}
```

`result` is `success`, `partial` or `failure`. `misaka feedback --via issues` writes such a body."""
_OUTSIDER = """\
Thank you. This issue was not counted, because its author has no push access. \
A maintainer can change that with `issues.allow_outsiders` in the hub's config."""
_UNCHECKED = """\
Thank you. This issue was not counted yet, because the hub's token may not see who has push \
access. A maintainer can add a label that starts with `node:` to count it, or give the hub's \
account the Write role."""


@dataclass(frozen=True)
class _Counted:
    issue: Issue
    report: Report
    weight: float | None


class IssueIntake:
    """`write` runs a job on the hub's worker. It and `check` raise when the hub must stop."""

    def __init__(
        self,
        node: Node,
        context: Context,
        tracker: Tracker,
        write: Callable[[Callable[[], Any]], Any],
        check: Callable[[], None],
    ) -> None:
        self._node, self._context, self._tracker = node, context, tracker
        self._write, self._check = write, check
        self._since, self._next_full = "", 0.0
        self._answered: dict[int, str] = {}

    def poll(self) -> None:
        if time.monotonic() >= self._next_full:
            self._since, self._answered = "", {}
            self._next_full = time.monotonic() + _FULL_LISTING_SECONDS
        listed = self._tracker.open_issues(self._since)
        issues = [i for i in listed if is_report(i) and self._answered.get(i.number) != _mark(i)]
        if issues:
            self._take_in(issues)
        # While we work, others close issues and pages shift. So the cursor moves only when a
        # listing holds nothing to do.
        elif listed:
            self._since = max(issue.updated for issue in listed)

    def _take_in(self, issues: list[Issue]) -> None:
        may_push = cache(self._may_push)
        counted: list[_Counted] = []
        answers: list[Callable[[], None]] = []
        self._write(self._node.pull)
        for issue in issues:
            known = may_push(issue.author)
            member = _is_vouched_for(issue) if known is None else known
            if not member and not self._context.config.flag("issues.allow_outsiders"):
                why = ("unchecked", _UNCHECKED) if known is None else ("outsider", _OUTSIDER)
                answers.append(partial(self._explain, issue, *why))
                continue
            try:
                report = read_report(issue)
                # An outsider could name any node, so the report goes under their own account.
                name = report.node if member else f"guest:{issue.author}"
                report = replace(report, node=redact(name)[0])
                counted.append(self._write(partial(self._record, issue, report)))
            except InvalidInput as error:
                reason = one_line(str(error), 300).rstrip(".").replace("@", "@\u200b")
                text = _MALFORMED.format(reason=reason)
                answers.append(partial(self._explain, issue, "malformed", text))
        if counted and (delivery := self._write(self._node.deliver).delivery).reason:
            raise MisakaError(f"Issues stay open until their events are shared: {delivery.reason}.")
        self._notify(counted)
        self._answer([*(partial(self._close, each) for each in counted), *answers])

    def _may_push(self, login: str) -> bool | None:
        """None if the tracker will not tell our token, as with GitHub's Triage role."""
        try:
            return self._tracker.may_push(login)
        except Denied as error:
            if error.status != 403:
                raise
            return None

    def _record(self, issue: Issue, report: Report) -> _Counted:
        origin = f"issue:{self._tracker.repo}#{issue.number}@{issue.created}"
        if report.id:
            origin = f"report:{digest(repr(report))}"
        change = record_report(self._node, report, origin=origin, push=False)
        return _Counted(issue, report, change.weight)

    def _answer(self, answers: list[Callable[[], None]]) -> None:
        """A locked or deleted issue is passed over, so that the others still close."""
        failure, in_a_row = None, 0
        for answer in answers:
            self._check()
            try:
                answer()
                in_a_row = 0
            except (Denied, Rejected) as error:
                failure, in_a_row = error, in_a_row + 1
                if in_a_row >= _REFUSALS_IN_A_ROW:
                    break
        if failure:
            raise failure

    def _close(self, counted: _Counted) -> None:
        issue, text = counted.issue, "Recorded in the swarm's graph."
        if counted.weight is not None:
            text += f" The skill's weight is now {counted.weight:.2f}."
        self._tracker.comment_once(issue, "processed", text)
        labels = [name for name in issue.labels if name != "unprocessed"]
        self._tracker.close(issue, [*labels, "processed"])

    def _explain(self, issue: Issue, marker: str, text: str) -> None:
        self._tracker.comment_once(issue, marker, text)
        self._answered[issue.number] = _mark(issue)

    def _notify(self, counted: list[_Counted]) -> None:
        """Send one summary, without the issues that an interrupted pass already announced."""
        store = self._context.store
        by_key = {digest(each.issue.url, each.issue.created): each for each in counted}
        with store.transaction():
            told = set(store.recall("issues told", list[str]()))
            if news := [key for key in by_key if key not in told]:
                self._context.notify(
                    "feedback/" + digest(*news),
                    lambda words: words("Feedback processed: {count}", count=len(news)),
                    abridged(_line(by_key[key]) for key in news),
                )
                store.remember("issues told", list(by_key))


def _is_vouched_for(issue: Issue) -> bool:
    """Trackers drop an outsider's labels, and the form sets neither of these."""
    return any(name == "inventory" or name.startswith("node:") for name in issue.labels)


def _mark(issue: Issue) -> str:
    return digest(issue.title, issue.body, *issue.labels)


def _line(counted: _Counted) -> str:
    report = counted.report
    if isinstance(report, Feedback):
        said = f"{report.skill}: {report.result}"
    else:
        said = f"inventory: +{len(report.skills)} -{len(report.removed)}"
    return one_line(redact(f"#{counted.issue.number} {said} ({report.node})")[0], 200)
