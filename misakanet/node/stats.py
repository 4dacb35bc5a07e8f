"""Evidence of what the lessons are worth."""

from misakanet.node.workspace import Workspace


class Stats(Workspace):
    pass
