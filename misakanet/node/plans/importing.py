"""Copy existing Markdown files into the repo, keeping their paths and headers."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from misakanet.errors import InvalidInput
from misakanet.files import is_confined, read_text
from misakanet.model import frontmatter, layout, limits
from misakanet.model.lesson import parse_lesson
from misakanet.model.slug import portable, with_suffix
from misakanet.model.text import encodable, one_line
from misakanet.node.location import PathLike, absolute
from misakanet.node.plans.change import Change
from misakanet.redaction.redact import redact
from misakanet.storage import lesson_files
from misakanet.storage.catalog.refresh import Progress
from misakanet.storage.git import objects, pending
from misakanet.storage.git.repo import Repo

_BATCH_CHARS = 8_000_000
_SUFFIXES = (".md", ".markdown")


def sources(paths: Iterable[PathLike], reference: bool) -> list[tuple[str, str]]:
    """Each file to import, and the path that it asks for."""
    top = layout.REFERENCE if reference else layout.LESSONS
    found: list[tuple[str, str]] = []
    for path in map(absolute, paths):
        before = len(found)
        if path.is_file():
            if path.suffix.lower() not in (*_SUFFIXES, ".txt"):
                raise InvalidInput(f"{path} is not a Markdown file. Import .md files or a folder.")
            found.append((str(path), _target(top, [path.name])))
        elif not path.is_dir():
            raise InvalidInput(f"There is no file or folder {path}. Check the path.")
        elif (path / layout.LESSONS).is_dir():  # A whole knowledge repo.
            for folder in (layout.LESSONS, layout.REFERENCE):
                found += _walk(path / folder, folder)
        else:
            found += _walk(path, layout.REFERENCE if path.name == layout.REFERENCE else top)
        if len(found) == before:
            raise InvalidInput(f"{path} holds no Markdown lessons. Check the path.")
    return found


def _walk(folder: Path, top: str) -> Iterator[tuple[str, str]]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not layout.is_skipped_folder(name))
        parts = Path(parent).relative_to(folder).parts
        for name in sorted(names):
            file = os.path.join(parent, name)
            stem, suffix = os.path.splitext(name)
            is_lesson = suffix.lower() in _SUFFIXES and layout.is_lesson_name(f"{stem}.md")
            if is_lesson and os.path.isfile(file) and not os.path.islink(file):
                yield file, _target(top, [*parts, name])


def _target(top: str, parts: list[str]) -> str:
    *folders, stem = (
        portable(redact(encodable(part))[0])
        for part in (*parts[:-1], os.path.splitext(parts[-1])[0])
    )
    stem = stem if layout.is_lesson_name(f"{stem}.md") else f"{stem.lstrip('.')}-lesson"
    return "/".join((top, *folders, f"{stem}.md"))


class Import:
    def __init__(self, change: Change, repo: Repo, progress: Progress) -> None:
        self.change = change
        self.repo = repo
        self.progress = progress
        self.written: list[str] = []
        self.unchanged = 0
        self.skipped: list[tuple[str, str]] = []
        self._batch: dict[str, str] = {}
        self._taken: set[str] = set()

    def take(self, found: list[tuple[str, str]]) -> None:
        """Files go to disk in batches, so memory does not grow with their text."""
        size = 0
        for done, (source, path) in enumerate(found):
            self.progress("Importing", done, len(found))
            try:
                size += self._take(source, path)
            except InvalidInput as error:
                self.skipped.append((one_line(source), str(error)))
            if size > _BATCH_CHARS:
                size = self._flush()
        self._flush()
        self.progress("Importing", len(found), len(found))
        if len(self.skipped) == len(found):
            raise InvalidInput(f"Nothing was imported. {self.skipped[0][1]}")
        self.change.message = f"Import {len(self.written)} lessons"

    def _flush(self) -> int:
        pending.save(self.repo, self._batch)
        self._batch = {}
        return 0

    def _take(self, source: str, path: str) -> int:
        original = read_text(source, limits.LESSON_BYTES)
        if not original.strip():
            raise InvalidInput(f"{source} is empty. Write the lesson in it.")
        if (parts := frontmatter.split(original)).past_limit:
            raise InvalidInput(f"In {source}, {parts.warning}. Simplify the header.")
        text, secrets = redact(original)
        if len(text.encode()) > limits.LESSON_BYTES:
            raise InvalidInput(f"{source} is over 1 MB as UTF-8. Shorten or split it.")
        if not is_confined(self.repo.root, path):
            raise InvalidInput(f"A link or a file is in the way of {path}. Remove it.")
        # Another text at that path stays. This one goes beside it, under a name that repeats.
        if self._in_use(path):
            rev = parse_lesson(path, text).rev
            beside = with_suffix(path, rev[:8])
            for candidate in (path, beside):
                if self._holds(candidate, text, rev):
                    self.unchanged += 1
                    self.change.vouched.append(candidate)
                    return 0
            path = lesson_files.free_path(self.repo.root, beside, rev, self._batch)
        self._batch[path] = text
        self._taken.add(path.lower())
        self.written.append(path)
        self.change.vouched.append(path)
        self.change.redacted += secrets
        return len(text)

    def _in_use(self, path: str) -> bool:
        """Also by a name that differs only in case, which macOS and Windows cannot tell apart."""
        return path.lower() in self._taken or os.path.lexists(self.repo.root / path)

    def _holds(self, path: str, text: str, rev: str) -> bool:
        """Whether that file is this text, or was before someone edited it."""
        if path in self._batch:
            return parse_lesson(path, self._batch[path]).rev == rev
        present = lesson_files.read_lesson(self.repo.root, path)
        if present is None or present.rev == rev:
            return present is not None
        blob = objects.blob_id(self.repo, text.encode())
        return bool(
            self.repo.attempt("log", "-1", "--format=%H", f"--find-object={blob}", "--", path).out
        )
