"""Notice that another machine writes under this node's name.

Each commit carries a mark: a hash of its tree, keyed by a secret that never leaves the machine.
Only that machine can recognise its marks. To anyone else they are random, and name nobody.
"""

import os
import shlex
import time
from contextlib import suppress

from misakanet.config.private_files import OWNER_ONLY, changing, private_file
from misakanet.errors import MisakaError
from misakanet.files import read_json, write_atomic, write_json
from misakanet.storage.git.repo import Repo

_KEY_BYTES = 32
_RECENT_COMMITS = 200
_WARN_SECONDS = 7 * 86400
_NOTE = "namesake.json"
_FORMAT = "--format=%H%x02%T%x02%(trailers:key=Node,valueonly)%x02%(trailers:key=Mark,valueonly)"


def machine_key() -> bytes:
    """Empty if it cannot be kept. Commits then carry no mark, and nothing is noticed."""
    file = private_file("mark.key")
    with suppress(OSError, MisakaError):
        if not file.exists():
            with changing(file):
                if not file.exists():
                    write_atomic(file, os.urandom(_KEY_BYTES), OWNER_ONLY)
        return file.read_bytes()
    return b""


def look(repo: Repo, node: str, before: str, after: str) -> None:
    """Take note if the commits that have just arrived hold another machine's under our name."""
    if not repo.mark_key:
        return
    arrived = (after, *([f"^{before}"] if before else []))
    log = repo.attempt("log", "-z", "--no-notes", f"-{_RECENT_COMMITS}", _FORMAT, *arrived, "--")
    for entry in log.out.split("\0"):
        if entry.count("\x02") != 3:
            continue
        commit, tree, author, mark = map(str.strip, entry.split("\x02"))
        is_foreign = author == node and mark not in ("", repo.mark(tree))
        # After a wrong clock, git also lists commits that were here already.
        if is_foreign and not (before and repo.is_ancestor(commit, before)):
            with suppress(OSError):
                write_json(repo.private / _NOTE, {"node": node, "seen": time.time()})
            return


def warning(repo: Repo, node: str) -> str:
    """What to tell the user. It lasts, since a pull in the background may have found it."""
    note = read_json(repo.private / _NOTE, dict[str, object]())
    seen = note.get("seen")
    if (
        note.get("node") != node
        or not isinstance(seen, float)
        or time.time() > seen + _WARN_SECONDS
    ):
        return ""
    return (
        f"Another machine also writes as {node}, so their votes count as one and their rival "
        "lessons open no case. To rename this one, run "
        f"`misaka --node NEW-NAME init {shlex.quote(str(repo.root))}`, or change MISAKANET_NODE_ID "
        "or node.name if one is set. If both are you, set node.shared_name to true in config.yaml."
    )
