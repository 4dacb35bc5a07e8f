"""What differs on disk from the last commit, also where git was told not to look."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from misakanet.files import is_confined, is_plain
from misakanet.model import layout
from misakanet.model.patterns import lazy_pattern
from misakanet.storage.git import objects
from misakanet.storage.git.checkout import correct_index, place_again
from misakanet.storage.git.objects import Entry, nul_separated
from misakanet.storage.git.repo import Blocked, GitError, Repo, is_clone

_KNOWLEDGE = (*layout.FOLDERS, *layout.FILES)
# A global ignore file is written for code: its `build/` does not mean lessons about builds.
_STATUS = (
    *("-c", "core.excludesFile=", "status", "--porcelain", "-z", "--untracked-files=all"),
    *("--ignored", "--no-renames", "--ignore-submodules=all", "--", *_KNOWLEDGE),
)
_STRAY_COPY = lazy_pattern(
    r"^(~\$|flycheck_)|(~|_flymake|\.(bak|orig|tmp)|_(BACKUP|BASE|LOCAL|REMOTE)_\d+)\.md$"
    r"|\.sync-conflict-\d| \([^)]*conflicted copy"
)
"""The Markdown files that editors, merge tools and file sync leave beside the real one."""

_DOCUMENT = lazy_pattern(
    r"(?i)\.(?:md|txt|rst|png|jpe?g|gif|svg|pdf)$|(?:^|/)(?:licen[sc]e|notice|readme|codeowners|\.\w+)$"
)


class Differences(NamedTuple):
    changed: list[str]
    """The events, and the files that people edit, which differ from the last commit."""
    excluded: list[str]
    """The lessons that this repo's own ignore rules, or `--skip-worktree`, keep out."""
    stray: list[str]
    """The new files that are read as lessons, but look like a tool's copy of one."""


def differences(repo: Repo) -> Differences:
    flagged = _flagged(repo)
    assumed = [path for path, (tag, _) in flagged.items() if tag.islower()]
    skipped = {path for path, (tag, _) in flagged.items() if tag in "Ss" and _exists(repo, path)}
    if assumed or skipped:
        with objects.scratch_index(repo) as env:
            shutil.copy2(repo.git_dir / "index", env["GIT_INDEX_FILE"])
            for flag, paths in (
                ("--no-assume-unchanged", assumed),
                ("--no-skip-worktree", skipped),
            ):
                repo.run("update-index", flag, "-z", "--stdin", input=nul_separated(paths), env=env)
            output = repo.run(*_STATUS, env=env)
    else:
        output = repo.run(*_STATUS)
    states = {entry[3:]: entry[:2] for entry in output.split("\0") if is_plain(entry[3:])}
    found = Differences([], [], [])
    for path, state in sorted(states.items()):
        if state == "!!" or (path in skipped and not is_sparse(repo)):
            found.excluded.extend([path] if layout.is_lesson(path) else [])
        elif state == "??" and _STRAY_COPY.search(path.rpartition("/")[2]):
            found.stray.extend([path] if layout.is_lesson(path) else [])
        elif layout.is_hand_editable(path) or layout.is_event(path) or layout.is_generated(path):
            found.changed.append(path)
    return found


def is_sparse(repo: Repo) -> bool:
    return repo.flag("core.sparsecheckout")


def left_out(repo: Repo) -> dict[str, Entry]:
    """The knowledge files that a sparse checkout keeps off the disk."""
    return {path: entry for path, entry in _sparse(repo).items() if not _exists(repo, path)}


def fill_in(repo: Repo) -> None:
    """Check out the knowledge that a sparse checkout left out. Needs the `write` lock.

    A write could otherwise take the path of a lesson that it cannot see, and replace it.
    """
    sparse = _sparse(repo)
    present = {path: entry for path, entry in sparse.items() if _exists(repo, path)}
    try:
        correct_index(repo, present)
        place_again(repo, {path: entry for path, entry in sparse.items() if path not in present})
    except GitError as fault:  # A partial clone must fetch them first.
        raise Blocked(
            f"The files that a sparse checkout left out are needed first, and {fault}"
        ) from None


def _sparse(repo: Repo) -> dict[str, Entry]:
    flagged = _flagged(repo) if is_sparse(repo) else {}
    return {path: e for path, (tag, e) in flagged.items() if tag in "Ss" and e.is_file}


def _flagged(repo: Repo) -> dict[str, tuple[str, Entry]]:
    """The entries that git does not compare with the disk, each with its tag in `ls-files -v`."""
    found = {}
    for line in repo.run("ls-files", "-v", "--stage", "-z", "--", *_KNOWLEDGE).split("\0"):
        if line.startswith(("h", "S", "s")):
            summary, _, path = line.partition("\t")
            tag, mode, blob, _ = summary.split()
            found[path] = (tag, Entry(mode, blob))
    return found


def _exists(repo: Repo, path: str) -> bool:
    return is_confined(repo.root, path) and os.path.isfile(repo.root / path)


def holds_code(root: Path) -> bool:
    """Whether git tracks a file here that is neither knowledge, a document nor a setting."""
    if not is_clone(root):
        return False
    names = Repo(root).attempt("ls-tree", "-z", "--name-only", "HEAD").out.split("\0")
    others = [name for name in names if name[:1] not in ("", ".") and not layout.is_knowledge(name)]
    listed = (
        Repo(root).attempt("ls-tree", "-r", "-z", "--name-only", "HEAD", "--", *others).out
        if others
        else ""
    )
    return any(path and not _DOCUMENT.search(path) for path in listed.split("\0"))
