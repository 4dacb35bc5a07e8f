"""Node: the Python API. The CLI, MCP, HTTP and Feishu are thin faces over it.

Its names are imported on first use, so that a search loads only the family that it needs.
"""

from typing import TYPE_CHECKING

from misakanet.lazy import lazy_names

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

if TYPE_CHECKING:
    from misakanet.node.api import Node
    from misakanet.node.browsing import Listing
    from misakanet.node.feedback import Reported
    from misakanet.node.following import Store
    from misakanet.node.import_result import Imported
    from misakanet.node.moderating import Undone
    from misakanet.node.overview import Overview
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
    from misakanet.node.stats import Statistics
    from misakanet.search.finder import Hit, Results
else:
    _HOMES = dict.fromkeys(__all__, "misakanet.node.results") | {
        "Node": "misakanet.node.api",
        "Listing": "misakanet.node.browsing",
        "Reported": "misakanet.node.feedback",
        "Store": "misakanet.node.following",
        "Imported": "misakanet.node.import_result",
        "Undone": "misakanet.node.moderating",
        "Overview": "misakanet.node.overview",
        "Statistics": "misakanet.node.stats",
        "Hit": "misakanet.search.finder",
        "Results": "misakanet.search.finder",
    }
    __getattr__ = lazy_names(__name__, _HOMES)
