"""What `status` and `doctor` say about the clone and its remote."""

import re
from collections.abc import Iterator
from pathlib import Path

from misakanet.errors import MisakaError
from misakanet.model import layout
from misakanet.model.lesson import format_time
from misakanet.model.text import one_line
from misakanet.node.clone import namesakes
from misakanet.node.clone.publisher import unshared_notes
from misakanet.node.results import Finding, Status
from misakanet.storage.catalog import Catalog
from misakanet.storage.git.branches import knowledge_branch
from misakanet.storage.git.locks import foreign_locks
from misakanet.storage.git.repo import Repo, is_clone
from misakanet.storage.git.work_tree import Differences, differences, holds_code, left_out
from misakanet.storage.swarm_file import read_swarm, require_writable
from misakanet.sync.remote import Remote
from misakanet.sync.review import Proposal
from misakanet.sync.rewrite import RemoteMemory

_OLDEST_GIT = (2, 34)


def status(catalog: Catalog, node: str, with_edits: bool = True) -> Status:
    root, kinds = catalog.root, catalog.live_counts()
    pending = sum(case.pending for case in catalog.cases())
    counts = (kinds["lesson"], kinds["reference"], kinds["skill"], pending)
    summary = Status(node, str(root), read_swarm(root).name, *counts)
    if not is_clone(root):
        return summary
    repo = Repo(root)
    branch = knowledge_branch(repo)
    remote, synced = Remote(repo, branch.name, 0), repo.last_sync()
    obstacle, review = branch.obstacle or _sparseness(repo), _review(repo)
    summary = summary._replace(
        remote=remote.url or None,
        branch=branch.name,
        undelivered=RemoteMemory(repo, remote).undelivered(branch.tip) if remote.name else 0,
        uncommitted=_uncommitted(differences(repo)) if with_edits else (),
        obstacle=obstacle or review,
        last_sync=format_time(synced) if synced else None,
    )
    summary.in_review = bool(review) and not obstacle
    return summary


def _uncommitted(found: Differences) -> tuple[str, ...]:
    return tuple(path for path in found.changed if not layout.is_generated(path))


def _review(repo: Repo) -> str:
    proposal = Proposal.of(repo)
    return proposal.waiting if proposal.held else ""


def _sparseness(repo: Repo) -> str:
    if missing := len(left_out(repo)):
        return (
            f"a sparse checkout leaves out files that search needs: {missing}. Run `misaka sync`, "
            f"or for good `git sparse-checkout add {' '.join(layout.FOLDERS)}`"
        )
    return ""


def check_name(root: Path, node: str) -> list[Finding]:
    warning = namesakes.warning(Repo(root), node) if is_clone(root) else ""
    return [Finding("warning", "name", warning)] if warning else []


def check_clone(root: Path, timeout: float) -> list[Finding]:
    findings: list[Finding] = []
    try:
        findings.extend(_check_clone(root, timeout))
    except MisakaError as error:
        findings.append(Finding("error", "git", str(error).removesuffix(" Run `misaka doctor`.")))
    return findings


def _check_clone(root: Path, timeout: float) -> Iterator[Finding]:
    version = Repo(Path(root.anchor)).run("version")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        yield Finding("error", "git", f"{version} is too old. Install 2.34 or later.")
    else:
        yield Finding("ok", "git", version)
    swarm = read_swarm(root)
    if swarm.problem:
        yield Finding("warning", "format", f"swarm.yaml is damaged: {swarm.problem}. Correct it.")
    try:
        require_writable(swarm)
    except MisakaError as error:
        yield Finding("error", "format", str(error))
    if not is_clone(root):
        yield Finding("ok", "repo", f"{root} is not a git repo yet. The first write makes it one.")
        return

    repo = Repo(root)
    branch = knowledge_branch(repo)
    if branch.obstacle:
        yield Finding("warning", "repo", f"Nothing can be shared: {branch.obstacle}.")
    else:
        yield Finding("ok", "repo", f"{root}, on {branch.name}")
    for lock in foreign_locks(repo):
        yield Finding("warning", "lock", f"{lock} exists. If no git command is running, delete it.")
    if holds_code(root):
        yield Finding(
            "ok", "repo", "It holds code, so only your own commands bring in new lessons."
        )
    if sparse := _sparseness(repo):
        yield Finding("warning", "repo", f"In this clone, {sparse}.")
    found = differences(repo)
    for note in unshared_notes(found.excluded, found.stray):
        yield Finding("warning", "edits", note)
    if edited := _uncommitted(found):
        names = one_line(", ".join(edited[:20]), 200)
        yield Finding("warning", "edits", f"Not yet committed: {names}. Run `misaka sync`.")
    remote = Remote(repo, branch.name, timeout)
    if not remote.name:
        yield Finding("ok", "remote", "none. To share, run `misaka init --remote URL`.")
        return
    try:
        remote.default_branch()
        yield Finding("ok", "remote", f"{remote.url} answers")
    except MisakaError as error:
        yield Finding("error", "remote", f"{error}.")
    if review := _review(repo):
        yield Finding("warning", "delivery", f"Some work is not shared yet: {review}.")
    elif waiting := RemoteMemory(repo, remote).undelivered(branch.tip):
        yield Finding(
            "warning", "delivery", f"Commits not yet shared: {waiting}. Run `misaka sync`."
        )
