"""`misaka skill`."""

import sys
from pathlib import Path

import click

from misakanet.agents.hosts import HOSTS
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
from misakanet.errors import InvalidInput, NotFound
from misakanet.model import limits
from misakanet.model.ids import short_hash
from misakanet.node import Node

_NO_SKILLS = "No skills here. Share some with `misaka skill submit`."


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def skill(ctx: click.Context, as_json: bool) -> None:
    """Share, list, read and export agents' skills."""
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
        rev = short_hash(each.rev)
        say(f"{each.id:<28}  {each.title} · {each.domain} · by {each.source} · rev {rev}")
    if not skills:
        note(_NO_SKILLS)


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
@click.argument("names", nargs=-1, metavar="[ID]...")
@click.option("--all", "is_all", is_flag=True, help="Every current skill.")
@click.option(
    "--host",
    "hosts",
    type=click.Choice(list(HOSTS), False),
    multiple=True,
    help="The host to load them. Default: each one on this machine.",
)
@click.option("--project", is_flag=True, help="Into this project's folders, not the user's.")
@click.option("--to", type=click.Path(file_okay=False), help="Into this folder instead.")
@click.option("--dry-run", is_flag=True, help="Only say which files would change.")
@json_option
@pass_node
def export(
    node: Node,
    names: tuple[str, ...],
    is_all: bool,
    hosts: tuple[str, ...],
    project: bool,
    to: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Write skills as SKILL.md folders, where a host loads them.

    An agent follows a skill as instructions, so read it first with `misaka skill show`. Run this
    again to update a copy. A file that you wrote or edited is never replaced.
    """
    if bool(names) == is_all:
        raise click.UsageError("Name the skills, or give --all. `misaka skill list` shows them.")
    if to and (hosts or project):
        raise click.UsageError("--to names the folder itself, so drop --host and --project.")
    chosen = names or [each.id for each in node.skills()]
    folders = [Path(to)] if to else _skill_folders(hosts, project)
    done = [each for at in folders for each in node.export_skills(chosen, at, dry_run=dry_run)]
    if as_json:
        emit_json([each.to_json() for each in done])
    for each in () if as_json else done:
        say(f"{each.action:<9}  {each.path}")
    remarks = [f"Skipped {each.id}: {each.reason}." for each in done if each.reason]
    remarks += [
        f"Warning: {each.id} has risky advice: {risk}." for each in done for risk in each.risks
    ]
    for remark in dict.fromkeys(remarks):
        note(remark)
    if dry_run or not done:
        note("This was a dry run: nothing was written." if done else _NO_SKILLS)
    if any(each.reason for each in done):
        sys.exit(1)


def _skill_folders(hosts: tuple[str, ...], in_project: bool) -> list[Path]:
    from misakanet.agents.install.installer import present_hosts
    from misakanet.agents.install.parts import project_root

    project = project_root(Path.cwd()) if in_project else None
    if not (chosen := [HOSTS[name] for name in hosts or present_hosts(project)]):
        raise NotFound("Found no agent host on this machine. Give --host NAME or --to FOLDER.")
    for host in chosen:
        if project and not host.has_project_files:
            raise InvalidInput(f"{host.title} loads no project's skills. Drop --project.")
    return list(dict.fromkeys(host.files(project).skills for host in chosen))


@skill.command()
@click.argument("skill_id", metavar="ID")
@no_push_option
@json_option
@pass_node
def remove(node: Node, skill_id: str, no_push: bool, as_json: bool) -> None:
    """Withdraw a skill from every node. Submitting it again brings it back."""
    print_recorded(node.remove_skill(skill_id, push=not no_push), f"Removed {skill_id}.", as_json)
