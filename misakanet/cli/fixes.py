"""`misaka fixes` and `learn`."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from misakanet.agents.hosts import HOSTS
from misakanet.cli.output import emit_json, json_option, note, open_node, pass_node, say
from misakanet.cli.wording import age, counted
from misakanet.model.ids import short_id
from misakanet.model.text import one_line
from misakanet.node import Node

if TYPE_CHECKING:
    from misakanet.fixes.fix import Fix

_LISTED = 15
# Each costs about 35 MB.
_PROCESSES = 2


@click.group(invoke_without_command=True)
@click.option("--all", "include_all", is_flag=True, help="Also those that were seen only once.")
@json_option
@click.pass_context
def fixes(ctx: click.Context, include_all: bool, as_json: bool) -> None:
    """List the errors that recur here, and what fixed them.

    Hooks and `misaka learn` record them, redacted. They stay on this machine until
    `misaka add --fix ID` makes a lesson of one.
    """
    if ctx.invoked_subcommand:
        return
    node = open_node()
    every = node.fixes(include_all=True)
    found = [fix for fix in every if include_all or fix.seen > 1]
    if as_json:
        emit_json([fix.to_json() for fix in found])
        return
    _print_list(found)
    if not node.config.flag("fixes.record"):
        note("Nothing new is recorded, as `fixes.record` is false.")
    elif not every:
        note("No fixes yet. `misaka learn` finds those in your agents' transcripts.")
    if len(every) > len(found):
        note(f"Seen only once: {len(every) - len(found):,}. `misaka fixes --all` lists them.")
    if found:
        note("To share one: `misaka add --fix ID CAUSE`.")


@fixes.command()
@click.argument("name", metavar="ID")
@json_option
@pass_node
def show(node: Node, name: str, as_json: bool) -> None:
    """Print a fix, with every way that has worked."""
    fix = node.fix(name)
    ways = sorted(fix.ways, key=lambda way: (not way.is_dropped, way.rank), reverse=True)
    if as_json:
        records = [
            {"fix": w.remedy.text, "worked": w.worked, "missed": w.missed, "dropped": w.is_dropped}
            for w in ways
        ]
        emit_json(fix.to_json() | {"message": list(fix.message), "ways": records})
        return
    say(f"$ {fix.command}", bold=True)
    say("\n".join(fix.message))
    projects = one_line(", ".join(filter(None, fix.projects)), 300)
    say(" · ".join(filter(None, (fix.short_id, _facts(fix), projects))), dim=True)
    for way in ways:
        remarks = (way.record, *(f"risky: {r}" for r in way.risks), *["dropped"] * way.is_dropped)
        say(f"\n{way.remedy.text}")
        say(f"  {' · '.join(remarks)}", dim=True)


@fixes.command()
@click.argument("name", metavar="ID")
@json_option
@pass_node
def forget(node: Node, name: str, as_json: bool) -> None:
    """Delete a fix from this machine."""
    fix = node.forget_fix(name)
    if as_json:
        emit_json(fix.to_json())
    else:
        say(f"Forgot {fix.short_id}  {one_line(fix.error, 100)}")
    if fix.lesson:
        note(f"Its lesson stays. To take that back: `misaka retire {short_id(fix.lesson)}`.")


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@json_option
@pass_node
def learn(node: Node, paths: tuple[str, ...], as_json: bool) -> None:
    """Find fixes in your agents' transcripts.

    PATH is a transcript of Claude Code, Codex, Copilot CLI, Gemini CLI or Qwen Code, or a folder
    of them. By default, the hosts' own folders are read. A second run reads only what is new.
    Nothing is published.
    """
    folders = [folder for host in HOSTS.values() for folder in host.transcripts()]
    present = [folder for folder in folders if folder.is_dir()]
    learnt = node.learn(paths or present, min(_PROCESSES, os.cpu_count() or 1))
    for warning in learnt.warnings:
        note(f"Warning: {warning}")
    if learnt.damaged_lines:
        note(f"Skipped {counted(learnt.damaged_lines, 'damaged line')}.")
    if not (learnt.transcripts or learnt.unchanged):
        places = ", ".join(paths) or "the hosts' own folders"
        note(f"Found no transcript in {places}. If yours are elsewhere: `misaka learn PATH`.")
    if as_json:
        emit_json(learnt.to_json())
    elif learnt.transcripts or learnt.unchanged:
        read = f"{counted(learnt.calls, 'command')} in {counted(learnt.transcripts, 'transcript')}"
        found = f"{learnt.new_fixes:,} new {'fix' if learnt.new_fixes == 1 else 'fixes'}"
        rest = f" Read before: {learnt.unchanged:,}." if learnt.unchanged else ""
        say(f"Read {read}, and found {found}.{rest}")
        if learnt.recurring:
            say("\nWhat keeps going wrong\n", bold=True)
            _print_list(learnt.recurring[:_LISTED])
        else:
            once = node.fixes(include_all=True)[:_LISTED]
            say("No fault has come up in two sessions yet." + "\n" * bool(once))
            _print_list(once)
        note("Nothing was shared. `misaka fixes --all` lists every fix.")


def _print_list(found: "Sequence[Fix]") -> None:
    for fix in found:
        say(f"{fix.short_id}  {one_line(fix.error, 160)}", bold=True)
        say(f"  Failed: {one_line(fix.command, 160)}")
        say(f"  Fix: {fix.fix}" if fix.best else "  No fix is known yet.")
        say(f"  {_facts(fix)}", dim=True)


def _facts(fix: "Fix") -> str:
    parts = (
        f"seen in {counted(fix.seen, 'session')}",
        fix.best.record if fix.best else "",
        *(f"risky: {risk}" for risk in (fix.best.risks if fix.best else ())),
        f"last {age(fix.last_seen)}",
        f"shared as {short_id(fix.lesson)}" if fix.lesson else "",
    )
    return " · ".join(filter(None, parts))
