"""`misaka confirm`, `flag` and `keep`."""

from typing import Any

import click

from misakanet.cli.arguments import error_options, lesson_argument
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
@error_options("The output of an error that it fixed. Agents then get it for that error.")
@no_push_option
@json_option
@pass_node
def confirm(node: Node, /, lesson: str, no_push: bool, as_json: bool, **options: Any) -> None:
    """Say that a lesson worked here."""
    result = node.confirm(lesson, push=not no_push, **options)
    done = f"Confirmed {brief(result.lesson) if result.lesson else lesson}"
    also = "\nNodes that get this will point to it for that error." if options["error"] else ""
    print_recorded(result, done + also, as_json)


@click.command()
@lesson_argument()
@click.option("--reason", type=click.Choice(FLAG_REASONS), required=True, help="What is wrong.")
@note_option
@error_options("With the reason unrelated: the output that it does not fit.")
@no_push_option
@json_option
@pass_node
def flag(node: Node, /, lesson: str, no_push: bool, as_json: bool, **options: Any) -> None:
    """Say that a lesson is stale, incorrect or a duplicate, or unrelated to an error.

    With the reason unrelated, the lesson loses no trust, but agents no longer get it for the error
    that --error gives.
    """
    result = node.flag(lesson, push=not no_push, **options)
    done = f"Flagged {brief(result.lesson) if result.lesson else lesson}"
    also = "\nNodes that get this will not point to it for that error." if options["error"] else ""
    print_recorded(result, done + also, as_json)


@click.command()
@lesson_argument()
@click.option("--note", default="", metavar="TEXT", help="Why it stays.")
@no_push_option
@json_option
@pass_node
def keep(node: Node, lesson: str, note: str, no_push: bool, as_json: bool) -> None:
    """Say that a flagged, failing or risky lesson stays as it is.

    Its present flags no longer count, and `misaka overview` stops listing it until it gets new
    ones.
    """
    result = node.keep(lesson, note, push=not no_push)
    print_recorded(result, f"Kept {brief(result.lesson) if result.lesson else lesson}", as_json)
