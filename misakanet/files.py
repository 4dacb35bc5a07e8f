"""Reading and writing single files, so that a crash never leaves half of one."""

import errno
import json
import os
import re
import shutil
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from misakanet.errors import InvalidInput
from misakanet.model.text import decode

T = TypeVar("T")

_DEEPEST = 100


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
        os.replace(temporary, path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def move_whole(source: Path, target: Path) -> None:
    """Put a file in place in one step, also from another disk."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.replace(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        near = target.parent / temporary_name()
        try:
            shutil.move(source, near)
            os.replace(near, target)
        finally:
            near.unlink(missing_ok=True)


def remove(path: Path) -> None:
    """Delete a file or folder of our own, as far as possible."""
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def read_json(path: Path, default: T) -> T:
    """Our own state file, or `default` if it is absent, damaged or of another type."""
    try:
        value = json.loads(path.read_bytes())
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
