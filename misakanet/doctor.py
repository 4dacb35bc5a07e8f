"""Every check of `misaka doctor`. It sits above Node, as it also checks the hosts and the hub."""

from collections.abc import Iterator
from pathlib import Path

from misakanet.agents.install.checks import check_installs
from misakanet.hub.notify.checks import check_channels
from misakanet.node import Finding, Node


def diagnose(node: Node, project: Path | None = None) -> list[Finding]:
    """`node.doctor()`, then the agent hosts and the hub's channels.

    `project` is the folder whose hosts are checked beside the user's. It defaults to this one.
    """
    return [
        *node.doctor(),
        *_check_stores(node),
        *check_installs(project or Path.cwd()),
        *check_channels(node.config),
    ]


def _check_stores(node: Node) -> Iterator[Finding]:
    for store in node.stores()[1:]:
        problem = store.problem
        if (
            not problem
            and store.kind == "private"
            and node.in_store(store.name).status().undelivered
        ):
            problem = "its remote lacks some of its work. Run `misaka sync`."
        yield Finding(
            "warning" if problem else "ok", "stores", f"{store.name}: {problem or store.path}"
        )
