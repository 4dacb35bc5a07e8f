from itertools import count

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from misakanet.model import frontmatter
from misakanet.model.events import EDGE_TYPES, RESULTS, make_event
from misakanet.model.lesson import parse_lesson
from misakanet.model.links import links_of
from misakanet.model.skill import skill_lesson
from misakanet.orchestrator.graph_builder import build_graph
from misakanet.orchestrator.skill_indexer import SkillIndexer
from misakanet.orchestrator.state import fold

_clock = count(1)


def lesson(name, body="", folder="ops", **header):
    header = {"title": f"About {name}", "id": name, "source": "n1", "tags": []} | header
    return parse_lesson(f"lessons/{folder}/{name}-file.md", frontmatter.join(header, body or name))


def event(type, node="n1", seq=None, **fields):
    return make_event({"type": type, "node": node, "seq": seq or next(_clock), "at": ""} | fields)


def submit(*skills, before=(), **manifest):
    report = SkillIndexer(before).process_manifest(
        {"agent_id": "bot", "skills": [*skills]} | manifest
    )
    return [event(**payload) for payload in report.payloads]


def feedback(skill, result, related=(), **fields):
    return event(
        "feedback", skill=skill, result=result, scenario="", tags=[], related=[*related], **fields
    )


def inventory(skills=(), removed=(), **fields):
    return event("inventory", skills=[*skills], removed=[*removed], **fields)


def build(lessons=(), events=()):
    everything = [*lessons, *(skill_lesson(e, e.path) for e in events if e.type == "skill")]
    links = {each.path: links_of(each) for each in lessons}
    return build_graph(everything, links, events, fold(everything, events))


def relations(graph):
    return {edge[:4] for edge in graph.edges if edge.type not in ("owns", "belongs_to")}


def test_lessons_and_skills_belong_to_domains_and_agents_who_belong_to_users():
    events = submit(
        {"id": "k8s/deploy", "domain": "ops"}, user_profile={"name": "小美"}, tools=["sh"]
    )
    graph = build([lesson("a")], events)
    assert {id: node["type"] for id, node in graph.nodes.items()} == {
        "a": "knowledge",
        "k8s/deploy": "skill",
        "domain:ops": "domain",
        "agent:n1": "agent",
        "agent:bot": "agent",
        "user:小美": "user",
    }
    assert {edge[:3] for edge in graph.edges} == {
        ("a", "domain:ops", "belongs_to"),
        ("k8s/deploy", "domain:ops", "belongs_to"),
        ("agent:n1", "a", "owns"),
        ("agent:bot", "k8s/deploy", "owns"),
        ("user:小美", "agent:bot", "owns"),
    }


@pytest.mark.parametrize(
    "mention",
    [
        {"body": "See [this](../net/目标-file.md#fix)."},
        {"body": "See [this](../net/%E7%9B%AE%E6%A0%87-file.md 'title')."},
        {"body": "See [this](<../moved away/目标-file.md>)."},
        {"body": "See [this][1].\n\n[1]: /lessons/net/目标-file.md"},
        {"body": "见[[目标-file]]。"},
        {"body": "See [[about 目标|that one]]."},
        {"see_also": "lessons/net/目标-file.md"},
        {"related": ["missing", "目标"]},
        {"related": "[[目标-file]]"},
    ],
    ids=range(9),
)
def test_every_way_of_naming_another_lesson_makes_an_edge(mention):
    graph = build([lesson("a", **mention), lesson("目标", folder="net")])
    assert relations(graph) == {("a", "目标", "related", "link")}


def test_code_other_sites_and_itself_are_not_links():
    body = "`[[b]]`\n```toml\n[[b]]\n```\n[x](https://host/b-file.md) [me](a-file.md) [[gone]]"
    assert relations(build([lesson("a", body), lesson("b")])) == set()


def test_translations_supersessions_copies_and_rivals_are_connected():
    lessons = [
        lesson("a"),
        lesson("zh", translated_from="lessons/ops/a-file.md", depends_on="new"),
        lesson("old", status="deprecated", superseded_by="new"),
        lesson("new"),
        lesson("twin", "a", title="About a"),
        lesson("on", title="Keepalive"),
        lesson("off", title="Keepalive", source="n2"),
    ]
    assert relations(build(lessons)) == {
        ("zh", "a", "similar", "translated_from"),
        ("zh", "new", "depends", "depends_on"),
        ("old", "new", "evolves", "superseded"),
        ("twin", "a", "similar", "copy"),
        ("off", "on", "related", "disputed"),
    }


def test_a_loser_leads_to_the_winner():
    lessons = [lesson("on", title="Keepalive"), lesson("off", title="Keepalive", source="n2")]
    [case] = fold(lessons, []).cases.values()
    winner = next(version.label for version in case.versions if version.id == "on")
    ruling = {"outcome": "winner", "winner": winner, "notes": "", "supersedes": [], "parents": []}
    graph = build(lessons, [event("verdict", **case.to_event(), **ruling)])
    assert relations(graph) == {("off", "on", "evolves", "verdict")}
    assert graph.nodes["off"]["status"] == "loser"


def test_a_repeated_id_hides_no_lesson_and_no_skill():
    graph = build([lesson("a"), lesson("b", id="a"), lesson("c")], submit({"id": "c"}))
    assert graph.nodes.keys() >= {"a", "lessons/ops/b-file.md", "c", "lessons/ops/c-file.md"}
    assert graph.nodes["c"]["type"] == "skill"


def test_an_upgraded_skill_is_one_node_and_a_removed_one_is_none():
    events = submit({"id": "a", "name": "Old", "domain": "x"}, {"id": "b"})
    events += submit({"id": "a", "name": "New", "domain": "y"}, before=events)
    gone = [e.id for e in events if e.data.get("id") == "b"]
    events += [feedback("b", "success"), event("skill_remove", id="b", supersedes=gone)]
    graph = build([], events)
    assert graph.nodes.keys() == {"a", "domain:y", "agent:bot"}
    assert graph.nodes["a"]["name"] == "New"


def test_similar_skills_are_linked():
    first = {"id": "a", "name": "Deploy services", "description": "Roll out to Kubernetes clusters"}
    second = {
        "id": "b",
        "name": "Deploy service",
        "description": "Roll out to one Kubernetes cluster",
    }
    assert relations(build([], submit(first, second))) == {("b", "a", "similar", "similarity")}


@pytest.mark.parametrize(
    ("events", "weight", "status"),
    [
        ([feedback("a", result) for result in RESULTS], 0.4333, "active"),
        ([feedback("a", "failure")], -0.2, "active"),
        (
            [feedback("a", "success", session="s"), feedback("a", "failure", session="s")],
            1,
            "active",
        ),
        ([feedback("a", r, node=r, session="s") for r in ("success", "partial")], 0.75, "active"),
        ([feedback("a", r, node=r, origin="url") for r in ("success", "partial")], 1, "active"),
        ([inventory(["a"])], 0.3, "active"),
        ([feedback("a", "success"), inventory(["a"])], 1, "active"),
        ([feedback("a", "success"), inventory(removed=["a"])], 0, "deprecated"),
        ([inventory(removed=["a"]), inventory(["a"])], 0.3, "active"),
        ([inventory(["a"], node="n2"), inventory(removed=["a"])], 0.3, "active"),
        ([inventory(removed=["a"]), *submit({"id": "a"})], 0.3, "active"),
    ],
    ids=range(11),
)
def test_feedback_and_inventories_set_a_skills_weight(events, weight, status):
    skill = build([], events).nodes["a"]
    assert (skill["weight"], skill["status"]) == (weight, status)


def test_merged_skills_pool_their_feedback_and_opposite_merges_keep_one():
    events = [feedback("a", "success", related=["c"]), feedback("b", "partial")]
    events += [event("merge", source="a", target="b"), event("merge", source="b", target="a")]
    graph = build([], events)
    assert "a" not in graph.nodes
    assert (graph.nodes["b"]["weight"], graph.nodes["b"]["merged"]) == (0.75, ["a"])
    assert ("b", "c", "related", "feedback") in relations(graph)


def test_a_link_finds_a_lesson_whose_id_changed_with_its_path():
    moved = lesson("a")
    link = event("link", source="old-id", source_rev=moved.rev, target="b", edge="implies")
    dangling = event("link", source="gone", target="b", edge="implies")
    assert relations(build([moved, lesson("b")], [link, dangling])) == {
        ("a", "b", "implies", "manual")
    }


LESSONS = [lesson("x", "[[y]]"), lesson("y"), lesson("z", "[[a]]", id="y")]
SKILLS = submit({"id": "a"}, {"id": "b"}) + submit({"id": "a", "name": "Rival"}, agent_id="other")
names = st.sampled_from(["a", "b", "c", "x", "y"])
# Few clock values, so that many events are concurrent.
envelope = {"node": st.sampled_from(["n1", "n2"]), "seq": st.integers(1, 3)}
unmerged = st.one_of(
    st.builds(
        feedback,
        names,
        st.sampled_from(RESULTS),
        st.lists(names, max_size=1),
        session=st.sampled_from(["", "s"]),
        **envelope,
    ),
    st.builds(inventory, st.lists(names, max_size=2), st.lists(names, max_size=1), **envelope),
    st.builds(
        event,
        st.just("link"),
        source=names,
        target=names,
        edge=st.sampled_from(EDGE_TYPES),
        **envelope,
    ),
    st.sampled_from(SKILLS),
)
undone = st.builds(
    event,
    st.sampled_from(["link", "merge"]),
    source=names,
    target=names,
    edge=st.just("related"),
    undo=st.just(True),
    **envelope,
)
merges = st.builds(event, st.just("merge"), source=names, target=names, **envelope)
quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)


@quick
@given(st.lists(unmerged | merges | undone, max_size=12), st.randoms(use_true_random=False))
def test_shuffled_and_repeated_events_give_the_same_graph(events, random):
    again = random.sample(events + events[::2], len(events) + len(events[::2]))
    assert build(random.sample(LESSONS, 3), again) == build(LESSONS, events)


@quick
@given(st.lists(unmerged, max_size=10), st.lists(merges, min_size=1, max_size=4))
def test_merge_events_keep_every_path(events, merging):
    before, after = build(LESSONS, events), build(LESSONS, events + merging)
    now = {old: id for id, node in after.nodes.items() for old in (id, *node.get("merged", ()))}
    assert now.keys() == before.nodes.keys()
    paths = nx.DiGraph([edge[:2] for edge in after.edges])
    paths.add_nodes_from(after.nodes)
    assert paths.nodes.keys() == after.nodes.keys()
    assert all(nx.has_path(paths, now[edge.source], now[edge.target]) for edge in before.edges)
