"""`misaka confirm` and `flag`."""

import click

from misakanet.cli.arguments import lesson_argument
from misakanet.cli.output import (
    emit_json,
    json_option,
    no_push_option,
    note_cautions,
    note_delivery,
    note_redactions,
    pass_node,
    say,
)
from misakanet.cli.wording import brief
from misakanet.node import Node, Recorded
from misakanet.node.judging import FLAG_REASONS

note_option = click.option("--note", default="", metavar="TEXT", help="A remark for its author.")


def print_recorded(result: Recorded, done: str, as_json: bool) -> None:
    """The ending of every command that records events."""
    if as_json:
        emit_json(result.to_json())
    else:
        say(result.note or done)
    if result.events or result.delivery.state == "queued":
        note_redactions(result.redactions)
        note_delivery(result.delivery)
    else:
        note_cautions(result.delivery)


@click.command()
@lesson_argument()
@note_option
@no_push_option
@json_option
@pass_node
def confirm(node: Node, lesson: str, note: str, no_push: bool, as_json: bool) -> None:
    """Say that a lesson worked here."""
    result = node.confirm(lesson, note, push=not no_push)
    print_recorded(
        result, f"Confirmed {brief(result.lesson) if result.lesson else lesson}", as_json
    )


@click.command()
@lesson_argument()
@click.option("--reason", type=click.Choice(FLAG_REASONS), required=True, help="What is wrong.")
@note_option
@no_push_option
@json_option
@pass_node
def flag(node: Node, lesson: str, reason: str, note: str, no_push: bool, as_json: bool) -> None:
    """Say that a lesson is stale, incorrect or a duplicate."""
    result = node.flag(lesson, reason, note, push=not no_push)
    print_recorded(result, f"Flagged {brief(result.lesson) if result.lesson else lesson}", as_json)
