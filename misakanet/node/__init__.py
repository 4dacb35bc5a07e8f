"""Node: the Python API. The CLI, MCP, HTTP and Feishu are thin faces over it."""

from misakanet.node.authoring import Authoring
from misakanet.node.diagnosing import Diagnosing
from misakanet.node.feedback import Reporting
from misakanet.node.graph import Graph
from misakanet.node.inbox import Inbox
from misakanet.node.judging import Judging
from misakanet.node.reading import Reading
from misakanet.node.results import Delivery, Finding, Recorded, Saved, Shown, SyncReport
from misakanet.node.skills import Skills
from misakanet.node.stats import Stats
from misakanet.node.syncing import Syncing
from misakanet.search.finder import Hit, Results

__all__ = [
    "Delivery",
    "Finding",
    "Hit",
    "Node",
    "Recorded",
    "Results",
    "Saved",
    "Shown",
    "SyncReport",
]


class Node(
    Authoring, Judging, Skills, Inbox, Graph, Reporting, Stats, Syncing, Diagnosing, Reading
):
    """One agent's handle on a knowledge repo. Safe to share among threads and processes.

    Expected failures raise MisakaError. A write that is saved but not delivered does not raise:
    its result's `delivery` says so.
    """
