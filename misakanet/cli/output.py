"""What the commands share: their node, `--json`, and printing that is safe for a terminal."""

import functools
import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import click

from misakanet.model.text import json_safe, printable

if TYPE_CHECKING:
    from pathlib import Path

    from misakanet.node import Delivery, Node
    from misakanet.node.workspace import Workspace
    from misakanet.redaction.redact import Redaction

P = ParamSpec("P")
N = TypeVar("N", bound="Workspace")

EXIT_UNDELIVERED = 3
_LISTED_REDACTIONS = 20


def _wants_json(ctx: click.Context, param: click.Parameter, given: bool) -> bool:
    """A group's own `--json`, as in `cases --json show ID`, holds for its subcommand."""
    return given or bool(ctx.parent and ctx.parent.params.get("as_json"))


json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_wants_json, help="Print JSON."
)
no_push_option = click.option(
    "--no-push", is_flag=True, help="Only commit. The next write or sync shares it."
)
not_a_secret_option = click.option(
    "--not-a-secret",
    "not_secrets",
    multiple=True,
    metavar="VALUE",
    help="Keep this value, though it looks like a secret. May be repeated.",
)


class Options(NamedTuple):
    """The global options. They are the root context's `obj`."""

    repo: str | None = None
    node: str | None = None


class FreeText(click.Command):
    """A command whose text may begin with a dash, as `-bash: gh: command not found` does."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        flags = {opt for param in self.params for opt in param.opts if opt.startswith("-")}

        def is_text(arg: str) -> bool:
            is_option = arg.partition("=")[0] in flags or arg[:2] in flags
            return arg.startswith("-") and len(arg.split(None, 1)) > 1 and not is_option

        # A newline in front hides the dash from click. Titles, bodies and queries all drop it.
        try:
            return super().parse_args(ctx, [f"\n{arg}" if is_text(arg) else arg for arg in args])
        except click.NoSuchOption as error:
            if error.possibilities:
                raise
            advice = f"{error.message} If it is text, put the options first and `--` before it."
            raise click.NoSuchOption(error.option_name, advice, ctx=ctx) from None


def global_options() -> Options:
    return click.get_current_context().find_object(Options) or Options()


def open_node(options: Options | None = None, here: "Path | None" = None) -> "Node":
    from misakanet.node import Node

    return prepared(Node(*(options or global_options()), here=here))


def prepared(node: N) -> N:
    """Print a node's warnings, and show its progress if there is a terminal."""
    for warning in node.warnings:
        note(f"Warning: {warning}")
    if sys.stderr and sys.stderr.isatty():
        from misakanet.cli.progress import ProgressBar

        bar = ProgressBar()
        click.get_current_context().call_on_close(bar.close)
        node.on_progress(bar)
    return node


def pass_node(command: Callable[Concatenate["Node", P], None]) -> Callable[P, None]:
    @functools.wraps(command)
    def with_node(*args: P.args, **kwargs: P.kwargs) -> None:
        command(open_node(), *args, **kwargs)

    return with_node


def pass_own_node(command: Callable[Concatenate["Node", P], None]) -> Callable[P, None]:
    """For commands about the user's set-up, which ignore a stranger's swarm in this folder."""

    @functools.wraps(command)
    def with_node(*args: P.args, **kwargs: P.kwargs) -> None:
        from misakanet.node import Node

        command(prepared(Node(*global_options(), unattended=True)), *args, **kwargs)

    return with_node


def misaka_in(store: str) -> str:
    """How a command about that store's cases begins."""
    import shlex

    from misakanet.config.folders import private_store

    return f"misaka --repo {shlex.quote(str(private_store()))}" if store == "private" else "misaka"


def say(text: str = "", **style: Any) -> None:
    """Data, to stdout. Lessons are untrusted, so escapes are dropped before any style is added."""
    click.echo(click.style(_inert(text), **style) if style else _inert(text))


def note(text: str) -> None:
    """A remark, to stderr."""
    click.echo(_inert(text), err=True)


def say_sections(sections: dict[str, list[str]], top: int) -> None:
    """The first rows of each list that has any, under its heading."""
    for heading, rows in sections.items():
        if rows:
            say(f"\n{heading}", bold=True)
        for row in rows[:top]:
            say(f"  {row}")
        if rows[top:]:
            say(f"  and {len(rows) - top:,} more", dim=True)


def emit_json(value: Any, indent: int | None = 2) -> None:
    text = json_safe(json.dumps(value, ensure_ascii=False, indent=indent))
    click.echo(text.replace("##[", "##\\u005b") if _in_ci_job() else text)


def _in_ci_job() -> bool:
    """Gitea Actions sets these too."""
    return bool(os.environ.get("GITHUB_ACTIONS") or os.environ.get("GITHUB_STEP_SUMMARY"))


def _inert(text: str) -> str:
    """A CI runner obeys `::name::` at the start of a line, and `##[name]` anywhere in it."""
    text = printable(text)
    if not _in_ci_job():
        return text
    return re.sub(r"(?m)^([^\S\n]*:)(?=:.+::)", r"\1 ", text).replace("##[", "## [")


def note_ignored_folder(node: "Workspace") -> None:
    """Say so if the lessons at hand are not the repo's, as in a clone from the original."""
    from misakanet.model import layout

    if global_options().repo or os.environ.get("MISAKA_REPO"):
        if node.root.name == layout.LESSONS and not (node.root / layout.LESSONS).exists():
            note(f"The repo is the folder that holds lessons/. Try --repo {node.root.parent}")
    elif os.path.isfile(layout.INDEX) and os.path.realpath(".") != str(node.root):
        note(
            f"This folder has no {layout.SWARM_FILE}, so its lessons were not used. "
            "Read them with `misaka --repo . COMMAND`, or adopt them with `misaka init .`"
        )


def note_redactions(
    redactions: "Sequence[Redaction]", dry_run: bool = False, redo: str = ""
) -> None:
    """Say where secrets were removed, and of what kind. Call it before `note_delivery`.

    `redo` is the command that would write the text again, if it takes `--not-a-secret`.
    """
    if not redactions:
        return
    from misakanet.cli.wording import counted

    secrets = counted(len(redactions), "secret")
    advice = "Revoke any that has been exposed elsewhere."
    note(f"It would redact {secrets}." if dry_run else f"Redacted {secrets}. {advice}")
    for each in redactions[:_LISTED_REDACTIONS]:
        note(f"  {each}")
    if len(redactions) > _LISTED_REDACTIONS:
        note(f"  and {len(redactions) - _LISTED_REDACTIONS} more, which --json lists")
    if redo:
        note(f"If one is no secret, give the text again to `{redo} --not-a-secret VALUE`.")


def note_delivery(delivery: "Delivery", redacted: int = 0) -> None:
    """Say how far a write got. Every command that writes ends with this."""
    if redacted:
        from misakanet.cli.wording import counted

        note(f"Redacted {counted(redacted, 'secret')}. Revoke any that has been exposed elsewhere.")
    is_private = delivery.store == "private"
    if delivery.state == "queued":
        advised = "`misaka sync" in delivery.reason or delivery.proposal
        later = "" if advised else " It goes out with the next write or `misaka sync`."
        note(f"Queued: {delivery.reason}.{later}")
    elif delivery.state == "local":
        if delivery.reason:
            note(f"Not committed yet: {delivery.reason}.")
        alone = "Local only: there is no remote. To share, run `misaka init --remote URL`."
        note("Private: it stays on this machine." if is_private else alone)
    else:
        note("Private: it went to your own remote only." if is_private else "Shared.")
        if delivery.warning:
            note(f"Not pulled: {delivery.warning}.")
    note_cautions(delivery)


def note_cautions(delivery: "Delivery") -> None:
    for caution in delivery.cautions:
        note(f"Warning: {caution}")
