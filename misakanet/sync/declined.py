"""What a review turned down. It waits in the clone, and its lessons go on to the private store."""

from collections.abc import Mapping
from pathlib import Path

from misakanet.files import is_plain, read_json, write_atomic, write_json
from misakanet.model import limits
from misakanet.model.text import digest
from misakanet.storage.git import objects
from misakanet.storage.git.repo import Repo

_NOTES = "declined.json"
_KEPT_NOTES = 50


def keep(repo: Repo, files: Mapping[str, str]) -> None:
    """`files` has a blob's id for each path."""
    batch = repo.private / "declined" / digest(*sorted(files.values()))
    blobs = dict(objects.read_blobs(repo, filter(None, files.values()), limits.LESSON_BYTES))
    for path, blob in files.items():
        if blob in blobs and is_plain(path):
            write_atomic(batch / path, blobs[blob])


def batches(repo: Repo) -> list[Path]:
    """Each is a folder that is laid out as a repo is."""
    return sorted((repo.private / "declined").glob("[0-9a-f]*"))


def note(repo: Repo, new: list[str]) -> None:
    """For the inbox, as it is often a background pull that finds out."""
    write_json(repo.private / _NOTES, [*notes(repo.private), *new][-_KEPT_NOTES:])


def notes(private: Path) -> list[str]:
    return [str(each) for each in read_json(private / _NOTES, list[str]())]
