"""Run the git commands that take lock files, and clear those files if git dies holding them.

A lock file does not say whose it is. So before such a command we note which ones it may take, and
have git keep a trace. A file is removed only if git never reached its exit, the file is one of
those, and it was made while that git ran.
"""

import json
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from misakanet.files import delete, read_json, remove
from misakanet.storage.git.repo import TIMED_OUT, Repo, Result
from misakanet.storage.git.trace import all_ended, culprit

Locks = Mapping[Path, Sequence[str]]
"""Glob patterns, by the git folder that they are in."""

_LOCAL_PATIENCE = 300.0
_SILENCE = 3.0
"""Git takes a lock within this many seconds of a line in its trace."""
_GRACE = 2.0
"""A living git holds a lock for milliseconds. One that is this old has been abandoned."""


def run_locking(
    repo: Repo, name: str, locks: Locks, *args: str, timeout: float | None = None, input: str = ""
) -> Result:
    """Run git. Only one process at a time may use a `name`, such as that of a clone lock it holds.

    `timeout` is for a command that talks to a remote.
    """
    clear_dead_locks(repo, name)
    trace = repo.scratch().absolute()
    note = {
        "locks": {str(folder): list(patterns) for folder, patterns in locks.items()},
        "trace": str(trace),
    }
    _note(repo, name).write_text(json.dumps(note))
    env = {"GIT_TRACE2_EVENT": str(trace), "GIT_TRACE2_EVENT_NESTING": "1"}
    result = repo.network(*args, timeout=timeout or _LOCAL_PATIENCE, env=env, input=input)
    if result.code:
        result = result._replace(culprit=culprit(trace))
    # On Windows, a git that timed out was given no chance to remove them.
    if result.code and (result.code != TIMED_OUT or sys.platform == "win32"):
        clear_dead_locks(repo, name)  # It may have been killed while we live.
    delete(_note(repo, name))
    remove(trace)
    return result


def configure(repo: Repo, name: str, key: str, value: str) -> None:
    """Set a key of the clone's git config. `name` is as for `run_locking`."""
    if repo.settings.get(key) != value:
        locks = {repo.common_dir: ["config.lock"]}
        repo.checked(run_locking(repo, name, locks, "config", key, value))
        repo.settings[key] = value


def clear_dead_locks(repo: Repo, name: str) -> None:
    file = _note(repo, name)
    note = read_json(file, dict[str, Any]())
    if not note.keys() >= {"locks", "trace"}:
        return
    trace, started = Path(note["trace"]), file.stat().st_mtime
    suspects = set(_suspects(note, started, trace))
    for lock, made in suspects:
        deadline = time.monotonic() + min(_GRACE, made + _GRACE - time.time())
        while time.monotonic() < deadline and _made(lock) == made:
            time.sleep(0.05)
    # Look again: a git that outlived its parent may only now have reached its exit.
    for lock, _ in suspects and suspects.intersection(_suspects(note, started, trace)):
        delete(lock)
    delete(file)
    remove(trace)


def _suspects(note: dict[str, Any], started: float, trace: Path) -> Iterator[tuple[Path, float]]:
    if all_ended(trace):
        return
    ended = (_made(trace) or started) + _SILENCE
    for folder, patterns in note["locks"].items():
        for lock in (found for pattern in patterns for found in Path(folder).glob(pattern)):
            if (made := _made(lock)) and started <= made <= ended:
                yield lock, made


def _made(file: Path) -> float | None:
    with suppress(OSError):
        return file.stat().st_mtime
    return None


def _note(repo: Repo, name: str) -> Path:
    return repo.private / f"{name}.running"
