"""Every check of `misaka doctor`. It sits above Node, as it also checks the hosts and the hub."""

from pathlib import Path

from misakanet.agents.install.checks import check_installs
from misakanet.hub.notify.checks import check_channels
from misakanet.node import Finding, Node


def diagnose(node: Node, project: Path | None = None) -> list[Finding]:
    """`node.doctor()`, then the agent hosts and the hub's channels.

    `project` is the folder whose hosts are checked beside the user's. It defaults to this one.
    """
    return [*node.doctor(), *check_installs(project or Path.cwd()), *check_channels(node.config)]
