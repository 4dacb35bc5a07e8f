"""Master mode on the hub's own machine. None of it needs a running hub or the `hub` extra."""

import getpass
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from misakanet.cli.output import emit_json, json_option, note, pass_node, say
from misakanet.cli.stdin import on_terminal
from misakanet.config import Config, load_config
from misakanet.errors import MisakaError

if TYPE_CHECKING:
    from misakanet.master.token_manager import TokenManager
    from misakanet.node import Node


def _config() -> Config:
    config = load_config()
    for warning in config.warnings:
        note(f"Warning: {warning}")
    return config


def _tokens() -> "TokenManager":
    from misakanet.master.token_manager import TokenManager

    return TokenManager(_config())


def _actor() -> str:
    try:
        return f"cli:{getpass.getuser()}"
    except (KeyError, OSError):  # A container's user may have no name.
        return "cli"


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def token(ctx: click.Context, as_json: bool) -> None:
    """Issue, list and revoke access tokens."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_tokens, as_json=as_json)


@token.command("issue")
@click.option("--agent", metavar="NAME", help="An agent's token: read, and contribute as NAME.")
@click.option("--name", metavar="NAME", help="The name on a master's verdicts. Default: master.")
@click.option("--hours", type=float, help="How long it lasts. Default: master.token_ttl_hours.")
@json_option
def issue(agent: str | None, name: str | None, hours: float | None, as_json: bool) -> None:
    """Print a new token. Without --agent it is a master's, which can judge and administer."""
    from misakanet.master.token_manager import AGENT, MASTER

    if agent is not None and name is not None:
        raise click.UsageError("--name is for a master's token. An agent's name is its --agent.")
    role, holder = (MASTER, name or MASTER) if agent is None else (AGENT, agent)
    value, grant = _tokens().issue(role, holder, by=_actor(), hours=hours)
    if as_json:
        return emit_json(grant.to_json() | {"token": value})
    say(value)
    expires = grant.to_json()["expires"]
    return note(f"Issued {role} token {grant.id}, good until {expires}. It is not shown again.")


@token.command("list")
@json_option
def list_tokens(as_json: bool) -> None:
    """List the live tokens, login links and browser sessions."""
    grants = [grant.to_json() for grant in _tokens().active()]
    if as_json:
        emit_json(grants)
    elif not grants:
        note("No live tokens. Issue one with `misaka hub token issue`.")
    else:
        for grant in grants:
            say("{id}  {role:<6}  {kind:<7}  until {expires}  {name}".format(**grant))


@token.command("revoke")
@click.argument("ref", metavar="[ID|TOKEN]", required=False)
@click.option("--agent", metavar="NAME", help="Every token of this agent.")
@click.option("--all", "everything", is_flag=True, help="Every token, link and session.")
@json_option
def revoke(ref: str | None, agent: str | None, everything: bool, as_json: bool) -> None:
    """Revoke a token. A running hub refuses it at once."""
    if [ref is not None, agent is not None, everything].count(True) != 1:
        raise click.UsageError("Give one of: a token or its id, --agent NAME, or --all.")
    if ref is None:
        count = _tokens().revoke_all(by=_actor(), agent=agent)
    else:
        _tokens().revoke(ref.strip(), by=_actor())
        count = 1
    if as_json:
        emit_json({"revoked": count})
    else:
        say(f"Revoked {count}." if count else "There was nothing to revoke.")


@click.command()
@click.option("--name", default="master", metavar="NAME", help="The name on your verdicts.")
@json_option
def login(name: str, as_json: bool) -> None:
    """Print a one-time link to the review page."""
    from misakanet.master.address import login_link

    link = login_link(_config(), by=_actor(), name=name)
    if as_json:
        emit_json({"url": link})
    else:
        say(link)
        note("It signs one browser in, within an hour, while `misaka hub run` is running.")


@click.group()
def secret() -> None:
    """Keep secrets out of config.yaml."""


@secret.command("set")
@click.argument("name")
@click.option(
    "--file",
    "in_file",
    is_flag=True,
    help="Use the file, for a service that cannot open your keyring.",
)
def set_secret(name: str, in_file: bool) -> None:
    """Store a secret, typed at the prompt or piped in, in the keyring or an owner-only file.

    NAME is master.shared_secret, feishu.app_secret, feishu.webhook_url, feishu.webhook_secret or
    issues.token.
    """
    from misakanet.config import secret_store
    from misakanet.master.auth.audit import AuditLog

    name, config = secret_store.full_name(name), _config()
    if on_terminal():
        value = click.prompt(name, hide_input=True, confirmation_prompt=True, err=True)
    else:
        value = sys.stdin.buffer.read(64 * 1024).decode("utf-8-sig", "replace")
    where = secret_store.set_secret(name, value, config, keyring=not in_file)
    AuditLog(config).record("secret.set", _actor(), name=name)
    say(f"Stored {name} in {where}.")
    if secret_store.get_secret(name, config) != value.strip():
        variable = secret_store.variable_for(name)
        note(f"Warning: the config file or {variable} also sets it, and wins. Remove it there.")


@click.command()
@pass_node
def console(node: "Node") -> None:
    """Manage agents, skills, cases and sync at a prompt. Commands can also be piped in."""
    from misakanet.hub.hermes import HermesHub
    from misakanet.master.command_handler import CommandHandler

    handler, failed, typed = CommandHandler(HermesHub(node=node)), False, on_terminal()
    if typed:
        with suppress(ImportError):
            import readline  # noqa: F401  Importing it gives `input` history and editing.
        note("Master console. /help lists the commands.")
    while not handler.finished:
        try:
            if answer := handler.handle(input("master> " if typed else "")):
                say(answer)
        except EOFError:
            break
        except MisakaError as error:
            note(f"Error: {error}")
            failed = True
    if failed and not typed:
        sys.exit(1)


@click.command()
@click.option("--limit", type=click.IntRange(0), default=100, help="The newest N. 0 is all.")
@json_option
def audit(limit: int, as_json: bool) -> None:
    """Show who did what through the hub, oldest first."""
    entries = _tokens().audit.entries(limit)
    if as_json:
        emit_json(entries)
    elif not entries:
        note("The audit log is empty.")
    else:
        for entry in entries:
            details = " ".join(f"{key}={value}" for key, value in entry["details"].items())
            say(f"{entry['timestamp']}  {entry['action']:<16}  {entry['actor']}  {details}".strip())


COMMANDS: list[click.Command] = [token, login, secret, console, audit]
