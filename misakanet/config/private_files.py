"""The owner-only folder that holds tokens, secrets and the audit log."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from misakanet.config import state_dir
from misakanet.errors import MisakaError

OWNER_ONLY = 0o600


def private_file(name: str) -> Path:
    return state_dir() / "master" / name


@contextmanager
def changing(path: Path) -> Iterator[None]:
    """Hold a private file's lock: the hub and the CLI change these files at the same time."""
    from filelock import FileLock, Timeout

    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(f"{path}.lock", timeout=30, mode=OWNER_ONLY):
            yield
    except Timeout:
        raise MisakaError(f"Another process is holding {path}. Try again.") from None
    except OSError as error:
        raise MisakaError(
            f"Cannot write {path}: {error.strerror}. Check the disk and the folder's owner."
        ) from None
