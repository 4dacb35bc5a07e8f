"""Feedback on its way to the issue tracker. It waits in files while the tracker is out of reach."""

import os
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from misakanet.config import Config
from misakanet.config.secret_store import with_secrets
from misakanet.errors import MisakaError
from misakanet.files import read_json, write_atomic, write_json
from misakanet.model.text import digest
from misakanet.sync.channel import RateLimited, Rejected
from misakanet.sync.issues.report import Feedback, Report, issue_for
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


def _queued(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.json"))


def enqueue(folder: Path, config: Config, report: Report) -> Path | None:
    """Keep a report for `flush`. None if this session has already reported on this skill."""
    Tracker(config)  # With no repo to file it in, a report would wait forever.
    issue = issue_for(replace(report, id=os.urandom(8).hex()))
    marker = None
    if isinstance(report, Feedback) and report.session:
        marker = folder / "sessions" / digest(report.node, report.session, report.skill)
        if marker.exists():
            return None
    path = folder / f"{time.time_ns():020}-{os.urandom(3).hex()}.json"
    write_json(path, issue)
    if marker:
        write_atomic(marker, "")
    return path


def was_refused(queued: Path) -> bool:
    """Whether the tracker turned down for good the report that `enqueue` kept there."""
    return queued.with_suffix(_REFUSED).exists()


def flush(folder: Path, config: Config) -> Flushed:
    """File what is queued, oldest first. A fault is returned as the reason, not raised."""
    if not _queued(folder):
        return Flushed([])
    from filelock import FileLock, Timeout

    filed: list[str] = []
    try:
        tracker = Tracker(with_secrets(config))
        with FileLock(folder / "lock", timeout=30):
            reason = _file_all(folder, tracker, filed)
    except Timeout:
        reason = "Another process is filing the queue."
    except MisakaError as error:
        reason = str(error)
    return Flushed(filed, len(_queued(folder)), reason)


def _file_all(folder: Path, tracker: Tracker, filed: list[str]) -> str:
    # Each command is a new process, so a pause that the tracker asked for is kept in a file.
    pause, last_wait = folder / "not-before", folder / "last-wait"
    if (wait := read_json(pause, 0.0) - time.time()) > 0:
        raise RateLimited("The issue tracker", wait)
    tracker.limits.last_waits["write"] = read_json(last_wait, 0.0)
    reason = ""
    for path in _queued(folder):
        issue: dict[str, Any] = read_json(path, {})
        try:
            if issue.keys() != {"title", "body", "labels"}:
                raise Rejected("A queued report is damaged.")
            filed.append(tracker.create(**issue).url)
        except RateLimited as limit:
            write_json(pause, time.time() + limit.seconds)
            write_json(last_wait, tracker.limits.last_waits["write"])
            raise
        except Rejected as error:
            kept = path.replace(path.with_suffix(_REFUSED))
            reason = f"{error} It is kept in {kept}."
        else:
            path.unlink()
            last_wait.unlink(missing_ok=True)
    return reason
