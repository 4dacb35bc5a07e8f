"""`misaka stats`."""

import click

from misakanet.cli.output import emit_json, json_option, pass_node, say
from misakanet.cli.wording import age, brief, counted
from misakanet.model.text import one_line
from misakanet.node import Node


@click.command()
@click.option("--top", type=click.IntRange(1), default=10, metavar="N", help="Rows in each list.")
@json_option
@pass_node
def stats(node: Node, top: int, as_json: bool) -> None:
    """Show reused lessons, contributors, and stale or flagged lessons."""
    found = node.stats()
    if as_json:
        emit_json(found.to_json())
        return
    say(
        f"{counted(found.lessons, 'lesson')}. Other nodes reused {len(found.reused):,} of them, "
        f"{counted(found.reuses, 'time')} in all."
    )
    if found.imported:
        say(f"Imported, with no node as their source: {found.imported:,}.")
    sections = {
        "Reused": [
            f"{brief(lesson)} · by {_name(lesson.source)} · worked for {_name(', '.join(nodes))}"
            for lesson, nodes in found.reused
        ],
        "Contributors": [
            f"{_name(each.node)}{' (this node)' if each.node == found.node else ''} · "
            f"{counted(each.lessons, 'lesson')} · reused {counted(each.reuses, 'time')} · "
            f"{counted(each.votes, 'vote')}"
            for each in found.contributors
        ],
        "Flagged": [
            f"{brief(lesson)} · {_name(', '.join(f'{why} for {who}' for who, why in flags))}"
            for lesson, flags in found.flagged
        ],
        "Stale": [
            " · ".join(filter(None, (brief(lesson), age(lesson.updated)))) for lesson in found.stale
        ],
    }
    for heading, rows in sections.items():
        if rows:
            say(f"\n{heading}", bold=True)
        for row in rows[:top]:
            say(f"  {row}")
        if rows[top:]:
            say(f"  and {len(rows) - top:,} more", dim=True)


def _name(text: str) -> str:
    return one_line(text, 60)
