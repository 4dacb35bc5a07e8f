"""A session starts: pull in the background, and mention the inbox.

Run as a module, with a repo and a node's name, this file is that background process.
"""

import subprocess
import sys
from contextlib import suppress

from misakanet.agents.hook.memory import editing, peek, transaction
from misakanet.agents.hosts.host import HostEvent
from misakanet.errors import MisakaError
from misakanet.node import Node


def on_session_start(node: Node, event: HostEvent) -> str:
    if not node.root.is_dir():
        return ""
    _pull_in_background(node)
    if event.forgets and peek(event.session).shown:
        with transaction() as database, editing(database, event.session) as session:
            session.shown.clear()
    unread = len(node.inbox())
    if not unread:
        return ""
    return (
        f"misaka: the inbox has {unread} unread {'item' if unread == 1 else 'items'} about shared "
        "lessons. Read with the `inbox` tool or `misaka inbox --ack`."
    )


def _pull_in_background(node: Node) -> None:
    """Detached, with none of our streams: the host waits until those are closed."""
    subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(node.root), node.name],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


if __name__ == "__main__":
    with suppress(MisakaError, OSError):
        # A pull also brings the index up to date, so the first failure need not.
        Node(sys.argv[1], sys.argv[2]).pull()
