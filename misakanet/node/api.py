"""Node: every family of methods in one class."""

from misakanet.node.browsing import Browsing
from misakanet.node.diagnosing import Diagnosing
from misakanet.node.feedback import Reporting
from misakanet.node.graph import Graph
from misakanet.node.imports import Importing
from misakanet.node.inbox import Inbox
from misakanet.node.judging import Judging
from misakanet.node.moderating import Moderating
from misakanet.node.overview import Overviewing
from misakanet.node.skills import Skills
from misakanet.node.stats import Stats
from misakanet.node.syncing import Syncing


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
