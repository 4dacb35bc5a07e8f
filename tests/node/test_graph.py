import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from misakanet import Node
from misakanet.config import Config, cache_dir
from misakanet.errors import InvalidInput, NotFound
from misakanet.storage.knowledge_graph import KnowledgeGraph
from tests.support import git

SKILLS = {"agent_id": "bot", "skills": [{"id": id, "domain": "ops"} for id in ("k8s/a", "b", "c")]}


@pytest.fixture
def node(swarm):
    node = swarm.join("one")
    node.submit_skills(SKILLS)
    return node


def write(node, name, body, **header):
    path = node.root / "lessons" / f"{name}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"---\n{json.dumps({'title': name} | header)}\n---\n{body}\n", "utf-8")
    return path


def reached(node, name, depth=1):
    found = node.graph_related(name, depth, "out")
    return [each.id for each in found if each.type in ("skill", "knowledge")]


def test_links_and_merges_reach_other_nodes(swarm, node):
    lesson = node.add("Drain before deploy", "Run kubectl drain first.", domain="ops").lesson
    assert node.graph_link("k8s/a", "b", "depends").delivery.state == "shared"
    node.graph_link("b", lesson.slug, "implies")
    other = swarm.join("two")
    assert reached(other, "k8s/a", 2) == ["b", lesson.id]
    other.graph_merge("b", "c")
    node.sync()
    assert reached(node, "k8s/a", 2) == ["c", lesson.id]
    assert node.graph_node("b")["id"] == "c"
    assert node.graph().data() == other.graph().data()


def test_opposite_merges_made_offline_end_the_same_everywhere(swarm, node):
    other = swarm.join("two")
    node.graph_merge("b", "c", push=False)
    other.graph_merge("c", "b", push=False)
    for each in (node, other, node):
        each.sync()
    assert node.graph().data() == other.graph().data()
    assert node.graph().stats()["node_types"]["skill"] == 2


def test_a_link_and_a_merge_can_be_undone(node):
    before = node.graph().data()
    node.graph_link("b", "c", "depends")
    node.graph_link("b", "c", "similar")
    node.graph_unlink("b", "c", "similar")
    assert node.graph().relations("b", "c") == {"depends": "manual"}
    node.graph_merge("b", "k8s/a")
    node.graph_unmerge("b")
    node.graph_unlink("b", "c")
    assert node.graph().data() == before


def test_repeating_a_link_or_a_merge_writes_nothing(node):
    assert [node.graph_link("k8s/a", "b").events for _ in range(2)] == [1, 0]
    assert [node.graph_merge("b", "c").events for _ in range(2)] == [1, 0]


@pytest.mark.parametrize(
    ("method", "args", "error"),
    [
        ("graph_link", ("b", "nothing"), NotFound),
        ("graph_link", ("b", "b"), InvalidInput),
        ("graph_link", ("b", "c", "likes"), InvalidInput),
        ("graph_unlink", ("b", "domain:ops"), NotFound),
        ("graph_merge", ("nothing", "b"), NotFound),
        ("graph_merge", ("b", "domain:ops"), InvalidInput),
        ("graph_merge", ("b", "b"), InvalidInput),
        ("graph_unmerge", ("b",), InvalidInput),
        ("graph_related", ("",), NotFound),
        ("feedback", ("b", "great", ""), InvalidInput),
        ("feedback", (" ", "success", ""), InvalidInput),
        ("inventory", (["x" * 201],), InvalidInput),
    ],
)
def test_a_bad_request_is_an_error_and_no_event(node, method, args, error):
    before = node.events()
    with pytest.raises(error):
        getattr(node, method)(*args)
    assert node.events() == before


def test_a_link_follows_a_lesson_that_is_moved_and_edited(node):
    path = write(node, "old/plain", "No id in the header.")
    node.sync()
    node.graph_link("b", "plain")
    moved = path.parent.parent / "moved.md"
    moved.write_text(path.read_text("utf-8") + "More.\n", "utf-8")
    path.unlink()
    assert [each.path for each in node.graph_related("b") if each.path] == ["lessons/moved.md"]


def test_deleting_every_cache_or_restarting_changes_no_node_or_edge(node):
    write(node, "x", "See [[y]].")
    write(node, "y", "Text.")
    node.graph_link("x", "b")
    node.feedback("b", "partial", "slow", related=["new"])
    node.graph_merge("b", "c")
    before = node.graph().data()
    assert Node(node.root, "one").graph().data() == before
    shutil.rmtree(cache_dir())
    assert Node(node.root, "one").graph().data() == node.graph().data() == before
    (node.cache_dir / "graph.json").write_text('{"nodes": [')
    assert Node(node.root, "one").graph().data() == before


def test_the_snapshot_is_at_the_configured_path_and_follows_changes(node, tmp_path):
    settings = {"storage": {"graph": {"persist_path": "data/graph.json"}}}
    node = Node(node.root, "one", Config.from_mapping(settings, tmp_path / "etc/config.yaml"))
    node.graph()
    node.graph_link("b", "c")
    assert node.graph().data() == KnowledgeGraph(tmp_path / "etc/data/graph.json").data()
    assert git(node.root, "status", "--porcelain") == ""


def test_the_graph_works_when_nothing_can_be_written(node, monkeypatch):
    before = node.graph().data()
    Path("file").touch()
    monkeypatch.setenv("MISAKA_HOME", str(Path("file/home").absolute()))
    assert Node(node.root, "one", Config()).graph().data() == before


def test_related_lessons_are_the_whole_graphs_neighbours(node):
    write(node, "a/hub", "See [it](../b/spoke.md) and [[c]].", id="hub")
    write(node, "b/spoke", "Text.")
    write(node, "c/spoke", "Another with that slug, which names [[A Title: Here]].")
    write(node, "d/titled", "Titled.", title="A title: here", see_also="hub")
    write(node, "d/zh", "中文翻译。", translated_from="lessons/gone/hub.md")
    write(node, "d/old", "Old.", status="deprecated", superseded_by="hub")
    write(node, "a/rival", "Rival.", title="a/hub", source="two")
    write(node, "e/same-id", "[[zh]]", id="hub")
    write(node, "e/absorbed", "[[old]]")
    write(node, "e/alone", "Nothing.")
    node.graph_link("lessons/e/same-id.md", "b")
    node.graph_merge("absorbed", "titled")
    for lesson in node.lessons(include_all=True):
        whole = {e for e in node.graph_related(lesson.path) if e.type in ("skill", "knowledge")}
        assert set(node.related_lessons(lesson.path)) == whole, lesson.path
    names = [each.name for each in node.related_lessons("lessons/a/hub.md")]
    assert sorted(names) == ["A title: here", "a/hub", "b/spoke", "c", "d/old", "d/zh"]
    assert names[-1] == "d/old"
    assert node.related_lessons("alone") == []


def test_related_lessons_do_not_load_networkx(node):
    code = (
        "import sys, misakanet\n"
        "misakanet.Node(sys.argv[1]).related_lessons('b')\n"
        "sys.exit('networkx' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, node.root]).returncode == 0


def test_feedback_from_several_nodes_moves_a_skills_weight(swarm, node):
    assert node.graph_node("b")["weight"] == 0.3
    assert node.feedback("b", "success", "deployed", related="c，new").weight == 1
    assert swarm.join("two").feedback("b", "failure", "timed out").weight == 0.4
    node.sync()
    assert node.graph_node("b")["weight"] == 0.4
    assert reached(node, "b") == ["c", "new"]


def test_a_repeat_of_a_session_or_an_origin_is_dropped(node):
    assert node.feedback("b", "success", "", session="s1").recorded
    assert not node.feedback("b", "failure", "", session="s1").recorded
    assert node.feedback("c", "failure", "", session="s1").recorded
    assert node.as_node("two").feedback("b", "partial", "", origin="issues/1").recorded
    assert not node.as_node("three").feedback("b", "partial", "", origin="issues/1").recorded
    assert node.graph_node("b")["weight"] == 0.75
    assert [event.node for event in node.events("feedback")] == ["one", "one", "two"]


def test_two_hubs_that_record_one_issue_count_it_once(swarm, node):
    other = swarm.join("two")
    node.feedback("b", "success", "")
    for hub in (node, other):
        hub.as_node("far").feedback("b", "partial", "", origin="issues/1", push=False)
    for hub in (other, node):
        hub.sync()
    assert node.graph_node("b")["weight"] == 0.75


def test_an_inventory_adds_and_deprecates_skills(node):
    assert [node.inventory(["new", "b"]).events for _ in range(2)] == [1, 0]
    assert node.graph_node("new")["weight"] == 0.3
    node.inventory(removed="new")
    assert node.graph_node("new").items() >= {"weight": 0, "status": "deprecated"}.items()
    assert [each.id for each in node.graph_related("one")] == ["b"]


def test_a_replayed_inventory_does_not_undo_a_later_one(node):
    node.inventory(["new"])
    node.inventory(["new"], origin="issues/1")
    node.inventory(removed=["new"], origin="issues/2")
    assert not node.inventory(["new"], origin="issues/1").recorded
    assert node.graph_node("new")["status"] == "deprecated"


def test_a_secret_in_feedback_reaches_no_commit(swarm, node):
    token = "ghp" + "_" + "a1B2" * 9
    result = node.feedback(f"use {token}", "failure", f"{token} expired", tags=[token])
    assert (result.redacted, result.delivery.state) == (3, "shared")
    assert token not in swarm.remote_history()


def test_the_copies_of_a_node_share_one_graph_until_the_repo_changes(node):
    node.add("Proxy", "Restart it.")
    graph = node.as_node("a").graph()
    assert node.as_node("b").graph() is graph
    lesson = node.add("Disk", "Empty it.").lesson
    assert node.as_node("b").graph().get_node(lesson.id) and not graph.get_node(lesson.id)
