"""A file or folder that is imported: its notes, and each other file with the reason against it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from misakanet.errors import InvalidInput
from misakanet.files import read_text
from misakanet.model import frontmatter, layout, limits
from misakanet.storage.notes.git_ignores import GitIgnores
from misakanet.storage.notes.left_out import LeftOut, left_out
from misakanet.storage.notes.targets import image_target, note_target

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".avif", ".bmp")

_NOTE_SUFFIXES = (".md", ".markdown", ".mdc", ".mdx")
_RULE_FILES = (".cursorrules", ".windsurfrules", ".clinerules")
_HOST_FOLDERS = (".claude", ".codex", ".cursor", ".agents", ".github", ".windsurf", ".clinerules")
_PACKAGE_FOLDERS = ("node_modules", "site-packages", "bower_components")
_MAX_DEPTH = 30
_SAMPLE = 20


class Source:
    def __init__(self, path: Path, store: Path, reference: bool, include_ignored: bool) -> None:
        """`store` is the repo that it is imported into."""
        self.path = Path(os.path.realpath(path))
        self.is_file = self.path.is_file()
        self.root = self.path.parent if self.is_file else self.path
        """Nothing outside this folder is read."""
        self.notes: dict[Path, str] = {}
        """The path that each asks for in the repo."""
        self.left_out: list[LeftOut] = []
        self.images: dict[Path, None] = {}
        """Those seen on the way, whether or not a note links to them."""
        self._store = store
        self._ignores = None if include_ignored else GitIgnores(self.root)
        as_reference = reference or (not self.is_file and self.path.name == layout.REFERENCE)
        self._top = layout.REFERENCE if as_reference else layout.LESSONS
        self._has_library = not self.is_file and (self.root / layout.LESSONS).is_dir()
        self.is_knowledge_repo = False
        if self.is_file:
            self._take_file()
        elif self.path.is_dir():
            self._take_folder()
        else:
            raise InvalidInput(f"There is no file or folder {self.path}. Check the path.")

    def is_ignored(self, file: Path) -> bool:
        """Also if a folder above it is, which a repo inside that folder would not know."""
        above = (folder for folder in file.parents if self.root in folder.parents)
        return file not in self.images and bool(self._ignored([file, *above]))

    def image_target(self, file: Path) -> str:
        return image_target(*self._place(file))

    def _ignored(self, paths: Iterable[Path]) -> set[Path]:
        return self._ignores.among(paths) if self._ignores else set()

    def _take_file(self) -> None:
        if not _is_note(self.path) and self.path.suffix.lower() != ".txt":
            raise InvalidInput(f"{self.path} is not a Markdown file. Import .md files or a folder.")
        if self.is_ignored(self.path):
            self.left_out.append(left_out(self.path, "ignored"))
        else:
            self.notes[self.path] = note_target(*self._place(self.path))

    def _take_folder(self) -> None:
        files = self._walk()
        self.is_knowledge_repo = self._has_library and self._looks_like_knowledge(files)
        for file in files:
            if self.is_knowledge_repo and not layout.is_lesson(self._as_markdown(file)):
                self.left_out.append(left_out(file, "outside"))
            else:
                self.notes[file] = note_target(*self._place(file))
        if not files and not any(each.cause in ("ignored", "refused") for each in self.left_out):
            raise InvalidInput(f"{self.path} holds no Markdown lessons. Check the path.")

    def _walk(self) -> list[Path]:
        """Level by level, so that git is asked once for each."""
        files, folders = [], [self.root]
        while entries := [entry for folder in folders for entry in self._list(folder)]:
            ignored, folders = self._ignored(entries), []
            for path in entries:
                is_folder = os.path.isdir(path) and not os.path.islink(path)
                if cause := "ignored" if path in ignored else self._cause(path, is_folder):
                    count = sum(len(names) for *_, names in os.walk(path)) if is_folder else None
                    self.left_out += [left_out(path, cause, files=count)] if count != 0 else []
                elif is_folder:
                    folders.append(path)
                elif _is_note(path):
                    files.append(path)
                else:
                    self.images[path] = None
        return sorted(files, key=lambda file: (file.parent, file.name))

    def _list(self, folder: Path) -> list[Path]:
        problem = f"it is over {_MAX_DEPTH} folders deep. Import it by itself"
        if len(folder.parts) - len(self.root.parts) <= _MAX_DEPTH:
            try:
                return [folder / name for name in sorted(os.listdir(folder)) if name != ".git"]
            except OSError as error:
                problem = f"{error.strerror}. Check its permissions"
        self.left_out.append(left_out(folder, "refused", f"Cannot read {folder}: {problem}.", 1))
        return []

    def _cause(self, path: Path, is_folder: bool) -> str:
        """Why this is not looked into, if so."""
        if os.path.islink(path):
            return "link"
        if path.name.startswith(".") and path.name not in (*_HOST_FOLDERS, *_RULE_FILES):
            return "hidden"
        if not is_folder:
            is_wanted = _is_note(path) or path.suffix.lower() in IMAGE_SUFFIXES
            return "" if is_wanted and os.path.isfile(path) else "other"
        if path.name in _PACKAGE_FOLDERS or os.path.exists(path / "pyvenv.cfg"):
            return "packages"
        return "store" if path == self._store else "archived" if path.name == "_archive" else ""

    def _looks_like_knowledge(self, files: list[Path]) -> bool:
        """One from before `swarm.yaml` has most of its notes in lessons/, under our headers."""
        if (self.root / layout.SWARM_FILE).is_file():
            return True
        lessons = [file for file in files if layout.is_lesson(self._as_markdown(file))]
        others = [file for file in files if layout.is_lesson_name(file.name)]
        sample = lessons[:: len(lessons) // _SAMPLE + 1]
        return 2 * len(lessons) > len(others) and 2 * sum(map(_has_domain, sample)) > len(sample)

    def _as_markdown(self, file: Path) -> str:
        return file.relative_to(self.root).with_suffix(".md").as_posix()

    def _place(self, file: Path) -> tuple[str, tuple[str, ...]]:
        """The folder of the repo that a file goes to, and its path below that."""
        parts = file.parts[len(self.root.parts) :]
        if self._has_library and parts[1:] and parts[0] in layout.LIBRARY:
            keeps_top = self.is_knowledge_repo or self._top == layout.LESSONS
            return parts[0] if keeps_top else self._top, parts[1:]
        return self._top, parts


def _is_note(file: Path) -> bool:
    return file.suffix.lower() in _NOTE_SUFFIXES or file.name in _RULE_FILES


def _has_domain(file: Path) -> bool:
    with suppress(InvalidInput):
        return "domain" in frontmatter.split(read_text(file, limits.LESSON_BYTES)).header
    return False
