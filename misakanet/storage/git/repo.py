"""Run the user's own git, without ever prompting or hanging."""

import hmac
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from misakanet.errors import MisakaError
from misakanet.files import remove, rename, temporary_name
from misakanet.model import layout
from misakanet.storage.git.messages import summary
from misakanet.storage.git.object_reader import GitObject, ObjectReader, PlainCommit, plain_commit
from misakanet.storage.git.program import start_git
from misakanet.storage.git.waiting import output_of

TIMED_OUT = 124
SIGNING_ADVICE = "Check user.signingKey, and unlock that key in ssh-agent or gpg-agent"

_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
}
_OPTIONS = (
    *("-c", "core.quotepath=false"),
    *("-c", "core.fsync=committed"),
    *("-c", "core.fsyncMethod=batch"),
    *("-c", "core.filesRefLockTimeout=1000"),
    *("-c", "core.longpaths=true"),
    *("-c", "core.safecrlf=false"),
    *("-c", "core.ignoreStat=false"),
    # In a sparse index, `update-index --index-info` repeats the entries that it should replace.
    *("-c", "index.sparse=false"),
    *("-c", "log.showSignature=false"),
    *("-c", "color.ui=false"),
)
_USUAL_BYTES = 1024 * 1024
_NO_ROOM = re.compile("No space left|quota exceeded|File too large|Out of diskspace")


class GitError(MisakaError):
    """A local git command failed."""


class Blocked(MisakaError):
    """The clone cannot take a commit or a checkout right now. Nothing was lost."""


class SigningFailed(Blocked):
    """The user's git wants commits signed, and its signer failed or waits for a person."""


class Result(NamedTuple):
    code: int
    data: bytes
    err: str
    culprit: str = ""
    """The hook or signer that made it fail, as `trace.culprit` names it."""

    @property
    def out(self) -> str:
        return self.data.decode("utf-8", "surrogateescape").rstrip("\n")

    @property
    def reason(self) -> str:
        """What git said, on one line, without progress chatter or credentials."""
        return summary(self.err) or f"git exited with {self.code}"

    @property
    def disk_is_full(self) -> bool:
        """This machine's, not the remote's."""
        ours = (line for line in self.err.split("\n") if "remote" not in line.partition(":")[0])
        return any(map(_NO_ROOM.search, ours))


def is_clone(root: Path) -> bool:
    return (root / ".git" / "HEAD").exists() or (root / ".git").is_file()


class Repo:
    """One clone. `root` is the top of its work tree."""

    def __init__(self, root: Path, signer_timeout: float = 30.0, mark_key: bytes = b"") -> None:
        self.root = root
        self.signer_timeout = signer_timeout
        self.mark_key = mark_key
        self.signing_fault = ""
        """Why the signer failed. It is not asked again, so a command waits for it only once."""
        self._merge_bases: dict[tuple[str, ...], list[str]] = {}
        self._reader: ObjectReader | None = None
        self.unwritten: dict[str, GitObject] | None = None
        """Inside `objects.written_together`, the new objects that git does not have yet."""

    def create(self, marker: str = "", object_format: str = "") -> None:
        """`git init`. It is built aside and renamed in, so it is never half made.

        `marker` names an empty file that it has in `private` from the start.
        """
        aside = self.root / temporary_name()
        aside.mkdir(parents=True)
        try:
            env = {"GIT_DIR": str(aside / ".git"), "GIT_WORK_TREE": str(aside)}
            chosen = [f"--object-format={object_format}"] if object_format else []
            self.run("init", "--quiet", "--initial-branch=main", *chosen, env=env)
            if sys.platform == "win32":  # So that the user's own git can read the clone too.
                self.run("config", "core.longpaths", "true", env=env)
            if marker:
                (aside / ".git" / layout.PRIVATE).mkdir()
                (aside / ".git" / layout.PRIVATE / marker).touch()
            rename(aside / ".git", self.root / ".git")
        except (OSError, GitError):
            if not is_clone(self.root):  # Otherwise another process was first.
                raise
        finally:
            remove(aside)

    def attempt(
        self, *args: str, input: str | bytes | None = None, env: Mapping[str, str] | None = None
    ) -> Result:
        """Run a local command, whatever its exit code."""
        data = input.encode("utf-8", "surrogateescape") if isinstance(input, str) else input
        with self._start(args, env) as process:
            try:
                out, err = process.communicate(data)
            except BaseException:
                process.terminate()
                raise
        return Result(process.returncode, out, err.decode("utf-8", "replace"))

    def run(
        self, *args: str, input: str | bytes | None = None, env: Mapping[str, str] | None = None
    ) -> str:
        return self.checked(self.attempt(*args, input=input, env=env)).out

    def checked(self, result: Result) -> Result:
        if result.code:
            advice = "Free some space" if result.disk_is_full else "Run `misaka doctor`"
            raise GitError(f"git failed in {self.root}: {result.reason}. {advice}.")
        return result

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Within it, one git process serves every `read`. It is for one thread, and may nest."""
        if self._reader:
            yield
            return
        command = ("cat-file", "--batch")
        self._reader = ObjectReader(lambda: self._start(command, None, stderr=subprocess.DEVNULL))
        try:
            yield
        finally:
            reader, self._reader = self._reader, None
            reader.close()

    @property
    def is_reading(self) -> bool:
        """Whether a `read` costs no process."""
        return self._reader is not None

    def read(self, name: str, limit: int | None = None) -> GitObject | None:
        """The object that `name` stands for, with `limit` bytes at most. None if git finds none."""
        new = self.unwritten or {}
        if (found := new.get(name.removesuffix("^{tree}"))) and (
            found.kind == "tree" or name == found.id
        ):
            return found._replace(data=found.data[:limit])
        with self.reading():
            assert self._reader
            return self._reader.read(name, limit)

    def plain_commit(self, commit: str) -> PlainCommit | None:
        """The usual kind of commit, if it can be read without a process. Else ask git."""
        if not self.is_reading or (self.common_dir / "shallow").exists():
            return None
        return plain_commit(self.read(commit, _USUAL_BYTES))

    def network(
        self, *args: str, timeout: float, env: Mapping[str, str] | None = None, input: str = ""
    ) -> Result:
        """Run a command that waits on a remote or a signer, for `timeout` silent seconds at most.

        It gets a session of its own: ssh then has no terminal to prompt on, its helpers can be
        ended with it, and killing us does not make it leave a lock file.
        """
        # So that git also gives up by itself, if we are killed while it waits.
        stalled = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": f"{timeout + 5:.0f}"}
        if self._reader and sys.platform == "win32":
            self._reader.close()  # Git's housekeeping could not delete a pack that it has open.
        process = self._start(args, {**stalled, **(env or {})}, start_new_session=True)
        said = output_of(process, input.encode("utf-8", "surrogateescape"), timeout)
        if said is None:
            return Result(TIMED_OUT, b"", f"no answer within {timeout:g} seconds")
        return Result(process.returncode, said[0], said[1].decode("utf-8", "replace"))

    def _start(
        self, args: tuple[str, ...], env: Mapping[str, str] | None, **popen: Any
    ) -> "subprocess.Popen[bytes]":
        variables = {**_ENVIRONMENT, **self._own_paths(), **(env or {})}
        try:
            return start_git(["-C", str(self.root), *_OPTIONS, *args], variables, **popen)
        except (FileNotFoundError, PermissionError):
            raise GitError("git was not found. Install git 2.34 or later and retry.") from None

    def _own_paths(self) -> dict[str, str]:
        """Inside another repo's git hook, these variables would point us at that repo."""
        own = {
            "GIT_DIR": self.git_dir,
            "GIT_WORK_TREE": self.root,
            "GIT_INDEX_FILE": self.git_dir / "index",
        }
        return {name: str(path) for name, path in own.items() if name in os.environ}

    @cached_property
    def git_dir(self) -> Path:
        marker = self.root / ".git"
        if marker.is_file():
            return self.root / marker.read_text("utf-8").removeprefix("gitdir:").strip()
        return marker

    @cached_property
    def common_dir(self) -> Path:
        """Where the refs are. It differs from `git_dir` in a linked work tree."""
        pointer = self.git_dir / "commondir"
        return (
            self.git_dir / pointer.read_text("utf-8").strip() if pointer.exists() else self.git_dir
        )

    @property
    def private(self) -> Path:
        """Our own locks, journals and scratch files."""
        return self.git_dir / layout.PRIVATE

    def note_sync(self) -> None:
        with suppress(OSError):
            (self.private / "synced").touch()

    def last_sync(self) -> datetime | None:
        with suppress(OSError):
            return datetime.fromtimestamp((self.private / "synced").stat().st_mtime, UTC)
        return None

    def scratch(self) -> Path:
        """An unused path for a temporary file or folder."""
        folder = self.private / "tmp"
        folder.mkdir(parents=True, exist_ok=True)
        return folder / os.urandom(8).hex()

    @cached_property
    def settings(self) -> dict[str, str]:
        entries = self.run("config", "--list", "-z").split("\0")
        pairs = (entry.partition("\n") for entry in entries)
        return {key: value if has_value else "true" for key, has_value, value in pairs}

    def flag(self, key: str) -> bool:
        """A boolean of git's config. `key` is in lower case."""
        return self.settings.get(key, "").lower() not in ("", "false", "no", "off", "0")

    def resolve(self, name: str) -> str:
        """The object id that `name` stands for, or an empty string."""
        if self.is_reading and (found := self.read(name, _USUAL_BYTES)):
            return found.id
        return self.attempt("rev-parse", "--verify", "--quiet", name).out

    def is_ancestor(self, older: str, newer: str) -> bool:
        if older == newer or self._is_parent(older, newer):
            return True
        return not self.attempt("merge-base", "--is-ancestor", older, newer).code

    def _is_parent(self, older: str, newer: str) -> bool:
        commit = self.plain_commit(newer)
        return commit is not None and commit.parent == older

    def merge_bases(self, first: str, *others: str) -> list[str]:
        """Takes commit ids. The answer is sorted, since git's order is by date."""
        key = tuple(sorted((first, *others))) if len(others) == 1 else (first, *others)
        if key not in self._merge_bases:
            pairs = (key, key[::-1]) if len(key) == 2 else ()
            bases = [older for older, newer in pairs if self._is_parent(older, newer)]
            bases = bases or self.attempt("merge-base", "--all", *key).out.split()
            self._merge_bases[key] = sorted(bases)
        return self._merge_bases[key]

    def mark(self, tree: str) -> str:
        """What this machine writes in a commit of `tree`, to know it again as its own."""
        return hmac.new(self.mark_key, tree.encode(), "sha256").hexdigest()[:8]

    def commit_tree(
        self,
        tree: str,
        parents: list[str],
        message: str,
        node: str,
        sign: bool = True,
        skips_ci: bool = True,
    ) -> str:
        """Make a commit object, which is signed if the user's git says so and `sign` allows it."""
        links = [arg for parent in parents if parent for arg in ("-p", parent)]
        mark = f"Mark: {self.mark(tree)}\n" if self.mark_key else ""
        message += "\n\n[skip ci]" * skips_ci
        text, env = f"{message}\n\nNode: {node}\n{mark}", self._stand_in_identity(node)
        if not (sign and self.flag("commit.gpgsign")):
            return self.run("commit-tree", tree, *links, input=text, env=env)
        if not self.signing_fault:
            command = ("commit-tree", "-S", tree, *links)
            result = self.network(*command, timeout=self.signer_timeout, env=env, input=text)
            if not result.code or result.disk_is_full:
                return self.checked(result).out
            self.signing_fault = result.reason
        raise SigningFailed(
            f"git could not sign a commit, as commit.gpgSign asks: {self.signing_fault}. "
            + SIGNING_ADVICE
        )

    def _stand_in_identity(self, node: str) -> dict[str, str]:
        """Where git has no identity set, the node's name stands in."""
        name = re.sub(r"[^\w.-]+", "-", node).strip(".-") or "node"
        return {
            variable: value
            for key, value in {"name": name, "email": f"{name}@misaka.invalid"}.items()
            for role in ("author", "committer")
            if not os.environ.get(variable := f"GIT_{role}_{key}".upper())
            and not any(self.settings.get(f"{section}.{key}") for section in ("user", role))
        }
