"""Ask git which of a user's files it ignores."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from misakanet.errors import InvalidInput
from misakanet.storage.git.repo import Repo, Result

# The project's own config may name a file monitor, which is a program that git would run.
_OPTIONS = ("-c", "core.fsmonitor=false")
_ENVIRONMENT = {"GIT_LITERAL_PATHSPECS": "0"}


class GitIgnores:
    """For the files under `root`, each by the rules of the repo that holds it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._tops: dict[Path, Path | None] = {}
        self._tracked: dict[Path, set[str]] = {}

    def among(self, paths: Iterable[Path]) -> set[Path]:
        """As in git, a tracked file is not ignored, nor is a folder that holds one."""
        by_top: dict[Path, dict[str, Path]] = defaultdict(dict)
        for path in paths:
            top = self._top(path.parent) or self._root
            by_top[top][path.relative_to(top).as_posix()] = path
        ignored = set()
        for top, named in by_top.items():
            matched = _matching(top, named)
            ignored |= {named[name] for name in matched if name not in self._tracked_in(top)}
        return ignored

    def _top(self, folder: Path) -> Path | None:
        if folder not in self._tops:
            if os.path.exists(folder / ".git"):
                self._tops[folder] = folder
            else:
                self._tops[folder] = None if folder == folder.parent else self._top(folder.parent)
        return self._tops[folder]

    def _tracked_in(self, top: Path) -> set[str]:
        if top not in self._tracked:
            files = set(Repo(top).attempt(*_OPTIONS, "ls-files", "-z").out.split("\0"))
            folders = {folder.as_posix() for file in files for folder in Path(file).parents}
            self._tracked[top] = files | folders
        return self._tracked[top]


def _matching(top: Path, names: Iterable[str]) -> list[str]:
    # The `./` keeps a name that starts with a colon from being read as an option of the path.
    asked = "".join(f"./{name}\0" for name in names)
    answer = _check(top, asked, {}) if os.path.exists(top / ".git") else None
    if answer is None or answer.code > 1:
        # A folder that is no repo, or is another user's, still has its .gitignore files.
        with tempfile.TemporaryDirectory() as folder:
            stand_in = Repo(Path(folder))
            stand_in.create()
            answer = _check(
                top, asked, {"GIT_DIR": str(stand_in.git_dir), "GIT_WORK_TREE": str(top)}
            )
    if answer.code > 1:
        raise InvalidInput(
            f"git could not say which files in {top} it ignores: {answer.reason}. "
            "Correct that, or take every file with --include-ignored."
        )
    return [name.removeprefix("./") for name in answer.out.split("\0") if name]


def _check(top: Path, asked: str, env: dict[str, str]) -> Result:
    # With the index, git compares each name with each tracked file.
    command = ("check-ignore", "--no-index", "--stdin", "-z")
    return Repo(top).attempt(*_OPTIONS, *command, input=asked, env=_ENVIRONMENT | env)
