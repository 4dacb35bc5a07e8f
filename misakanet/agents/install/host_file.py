"""Read and write another program's file, keeping its bytes, mode and symlink."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from misakanet.errors import InvalidInput
from misakanet.files import size_text, write_atomic

MAX_BYTES = 64 * 1024 * 1024


@dataclass(frozen=True)
class HostFile:
    path: Path
    """The real file, behind any symlink."""
    text: str = ""
    bom: str = ""
    mode: int | None = None

    @property
    def exists(self) -> bool:
        return self.mode is not None

    def check_writable(self) -> None:
        folder = next(parent for parent in self.path.parents if parent.exists())
        if not os.access(folder, os.W_OK) or (self.exists and not os.access(self.path, os.W_OK)):
            raise InvalidInput("it is read-only")

    def write(self, text: str | None) -> None:
        """Replace the file, or delete it if `text` is None."""
        if text is None:
            self.path.unlink(missing_ok=True)
            return
        write_atomic(self.path, (self.bom + text).encode("utf-8", "surrogateescape"), self.mode)
        if self.mode is not None:
            self.path.chmod(self.mode)


def read_host_file(path: Path) -> HostFile:
    real = Path(os.path.realpath(path))
    try:
        status = real.stat()
    except FileNotFoundError:
        return HostFile(real)
    if not stat.S_ISREG(status.st_mode):
        raise InvalidInput("it is not a file")
    if status.st_size > MAX_BYTES:
        raise InvalidInput(f"it is over {size_text(MAX_BYTES)}")
    data = real.read_bytes()
    if b"\0" in data:
        raise InvalidInput("it is not saved as UTF-8")
    # Bytes of any other encoding pass through unchanged.
    whole = data.decode("utf-8", "surrogateescape")
    text = whole.removeprefix("\ufeff")
    return HostFile(real, text, whole[: len(whole) - len(text)], stat.S_IMODE(status.st_mode))


@contextmanager
def refusing(path: Path) -> Iterator[None]:
    """Turn a reason why `path` cannot be used into a full message."""
    try:
        yield
    except (InvalidInput, OSError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise InvalidInput(f"Cannot use {path}: {reason}. Correct that and retry.") from None
