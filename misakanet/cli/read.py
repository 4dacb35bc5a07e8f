"""`misaka show`, `list` and `history`."""

import sys
from typing import Any

import click

from misakanet.cli.arguments import lesson_argument
from misakanet.cli.output import emit_json, json_option, note, note_ignored_folder, pass_node, say
from misakanet.cli.wording import brief, byline, padded
from misakanet.model import applies, reach
from misakanet.model.ids import short_hash, short_id
from misakanet.model.text import one_line, printable
from misakanet.node import Node, Shown
from misakanet.node.registry import PRIVATE, TEAM

_RENDERED_CHARS = 100_000
_RELATED = 8
_NOT_LIVE = {
    "retired": "This was retired",
    "superseded": "This was superseded",
    "loser": "This lost a case",
    "copy": "This is a copy",
}


@click.command()
@lesson_argument()
@click.option("--at", "commit", metavar="COMMIT", help="As it was at a commit of its history.")
@json_option
@pass_node
def show(node: Node, lesson: str, commit: str | None, as_json: bool) -> None:
    """Print a lesson in full."""
    shown = node.show(lesson)
    node.note_read(shown.lesson.id)
    if commit:
        store, shown = shown.store, shown._replace(lesson=node.lesson_at(lesson, commit))
        shown.store = store
    related = node.in_store(shown.store).related_lessons(shown.lesson.path)[:_RELATED]
    if shown.lesson.warning:
        note(f"Warning: {one_line(shown.lesson.path)}: {shown.lesson.warning}")
    if as_json:
        emit_json(shown.to_json() | {"related": [each.to_json() for each in related]})
        return
    print_lesson(shown)
    if related:
        say("\nRelated", bold=True)
        for each in related:
            say(f"{one_line(short_id(each.id))}  {one_line(each.name)} ({one_line(each.reason)})")


def print_lesson(shown: Shown) -> None:
    lesson, standing = shown.lesson, shown.standing
    say(lesson.title, bold=True)
    project, last_day = lesson.project, reach.expiry_in(lesson.header)
    remarks = (
        f"store: {shown.store}" if shown.store != TEAM else "",
        applies.describe(lesson.header),
        shown.caveat or (project and f"for the project {project}"),
        f"until {last_day}" if last_day and not shown.caveat.startswith("expired") else "",
    )
    say(byline(lesson, standing, shown.trust, *remarks), dim=True)
    tags = f" · tags: {', '.join(lesson.tags)}" if lesson.tags else ""
    say(f"{short_id(lesson.id)} · {one_line(lesson.path)}{tags}", dim=True)
    if standing.disputed:
        say(
            f"Another lesson disagrees. Compare them: misaka cases show {standing.case}",
            fg="yellow",
        )
    elif not standing.live:
        why = one_line(str(standing.case or lesson.header.get("retired_reason", "")), 300)
        instead = f" Read instead: {brief(shown.successor)}" if shown.successor else ""
        say(f"{_NOT_LIVE[standing.state]}{f' ({why})' if why else ''}.{instead}", fg="yellow")
    if risks := shown.risks:
        say(f"Risky: it {' and '.join(risks)}.", fg="yellow")
    for error in shown.errors:
        ran = f" (from `{one_line(error.command, 200)}`)" if error.command else ""
        say(
            f"Records the error: {one_line(error.message.strip().splitlines()[0], 400)}{ran}",
            dim=True,
        )
    say()
    _print_markdown(lesson.body)


def _print_markdown(text: str) -> None:
    # Markdown hides HTML, and `<name>` placeholders with it. Entities could spell out an escape.
    prose = "".join(text.split("`")[::2])
    if not sys.stdout.isatty() or len(text) > _RENDERED_CHARS or "<" in prose or "&" in prose:
        say(text)
        return
    from rich.console import Console
    from rich.markdown import Markdown

    Console().print(Markdown(printable(text), hyperlinks=False))


@click.command("list")
@click.option(
    "--all",
    "include_all",
    is_flag=True,
    help="Also those that are retired, lost a case or are copies.",
)
@click.option("-d", "--domain", default="", help="Only this domain.")
@click.option("--tag", "tags", multiple=True, help="Only lessons with this tag. May be repeated.")
@click.option(
    "--store", metavar="NAME", help="Only this store. Default: the team's and the private."
)
@json_option
@pass_node
def list_lessons(
    node: Node, /, store: str | None, as_json: bool, include_all: bool, **filters: Any
) -> None:
    """List the lessons and reference documents."""
    lessons = []
    for source in [node.in_store(store)] if store else node.own_stores():
        for warning in source.file_warnings():
            note(f"Warning: {warning}")
        found = source.lessons(include_all=include_all, **filters)
        live = {each.path for each in (source.lessons() if include_all else found)}
        expired = {each.path for each in source.expired()}
        lessons += [(e, source.store, e.path in live, e.path in expired) for e in found]
    if as_json:
        emit_json([e.to_json() | {"store": name, "expired": over} for e, name, _, over in lessons])
        return
    for each, name, is_live, is_expired in lessons:
        marks = [each.status] if each.retired or each.status == "draft" else []
        marks += ["set aside"] if not is_live and not each.retired else []
        marks += ["expired"] if is_expired else []
        marks += [name] if name == PRIVATE else []
        say(
            f"{short_id(each.id)}  {padded(each.domain, 14)}  {each.title}"
            + "".join(f" [{m}]" for m in marks)
        )
    if not lessons:
        note(
            "No lessons here. Write one with `misaka add`, or join a swarm with `misaka join URL`."
        )
        note_ignored_folder(node)


@click.command()
@lesson_argument()
@json_option
@pass_node
def history(node: Node, lesson: str, as_json: bool) -> None:
    """List a lesson's changes, votes and verdicts, newest first."""
    steps = node.history(lesson)
    if as_json:
        emit_json([step.to_json() for step in steps])
        return
    for step in steps:
        say(f"{step.date[:16]}  {short_hash(step.commit):<8}  {step.node:<12}  {step.summary}")
    if not steps:
        note("It has not been committed yet. Run `misaka sync`.")
