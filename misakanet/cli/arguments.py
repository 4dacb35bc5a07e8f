"""Text that comes from stdin or an editor, and completion of lessons and cases."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import click

from misakanet.errors import InvalidInput, MisakaError
from misakanet.model import limits
from misakanet.model.text import decode

_LOG_TAIL_BYTES = 4 * 1024 * 1024


def read_stdin(limit: int) -> str:
    from misakanet.files import size_text

    data = sys.stdin.buffer.read(limit + 1) if sys.stdin else b""
    if len(data) > limit:
        raise InvalidInput(
            f"The input is over the limit of {size_text(limit)}. Shorten or split it."
        )
    return decode(data)


def read_log() -> str:
    """Stdin of any length, in bounded memory: its start and its end."""
    if not sys.stdin:
        return ""
    head = sys.stdin.buffer.read(_LOG_TAIL_BYTES)
    before, last = b"", b""
    while chunk := sys.stdin.buffer.read(_LOG_TAIL_BYTES):
        before, last = last, chunk
    if not last:
        return decode(head)
    utf16 = head[:2] in (b"\xff\xfe", b"\xfe\xff")
    return (head + before + last).decode("utf-16" if utf16 else "utf-8", "replace")


@contextmanager
def edited(text: str) -> Iterator[str]:
    """What the user makes of `text` in $EDITOR. If using it fails, the file is kept."""
    from misakanet.config import state_dir
    from misakanet.files import read_text, write_atomic

    draft = state_dir() / "drafts" / f"lesson-{os.urandom(4).hex()}.md"
    write_atomic(draft, text, 0o600)
    try:
        try:
            click.edit(filename=str(draft))
        except click.ClickException as failure:
            raise MisakaError(
                f"{failure.message.rstrip('.')}. Nothing was saved. "
                "Set $EDITOR to an editor that works, or give the text with --content."
            ) from None
        yield read_text(draft, 16 * _LOG_TAIL_BYTES)
    except MisakaError as error:
        if draft.exists() and draft.read_bytes().strip() != text.encode().strip():
            raise MisakaError(f"{error} Your text is kept in {draft}") from None
        draft.unlink(missing_ok=True)
        raise
    draft.unlink()


def _complete_lesson(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from misakanet.node import Node

    try:
        lessons = Node(ctx.find_root().params.get("repo")).lessons(include_all=True)
    except MisakaError:
        return []
    slugs = {
        each.slug for each in lessons if each.slug.startswith(typed) and each.slug.isprintable()
    }
    return sorted(slug for slug in slugs if all(c.isalnum() or c in "-_." for c in slug))[:200]


def lesson_argument(name: str = "lesson") -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.argument(name, metavar="LESSON", shell_complete=_complete_lesson)


def _complete_case(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from misakanet.node import Node

    try:
        cases = Node(ctx.find_root().params.get("repo")).cases(True)
    except MisakaError:
        return []
    wanted = {"resolve": [True], "reopen": [False]}.get(ctx.command.name or "", [True, False])
    return [case.id for case in cases if case.pending in wanted and case.id.startswith(typed)]


case_argument = click.argument("case", shell_complete=_complete_case)


def error_options(about: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """`--error`, `--error-file` and `--command`. The command gets `error` and `command`."""

    def decorate(run: Callable[..., None]) -> Callable[..., None]:
        @click.option("--error", metavar="TEXT", help=about)
        @click.option(
            "--error-file", metavar="PATH", help="Read that output from a file, or `-` for stdin."
        )
        @click.option("--command", metavar="TEXT", help="The command that printed that output.")
        @wraps(run)
        def with_error(
            *args: Any, error: str | None, error_file: str | None, **options: Any
        ) -> None:
            if error_file is not None and error is not None:
                raise click.UsageError("Give the error once: as --error or --error-file.")
            run(*args, error=error if error_file is None else _error_in(error_file), **options)

        return with_error

    return decorate


def _error_in(file: str) -> str:
    from misakanet.files import read_text

    limit = limits.ERROR_OUTPUT_BYTES
    text = read_stdin(limit) if file == "-" else read_text(file, limit)
    if not text.strip():
        raise InvalidInput(
            f"{'Stdin' if file == '-' else file} is empty. Give the command's output."
        )
    return text
