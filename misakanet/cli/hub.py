"""`misaka hub`: run it, see how it is doing, and try its channels."""

from pathlib import Path
from typing import Any

import click

from misakanet.cli.hub_master import COMMANDS
from misakanet.cli.output import emit_json, json_option, note, open_node, say
from misakanet.cli.wording import counted
from misakanet.config import config_path, load_config
from misakanet.errors import MisakaError


@click.group(commands=COMMANDS)
def hub() -> None:
    """Run the hub: Feishu cards, issue feedback, the API and the review page."""


@hub.command()
@click.option(
    "--once", is_flag=True, help="Do each job once and exit. Serves no pages and takes no clicks."
)
def run(once: bool) -> None:
    """Run the hub until it is stopped. A second one waits as a standby."""
    from misakanet.cli import hub_run
    from misakanet.hub.hermes import HermesHub
    from misakanet.hub.service import HubService

    node = open_node()
    # The original read this file. Here the current folder may be a repo that others push to.
    beside = Path("config.yaml")
    if beside.is_file() and not config_path().exists():
        note(f"Warning: ./{beside} is not read. To use it, set MISAKA_CONFIG={beside.absolute()}")
    service = HubService(HermesHub(node=node))
    (hub_run.once if once else hub_run.until_stopped)(service)


@hub.command()
@json_option
def status(as_json: bool) -> None:
    """Show the role, channels and jobs of the hub on this clone."""
    from misakanet.hub.health import running_health
    from misakanet.hub.hermes import HermesHub

    node = open_node()
    summary, health = HermesHub(node=node).get_status(), running_health(node)
    summary["sync_scheduler"]["running"] = health is not None
    if as_json:
        emit_json(summary | {"running": health is not None, "role": "stopped"} | (health or {}))
        return
    if health is None:
        say(f"{summary['hub_name']} is not running on {node.root}. Start it: misaka hub run")
    else:
        is_standby = health["role"] == "standby"
        say(f"{summary['hub_name']} is {'on ' * is_standby}{health['role']}: {health['detail']}.")
        if is_standby and health.get("takes_writes"):
            say("  Writes are still saved, and delivered when the remote takes them.")
    holds = [counted(summary["storage"][f"{noun}s"], noun) for noun in ("lesson", "skill")]
    say(f"  {', '.join(holds)}, {counted(summary['arbitration']['pending'], 'open case')}")
    for group in ("channels", "jobs") if health else ():
        say(group.title())
        for name, part in (health or {})[group].items():
            say(f"  {name:<16}{part['state']:<10}{_remarks(part)}".rstrip())


def _remarks(part: dict[str, Any]) -> str:
    waiting = f"{counted(part['waiting'], 'message')} waiting" if part.get("waiting") else ""
    return " · ".join(filter(None, (part["detail"], waiting, part.get("last_run"))))


@hub.command("test-notify")
@json_option
def test_notify(as_json: bool) -> None:
    """Send a test message through each configured channel."""
    from misakanet.hub.notify.checks import send_test

    config = load_config()
    for warning in config.warnings:
        note(f"Warning: {warning}")
    findings = send_test(config, console=not as_json)
    if as_json:
        emit_json([finding.to_json() for finding in findings])
    for finding in () if as_json else findings:
        say(f"{finding.check}: {finding.message}")
    if all(finding.check == "console" for finding in findings):
        note(f"Only the console is configured. Add a channel in {config.path}; see docs/hub.md.")
    if failed := [finding.check for finding in findings if finding.level == "error"]:
        raise MisakaError(f"No message went through {', '.join(failed)}. Mend that and retry.")
