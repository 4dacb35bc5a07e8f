"""`misaka import`."""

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
from misakanet.node import Node


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path())
@click.option("--reference", is_flag=True, help="Import into reference/.")
@no_push_option
@json_option
@pass_node
def import_paths(
    node: Node, paths: tuple[str, ...], reference: bool, no_push: bool, as_json: bool
) -> None:
    """Copy Markdown files or folders in, in one commit.

    They keep their relative paths and their headers. It is safe to repeat.
    """
    result = node.import_paths(paths, reference=reference, push=not no_push)
    if as_json:
        emit_json(result.to_json())
    else:
        already = f"; {result.unchanged:,} already here" if result.unchanged else ""
        say(f"Imported {counted(len(result.paths), 'lesson')}{already}.")
    for _, reason in result.skipped:
        note(f"Skipped: {reason}")
    note_delivery(result.delivery, result.redacted)
