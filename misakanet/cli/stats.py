"""`misaka stats`."""

from typing import TYPE_CHECKING

import click

from misakanet.cli.output import emit_json, json_option, pass_node, say, say_sections
from misakanet.cli.wording import age, brief, counted
from misakanet.model.text import one_line
from misakanet.node import Node

if TYPE_CHECKING:
    from misakanet.node.views.usage import Help, LessonUse
    from misakanet.orchestrator.usage import Usage


@click.command()
@click.option("--top", type=click.IntRange(1), default=10, metavar="N", help="Rows in each list.")
@json_option
@pass_node
def stats(node: Node, top: int, as_json: bool) -> None:
    """Show whether lessons and fixes helped, and which lessons need a look."""
    found = node.stats()
    if as_json:
        emit_json(found.to_json())
        return
    say("\n".join(_help_given(found.helped)) + "\n")
    say(
        f"{counted(found.lessons, 'lesson')}. Other nodes reused {len(found.reused):,} of them, "
        f"{counted(found.reuses, 'time')} in all."
    )
    if found.imported:
        say(f"Imported, with no node as their source: {found.imported:,}.")
    sections = {
        "Helped": [_use(each) for each in found.uses if each.usage.fixed],
        "For review: often followed, and never worked": list(map(_use, found.for_review)),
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
        "Errors with no lesson": [
            f"{one_line(gap['error'], 120)} · {counted(gap['count'], 'time')} "
            f"on {_name(gap['node'])}"
            for gap in found.gaps
        ],
    }
    say_sections(sections, top)


def _help_given(helped: "Help | None") -> list[str]:
    if not (helped and helped.since):
        return ["No agent on this machine has been pointed to a lesson or a fix yet."]
    fixed = helped.errors_fixed
    lines = [
        f"Since {helped.since[:10]}, {counted(fixed, 'error')} went away on this machine after an "
        "agent followed a lesson or an earlier fix."
    ]
    for name, usage in (("Lessons", helped.lessons), ("Earlier fixes", helped.fixes)):
        lines += [f"  {name}: {_outcomes(usage)}."] if usage.shown else []
    if helped.warnings:
        lines.append(
            f"  Briefings: warned of a fault {counted(helped.warnings, 'time')}, and it came up "
            f"all the same {counted(helped.met_anyway, 'time')}."
        )
    return lines


def _outcomes(usage: "Usage") -> str:
    read = f"read {usage.read:,}, " if usage.read else ""
    return (
        f"shown {counted(usage.shown, 'time')}, {read}tried {usage.tried:,}, "
        f"fixed {usage.fixed:,}, still failing {usage.failing:,}"
    )


def _use(use: "LessonUse") -> str:
    return f"{brief(use.lesson)} · {_outcomes(use.usage)} · {counted(use.nodes, 'node')}"


def _name(text: str) -> str:
    return one_line(text, 60)
