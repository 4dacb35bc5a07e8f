"""`misaka add`, `edit`, `retire` and `restore`."""

import re
from typing import Any

import click

from misakanet.cli.arguments import edited, error_options, lesson_argument, read_stdin
from misakanet.cli.output import (
    EXIT_UNDELIVERED,
    FreeText,
    emit_json,
    json_option,
    misaka_in,
    no_push_option,
    not_a_secret_option,
    note,
    note_delivery,
    note_ignored_folder,
    note_redactions,
    pass_node,
    say,
)
from misakanet.cli.stdin import is_piped, on_terminal
from misakanet.cli.wording import brief
from misakanet.errors import InvalidInput
from misakanet.failures.recorded_errors import recorded_errors
from misakanet.files import read_text
from misakanet.model import frontmatter, limits
from misakanet.model.ids import short_id
from misakanet.model.lesson import STATUSES
from misakanet.model.text import one_line
from misakanet.node import Node, NotShared, Saved

_HEADINGS = ("Problem", "Root Cause", "Fix", "Verification")
_OUTLINE = "\n".join(f"## {heading}\n\n" for heading in _HEADINGS)
_UNFILLED = re.compile(rf"^## (?:{'|'.join(_HEADINGS)})\s*(?=^## |\Z)", re.MULTILINE)
_OUTCOMES = {
    "added": "Saved {}",
    "appended": "Added an update to {}",
    "confirmed": "Already known, so this confirms {}",
    "unchanged": "Nothing changed in {}",
    "edited": "Saved {}",
    "retired": "Retired {}",
    "restored": "Restored {}",
}
_RECORDING = ("added", "appended", "edited")
_DRY_OUTCOMES = {
    "added": "It would be saved as {}",
    "appended": "It would be added as an update to {}",
    "confirmed": "It is already known, and would confirm {}",
    "edited": "The error would be recorded on {}",
    "unchanged": "Nothing would change in {}",
}

title_option = click.option("-t", "--title", help="The error or the symptom, in one line.")
domain_option = click.option("-d", "--domain", help="Its area, such as python. Default: general.")
tags_option = click.option("--tags", metavar="A,B", help="Tags, separated by commas.")
status_option = click.option(
    "--status",
    type=click.Choice(STATUSES, case_sensitive=False),
    metavar="STATUS",
    help="published, draft or deprecated.",
)
content_option = click.option("--content", metavar="TEXT", help="The text, in Markdown.")
file_option = click.option("--file", metavar="PATH", help="Take the text from a Markdown file.")
applies_option = click.option(
    "--applies",
    multiple=True,
    metavar="WHERE",
    help="A system or a version, such as wsl or 'node>=18,<21'. May be repeated.",
)


@click.command(cls=FreeText)
@click.argument("body", required=False)
@title_option
@domain_option
@tags_option
@status_option
@content_option
@file_option
@applies_option
@error_options("The failed command's output. Agents that meet this error get the lesson.")
@click.option(
    "--fix", metavar="ID", help="Make it from a fix in `misaka fixes`. Give the cause as the text."
)
@click.option("--private", is_flag=True, help="Keep it in your private store, away from the team.")
@click.option("--project", is_flag=True, help="Tell agents of it only in this folder's code repo.")
@click.option(
    "--expires", metavar="DATE", help="Tell agents of it only until this day, such as 2030-12-31."
)
@click.option("--reference", is_flag=True, help="Save it as a longer document, in reference/.")
@click.option(
    "--supersedes", metavar="LESSON", help="Retire that lesson. Searches for it then find this one."
)
@click.option("--disputes", metavar="LESSON", help="Open a case against that lesson.")
@not_a_secret_option
@click.option("--dry-run", is_flag=True, help="Show what would be saved, and the nearest lessons.")
@no_push_option
@click.option(
    "--require-shared", is_flag=True, help="Exit with 3 unless the remote has it. For CI jobs."
)
@json_option
@pass_node
def add(node: Node, /, fix: str | None, no_push: bool, as_json: bool, **options: Any) -> None:
    """Write a lesson and share it.

    The text is BODY, --content, --file or stdin. With none of those, $EDITOR opens. A file's
    header gives its title, domain and tags. With --fix, the title and the text are optional.
    """
    try:
        if fix is None:
            saved = add_lesson(node, push=not no_push, **options)
        else:
            saved = _add_fix(node, fix, push=not no_push, **options)
    except NotShared as failure:
        _print_lesson(failure.saved, as_json)
        note(f"Error: {failure}")
        raise SystemExit(EXIT_UNDELIVERED) from None
    print_saved(saved, as_json)
    if fix and saved.dry_run and not as_json:
        say(f"\n# {saved.lesson.title}\n\n{saved.lesson.body}")
    if saved.delivery.state == "local":
        note_ignored_folder(node)


def _add_fix(
    node: Node,
    fix: str,
    title: str | None,
    body: str | None,
    content: str | None,
    file: str | None,
    **options: Any,
) -> Saved:
    text = _given_text(body, content, file) or ""
    if "-" in (text, file) or (not text and not file and is_piped()):
        text = read_stdin(limits.LESSON_BYTES)
    elif file:
        text = frontmatter.split(read_text(file, limits.LESSON_BYTES)).body
    return node.add_fix(fix, title, text, **options)


def _given_text(body: str | None, content: str | None, file: str | None) -> str | None:
    if sum(source is not None for source in (body, content, file)) > 1:
        raise click.UsageError("Give the text once: as BODY, --content or --file.")
    return body if content is None else content


def add_lesson(
    node: Node,
    title: str | None,
    body: str | None,
    content: str | None,
    file: str | None,
    **options: Any,
) -> Saved:
    text = _given_text(body, content, file)
    if file not in (None, "-"):
        return node.add_file(str(file), title, **options)
    if title is None and (text not in (None, "-") or on_terminal()):
        raise click.UsageError("Give the lesson a title with -t.")
    if text not in (None, "-"):
        return node.add(str(title), str(text), **options)
    if text or file or not on_terminal():
        piped = read_stdin(limits.LESSON_BYTES)
        # With a title given, what only looks like a header is part of the text.
        if title is not None and "title" not in frontmatter.split(piped).header:
            return node.add(title, piped, **options)
        return node.add_document(piped, title, **options)
    with edited(_OUTLINE) as written:
        return node.add(str(title), _UNFILLED.sub("", written), **options)


def print_saved(saved: Saved, as_json: bool) -> None:
    _print_lesson(saved, as_json)
    if not saved.dry_run:
        note_delivery(saved.delivery)


def _print_lesson(saved: Saved, as_json: bool) -> None:
    lesson, standing = saved.lesson, saved.standing
    if as_json:
        emit_json(saved.to_json())
    else:
        if saved.dry_run:
            say(f"Dry run. {_DRY_OUTCOMES[saved.outcome].format(lesson.path)}")
        else:
            say(_OUTCOMES[saved.outcome].format(f"{lesson.path} ({short_id(lesson.id)})"))
        if errors := recorded_errors(lesson.header) if saved.outcome in _RECORDING else []:
            say(f"It records the error: {one_line(errors[-1].message.splitlines()[0], 200)}")
        if saved.similar:
            say("Nearest lessons. If one is wrong, `misaka dispute` or `misaka retire` it:")
            for other in saved.similar:
                say(f"  {brief(other)}{' (the same error)' * (other.id in saved.same_error)}")
    if standing.disputed:
        command = f"{misaka_in(saved.delivery.store)} cases show {standing.case}"
        note(f"Another lesson disagrees with it. See `{command}`.")
    elif standing.state == "loser":
        note(
            f"This text lost a case, so search skips it. "
            f"To contest that: misaka cases reopen {standing.case}"
        )
    redo = "misaka add" if saved.dry_run else f"misaka edit {short_id(lesson.id)}"
    note_redactions(saved.redactions, saved.dry_run, redo)


@click.command(cls=FreeText)
@lesson_argument()
@content_option
@file_option
@title_option
@click.option("-d", "--domain", help="Its new domain. The file stays where it is.")
@tags_option
@status_option
@applies_option
@click.option("--expires", metavar="DATE", help="Its last day. Empty takes the date away.")
@error_options("A failed command's output, to record that error too. Empty removes all.")
@not_a_secret_option
@no_push_option
@json_option
@pass_node
def edit(
    node: Node,
    /,
    lesson: str,
    content: str | None,
    file: str | None,
    applies: tuple[str, ...],
    not_secrets: tuple[str, ...],
    no_push: bool,
    as_json: bool,
    **fields: Any,
) -> None:
    """Change a lesson's text or fields.

    The new text is --content, --file or stdin. With no option at all, $EDITOR opens.
    """
    if content is not None and file is not None:
        raise click.UsageError("Give the text once: as --content or --file.")
    fields["applies"] = [each for each in applies if each] if applies else None
    only_fields = any(value is not None for value in fields.values())
    if file not in (None, "-"):
        content = frontmatter.split(read_text(str(file), limits.LESSON_BYTES)).body
    elif "-" in (content, file) or (content is None and not only_fields and not on_terminal()):
        content = read_stdin(limits.LESSON_BYTES)
        if not content.strip():
            if not not_secrets:
                raise InvalidInput("Nothing came on stdin. Give the new text with --content.")
            content = None
    if content is not None or only_fields or not_secrets:
        saved = node.edit(lesson, content, push=not no_push, not_secrets=not_secrets, **fields)
    else:
        before = node.show(lesson).lesson
        with edited(before.body + "\n") as written:
            saved = node.edit(before.path, written, expected_rev=before.rev, push=not no_push)
    print_saved(saved, as_json)


@click.command()
@lesson_argument()
@click.option("--reason", default="", help="Why, for its readers.")
@click.option("--by", metavar="LESSON", help="The lesson that searches should find instead.")
@no_push_option
@json_option
@pass_node
def retire(
    node: Node, lesson: str, reason: str, by: str | None, no_push: bool, as_json: bool
) -> None:
    """Take a lesson out of search. It stays readable."""
    print_saved(node.retire(lesson, reason, by=by, push=not no_push), as_json)


@click.command()
@lesson_argument()
@no_push_option
@json_option
@pass_node
def restore(node: Node, lesson: str, no_push: bool, as_json: bool) -> None:
    """Bring a retired lesson back."""
    print_saved(node.restore(lesson, push=not no_push), as_json)
