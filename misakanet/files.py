"""Reading and writing single files, so that a crash never leaves half of one."""

import errno
import json
import os
import re
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from misakanet.errors import InvalidInput
from misakanet.model.text import decode

T = TypeVar("T")

_DEEPEST = 100
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.4) if sys.platform == "win32" else ()


def patiently(action: Callable[[], T]) -> T:
    """Windows denies access to a file while a reader or a virus scanner has it open, so retry."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


def rename(source: str | Path, target: Path) -> None:
    """Move a file or folder on one disk, over any file that is there."""
    _allow_deletion(target)
    patiently(lambda: os.replace(source, target))


def delete(path: Path) -> None:
    """Delete a file, if it is there."""
    _allow_deletion(path)
    patiently(lambda: path.unlink(missing_ok=True))


def _allow_deletion(path: str | Path) -> None:
    """Windows will not delete or replace a read-only file, and git's objects are all read-only."""
    if sys.platform == "win32":
        with suppress(OSError):
            mode = os.lstat(path).st_mode
            if stat.S_ISREG(mode) and not mode & stat.S_IWRITE:
                os.chmod(path, stat.S_IWRITE)


def temporary_name() -> str:
    return f".misaka-{os.urandom(6).hex()}.tmp"


def is_temporary(name: str) -> bool:
    return bool(re.fullmatch(r"\.misaka-[0-9a-f]{12}\.tmp", name))


def write_atomic(
    path: Path, data: str | bytes, mode: int | None = None, *, durable: bool = True
) -> None:
    """Replace `path` whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.parent / temporary_name()
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        with open(os.open(temporary, flags, 0o666 if mode is None else mode), "wb") as stream:
            stream.write(data.encode() if isinstance(data, str) else data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        rename(temporary, path)
    except BaseException:
        delete(temporary)
        raise


def move_whole(source: Path, target: Path) -> None:
    """Put a file in place in one step, also from another disk."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        import shutil

        near = target.parent / temporary_name()
        try:
            shutil.move(source, near)
            rename(near, target)
        finally:
            delete(near)


def remove(path: Path) -> None:
    """Delete a file or folder of our own, as far as possible."""
    import shutil

    shutil.rmtree(path, ignore_errors=True)
    if sys.platform == "win32" and os.path.lexists(path):
        _allow_deletion(path)
        for folder, _, names in () if path.is_symlink() else os.walk(path):
            for name in names:
                _allow_deletion(os.path.join(folder, name))
        shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def read_json(path: Path, default: T) -> T:
    """Our own state file, or `default` if it is absent, damaged or of another type."""
    try:
        value = json.loads(patiently(path.read_bytes))
    except (OSError, ValueError, RecursionError):
        return default
    return value if isinstance(value, type(default)) else default


def write_json(path: Path, value: Any, mode: int | None = None) -> None:
    write_atomic(path, json.dumps(value, indent=1) + "\n", mode)


def read_text(path: str | os.PathLike[str], limit: int) -> str:
    """A user's file as text, however it was saved. Refuses one past `limit` bytes."""
    try:
        with open(path, "rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            data = stream.read((size if 0 < size < limit else limit) + 1)
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > limit:
        raise InvalidInput(f"{path} is over the limit of {size_text(limit)}. Shorten or split it.")
    return decode(data)


def size_text(size: int) -> str:
    return f"{size // 2**20} MB" if size >= 2**20 else f"{size // 1024} KB"


def is_plain(relative: str) -> bool:
    """False for a path that climbs, enters `.git` or is absurdly deep. A tree can hold any."""
    parts = relative.lower().split("/")
    if sys.platform == "win32":
        from misakanet.model.slug import fits_windows

        # There a backslash or a drive leads out of the repo, and `git~1` is `.git`.
        if "git~1" in parts or not all(map(fits_windows, parts)):
            return False
    return len(parts) <= _DEEPEST and not {"", ".", "..", ".git"}.intersection(parts)


def is_confined(root: Path, relative: str) -> bool:
    """Whether a write to `relative` stays inside `root`: each parent is a real folder or absent.

    Another node can push a symlink, or a file where a folder is expected.
    """
    if not is_plain(relative):
        return False
    folder = str(root)
    for part in relative.split("/")[:-1]:
        folder = os.path.join(folder, part)
        try:
            if not stat.S_ISDIR(os.lstat(folder).st_mode):
                return False
        except FileNotFoundError:
            return True
        except OSError:
            return False
    return True
