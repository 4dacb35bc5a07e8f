"""A session starts: pull in the background, warn of recurring faults, and mention the inbox.

Run as a module, with a node's name and any one repo, this file is that background process.
"""

import subprocess
import sys
from contextlib import suppress

from misakanet.agents.hook.fix_words import briefing
from misakanet.agents.hosts.host import HostEvent
from misakanet.agents.rule_text import RULES
from misakanet.errors import MisakaError
from misakanet.fixes.outcomes import BRIEFING, Pointer
from misakanet.fixes.recall import worth_a_warning
from misakanet.node import Node
from misakanet.storage.git.projects import project_of
from misakanet.storage.memory import pointers
from misakanet.storage.memory.database import has_memory, transaction
from misakanet.storage.memory.fixes import FixTable
from misakanet.storage.memory.sessions import editing
from misakanet.storage.python_process import command_for

BRIEFED_DAYS = 42
"""A fault that is briefed stops recurring, so it stays this long after it was last met."""


def on_session_start(node: Node, event: HostEvent, reporter: str = "") -> str:
    text = ""
    if not event.agent:
        if node.root.is_dir() or node.has_other_stores:
            _pull_in_background(node)
        text = node.adoption_notice() or _inbox_line(_unread(node))
    if text or has_memory():
        with suppress(MisakaError, OSError):
            text = _brief(node, event, text, reporter)
    return "\n".join(filter(None, (RULES if event.needs_rules else "", text)))


def _unread(node: Node) -> int:
    is_readable = node.root.is_dir() and node.in_store(node.store).is_ready()
    return len(node.inbox()) if is_readable else 0


def _inbox_line(unread: int) -> str:
    if not unread:
        return ""
    return (
        f"misaka: the inbox has {unread} unread {'item' if unread == 1 else 'items'} about shared "
        "lessons. Read with the `inbox` tool or `misaka inbox --ack`."
    )


def _brief(node: Node, event: HostEvent, news: str, reporter: str) -> str:
    project = project_of(event.folder)
    with transaction() as database, editing(database, event.session) as session:
        if event.session and session.is_repeat(event.key or event.name, reporter):
            return ""
        if event.forgets:
            session.shown, session.is_briefed = [], False
        if session.is_briefed or not node.config.flag("fixes.record"):
            return news
        since = node.clock().timestamp() - BRIEFED_DAYS * 86400
        found = worth_a_warning(project, FixTable(database).recurring(project, since))
        text, told = briefing(found, news)
        session.is_briefed = bool(told and event.session)
        rows = (Pointer(BRIEFING, fix.id, fix.id) for fix, _ in told)
        pointers.add(database, event.session, str(node.root), node.name, rows)
    return text


def _pull_in_background(node: Node) -> None:
    """Detached, with none of our streams: the host waits until those are closed."""
    subprocess.Popen(
        command_for(__name__, node.name, "" if node.has_other_stores else str(node.root)),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


if __name__ == "__main__":
    with suppress(MisakaError, OSError):
        # A pull also brings the index up to date, so the first failure need not.
        Node(sys.argv[2], sys.argv[1], unattended=True).pull_unasked()
