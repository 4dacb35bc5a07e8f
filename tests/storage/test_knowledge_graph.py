import json
import pickle
import re
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from misakanet.errors import InvalidInput
from misakanet.model.events import EDGE_TYPES
from misakanet.model.graph import NODE_TYPES
from misakanet.storage.graph_export import to_graphml, to_json, to_mermaid
from misakanet.storage.knowledge_graph import KnowledgeGraph

HOSTILE = 'a"] --> x["<script>&`**b**` %%{init}%% fa:fa-ban\x1b[31m\n飞书\ufffe'


def chain(path=None):
    graph = KnowledgeGraph(path)
    for name in "abcd":
        graph.add_skill_node(name, name.upper(), {"domain": "ops"})
    for source, target in ("ab", "bc", "cd"):
        graph.add_edge(source, target, "depends")
    return graph


def triples(graph):
    return [edge[:3] for edge in graph.data().edges]


def test_a_skill_is_added_once():
    graph = KnowledgeGraph()
    assert graph.add_skill_node("a", "First", {"id": "b", "type": "user", "level": 2}) is True
    assert graph.add_skill_node("a", "Second", {}) is False
    assert graph.get_node("a") == {"id": "a", "name": "First", "type": "skill", "level": 2}
    assert type(graph.graph) is nx.DiGraph


def test_related_skills_follow_outgoing_edges_to_the_given_depth():
    graph = chain()
    assert graph.get_skill_related("b", 1) == [{"id": "c", "name": "C", "type": "skill"}]
    assert [each["id"] for each in graph.get_skill_related("a", 2)] == ["b", "c"]
    graph.add_edge("d", "a")
    assert [each["id"] for each in graph.get_skill_related("b", 99)] == ["c", "d", "a"]
    assert graph.get_skill_related("a", 0) == graph.get_skill_related("nothing", 1) == []


def test_a_walk_goes_both_ways_but_not_through_a_domain():
    graph = chain()
    graph.add_node("domain:ops", "ops", "domain")
    graph.add_edge("a", "domain:ops", "belongs_to")
    graph.add_edge("d", "domain:ops", "belongs_to")
    assert [(each.id, each.direction) for each in graph.related("b")] == [("c", "out"), ("a", "in")]
    assert [each.id for each in graph.related("a", 2)] == ["b", "domain:ops", "c"]
    assert [each.id for each in graph.related("domain:ops")] == ["a", "d"]
    assert [each.id for each in graph.related("c", 5, "in")] == ["b", "a"]


def test_a_bad_edge_changes_nothing():
    graph = chain()
    assert not graph.add_edge("a", "nothing")
    assert not graph.add_edge("a", "a")
    assert not graph.merge_skill_nodes("nothing", "a", {})
    assert not graph.merge_skill_nodes("a", "a", {})
    with pytest.raises(InvalidInput, match="implies, related"):
        graph.add_edge("a", "b", "likes")
    assert graph.data() == chain().data()


def test_a_merge_keeps_the_target_with_the_edges_of_both():
    graph = chain()
    graph.add_edge("a", "c", "similar")
    assert graph.merge_skill_nodes("b", "c", {"note": "same thing"})
    assert triples(graph) == [("a", "c", "depends"), ("a", "c", "similar"), ("c", "d", "depends")]
    assert "b" not in graph.graph
    assert graph.get_node("b") == graph.get_node("c")
    assert (graph.get_node("c")["name"], graph.get_node("c")["note"]) == ("C", "same thing")


nodes = st.sampled_from("abcdef")


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.tuples(nodes, nodes, st.sampled_from(EDGE_TYPES)), max_size=15), nodes, nodes)
def test_merging_keeps_every_path_and_every_relation(edges, source, target):
    graph = KnowledgeGraph()
    for name in "abcdef":
        graph.add_skill_node(name, name, {})
    for edge in edges:
        graph.add_edge(*edge)
    before = graph.graph.copy()
    graph.merge_skill_nodes(source, target, {})
    now = {name: name for name in "abcdef"} | {source: target}
    assert set(triples(graph)) == {(now[a], now[b], t) for a, b, t in edges if now[a] != now[b]}
    for start in before:
        assert all(
            nx.has_path(graph.graph, now[start], now[end]) for end in nx.descendants(before, start)
        )


def test_every_type_of_node_and_edge_survives_a_restart():
    graph = KnowledgeGraph("new/folder/graph.json")
    for kind in NODE_TYPES:
        graph.add_node(kind, "名字", kind, {"tags": ("x",), "where": Path("y")})
    for kind in EDGE_TYPES:
        graph.add_edge("skill", "knowledge", kind, weight=0.25)
    again = KnowledgeGraph("new/folder/graph.json")
    assert again.data() == graph.data()
    assert (again.stats()["nodes"], again.stats()["edges"]) == (5, 7)
    assert [path.name for path in Path("new/folder").iterdir()] == ["graph.json"]


class Marker:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@pytest.mark.parametrize("protocol", [0, 4])
def test_an_old_pickle_is_neither_loaded_nor_replaced(protocol):
    old = Path("graph.gpickle")
    old.write_bytes(pickle.dumps(Marker(), protocol))
    assert chain(old).data() == KnowledgeGraph(old).data() == chain().data()
    assert old.read_bytes() == pickle.dumps(Marker(), protocol)
    assert not Path("unpickled").exists()


@pytest.mark.parametrize(
    "content",
    [b'{"nodes": [', b"\xff\x00", b"[]", b'{"nodes": [{"id": 1}], "edges": []}', b"[" * 100_000],
    ids=range(5),
)
def test_a_damaged_snapshot_is_set_aside(content):
    Path("graph.json").write_bytes(content)
    assert KnowledgeGraph("graph.json").stats()["nodes"] == 0
    assert chain("graph.json").data() == KnowledgeGraph("graph.json").data()
    assert Path("graph.json.bak").read_bytes() == content


def test_a_change_that_cannot_be_saved_says_so():
    Path("file").touch()
    with pytest.raises(InvalidInput, match="Cannot save the graph"):
        KnowledgeGraph("file/graph.json").add_skill_node("a", "A", {})


@pytest.fixture
def awkward():
    graph = chain()
    graph.add_skill_node("end", HOSTILE, {"tags": ["a", "b"], "weight": 0.5, "owner": None})
    graph.add_edge("a", "b", "similar")
    return graph


def test_networkx_reads_the_json_and_graphml_exports(awkward):
    from_json = nx.node_link_graph(json.loads(to_json(awkward.data())), edges="edges")
    from_xml = nx.parse_graphml(to_graphml(awkward.data()))
    for read in (from_json, from_xml):
        assert sorted(read.edges(data="type")) == triples(awkward)
        assert read.nodes["end"]["weight"] == 0.5
    assert from_json.nodes["end"]["name"] == HOSTILE
    assert from_xml.nodes["end"]["name"] == HOSTILE.replace("\x1b[31m", "").rstrip("\ufffe")


def test_a_name_stays_text_in_mermaid(awkward):
    lines = to_mermaid(awkward.data()).splitlines()
    assert len(lines) == 1 + 5 + 4
    assert "  n0 -->|similar| n1" in lines
    label = re.fullmatch(r'  n4\(\["([^"<>`%:*&\[\]]*)"\]\)', lines[5])[1]
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label).startswith(
        'a"] --> x["<script>'
    )
