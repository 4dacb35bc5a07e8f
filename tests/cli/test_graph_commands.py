import json
from pathlib import Path

import networkx as nx
import pytest

from tests.support import misaka, misaka_json


@pytest.fixture
def node(swarm):
    node = swarm.join("one")
    node.submit_skills({"skills": [{"id": "a", "name": "部署"}, {"id": "b"}, {"id": "c"}]})
    return node


@pytest.mark.slow
def test_link_merge_related_and_stats(node):
    assert misaka_json("graph", "stats", node=node).items() >= {"nodes": 5, "edges": 6}.items()
    linked = misaka_json("graph", "link", "a", "b", "--type", "depends", node=node)
    assert (linked["delivery"], linked["recorded"]) == ("shared", 1)
    assert "Merged b into c" in misaka("graph", "merge", "b", "c", node=node).stdout
    first = misaka_json("graph", "related", "c", "--depth", 2, node=node)[0]
    assert first.items() >= {"id": "a", "name": "部署", "type": "skill", "edge": "depends"}.items()
    assert "depends ->     c" in misaka("graph", "related", "a", node=node).stdout
    assert misaka("graph", node=node).stdout.startswith("4 nodes: ")


@pytest.mark.slow
def test_unmerge_and_unlink(node):
    before = node.graph().data()
    node.graph_link("a", "b")
    node.graph_merge("b", "c")
    misaka("graph", "unmerge", "b", node=node)
    misaka("graph", "unlink", "a", "b", node=node)
    assert node.graph().data() == before


def test_an_unknown_id_is_one_line_and_an_unknown_type_is_a_usage_error(node):
    error = misaka("graph", "related", "nothing", node=node, expect=1).stderr
    assert error.count("\n") == 1
    assert "'nothing'" in error
    misaka("graph", "link", "a", "b", "--type", "likes", node=node, expect=2)


@pytest.mark.slow
def test_export_writes_each_format(node):
    assert len(json.loads(misaka("graph", "export", node=node).stdout)["nodes"]) == 5
    misaka("graph", "export", "-o", "out.graphml", node=node)
    assert nx.read_graphml(Path("out.graphml")).nodes["a"]["name"] == "部署"
    part = misaka("graph", "export", "--format", "mermaid", "--around", "a", node=node).stdout
    assert part.startswith("flowchart LR\n")
    assert (part.count("-->"), "部署" in part) == (2, True)


def test_show_lists_the_lessons_that_link_to_this_one(node):
    target = node.add("Drain the node", "Run kubectl drain.").lesson
    node.add("Upgrade the kernel", "First [[drain-the-node]], then reboot.")
    assert "Upgrade the kernel" in misaka("show", target.id, node=node).stdout
