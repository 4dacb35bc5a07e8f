"""`misaka mute`, `unmute` and `undo`."""

import click

from misakanet.cli.output import (
    emit_json,
    json_option,
    no_push_option,
    note,
    note_delivery,
    pass_node,
    say,
)
from misakanet.cli.wording import counted
from misakanet.model.text import one_line
from misakanet.node import Node


@click.command()
@click.argument("name", metavar="NODE")
@json_option
@pass_node
def mute(node: Node, name: str, as_json: bool) -> None:
    """Hide a node's lessons, edits and votes on this machine."""
    stamps, was_muted = node.stamp, name in node.muted()
    node.mute(name)
    _print_muted(node, f"Muted {one_line(name)}, on this machine only.", as_json)
    if node.stamp == stamps and not was_muted:
        note("The team's store holds nothing by that name. `misaka stats` lists the nodes.")


@click.command()
@click.argument("name", metavar="NODE")
@json_option
@pass_node
def unmute(node: Node, name: str, as_json: bool) -> None:
    """Read a muted node again."""
    state = "is no longer muted" if name in node.muted() else "was not muted"
    node.unmute(name)
    _print_muted(node, f"{one_line(name)} {state}.", as_json)


def _print_muted(node: Node, done: str, as_json: bool) -> None:
    if as_json:
        emit_json({"muted": node.muted()})
    else:
        say(done)


@click.command()
@click.option("--by", metavar="NODE", required=True, help="The node whose changes are taken back.")
@click.option(
    "--since",
    metavar="WHEN",
    required=True,
    help="A date or time in UTC, 2h, 3d, or the last good commit.",
)
@click.option("--yes", is_flag=True, help="Do it. Without this, it is only listed.")
@no_push_option
@json_option
@pass_node
def undo(node: Node, by: str, since: str, yes: bool, no_push: bool, as_json: bool) -> None:
    """Take back a node's lessons, edits and votes, for the whole swarm.

    Its new lessons are retired, and git keeps all that it wrote. Text that another node has
    rewritten since stays. Run `misaka sync` first, so that its latest changes are here.
    """
    undone = node.undo(by, since, write=yes, push=not no_push)
    if as_json:
        emit_json(undone.to_json())
    for each in () if as_json else undone.changes:
        say(f"{each.action:<9} {one_line(each.subject, 80)}  ({one_line(each.path)})")
    made = [each for each in undone.changes if each.action != "keep"]
    if len(made) < len(undone.changes):
        note("What is marked `keep` was changed by another node afterwards. Read those yourself.")
    if undone.delivery:
        note_delivery(undone.delivery)
    elif made:
        note(f"Nothing was changed. To make {counted(len(made), 'change')}, add --yes.")
    elif not undone.changes:
        note(f"{one_line(by)} has changed nothing since then that still stands.")
