"""`misaka import`."""

import os
from collections import Counter
from collections.abc import Sequence

import click

from misakanet.cli.output import (
    emit_json,
    json_option,
    no_push_option,
    note,
    note_delivery,
    note_redactions,
    pass_node,
    say,
)
from misakanet.cli.wording import counted
from misakanet.model import layout
from misakanet.model.text import one_line
from misakanet.node import Imported, Node
from misakanet.storage.notes.left_out import CAUSES, LeftOut

_LISTED = 5
_NOT_LIVE = {
    "retired": "marked as retired",
    "superseded": "superseded by another lesson",
    "copy": "the same text as another lesson",
    "loser": "set aside by a verdict",
}


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path())
@click.option("--reference", is_flag=True, help="Import into reference/.")
@click.option("--split", is_flag=True, help="Make a lesson of each section.")
@click.option("--include-ignored", is_flag=True, help="Also take what git ignores.")
@click.option("--dry-run", is_flag=True, help="List what would happen, and save nothing.")
@no_push_option
@json_option
@pass_node
def import_paths(
    node: Node, /, paths: tuple[str, ...], no_push: bool, as_json: bool, **options: bool
) -> None:
    """Copy Markdown files or folders in, in one commit.

    They keep their relative paths, their headers and their images. What git ignores is left out.
    Run it again to update the lessons whose notes have changed.
    """
    result = node.import_paths(paths, push=not no_push, **options)
    if as_json:
        emit_json(result.to_json())
    else:
        _print_lessons(result)
        _print_cases(result)
    _note_left_out(result.left_out)
    note_redactions(result.redactions, result.dry_run)
    if result.dry_run:
        note("This was a dry run, so nothing was saved.")
    else:
        note_delivery(result.delivery)


def _print_lessons(result: Imported) -> None:
    references = sum(path.startswith(f"{layout.REFERENCE}/") for path in result.paths)
    lessons = len(result.paths) - references
    taken = [counted(lessons, "lesson")] if lessons or not references else []
    taken += [counted(references, "reference document")] if references else []
    taken += [counted(len(result.images), "image")] if result.images else []
    parts = [f"{'Would import' if result.dry_run else 'Imported'} {' and '.join(taken)}"]
    if result.updated:
        parts.append(f"{'would update' if result.dry_run else 'updated'} {len(result.updated):,}")
    parts += [f"{result.unchanged:,} already here"] if result.unchanged else []
    say(f"{'; '.join(parts)}.")
    rows = [f"update {path}" for path in result.updated]
    if result.dry_run:
        rows = [*(f"add {path}" for path in (*result.paths, *result.images)), *rows]
    for row in rows if result.dry_run else _some(rows):
        say(f"  {one_line(row)}")
    for state, count in Counter(state for _, state in result.not_live).items():
        say(f"Search and `misaka status` leave out {count:,} of them ({_NOT_LIVE[state]}):")
        for path in _some([path for path, each in result.not_live if each == state]):
            say(f"  {one_line(path)}")
    if result.orphaned:
        say("No longer in their notes, but still lessons. `misaka retire PATH` withdraws one:")
        for path in _some(result.orphaned):
            say(f"  {one_line(path)}")


def _print_cases(result: Imported) -> None:
    for path in result.contested:
        say(f"{one_line(path)} was edited both in the repo and in its note, so both texts stay.")
    if result.cases:
        cases = counted(len(result.cases), "case")
        say(f"Would open {cases}:" if result.dry_run else f"Opened {cases}. See `misaka cases`:")
    for case in result.cases:
        sides = ", ".join(_some([version.path for version in case.versions]))
        say(f"  {case.id}  {one_line(case.subject)}  ({one_line(sides)})")


def _note_left_out(left_out: Sequence[LeftOut]) -> None:
    for cause, wording in CAUSES.items():
        found = [each for each in left_out if each.cause == cause]
        if cause in ("refused", "image"):
            for each in found:
                note(f"Skipped: {each.reason}")
        elif found:
            files = counted(sum(each.files for each in found), "file")
            names = ", ".join(_some([_short(each.path) for each in found]))
            note(f"Left out {files} ({wording}): {names}")


def _some(rows: Sequence[str]) -> list[str]:
    more = [f"and {len(rows) - _LISTED:,} more, which --json lists"] if rows[_LISTED:] else []
    return [*rows[:_LISTED], *more]


def _short(path: str) -> str:
    try:
        return path.removeprefix(os.getcwd() + os.sep)
    except OSError:
        return path
