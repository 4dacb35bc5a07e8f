"""Node: the Python API. The CLI, MCP, HTTP and Feishu are thin faces over it."""

from misakanet.node.browsing import Browsing, Listing
from misakanet.node.diagnosing import Diagnosing
from misakanet.node.feedback import Reported, Reporting
from misakanet.node.following import Store
from misakanet.node.graph import Graph
from misakanet.node.import_result import Imported
from misakanet.node.imports import Importing
from misakanet.node.inbox import Inbox
from misakanet.node.judging import Judging
from misakanet.node.moderating import Moderating, Undone
from misakanet.node.overview import Overview, Overviewing
from misakanet.node.results import (
    Comparison,
    Delivery,
    Finding,
    News,
    NotShared,
    Recorded,
    Revision,
    Saved,
    Scanned,
    Shown,
    Status,
    Submitted,
    SyncReport,
)
from misakanet.node.skills import Skills
from misakanet.node.stats import Statistics, Stats
from misakanet.node.syncing import Syncing
from misakanet.search.finder import Hit, Results

__all__ = [
    "Comparison",
    "Delivery",
    "Finding",
    "Hit",
    "Imported",
    "Listing",
    "News",
    "Node",
    "NotShared",
    "Overview",
    "Recorded",
    "Reported",
    "Results",
    "Revision",
    "Saved",
    "Scanned",
    "Shown",
    "Statistics",
    "Status",
    "Store",
    "Submitted",
    "SyncReport",
    "Undone",
]


class Node(
    Importing,
    Judging,
    Moderating,
    Skills,
    Inbox,
    Graph,
    Reporting,
    Stats,
    Overviewing,
    Browsing,
    Syncing,
    Diagnosing,
):
    """One agent's handle on a knowledge repo. Safe to share among threads and processes.

    Expected failures raise MisakaError. A write that is saved but not delivered does not raise:
    its result's `delivery` says so.
    """
