"""`misaka overview`."""

from typing import TYPE_CHECKING

import click

from misakanet.cli.output import emit_json, json_option, note, pass_node, say, say_sections
from misakanet.cli.wording import age, brief, counted
from misakanet.errors import MisakaError
from misakanet.model.text import one_line
from misakanet.node import Node, Overview

if TYPE_CHECKING:
    from misakanet.node.views.survey import Entry


@click.command()
@click.option(
    "--days", type=int, default=30, metavar="N", help="Count the gains of the last N days."
)
@click.option("--top", type=click.IntRange(1), default=10, metavar="N", help="Rows in each list.")
@click.option("--no-fetch", is_flag=True, help="Do not fetch the branches that wait for review.")
@json_option
@pass_node
def overview(node: Node, days: int, top: int, no_fetch: bool, as_json: bool) -> None:
    """Show what needs a person, what the swarm gained, and its nodes."""
    try:
        if not no_fetch:
            node.fetch_proposals()
    except MisakaError as error:
        note(f"Warning: the list of proposals may be out of date: {error}")
    found = node.overview(days)
    if as_json:
        emit_json(found.to_json())
        return
    gain = found.gain
    say(f"Waiting for a person: {sum(found.needs.values()) or 'nothing'}.")
    say(
        f"In {counted(days, 'day')}: {counted(gain.shown, 'pointer')} shown, "
        f"{gain.followed:,} followed and {gain.fixed:,} fixed; "
        f"{counted(gain.added, 'lesson')} added, and {counted(gain.reused, 'reuse')}."
    )
    say_sections(_sections(found), top)
    if found.flagged or found.failing or found.risky:
        note("\nAnswer a lesson with `misaka edit`, `misaka retire` or `misaka keep`.")


def _sections(found: Overview) -> dict[str, list[str]]:
    return {
        "Cases": [f"{case.id}  {case.subject}" for case in found.cases],
        "Flagged": list(map(_flags, found.flagged)),
        "Followed, and never worked": [
            f"{brief(e.lesson)} · failed {counted(e.usage.failing, 'time')}" for e in found.failing
        ],
        "Expired": [f"{brief(each.lesson)} · {each.expires}" for each in found.expired],
        "Risky": [f"{brief(each.lesson)} · {', '.join(each.risks)}" for each in found.risky],
        "Waiting for review": [
            " · ".join((each.branch, *each.titles[:3])) for each in found.proposals
        ],
        "Most useful": [
            f"{brief(entry.lesson)} · fixed {gain.fixed:,} · reused {gain.reused:,}"
            for entry, gain in found.useful
        ],
        "Errors with no lesson": [
            f"{one_line(gap.error, 120)} · {counted(gap.times, 'time')} "
            f"on {counted(len(gap.nodes), 'node')}"
            for gap in found.gaps
        ],
        "Nodes": [
            f"{one_line(each.node, 60)} · {counted(each.lessons, 'lesson')} · "
            f"last seen {age(each.last_seen) or 'at no known time'}"
            for each in found.nodes
        ],
    }


def _flags(entry: "Entry") -> str:
    said = ", ".join(f"{flag.reason} for {flag.node}" for flag in entry.flags)
    return f"{brief(entry.lesson)} · {one_line(said, 100)}"
