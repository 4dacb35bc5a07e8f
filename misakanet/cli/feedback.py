"""`misaka feedback`: say how a skill worked."""

from typing import TYPE_CHECKING

import click

from misakanet.cli.output import (
    FreeText,
    emit_json,
    json_option,
    no_push_option,
    note,
    note_delivery,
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
@click.option("--session", default="", metavar="ID", help="A session reports once on a skill.")
@via_option
@no_push_option
@json_option
@pass_node
def feedback(node: "Node", /, **options: str) -> None:
    """Say how a skill worked. That moves its weight in the graph."""
    send_feedback(node, **options)


def send_feedback(node: "Node", /, **options: str) -> None:
    """Takes the parameters of `feedback`."""
    from misakanet.sync.issues.report import checked_report

    fields = {key: options[key].strip() for key in ("skill", "result", "scenario", "tags")}
    fields |= {"related_skills": options["related"], "session_ref": options["session"]}
    report = checked_report(fields, node.name)
    send_report(node, report, options["via"], not options["no_push"], bool(options["as_json"]))


def send_report(node: "Node", report: "Report", via: str | None, push: bool, as_json: bool) -> None:
    if via == "issues" or (not via and node.config.text("issues.repo")):
        _by_issue(node, report, push, as_json)
        return
    from misakanet.hub.reports import record_report
    from misakanet.sync.issues.report import Feedback

    change = record_report(node, report, push=push)
    if as_json:
        emit_json(change.to_json() | {"via": "git"})
    elif not isinstance(report, Feedback):
        say(change.note or f"Recorded the inventory of {report.node}.")
    elif change.recorded:
        weight = "" if change.weight is None else f" Its weight is {change.weight:.2f}."
        say(f"Recorded {report.result} for {change.skill}.{weight}")
    else:
        say(_REPEAT)
    if change.recorded or change.delivery.state == "queued":
        note_delivery(change.delivery, change.redacted)


def _by_issue(node: "Node", report: "Report", push: bool, as_json: bool) -> None:
    from misakanet.config.secret_store import get_secret
    from misakanet.errors import MisakaError
    from misakanet.hub.feedback_queue import Flushed, enqueue, flush, was_refused

    queued = enqueue(node, report)
    flushed = flush(node, get_secret) if push else Flushed([], 1, "Sending was turned off.")
    if queued and was_refused(queued):
        raise MisakaError(f"The issue was not filed. {flushed.reason} Try --via git.")
    waiting = queued.exists() if queued else bool(push and flushed.waiting)
    if as_json:
        delivery = {"delivery": "queued" if waiting else "shared", "recorded": int(bool(queued))}
        emit_json(flushed.to_json() | delivery | {"via": "issues"})
    else:
        for line in [f"Filed {url}" for url in flushed.filed] + [_REPEAT] * (not queued):
            say(line)
    if waiting:
        note(f"Queued: {flushed.reason} It is filed with the next feedback or `misaka sync`.")
