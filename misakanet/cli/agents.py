"""`misaka install`, `uninstall` and `mcp`."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from misakanet.agents.hosts import HOSTS
from misakanet.cli.output import emit_json, global_options, json_option, note, say
from misakanet.errors import InvalidInput, NotFound
from misakanet.model.text import either

if TYPE_CHECKING:
    from misakanet.agents.install.installer import FileEdit
    from misakanet.agents.install.launcher import Launcher

_UP_TO_DATE = "Already installed and up to date."


def _host_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        json_option,
        click.option("--dry-run", is_flag=True, help="Only say which files would change."),
        click.option("--project", is_flag=True, help="This project's files, not the user's."),
        click.argument("host", type=click.Choice(list(HOSTS), False), required=False),
    ):
        command = option(command)
    return command


@click.command(
    help=f"""Connect your coding agents: the one named, or all on this machine.

    HOST is {either([host.title for host in HOSTS.values()])}. Adds the MCP server, the hooks and a
    short rule block, and keeps all else in those files. Safe to repeat. A `--repo` or `--node`
    given before `install` is written into them.
    """
)
@_host_options
@click.option(
    "--print",
    "prints",
    is_flag=True,
    help="Only print the MCP entry and rules, for any other host.",
)
def install(host: str | None, project: bool, dry_run: bool, as_json: bool, prints: bool) -> None:
    from misakanet.agents.install import installer
    from misakanet.agents.install.launcher import find_launcher

    scope, options = _scope(project), _pinned()
    if prints:
        if host:
            raise click.UsageError(f"--print takes no host. Try `misaka install {host} --dry-run`.")
        _print_entry(find_launcher(options, portable=project), as_json)
        return
    if not (names := [host] if host else installer.present_hosts(scope)):
        raise NotFound(
            f"Found no agent host on this machine. Name one ({', '.join(HOSTS)}), "
            "or run `misaka install --print` for any other."
        )

    planned: set[Path] = set()

    def connect(name: str) -> "list[FileEdit]":
        changes = installer.install(name, scope, options, dry_run=dry_run, planned=planned)
        planned.update(change.part.path for change in changes)
        for change in changes:
            if "turned off" in (fault := change.part.fault(change.text or "")):
                where = f"the {change.part.label} in {change.part.path}"
                note(f"Warning: {where} {fault}. Change that setting.")
        return changes

    done = _for_each(names, connect, not host, dry_run, as_json)
    changed = [name for name, changes in done.items() if any(each.writes for each in changes)]
    if done and not dry_run:
        note("\n".join(HOSTS[name].next_step for name in changed) or _UP_TO_DATE)
        if any(folder.is_dir() for name in done for folder in HOSTS[name].transcripts()):
            note("To start with the fixes that your agents have already found, run `misaka learn`.")
    if project and find_launcher(options, portable=True).words != ("misaka",):
        note("These files hold paths or names of this machine, so do not commit them.")
    if len(done) < len(names):
        sys.exit(1)


@click.command()
@_host_options
def uninstall(host: str | None, project: bool, dry_run: bool, as_json: bool) -> None:
    """Undo `install`, and nothing else: for the host named, or for all."""
    from misakanet.agents.install import installer

    scope = _scope(project)
    names = [host] if host else [name for name in HOSTS if installer.is_installed(name, scope)]

    def disconnect(name: str) -> "list[FileEdit]":
        return installer.uninstall(name, scope, dry_run=dry_run, along_with=names)

    # In reverse, so that a folder which the first install made is empty by its turn.
    done = _for_each(names[::-1], disconnect, not host, dry_run, as_json)
    if len(done) == len(names) and not any(done.values()):
        note("There is nothing to undo.")
    elsewhere = any(
        installer.is_installed(n, _scope(not project)) for n in HOSTS if host in (n, None)
    )
    if elsewhere and _scope(True) != Path.home():
        flag, where = ("", "the user") if project else ("--project", "this project")
        command = " ".join(filter(None, ("misaka uninstall", host, flag)))
        note(f"It is still installed for {where}. To undo that: `{command}`.")
    if len(done) < len(names):
        sys.exit(1)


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


def _for_each(
    hosts: list[str],
    act: Callable[[str], "list[FileEdit]"],
    is_every_host: bool,
    dry_run: bool,
    as_json: bool,
) -> "dict[str, list[FileEdit]]":
    """Act on each host and report it. Of several, one with a broken file stops no other."""
    done, reports = {}, []
    for host in hosts:
        report: dict[str, Any] = {"host": host, "dry_run": dry_run, "changes": []}
        reports.append(report)
        try:
            done[host] = act(host)
        except InvalidInput as error:
            if not is_every_host:
                raise
            report["error"] = str(error)
            note(f"Error: {HOSTS[host].title} was left as it is. {error}")
            continue
        report["changes"] = [change.to_json() for change in done[host]]
        if not as_json:
            _print_changes(HOSTS[host].title if is_every_host else "", done[host])
    if as_json:
        emit_json({"hosts": reports} if is_every_host else reports[0])
    elif dry_run:
        note("This was a dry run: nothing was written.")
    return done


def _print_changes(heading: str, changes: "list[FileEdit]") -> None:
    if heading:
        say(heading, bold=True)
    for change in changes:
        why = " (another host uses it)" if change.action == "kept" else ""
        line = f"{change.action:<9}  {change.part.label:<11}  {change.part.path}{why}"
        say(f"  {line}" if heading else line)


def _print_entry(launcher: "Launcher", as_json: bool) -> None:
    from misakanet.agents.install.rules import BLOCK
    from misakanet.agents.install.servers import Server

    entry = Server(Path("mcp.json"), launcher).add("")
    if as_json:
        emit_json(json.loads(entry) | {"rules": BLOCK})
        return
    note("Add this to the host's MCP servers:")
    say(entry)
    note("Add this to its rules, such as AGENTS.md:")
    say(BLOCK)
    note("With no hooks, `misaka run -- COMMAND` gives the pointers for a command that fails.")
