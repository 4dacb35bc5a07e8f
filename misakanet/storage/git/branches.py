"""Which branch holds the knowledge, and whether the clone is free to move it."""

import glob
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from misakanet.storage.git.dead_locks import run_locking
from misakanet.storage.git.repo import Blocked, Repo

USUAL_NAMES = ("main", "master")
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class Branch(NamedTuple):
    name: str
    tip: str
    """Empty before the first commit."""
    obstacle: str
    """Why it cannot be moved now, if so."""

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.name}"


def remote_name(repo: Repo) -> str:
    """`origin`, or the only remote. Empty for a local store."""
    names = [
        key[7:-4] for key in repo.settings if key.startswith("remote.") and key.endswith(".url")
    ]
    return "origin" if "origin" in names else names[0] if len(names) == 1 else ""


def chosen_branch(repo: Repo) -> str:
    """What `misaka.branch` in git's config names. `init` and `join` set it too."""
    return repo.settings.get("misaka.branch", "").removeprefix("refs/heads/")


def knowledge_branch(repo: Repo) -> Branch:
    """`misaka.branch` in git's config, else the remote's default, else main or master."""
    remote_head = f"refs/remotes/{remote_name(repo) or 'origin'}/HEAD"
    if repo.is_reading and (usual_case := _plainly_free(repo, remote_head)):
        return usual_case
    layout = "--format=%(refname)%00%(objectname)%00%(symref)%00%(HEAD)"
    rows = [
        row.split("\0")
        for row in repo.run("for-each-ref", layout, "refs/heads", remote_head).split("\n")
        if row
    ]
    tips = {ref.removeprefix("refs/heads/"): tip for ref, tip, _, _ in rows}
    current = next((row[0] for row in rows if row[3] == "*"), "")
    current = (current or repo.attempt("symbolic-ref", "--quiet", "HEAD").out).removeprefix(
        "refs/heads/"
    )
    default = next(
        (row[2].removeprefix(remote_head[:-4]) for row in rows if row[0] == remote_head), ""
    )
    usual = (current,) if current in USUAL_NAMES else USUAL_NAMES
    name = chosen_branch(repo)
    # A clone's master that was renamed to main, or the reverse, is still the chosen branch.
    if not name or (name in USUAL_NAMES and name not in (*tips, current)):
        candidates = (default, *usual, current)
        name = next((e for e in candidates if e and (e in tips or e == current)), "main")

    obstacle = ""
    if operation := unfinished_operation(repo):
        obstacle = (
            f"a git {operation} is unfinished in {repo.root}. "
            f"Finish it, or drop it with `git {operation} --abort`"
        )
    elif name != current:
        where = f"branch {current}" if current else "a detached commit"
        advice = f"Run `git switch {name}` when you are done"
        if name not in tips and name == chosen_branch(repo):
            advice = (
                f"Run `git switch {name}`, or `git switch -c {name}` if the remote lacks it too. "
                "`git config misaka.branch NAME` chooses another"
            )
        obstacle = f"{where} is checked out, not {name}. {advice}"
    return Branch(name, tips.get(name, ""), obstacle)


def _plainly_free(repo: Repo, remote_head: str) -> Branch | None:
    """The usual case, told without a process: it is checked out, and nothing is unfinished."""
    current = _pointer(repo.git_dir / "HEAD")
    name = current.removeprefix("refs/heads/")
    if chosen := chosen_branch(repo):
        is_ours = name == chosen
    else:
        default = repo.common_dir / remote_head
        agrees = not os.path.lexists(default) or _pointer(default) == remote_head[:-4] + name
        is_ours = name in USUAL_NAMES and agrees
    if is_ours and not unfinished_operation(repo) and (tip := repo.resolve(current)):
        return Branch(name, tip, "")
    return None


def _pointer(file: Path) -> str:
    """The ref that a symbolic ref's file names. With reftable, HEAD's file names no real one."""
    with suppress(OSError):
        if (data := file.read_bytes()).startswith(b"ref: "):
            return data[5:].rstrip(b"\n").decode("utf-8", "surrogateescape")
    return ""


def movable_branch(repo: Repo) -> Branch:
    branch = knowledge_branch(repo)
    if branch.obstacle:
        raise Blocked(branch.obstacle)
    return branch


def unfinished_operation(repo: Repo) -> str:
    return next((name for file, name in _UNFINISHED.items() if (repo.git_dir / file).exists()), "")


def move(repo: Repo, branch: Branch, target: str) -> None:
    """Move the branch if it is still where we saw it. Needs the `write` lock."""
    locks = [glob.escape(f"{branch.ref}.lock"), "HEAD.lock", "reftable/tables.list.lock"]
    command = ("update-ref", "-m", "misaka", branch.ref, target, branch.tip)
    result = run_locking(repo, "write", {repo.git_dir: locks, repo.common_dir: locks}, *command)
    if result.code:
        # Git's advice follows the first sentence, which names the lock file.
        raise Blocked(result.reason.partition("; Another git process")[0].rstrip("."))
