"""`misaka dispute`, `cases` and `resolve`."""

import sys

import click

from misakanet.cli.arguments import case_argument, lesson_argument
from misakanet.cli.output import (
    emit_json,
    json_option,
    misaka_in,
    no_push_option,
    note,
    note_delivery,
    pass_node,
    say,
)
from misakanet.cli.votes import print_recorded
from misakanet.cli.wording import counted
from misakanet.model.case import Case, Version
from misakanet.model.ids import short_id
from misakanet.model.text import one_line, printable
from misakanet.node import Node
from misakanet.node.results import Comparison

_COLUMN_WIDTH = 36
_DIFF_COLOURS = {"+": "green", "-": "red"}
_all_option = click.option("--all", "include_resolved", is_flag=True, help="Also resolved cases.")


@click.command()
@lesson_argument("first")
@lesson_argument("second")
@click.option("--note", "remark", default="", metavar="TEXT", help="How they disagree.")
@no_push_option
@json_option
@pass_node
def dispute(node: Node, first: str, second: str, remark: str, no_push: bool, as_json: bool) -> None:
    """Open a case between two lessons that disagree."""
    result = node.dispute(first, second, remark, push=not no_push)
    case_id = result.case.id if result.case else "CASE"
    command = f"{misaka_in(result.delivery.store)} cases show {case_id}"
    print_recorded(result, f"They are disputed in {case_id}. See `{command}`.", as_json)


@click.group(invoke_without_command=True)
@_all_option
@json_option
@click.pass_context
def cases(ctx: click.Context, include_resolved: bool, as_json: bool) -> None:
    """List the open cases, or show, find and reopen them."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_cases, include_resolved=include_resolved, as_json=as_json)


@cases.command("list")
@_all_option
@json_option
@pass_node
def list_cases(node: Node, include_resolved: bool, as_json: bool) -> None:
    """List the open cases."""
    if_none = "No cases." if include_resolved else "No open cases."
    _print_cases(node.cases(include_resolved), if_none, as_json)


def _print_cases(found: list[Case], if_none: str, as_json: bool) -> None:
    if as_json:
        emit_json([case.to_json() for case in found])
        return
    for case in found:
        sides = ", ".join(
            f"{each.label} by {one_line(each.source, 30)}" for each in case.versions[:6]
        )
        say(f"{case.id}  {case.status:<8}  {case.subject}")
        say(f"  {case.kind} · {sides}" + ("" if case.pending else f" · {_verdict(case)}"), dim=True)
    if not found:
        note(if_none)


def _verdict(case: Case) -> str:
    return {
        "winner": f"{case.winner} won",
        "both": "all are right, in different settings",
        "duplicate": f"duplicates, and {case.winner} is kept",
        "neither": "none is right",
    }[case.outcome]


@cases.command()
@case_argument
@json_option
@pass_node
def show(node: Node, case: str, as_json: bool) -> None:
    """Put a case's versions side by side, with a recommendation."""
    comparison = node.compare(case)
    if as_json:
        emit_json(comparison.to_json())
        return
    found = comparison.case
    say(f"{found.id}  {found.subject}", bold=True)
    say(f"{found.kind} · {found.status}\n", dim=True)
    _print_versions(comparison)
    for label, diff in comparison.diffs.items():
        say(f"\nFrom {found.versions[0].label} to {label}", bold=True)
        for line in diff.split("\n")[2:] or ["The texts are the same."]:
            say(line, fg=_DIFF_COLOURS.get(line[:1]))
    say()
    if found.pending:
        say(f"Recommendation: {comparison.recommendation or 'none'}, as {comparison.reason}.")
        labels = "|".join(version.label for version in found.versions)
        say(f"Decide with: misaka resolve {found.id} {labels}|both|duplicate|neither")
    else:
        verdict = f"Verdict by {found.judge}, {found.resolved_at}: {_verdict(found)}."
        say(f"{verdict} {found.notes}".rstrip())


def _about(comparison: Comparison, version: Version) -> str:
    trust = comparison.trust.get(version.label)
    facts = [f"by {version.source}", f"confidence {version.confidence:.2f}"]
    facts += (
        [f"worked for {counted(trust.worked_for, 'node')}"] if trust and trust.worked_for else []
    )
    facts += [f"flagged by {counted(len(trust.flags), 'node')}"] if trust and trust.flags else []
    facts += ["changed since the verdict"] if version.changed else []
    title = version.title or "(its file is gone)"
    return f"{version.label}  {short_id(version.id)}\n{title}\n{' · '.join(facts)}"


def _print_versions(comparison: Comparison) -> None:
    """In columns on a terminal that is wide enough. Otherwise in turn, so lines stay whole."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    versions, console = comparison.case.versions, Console()
    if sys.stdout.isatty() and console.width >= _COLUMN_WIDTH * len(versions):
        table = Table(box=box.MINIMAL, expand=True, show_edge=False, pad_edge=False)
        for version in versions:
            table.add_column(Text(printable(_about(comparison, version))), ratio=1, overflow="fold")
        table.add_row(*(Text(printable(comparison.texts[each.label])) for each in versions))
        console.print(table)
        return
    for position, version in enumerate(versions):
        say("\n" * bool(position) + _about(comparison, version), bold=True)
        say("\n".join(f"  | {line}" for line in comparison.texts[version.label].split("\n")))


@cases.command()
@click.option("--full", is_flag=True, help="Compare every lesson again, changed or not.")
@no_push_option
@json_option
@pass_node
def scan(node: Node, full: bool, no_push: bool, as_json: bool) -> None:
    """Look for lessons with one problem and different fixes, and for copies.

    It compares what has changed since the last scan, and then lets the configured strategy settle
    what it can.
    """
    found = node.scan(push=not no_push, full=full)
    _print_cases(found.cases, "Nothing new was found.", as_json)
    delivery = found.delivery
    for settled in node.decide(push=not no_push):
        delivery = settled.delivery
        if settled.case:
            note(f"Settled {settled.case.id}: {settled.case.notes}.")
    if delivery:
        note_delivery(delivery)


@cases.command()
@case_argument
@no_push_option
@json_option
@pass_node
def reopen(node: Node, case: str, no_push: bool, as_json: bool) -> None:
    """Undo a verdict."""
    result = node.reopen(case, push=not no_push)
    print_recorded(result, f"Reopened {result.case.id if result.case else case}.", as_json)


@click.command()
@case_argument
@click.argument("winner")
@click.option("--notes", default="", metavar="TEXT", help="The reason for the verdict.")
@no_push_option
@json_option
@pass_node
def resolve(node: Node, case: str, winner: str, notes: str, no_push: bool, as_json: bool) -> None:
    """Settle a case, for every node.

    WINNER is a label such as v1, a version's id, `both` (right in different settings),
    `duplicate` or `neither`.
    """
    result = node.resolve(case, winner, notes, push=not no_push)
    if result.case and not result.case.pending:
        done = f"Resolved {result.case.id}: {_verdict(result.case)}."
    else:
        done = f"Recorded, but another verdict disagrees. Look again: misaka cases show {case}"
    print_recorded(result, done, as_json)
