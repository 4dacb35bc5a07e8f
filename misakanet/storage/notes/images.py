"""The images that imported notes link to."""

import hashlib
import os
from pathlib import Path

from misakanet.errors import InvalidInput
from misakanet.files import is_confined, size_text
from misakanet.model import limits
from misakanet.storage.git.gate import objection
from misakanet.storage.notes.left_out import LeftOut, left_out
from misakanet.storage.notes.source import IMAGE_SUFFIXES, Source


class Images:
    """Reads each image once, and gives it a path in the repo that replaces no other file."""

    def __init__(self, store: Path) -> None:
        self.unsaved: dict[str, bytes] = {}
        """By path in the repo. The caller saves and removes them."""
        self.refused: list[LeftOut] = []
        self.seen: dict[Path, str | None] = {}
        """Each linked file's path in the repo, or None if it was refused."""
        self._store = store
        self._placed: dict[str, tuple[str, str]] = {}

    def take(self, source: Source, linked: Path, note: Path) -> str | None:
        """Its path in the repo. None if it cannot be kept, which `refused` then explains."""
        file = Path(os.path.realpath(linked))
        if file not in self.seen:
            try:
                data = _read(source, file)
                self.seen[file] = self._place(source.image_target(file), data)
            except InvalidInput as error:
                self.seen[file] = None
                reason = f"{note} links to {linked}, which {error}."
                self.refused.append(left_out(linked, "image", reason))
        return self.seen[file]

    def _place(self, wanted: str, data: bytes) -> str:
        if held := objection(wanted, data):
            raise InvalidInput(held.reason.partition(". ")[0])
        mark = hashlib.sha256(data).hexdigest()
        stem, suffix = os.path.splitext(wanted)
        for path in (wanted, f"{stem}-{mark[:8]}{suffix}"):
            file = self._store / path
            # In lower case, since macOS and Windows cannot tell such names apart.
            if path.lower() not in self._placed and is_confined(self._store, path):
                if not os.path.lexists(file):
                    self.unsaved[path] = data
                if path in self.unsaved or _holds(file, data):
                    self._placed[path.lower()] = path, mark
            if self._placed.get(path.lower()) == (path, mark):
                return path
        raise InvalidInput(f"cannot go to {wanted}, as a link or a file is in the way")


def _read(source: Source, file: Path) -> bytes:
    if source.root not in file.parents or ".git" in file.relative_to(source.root).parts:
        raise InvalidInput("is outside the imported folder. Copy it in, or import a folder above")
    if not os.path.isfile(file):
        raise InvalidInput("does not exist")
    if source.is_ignored(file):
        raise InvalidInput("is ignored by git")
    if file.suffix.lower() not in IMAGE_SUFFIXES:
        raise InvalidInput("is a link to another kind of file")
    try:
        with file.open("rb") as stream:
            data = stream.read(limits.LESSON_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"cannot be read: {error.strerror}") from None
    if len(data) > limits.LESSON_BYTES:
        raise InvalidInput(f"is over {size_text(limits.LESSON_BYTES)}. Shrink it, and import again")
    return data


def _holds(file: Path, data: bytes) -> bool:
    is_alike = file.is_file() and not file.is_symlink() and file.stat().st_size == len(data)
    return is_alike and file.read_bytes() == data
