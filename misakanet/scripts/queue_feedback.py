"""`queue_feedback`: the original's way to report on a skill, or on the skills that a node has."""

import sys
from pathlib import Path

if not __package__:  # Run as a file, from a clone that may not be installed.
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import click

from misakanet.cli.commands import run
from misakanet.cli.feedback import feedback, send_feedback, send_report, via_option
from misakanet.cli.output import FreeText, json_option, no_push_option
from misakanet.scripts.locate import script_node
from misakanet.sync.issues.report import checked_report

_HELP = {"help_option_names": ["-h", "--help"]}


@click.command(cls=FreeText, params=list(feedback.params), context_settings=_HELP)
def queue_feedback(**options: str) -> None:
    """Say how a skill worked. To list a node's skills: queue_feedback sync-inventory --help"""
    send_feedback(script_node(), **options)


@click.command(context_settings=_HELP)
@click.option("--node", "name", metavar="NAME", help="Default: this node.")
@click.option("--skills", default="", metavar="A,B", help="The skills that it has.")
@click.option("--removed", default="", metavar="A,B", help="The skills that it no longer has.")
@via_option
@no_push_option
@json_option
def sync_inventory(
    name: str | None, skills: str, removed: str, via: str | None, no_push: bool, as_json: bool
) -> None:
    """Tell the swarm which skills a node has."""
    node = script_node(name)
    report = checked_report({"type": "inventory", "skills": skills, "removed": removed}, node.name)
    send_report(node, report, via, not no_push, as_json)


def main() -> None:
    if sys.argv[1:2] == ["sync-inventory"]:
        run(sync_inventory, "queue_feedback sync-inventory", sys.argv[2:])
    run(queue_feedback, "queue_feedback")


if __name__ == "__main__":
    main()
