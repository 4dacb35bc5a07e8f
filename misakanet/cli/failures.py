"""`misaka hook`, `run` and `gaps`."""

import os
import sys
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING

import click

from misakanet.agents.hosts import NAMES
from misakanet.cli.output import emit_json, global_options, json_option, note, open_node, say

if TYPE_CHECKING:
    from misakanet.agents.runner import Finished


# Nothing is a usage error here, since a host takes exit code 2 as an order to block.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="|".join(NAMES), type=click.UNPROCESSED)
def hook(arguments: tuple[str, ...]) -> None:
    """Answer an agent host's event, read from stdin.

    `misaka install` sets this up. It prints nothing unless a lesson or an earlier fix is about
    the same error, and always exits with 0. Set MISAKA_DEBUG=1 to see on stderr why it spoke or
    was silent.
    """
    from misakanet.agents.hook.serve import NodeOpener, serve_hook

    serve_hook(arguments, NodeOpener(*global_options()))


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(command: tuple[str, ...]) -> None:
    """Run a command, and point to lessons and earlier fixes if it fails.

    The output and the exit code are the command's own. Pointers go to stderr, and in a CI job
    also to the summary that GITHUB_STEP_SUMMARY names.
    """
    from misakanet.agents.runner import run_command

    finished = run_command(command)
    with suppress(Exception):  # Whatever is wrong with us, the command's exit code stands.
        if not finished.interrupted and (remark := _remark(command, finished)):
            note(remark)
    sys.exit(finished.code)


def _remark(words: tuple[str, ...], finished: "Finished") -> str:
    import shlex

    from misakanet.agents.hook.follow_up import on_other_call
    from misakanet.agents.hook.lookup import on_failure
    from misakanet.agents.hook.serve import NodeOpener
    from misakanet.agents.hosts.host import HostEvent

    # There is no host session here, so a day in one folder stands for one.
    session, line = f"run {date.today()} {os.getcwd()}", shlex.join(words)
    if finished.code == 0:
        return on_other_call(HostEvent("", session, command=line, failed=False))
    node = NodeOpener(*global_options()).for_reading()
    pointers = on_failure(node, session, line, finished.output, os.getcwd())
    return "\n".join(filter(None, (pointers, node.adoption_notice(), _summarise(line, pointers))))


def _summarise(line: str, pointers: str) -> str:
    """Put the pointers in a CI job's summary, if there is one. Gives a warning if that fails."""
    if pointers and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        from misakanet.agents.job_summary import add_to_summary

        try:
            add_to_summary(path, line, pointers)
        except OSError as error:
            return f"Warning: cannot write to {path}: {error.strerror}. Check GITHUB_STEP_SUMMARY."
    return ""


@click.command()
@click.option("--all", "include_all", is_flag=True, help="Also errors that were seen only once.")
@click.option("--top", type=click.IntRange(1), default=20, metavar="N", help="At most N errors.")
@click.option("--clear", is_flag=True, help="Forget the recorded errors.")
@json_option
def gaps(include_all: bool, top: int, clear: bool, as_json: bool) -> None:
    """List errors that recur here and have no lesson.

    The hook and `misaka run` record them, redacted. They stay on this machine, unless
    `gaps.share` is set.
    """
    from misakanet.cli.wording import age, counted

    node = open_node()
    if clear:
        node.clear_gaps()
    found = node.gaps(1 if include_all else 2, top)
    if as_json:
        emit_json([gap.to_json() for gap in found])
        return
    for gap in found:
        say(gap.error, bold=True)
        facts = (counted(gap.times, "time"), gap.program, f"last seen {age(gap.last_seen)}")
        say(f"  {' · '.join(filter(None, facts))}", dim=True)
    if found:
        note("When you solve one, share the fix with `misaka add`.")
    else:
        note("Forgot the recorded errors." if clear else "No recurring error lacks a lesson.")
