"""`misaka feedback`: say how a skill worked."""

from typing import TYPE_CHECKING

import click

from misakanet.cli.output import (
    FreeText,
    emit_json,
    json_option,
    no_push_option,
    note,
    note_cautions,
    note_delivery,
    note_redactions,
    pass_node,
    say,
)
from misakanet.model.events import RESULTS

if TYPE_CHECKING:
    from misakanet.node import Node
    from misakanet.sync.issues.report import Report

via_option = click.option(
    "--via",
    type=click.Choice(["git", "issues"]),
    help="Default: issues if issues.repo is set, else git.",
)
_REPEAT = "This session has already reported on that skill."


@click.command(cls=FreeText)
@click.argument("skill")
@click.argument("result", type=click.Choice(RESULTS, case_sensitive=False))
@click.argument("scenario")
@click.option("--tags", default="", metavar="A,B", help="Labels for the scenario.")
@click.option("--related", default="", metavar="A,B", help="Skills that were used with it.")
@click.option(
    "--session",
    default="",
    metavar="ID",
    help="Count only one report on this skill from this session.",
)
@via_option
@no_push_option
@json_option
@pass_node
def feedback(node: "Node", /, **options: str) -> None:
    """Say how a skill worked. That raises or lowers its weight in the graph."""
    send_feedback(node, **options)


def send_feedback(node: "Node", /, **options: str) -> None:
    """Takes the parameters of `feedback`."""
    from misakanet.sync.issues.report import checked_report

    fields = {key: options[key].strip() for key in ("skill", "result", "scenario", "tags")}
    fields |= {"related_skills": options["related"], "session_ref": options["session"]}
    report = checked_report(fields, node.name)
    send_report(node, report, options["via"], not options["no_push"], bool(options["as_json"]))


def send_report(node: "Node", report: "Report", via: str | None, push: bool, as_json: bool) -> None:
    from misakanet.node.feedback import record_report
    from misakanet.sync.issues.report import Feedback

    sent = record_report(node, report, push=push, via=via or "auto")
    is_queued = sent.delivery.state == "queued"
    if as_json:
        emit_json(sent.to_json())
    elif sent.issues:
        for line in [f"Filed {url}" for url in sent.issues.filed] + [_REPEAT] * (not sent.recorded):
            say(line)
    elif not isinstance(report, Feedback):
        say(sent.note or f"Recorded the inventory of {report.node}.")
    elif sent.recorded:
        weight = "" if sent.weight is None else f" Its weight is {sent.weight:.2f}."
        say(f"Recorded {report.result} for {sent.skill}.{weight}")
    else:
        say(_REPEAT)
    if isinstance(report, Feedback) and sent.recorded and sent.note:
        note(sent.note)
    if sent.issues and is_queued:
        note(f"Queued: {sent.issues.reason} It is filed with the next feedback or `misaka sync`.")
    elif not sent.issues and (sent.recorded or is_queued):
        note_redactions(sent.redactions)
        note_delivery(sent.delivery)
    else:
        note_cautions(sent.delivery)
