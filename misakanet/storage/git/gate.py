"""The one gate that every commit and every push passes: no secrets, nothing oversized."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from misakanet.errors import InvalidInput
from misakanet.model import layout, limits
from misakanet.model.structured import load_json
from misakanet.model.text import decode, one_line
from misakanet.redaction.false_alarms import LINE_MARK, declared, fingerprint, listed
from misakanet.redaction.fields import secrets_in_fields
from misakanet.redaction.redact import Secret, find_secrets, redact
from misakanet.storage.git import objects
from misakanet.storage.git.repo import Repo


class Held(NamedTuple):
    """A change that was kept out of a commit or a push."""

    path: str
    line: int
    reason: str

    def __str__(self) -> str:
        where = f"{self.path}:{self.line}" if self.line else self.path
        return f"{one_line(redact(where)[0])} {self.reason}"

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def objection(path: str, data: bytes, published: bytes = b"") -> Held | None:
    """Why this file may not be shared. Secrets that `published` already holds are past saving."""
    return _objection(path, data, published, lambda _: False)


def objection_since(repo: Repo, revision: str, path: str, data: bytes) -> Held | None:
    """As `objection`, but for the secrets that any file of that commit holds.

    A move or a merge gives published text a new path, and that must not stop a sync.
    """
    found = objection(path, data)
    if not (found and revision):
        return found
    published = objects.read_file_at(repo, revision, path, limits.LESSON_BYTES)
    return _objection(path, data, published, lambda secret: _is_in(repo, revision, secret))


def secrets_in(path: str, data: bytes) -> list[Secret]:
    """The secrets in a file, without the false alarms that it declares."""
    text = decode(data)
    found = None
    if layout.is_event(path):
        # An event is judged as the strings that were redacted, not as their JSON escapes.
        with suppress(InvalidInput):
            event = load_json(text)
            found = secrets_in_fields(event)
            kept = listed(event) if isinstance(event, dict) else set()
    if found is None:
        found = find_secrets(text)
        kept = declared(text) if found else set()
    return [secret for secret in found if fingerprint(secret.value) not in kept]


def _objection(
    path: str, data: bytes, published: bytes, is_known: Callable[[Secret], bool]
) -> Held | None:
    if len(data) > limits.LESSON_BYTES and not layout.is_generated(path):
        return Held(path, 0, "is over 1 MB. Shorten or split it")
    if not published and (named := find_secrets(path)):
        return Held(path, 0, f"has a secret in its name ({named[0].kind}). Rename it")
    found = secrets_in(path, data)
    known = {secret.value for secret in secrets_in(path, published)} if found else set()
    for secret in found:
        if secret.value not in known and not is_known(secret):
            mark = (
                "" if layout.is_event(path) else f", or put {LINE_MARK} on its line if it is none"
            )
            return Held(path, secret.line, f"holds a secret ({secret.kind}). Remove it{mark}")
        known.add(secret.value)
    return None


def _is_in(repo: Repo, revision: str, secret: Secret) -> bool:
    # On stdin, since other users of the machine can read a command's arguments.
    line = max(secret.value.split("\n"), key=len)
    search = ("grep", "-lzF", "--no-color", "-f", "-", revision, "--", *layout.FOLDERS)
    names = repo.attempt(*search, input=f"{line}\n").out.split("\0")
    for path in (name.removeprefix(f"{revision}:") for name in names if name):
        data = objects.read_file_at(repo, revision, path, limits.LESSON_BYTES)
        if any(each.value == secret.value for each in secrets_in(path, data)):
            return True
    return False
