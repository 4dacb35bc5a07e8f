"""`misaka install`, `uninstall` and `mcp`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from misakanet.agents.hosts import HOSTS
from misakanet.cli.output import emit_json, global_options, json_option, note, say
from misakanet.errors import NotFound
from misakanet.model.text import either

if TYPE_CHECKING:
    from misakanet.agents.install.installer import FileEdit


def _host_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        json_option,
        click.option("--dry-run", is_flag=True, help="Only say which files would change."),
        click.option("--project", is_flag=True, help="This project's files, not the user's."),
        click.argument("host", type=click.Choice(list(HOSTS), case_sensitive=False)),
    ):
        command = option(command)
    return command


@click.command(
    help=f"""Connect {either([host.title for host in HOSTS.values()])}.

    Adds the MCP server, the hooks and a short rule block, and keeps all else in those files.
    Safe to repeat. A `--repo` or `--node` given before `install` is written into them.
    """
)
@_host_options
def install(host: str, project: bool, dry_run: bool, as_json: bool) -> None:
    from misakanet.agents.install import installer

    changes = installer.install(host, _scope(project), _pinned(), dry_run=dry_run)
    _report(host, changes, dry_run, as_json)
    if not dry_run:
        wrote = any(change.writes for change in changes)
        note(HOSTS[host].next_step if wrote else "Already installed and up to date.")
        if HOSTS[host].transcripts():
            note("To start with the fixes that your agents have already found, run `misaka learn`.")
    if project and changes[0].part.commands(changes[0].text or "")[0] != ["misaka", "mcp"]:
        note("These files hold paths or names of this machine, so do not commit them.")


@click.command()
@_host_options
def uninstall(host: str, project: bool, dry_run: bool, as_json: bool) -> None:
    """Undo `install`, and nothing else."""
    from misakanet.agents.install import installer

    changes = installer.uninstall(host, _scope(project), dry_run=dry_run)
    _report(host, changes, dry_run, as_json)
    if installer.is_installed(host, _scope(not project)) and _scope(True) != Path.home():
        flag, scope = ("", "the user") if project else (" --project", "this project")
        note(f"It is still installed for {scope}. To undo that: `misaka uninstall {host}{flag}`.")


@click.command()
@click.option(
    "--interval",
    type=click.FloatRange(0.1, 86400),
    default=15.0,
    metavar="SECONDS",
    help="How often to poll the remote.",
)
def mcp(interval: float) -> None:
    """Serve the MCP tools on stdio, syncing in the background."""
    from misakanet.agents.mcp.stdio import serve_stdio
    from misakanet.node import Node

    options = global_options()
    serve_stdio(lambda: Node(*options, unattended=True), interval)


def _scope(project: bool) -> Path | None:
    from misakanet.agents.install.parts import project_root

    return project_root(Path.cwd()) if project else None


def _pinned() -> list[str]:
    """The global options that the host must repeat to reach the same repo under the same name."""
    from misakanet.node.location import absolute, checked_name

    repo, name = global_options()
    if repo and not absolute(repo).is_dir():
        raise NotFound(f"There is no knowledge repo at {repo}. Run `misaka join URL` first.")
    return [
        *(["--repo", str(absolute(repo))] if repo else []),
        *(["--node", checked_name(name)] if name else []),
    ]


def _report(host: str, changes: "list[FileEdit]", dry_run: bool, as_json: bool) -> None:
    if as_json:
        emit_json({"host": host, "dry_run": dry_run, "changes": [c.to_json() for c in changes]})
        return
    for change in changes:
        why = " (another host uses it)" if change.action == "kept" else ""
        say(f"{change.action:<9}  {change.part.label:<10}  {change.part.path}{why}")
    if dry_run:
        note("This was a dry run: nothing was written.")
