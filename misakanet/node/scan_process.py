"""A long scan in a child process. In a thread it would slow a server's other threads."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from misakanet.node.cache import Cache
from misakanet.node.plans.scanning import Suspect
from misakanet.orchestrator.dedup_engine import Suspicion
from misakanet.storage.python_process import start_module

_CHECK_SECONDS = 0.1


def suspects_from_child(cache: Cache, check: Callable[[], None]) -> list[Suspect] | None:
    """None if the child cannot do it. Whatever `check` raises ends the child."""
    folders = str(cache.root), str(cache.folder)
    with suppress(OSError, ValueError), tempfile.TemporaryFile() as output:
        with start_module(__name__, *folders, stdin=subprocess.PIPE, stdout=output) as child:
            try:
                while child.returncode is None:
                    check()
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(_CHECK_SECONDS)
            finally:
                child.kill()
        output.seek(0)
        return [
            Suspect((first, second), (first_rev, second_rev), Suspicion(kind, score))
            for first, second, first_rev, second_rev, kind, score in json.load(output)
        ]
    return None


def _exit_with_parent() -> None:
    """The parent never writes, so the read ends when it is gone, however it went."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main(root: str, folder: str) -> None:
    from misakanet.node.scanner import new_suspects

    threading.Thread(target=_exit_with_parent, daemon=True).start()
    found = new_suspects(Cache(Path(root), Path(folder)), full=False, check=None)
    print(json.dumps([(*paths, *revs, why.kind, why.score) for paths, revs, why in found]))


if __name__ == "__main__":
    _main(*sys.argv[1:])
