"""The knowledge graph, and feedback on skills."""

from misakanet.node.workspace import Workspace


class Graph(Workspace):
    pass
