"""Keep what another node has pushed from getting between this clone and its own lessons."""

import os
import stat
from contextlib import suppress

from misakanet.files import write_atomic
from misakanet.model import layout
from misakanet.storage.git import objects
from misakanet.storage.git.branches import movable_branch
from misakanet.storage.git.checkout import advance
from misakanet.storage.git.repo import Repo

_HEADING = b"# misaka: no shared .gitattributes may change what a lesson or an event says.\n"
_CONVERSIONS = "!working-tree-encoding !ident"
_PATTERNS = (
    *(f"/{top}/**/*.[mM][dD]" for top in (layout.LESSONS, layout.REFERENCE)),
    f"/{layout.EVENTS}/**",
    *(f"/{path}" for path in layout.FILES),
    ".gitattributes",
)


def pin_attributes(repo: Repo) -> None:
    """A shared .gitattributes could have git convert our files, or refuse to store them."""
    file, present = repo.common_dir / "info" / "attributes", b""
    with suppress(FileNotFoundError):
        present = file.read_bytes()
    if _HEADING in present:
        return
    # Another filter than LFS was set up on this machine on purpose, perhaps to encrypt.
    filters = {key.split(".")[1] for key in repo.settings if key.startswith("filter.")}
    ours = f"{_CONVERSIONS} text=auto" + ("" if filters - {"lfs"} else " !filter")
    rules = [f"{pattern} {ours}\n" for pattern in _PATTERNS]
    if not (repo.git_dir / "index").exists():  # No file is here yet in a converted form.
        rules.append(f"* {_CONVERSIONS}\n")
    # The user's own lines come last, and so they win.
    write_atomic(file, _HEADING + "".join(rules).encode() + present)


def clear_the_way(repo: Repo, node: str) -> None:
    """Commit the removal of a file or link that was pushed in place of one of our folders.

    Needs the `write` lock. One that no commit holds is somebody's own, and stays.
    """
    if names := [top for top in layout.FOLDERS if _is_not_folder(repo, top)]:
        branch = movable_branch(repo)
        tracked = objects.list_tree(repo, branch.tip, *names) if branch.tip else {}
        if names := [name for name in names if name in tracked]:
            tree = objects.edit_tree(repo, branch.tip, dict.fromkeys(names))
            message = f"Remove what was in the way of {', '.join(names)}/"
            advance(repo, branch, repo.commit_tree(tree, [branch.tip], message, node))


def _is_not_folder(repo: Repo, name: str) -> bool:
    with suppress(FileNotFoundError):
        return not stat.S_ISDIR(os.lstat(repo.root / name).st_mode)
    return False
