"""What `doctor` says about secrets that are already in the repo's files or in its history."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from misakanet.files import is_confined
from misakanet.model import layout, limits
from misakanet.model.text import decode, one_line
from misakanet.node.results import Finding
from misakanet.redaction.false_alarms import LINE_MARK, declared, fingerprint
from misakanet.redaction.redact import Secret, find_secrets, redact
from misakanet.storage.git import objects
from misakanet.storage.git.gate import secrets_in
from misakanet.storage.git.repo import GitError, Repo, is_clone

_LISTED = 20
_REVOKE = "Revoke it if it was shared"
_PURGE = (
    "To purge it too, rewrite the remote's history with git filter-repo, and run "
    "`misaka sync --accept-rewrite` on each node."
)


class _Old(NamedTuple):
    """A secret that is in no file today."""

    secret: Secret
    path: str
    """Empty for a commit's message."""
    object_id: str


def check_secrets(root: Path) -> list[Finding]:
    """Rules get better, so this finds what earlier ones let through. It never prints a value."""
    messages: list[str] = []
    settled: set[str] = set()
    repo, current = Repo(root), set[str]()
    for path, data in _files(root):
        if is_clone(root):
            current.add(objects.blob_id(repo, data))
        found = secrets_in(path, data)
        messages += (
            f"{_shown(path)} has a secret in its name ({each.kind}). {_REVOKE}, and rename it."
            for each in find_secrets(path)[:1]
        )
        settled |= {fingerprint(each.value) for each in found} | declared(decode(data))
        if found:
            messages.append(_in_file(path, found))
    listed = _shortened(messages, len(messages), "files hold secrets. Mend these, and run it again")
    try:
        old = _only_in_history(repo, current, settled) if is_clone(root) else []
        described = [_in_history(repo, each) for each in old[:_LISTED]]
        listed += _shortened(described, len(old), "secrets are in the history")
    except GitError as error:
        listed.append(f"The history was not searched: {error}")
    if not listed:
        return [Finding("ok", "secrets", "none found in the files or their history")]
    return [Finding("warning", "secrets", message) for message in listed]


def _shortened(messages: list[str], total: int, what: str) -> list[str]:
    return messages[:_LISTED] + [f"{total - _LISTED} more {what}."] * (total > _LISTED)


def _is_searched(path: str) -> bool:
    """Generated pages only repeat the lessons."""
    return layout.is_hand_editable(path) or layout.is_event(path)


def _files(root: Path) -> Iterator[tuple[str, bytes]]:
    inside = (file for folder in layout.FOLDERS for file in (root / folder).rglob("*"))
    for file in sorted([*inside, *(root / name for name in layout.FILES)]):
        path = file.relative_to(root).as_posix()
        if _is_searched(path) and not file.is_symlink() and is_confined(root, path):
            try:
                if file.is_file() and file.stat().st_size <= limits.LESSON_BYTES:
                    yield path, file.read_bytes()
            except OSError:
                continue  # The check of the lessons names the files that cannot be read.


def _only_in_history(repo: Repo, current: set[str], settled: set[str]) -> list[_Old]:
    if not repo.resolve("HEAD"):
        return []
    listing = repo.run("rev-list", "--objects", "HEAD", "--remotes")
    entries = (line.partition(" ") for line in listing.split("\n"))
    paths = {blob: path for blob, _, path in entries if _is_searched(path) and blob not in current}
    old = [
        _Old(secret, paths[blob], blob)
        for blob, data in objects.read_blobs(repo, paths, limits.LESSON_BYTES)
        for secret in secrets_in(paths[blob], data)
    ]
    log = repo.run("log", "-z", "--no-notes", "--no-show-signature", "--format=%h %B", "HEAD")
    for commit, _, message in (entry.partition(" ") for entry in log.split("\0")):
        old += (_Old(secret, "", commit) for secret in find_secrets(message))
    distinct = {fingerprint(each.secret.value): each for each in reversed(old)}
    return [each for key, each in reversed(distinct.items()) if key not in settled]


def _in_file(path: str, found: list[Secret]) -> str:
    name = _shown(path)
    others = ", ".join(f"line {each.line} ({each.kind})" for each in found[1:6])
    more = f" So does {others}{' and more' * (len(found) > 6)}." if others else ""
    lead = f"{name}:{found[0].line} holds a secret ({found[0].kind}).{more} {_REVOKE}"
    if layout.is_event(path):
        return f"{lead}. An event cannot be edited. {_PURGE}"
    return (
        f"{lead}, take it out of the file, and run `misaka sync`. "
        f"If it is none, put {LINE_MARK} on its line."
    )


def _in_history(repo: Repo, old: _Old) -> str:
    where = f"The message of commit {old.object_id}"
    if old.path:
        search = ("log", "--no-show-signature", "--format=%h", f"--find-object={old.object_id}")
        commits = repo.attempt(*search, "HEAD", "--remotes").out.split()
        at = f"commit {commits[-1]}" if commits else "an earlier commit"
        where = f"In {at}, {_shown(old.path)}:{old.secret.line}"
    return f"{where} holds a secret ({old.secret.kind}). {_REVOKE}, as every clone has it. {_PURGE}"


def _shown(path: str) -> str:
    return one_line(redact(path)[0])
