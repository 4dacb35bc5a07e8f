"""`misaka skill`."""

from pathlib import Path

import click

from misakanet.cli.arguments import read_stdin
from misakanet.cli.output import (
    emit_json,
    json_option,
    no_push_option,
    not_a_secret_option,
    note,
    note_delivery,
    note_redactions,
    pass_node,
    say,
)
from misakanet.cli.read import print_lesson
from misakanet.cli.votes import print_recorded
from misakanet.model import limits
from misakanet.node import Node


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def skill(ctx: click.Context, as_json: bool) -> None:
    """Share, list and read agents' skills."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_skills, as_json=as_json)


@skill.command()
@click.argument("file", type=click.Path(allow_dash=True))
@not_a_secret_option
@no_push_option
@json_option
@pass_node
def submit(
    node: Node, file: str, not_secrets: tuple[str, ...], no_push: bool, as_json: bool
) -> None:
    """Share a manifest (JSON or YAML), or a folder of SKILL.md skills."""
    from misakanet.storage.manifests import parse_manifest, read_manifest

    if file == "-":
        manifest = parse_manifest(read_stdin(limits.MANIFEST_BYTES), "stdin")
    else:
        manifest = read_manifest(Path(file))
    result = node.submit_skills(manifest, push=not no_push, not_secrets=not_secrets)
    report = result.report
    if as_json:
        emit_json(result.to_json())
    else:
        say(
            f"Processed {report.processed} for {report.agent_id}: {report.added} added, "
            f"{report.merged} merged, {report.linked} linked, {report.conflicts} in conflict."
        )
    for error in report.errors:
        note(f"Skipped {error['skill_id']}: {error['error']}")
    if report.conflicts:
        note("Another agent has a different version. See `misaka cases`.")
    note_redactions(result.redactions, redo="misaka skill submit")
    note_delivery(result.delivery)


@skill.command("list")
@json_option
@pass_node
def list_skills(node: Node, as_json: bool) -> None:
    """List the current skills."""
    skills = node.skills()
    if as_json:
        emit_json([each.to_json() | {"name": each.title} for each in skills])
        return
    for each in skills:
        say(f"{each.id:<28}  {each.title} · {each.domain} · by {each.source} · rev {each.rev[:8]}")
    if not skills:
        note("No skills here. Share some with `misaka skill submit`.")


@skill.command()
@click.argument("skill_id", metavar="ID")
@json_option
@pass_node
def show(node: Node, skill_id: str, as_json: bool) -> None:
    """Print a skill in full. ID@REV names one of its versions."""
    shown = node.skill(skill_id)
    if as_json:
        emit_json(shown.to_json() | shown.lesson.header | {"name": shown.lesson.title})
    else:
        print_lesson(shown)


@skill.command()
@click.argument("skill_id", metavar="ID")
@no_push_option
@json_option
@pass_node
def remove(node: Node, skill_id: str, no_push: bool, as_json: bool) -> None:
    """Withdraw a skill from every node. Submitting it again brings it back."""
    print_recorded(node.remove_skill(skill_id, push=not no_push), f"Removed {skill_id}.", as_json)
