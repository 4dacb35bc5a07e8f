"""Move the branch, index and work tree to a commit, in a way that a kill cannot break.

The target is recorded first, each file is replaced whole, and the branch moves last. So every
file is always in its old or its new form, and the next run can finish the job.
"""

import hashlib
import os
import shutil
import stat
from collections.abc import Container, Mapping
from contextlib import suppress

from misakanet.files import delete, is_confined, read_json, rename, write_json
from misakanet.model import layout
from misakanet.model.text import one_line
from misakanet.storage.git import objects
from misakanet.storage.git.branches import Branch, knowledge_branch, move
from misakanet.storage.git.file_placement import place
from misakanet.storage.git.locks import index_lock
from misakanet.storage.git.objects import Entry, PathChange, nul_separated
from misakanet.storage.git.repo import Blocked, Repo

_HASH_HERE_BYTES = 4 * 1024 * 1024


class LocalChanges(Blocked):
    """Moving would overwrite changes that are not committed."""

    def __init__(self, paths: list[str]) -> None:
        more = f" and {len(paths) - 3} more" if len(paths) > 3 else ""
        names = one_line(", ".join(paths[:3])) + more
        advice = (
            "Run `misaka sync`"
            if all(map(layout.is_hand_editable, paths))
            else "Commit or undo them"
        )
        super().__init__(f"the update would overwrite uncommitted changes in {names}. {advice}")


def advance(
    repo: Repo, branch: Branch, target: str, on_disk: Container[str] = ()
) -> list[PathChange]:
    """Needs the `write` lock. `on_disk` are paths that `target` took from the work tree."""
    if target == branch.tip:
        return []
    changes = objects.diff(repo, branch.tip, target)
    journal = repo.private / "checkout.json"
    with index_lock(repo):
        to_place = _still_old(repo, branch, [c for c in changes if c.path not in on_disk])
        write_json(journal, {"branch": branch.name, "from": branch.tip, "to": target})
        _apply(repo, changes, to_place)
        move(repo, branch, target)
    delete(journal)
    return changes


def place_again(repo: Repo, entries: Mapping[str, Entry]) -> None:
    """Overwrite files with these versions. Needs the `write` lock."""
    if changes := [PathChange(path, entry, entry) for path, entry in entries.items()]:
        with index_lock(repo):
            _apply(repo, changes, changes)


def correct_index(repo: Repo, entries: Mapping[str, Entry | None]) -> None:
    """Tell git's index of files that already agree with the branch. Needs the `write` lock."""
    if changes := [PathChange(path, entry, entry) for path, entry in entries.items()]:
        with index_lock(repo):
            _apply(repo, changes, [])


def mend_index(repo: Repo) -> None:
    """Rebuild git's index if it was lost or cut short. Needs the `write` lock."""
    index = repo.git_dir / "index"
    with suppress(FileNotFoundError):
        data = index.read_bytes()
        algorithm = repo.settings.get("extensions.objectformat", "sha1")
        size = hashlib.new(algorithm).digest_size
        checksum = hashlib.new(algorithm, data[:-size]).digest()
        if data[-size:] in (checksum, bytes(size)):  # Git can be told to write no checksum.
            return
    with index_lock(repo):
        delete(index)
        if changes := objects.diff(repo, "", repo.resolve("HEAD")):
            absent = [each for each in changes if not os.path.lexists(repo.root / each.path)]
            _apply(repo, changes, absent)


def _apply(repo: Repo, changes: list[PathChange], to_place: list[PathChange]) -> None:
    with objects.scratch_index(repo) as env:
        with suppress(FileNotFoundError):
            shutil.copy2(repo.git_dir / "index", env["GIT_INDEX_FILE"])
        entries = objects.index_info(repo, {change.path: change.new for change in changes})
        repo.run("update-index", "-z", "--index-info", input=entries, env=env)
        impossible = place(repo, to_place, env)
        # Let the index learn the files' times, or each `git status` would read them all again.
        placed = (
            path
            for path, _, new in changes
            if new and new.is_file and path not in impossible and layout.is_knowledge(path)
        )
        repo.attempt("update-index", "-z", "--stdin", input=nul_separated(placed), env=env)
        if impossible:
            # This file system cannot hold them. That must not look like a deletion by hand.
            known = nul_separated(impossible & objects.list_index(repo, env).keys())
            repo.run("update-index", "--skip-worktree", "-z", "--stdin", input=known, env=env)
        with suppress(FileNotFoundError):
            with open(env["GIT_INDEX_FILE"], "rb+") as stream:
                os.fsync(stream.fileno())
            rename(env["GIT_INDEX_FILE"], repo.git_dir / "index")


def finish_interrupted(repo: Repo) -> None:
    """Complete a checkout that was cut short. Needs the `write` lock."""
    journal = repo.private / "checkout.json"
    if not journal.exists():
        return
    plan = read_json(journal, dict[str, str]())
    branch = knowledge_branch(repo)
    if branch.obstacle:
        return
    same_start = (plan.get("branch"), plan.get("from")) == (branch.name, branch.tip)
    if same_start and repo.resolve(f"{plan.get('to')}^{{tree}}"):
        # If someone has edited since, what was placed counts as a hand edit and merges as one.
        with suppress(LocalChanges):
            advance(repo, branch, plan["to"])
    delete(journal)


def _still_old(repo: Repo, branch: Branch, changes: list[PathChange]) -> list[PathChange]:
    """The changes that are not yet on disk. Raises if one would overwrite someone's work."""
    todo, edited = [], []
    for change in changes:
        known = {entry.blob for entry in (change.old, change.new) if entry}
        found = _blob_on_disk(repo, change.path, known)
        if found and found not in known and not layout.is_generated(change.path):
            edited.append(change.path)
        elif (
            not change.new
            or found != change.new.blob
            or (change.old and change.old.mode != change.new.mode)
        ):
            todo.append(change)
    if foreign := {change.path for change in changes if not layout.is_knowledge(change.path)}:
        base = branch.tip or objects.empty_tree(repo)
        staged = objects.parse_raw(repo.run("diff-index", "--cached", *objects.RAW, base, "--"))
        wanted = {change.path: change.new for change in changes}
        # A name that git keeps out of its index looks like a staged deletion.
        edited += [
            c.path for c in staged if c.path in foreign and c.new not in (None, wanted[c.path])
        ]
    if edited:
        raise LocalChanges(sorted(set(edited)))
    return todo


def _blob_on_disk(repo: Repo, path: str, expected: set[str]) -> str:
    """The blob id of the file at `path`. Empty if there is no file."""
    file = repo.root / path
    try:
        status = file.lstat()
    except OSError:
        return ""
    if stat.S_ISDIR(status.st_mode) or not is_confined(repo.root, path):
        return ""
    if stat.S_ISLNK(status.st_mode):
        return objects.blob_id(repo, os.fsencode(os.readlink(file)))
    if status.st_size <= _HASH_HERE_BYTES:
        data = file.read_bytes()
        if (blob := objects.blob_id(repo, data)) in expected:
            return blob
        # It may have been checked out under another rule for line ends than today's.
        for blob, stored in objects.read_blobs(repo, expected, _HASH_HERE_BYTES):
            if stored.replace(b"\r\n", b"\n") == data.replace(b"\r\n", b"\n"):
                return blob
    elif (blob := repo.run("hash-object", "--no-filters", "--", path)) in expected:
        return blob
    return repo.attempt("hash-object", "--", path).out or "unknown"  # With git's filters.
