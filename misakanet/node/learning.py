"""`learn`: read the transcripts that have changed, and store what they show."""

import multiprocessing
import signal
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from misakanet.errors import InvalidInput
from misakanet.fixes.fix import Fix
from misakanet.model.text import digest
from misakanet.storage.catalog.refresh import Progress
from misakanet.storage.memory import transcripts
from misakanet.storage.memory.database import transaction
from misakanet.storage.memory.fixes import FixTable, stored_fixes
from misakanet.storage.transcripts.files import files_in
from misakanet.storage.transcripts.findings import Job, Part, all_parts, parts_of

# Findings are saved in short transactions, so that a hook never waits long for the file.
_BATCH = 100
# Less than this is read before another process has started. A file that is more shows progress.
_MUCH_BYTES = 8 * 10**6
_LABEL = "Reading transcripts"


@dataclass
class Learnt:
    transcripts: int = 0
    """How many had something new."""
    unchanged: int = 0
    calls: int = 0
    """The new shell commands."""
    damaged_lines: int = 0
    new_fixes: int = 0
    recurring: list[Fix] = field(default_factory=list)
    """Every fault that has been met in two sessions or more, with a fix or without."""
    warnings: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"recurring": [each.to_json() for each in self.recurring]}


def learn(paths: list[Path], repo: Path, progress: Progress, processes: int) -> Learnt:
    sizes, named = files_in(paths), {path.resolve() for path in paths}
    before = {fix.id for fix in stored_fixes(FixTable.all) if fix.best}
    with transaction(write=False) as database:
        states = transcripts.states(database)
    every = [Job(path, states.get(digest(str(path)), ""), str(repo)) for path in sizes]
    jobs = [job for job in every if not job.is_done]
    learnt, refused = Learnt(unchanged=len(every) - len(jobs)), []
    done, total = 0, sum(sizes[job.path] for job in jobs)
    unsaved: list[tuple[Job, Part]] = []
    for job, parts in _readings(jobs, sizes, processes):
        for part in parts:
            unsaved += [(job, part)] if part.state else []
            if sum(len(each.found) + 1 for _, each in unsaved) >= _BATCH:
                _save(unsaved)
            learnt.calls += part.calls
            learnt.damaged_lines += part.damaged_lines
            progress(_LABEL, done + min(part.end, sizes[job.path]), total + 1)
        done += sizes[job.path]
        learnt.transcripts += bool(part.state)
        if not part.state and job.path in named:
            refused.append(part.error or _no_transcript(job.path))
        elif part.error:
            learnt.warnings.append(part.error)
    _save(unsaved)
    progress(_LABEL, 1, 1)
    if refused and not (learnt.transcripts or learnt.unchanged):
        raise InvalidInput(refused[0])
    learnt.warnings += refused
    known = stored_fixes(FixTable.all)
    learnt.new_fixes = sum(bool(fix.best) and fix.id not in before for fix in known)
    learnt.recurring = [fix for fix in known if fix.seen > 1]
    return learnt


def _readings(
    jobs: list[Job], sizes: dict[Path, int], processes: int
) -> Iterator[tuple[Job, Iterable[Part]]]:
    """Each job with its parts, in order. Other processes read the small files, if many."""
    small = [job for job in jobs if sizes[job.path] < _MUCH_BYTES]
    with ExitStack() as stack:
        ready = map(all_parts, small)
        if processes > 1 and sum(sizes[job.path] for job in small) > _MUCH_BYTES:
            # A sandbox may allow no semaphores, and then this process reads them all.
            with suppress(OSError, ImportError):
                ignore = (signal.SIGINT, signal.SIG_IGN)
                pool = multiprocessing.get_context("spawn").Pool(processes, signal.signal, ignore)
                ready = map(list, stack.enter_context(pool).imap(all_parts, small))
        for job in jobs:
            yield job, next(ready) if sizes[job.path] < _MUCH_BYTES else parts_of(job)


def _save(unsaved: list[tuple[Job, Part]]) -> None:
    """The findings and the bookmarks go together, so a run that is killed loses neither."""
    with transaction() as database:
        table = FixTable(database)
        for done, call, occasion in (each for _, part in unsaved for each in part.found):
            table.record(done, occasion._replace(session=table.first_session_of(call, occasion)))
        transcripts.save(database, {digest(str(job.path)): part.state for job, part in unsaved})
    unsaved.clear()


def _no_transcript(path: Path) -> str:
    return (
        f"{path} is no transcript of Claude Code, Codex, Copilot CLI, Gemini CLI or Qwen Code, "
        "which are lines of JSON in UTF-8. Give the file as the host wrote it."
    )
