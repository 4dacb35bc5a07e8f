"""Answer one event from an agent host. It runs after every command, so it imports little."""

import _thread
import gc
import os
import sys
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NoReturn

from misakanet.agents.hook.debug import explain, is_debugging
from misakanet.agents.hook.events import parse_event, render_reply
from misakanet.agents.hosts import host_named
from misakanet.agents.hosts.host import HostEvent
from misakanet.failures.signs import may_hide_a_failure
from misakanet.storage.memory.marks import MET_FAULT, OPEN_FAILURE, is_marked

if TYPE_CHECKING:
    from misakanet.node import Node
    from misakanet.node.reading import Reading

EVENT_BYTES = 32 * 1024 * 1024
DEADLINE_SECONDS = 8.0
"""The hook gives up before the host's own timeout, which would show the user an error."""


class NodeOpener:
    """Its nodes print no warning and no progress, as a hook adds nothing but pointers."""

    def __init__(self, repo: str | None, name: str | None) -> None:
        self._place = (repo, name)

    def __call__(self) -> "Node":
        from misakanet.node import Node

        return Node(*self._place, unattended=True)

    def for_reading(self) -> "Reading":
        """All that a failure needs. It is much quicker to import."""
        from misakanet.node.reading import Reading

        return Reading(*self._place, unattended=True)


def serve_hook(arguments: Sequence[str], open_node: Callable[[], "Node"]) -> NoReturn:
    """Read an event on stdin, answer on stdout and exit with 0, whatever goes wrong."""
    gc.disable()
    try:
        _thread.start_new_thread(_exit_at_deadline, ())
        host = arguments[0]
        event = parse_event(host, _read_stdin())
        if not event:
            explain("silent: the event needs no answer")
        elif text := respond(event, open_node, " ".join(arguments)):
            os.write(1, (render_reply(host, event, text) + "\n").encode())
    except BaseException:  # A panic in a Rust library is not an Exception.
        if is_debugging():
            import traceback

            traceback.print_exc()
    finally:
        # Every write is committed by now, and the interpreter's clean-up would cost a tenth more.
        os._exit(0)


def respond(event: HostEvent, open_node: Callable[[], "Node"], reporter: str) -> str:
    """What to tell the agent, or nothing."""
    if event.starts_session:
        from misakanet.agents.hook.session_start import on_session_start

        return on_session_start(open_node(), event, reporter)
    if event.ends_turn:
        from misakanet.agents.hook.turn_end import on_turn_end

        return on_turn_end(open_node, event)
    if _is_our_command(event.command):
        from misakanet.agents.hook.follow_up import on_misaka_command

        # `misaka run` does its own lookup, and `misaka show` prints errors that did not happen.
        explain("silent: the command is misaka's own")
        return on_misaka_command(event)
    failure = None
    if event.failed or may_hide_a_failure(event.command, event.output, event.failed):
        from misakanet.failures.commands import parse_command
        from misakanet.failures.diagnosis import diagnose

        failure = diagnose(parse_command(event.command), event.output, event.failed)
    explain(*failure.explain() if failure else ["no error: the call succeeded"])
    if failure and failure.is_error:
        from misakanet.agents.hook.lookup import point

        node = open_node.for_reading() if isinstance(open_node, NodeOpener) else open_node()
        pointers = point(
            node.building_in_background(), event, failure, reporter, once=bool(event.session)
        )
        return "\n".join(filter(None, (pointers, node.adoption_notice())))
    text = ""
    if is_marked(OPEN_FAILURE, event.session):
        from misakanet.agents.hook.follow_up import on_other_call

        text = on_other_call(event, reporter)
    offers_now = event.host and not host_named(event.host).holds_turns and not event.agent
    if offers_now and is_marked(MET_FAULT, event.session):
        from misakanet.agents.hook.turn_end import on_turn_end

        text = "\n".join(filter(None, (text, on_turn_end(open_node, event))))
    return text


def _is_our_command(line: str) -> bool:
    if "misaka" not in line:
        return False
    from misakanet.failures.commands import parse_command

    return parse_command(line).is_ours


def _exit_at_deadline() -> None:
    time.sleep(DEADLINE_SECONDS)
    os._exit(0)


def _read_stdin() -> bytes:
    data = sys.stdin.buffer.read(EVENT_BYTES + 1)
    if len(data) <= EVENT_BYTES:
        return data
    # Read to the end all the same, or the host's write fails.
    while sys.stdin.buffer.read(1024 * 1024):
        pass
    return b""
