"""Feedback on its way to the issue tracker. It waits in files while the tracker is out of reach."""

import os
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from misakanet.errors import MisakaError
from misakanet.files import read_json, write_atomic, write_json
from misakanet.model.text import digest

if TYPE_CHECKING:
    from misakanet.hub.notify.channels import SecretSource
    from misakanet.node import Node
    from misakanet.sync.issues.report import Report
    from misakanet.sync.issues.tracker import Tracker

_REFUSED = ".refused"


@dataclass(frozen=True)
class Flushed:
    filed: list[str]
    """The addresses of the new issues."""
    waiting: int = 0
    reason: str = ""

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


def _folder(node: "Node") -> Path:
    return node.state_dir / "issue-queue"


def _queued(node: "Node") -> list[Path]:
    return sorted(_folder(node).glob("*.json"))


def enqueue(node: "Node", report: "Report") -> Path | None:
    """Keep a report for `flush`. None if this session has already reported on this skill."""
    from misakanet.sync.issues.report import Feedback, issue_for
    from misakanet.sync.issues.tracker import Tracker

    Tracker(node.config)  # With no repo to file it in, a report would wait forever.
    issue = issue_for(replace(report, id=os.urandom(8).hex()))
    marker = None
    if isinstance(report, Feedback) and report.session:
        marker = _folder(node) / "sessions" / digest(report.node, report.session, report.skill)
        if marker.exists():
            return None
    path = _folder(node) / f"{time.time_ns():020}-{os.urandom(3).hex()}.json"
    write_json(path, issue)
    if marker:
        write_atomic(marker, "")
    return path


def was_refused(queued: Path) -> bool:
    """Whether the tracker turned down for good the report that `enqueue` kept there."""
    return queued.with_suffix(_REFUSED).exists()


def flush(node: "Node", secrets: "SecretSource | None" = None) -> Flushed:
    """File what is queued, oldest first. A fault is returned as the reason, not raised."""
    if not _queued(node):
        return Flushed([])
    from filelock import FileLock, Timeout

    from misakanet.hub.notify.channels import with_secrets
    from misakanet.sync.issues.tracker import Tracker

    filed: list[str] = []
    try:
        tracker = Tracker(with_secrets(node.config, secrets))
        with FileLock(_folder(node) / "lock", timeout=30):
            reason = _file_all(node, tracker, filed)
    except Timeout:
        reason = "Another process is filing the queue."
    except MisakaError as error:
        reason = str(error)
    return Flushed(filed, len(_queued(node)), reason)


def _file_all(node: "Node", tracker: "Tracker", filed: list[str]) -> str:
    from misakanet.sync.channel import RateLimited, Rejected

    # Each command is a new process, so a pause that the tracker asked for is kept in a file.
    pause = _folder(node) / "not-before"
    if (wait := read_json(pause, 0.0) - time.time()) > 0:
        raise RateLimited("The issue tracker", wait)
    reason = ""
    for path in _queued(node):
        issue: dict[str, Any] = read_json(path, {})
        try:
            if issue.keys() != {"title", "body", "labels"}:
                raise Rejected("A queued report is damaged.")
            filed.append(tracker.create(**issue).url)
        except RateLimited as limit:
            write_json(pause, time.time() + limit.seconds)
            raise
        except Rejected as error:
            kept = path.replace(path.with_suffix(_REFUSED))
            reason = f"{error} It is kept in {kept}."
        else:
            path.unlink()
    return reason
