import asyncio
from datetime import UTC, datetime

import pytest

from hermes_hub import HermesHub
from misakanet import MisakaError
from tests.support import settle


def submit(node, agent, description, skill_id="ops/deploy", **more):
    skill = {"id": skill_id, "name": "Deploy", "description": description, **more}
    report = node.submit_skills({"agent_id": agent, "skills": [skill]}).report
    return report.added, report.merged, report.conflicts


def texts(node):
    return sorted(node.show(each.path).lesson.body for each in node.skills())


def test_equal_content_merges_and_a_repeat_writes_nothing(node):
    assert submit(node, "a", "Ship it.") == (1, 0, 0)
    stamp = node.stamp
    assert submit(node, "a", "Ship it.") == (0, 1, 0) and node.stamp == stamp
    assert submit(node, "b", "Ship it.") == submit(node, "c", "Ship it.", "other/id") == (0, 1, 0)
    assert texts(node) == ["Ship it."] and node.skill("ops/deploy").trust.cross == 1.0
    assert node.skill("other/id").lesson.body == "Ship it."


def test_the_first_id_of_equal_skills_stands_for_them_whatever_the_clocks_say(node):
    submit(node, "a", "Ship it.")
    node.clock = lambda: datetime(2001, 1, 1, tzinfo=UTC)
    submit(node, "b", "Ship it.", "other/id")
    assert [each.id for each in node.skills()] == ["ops/deploy"]


def test_upgrades_stragglers_and_going_back_are_no_conflict(node):
    submit(node, "a", "One.")
    submit(node, "b", "One.")
    assert submit(node, "a", "Two.") == (1, 0, 0)
    assert submit(node, "b", "One.") == submit(node, "late", "One.") == (0, 1, 0)
    assert texts(node) == ["Two."]
    submit(node, "a", "One.")
    assert texts(node) == ["One."]
    assert submit(node, "c", "Three.", parents=[node.skills()[0].rev]) == (1, 0, 0)
    assert texts(node) == ["Three."] and node.cases() == []


def test_rival_versions_are_settled_for_every_node(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    submit(a, "a", "Roll out with the walrus tool.")
    with swarm.offline():
        submit(b, "b", "Roll out with the narwhal tool.")
    settle(b, a)
    assert [hit.disputed for hit in a.search("roll out").hits] == [True, True]
    [case] = a.cases()
    winner = next(version for version in case.versions if version.source == "a")
    answer = HermesHub(node=a).resolve_arbitration(case.id, winner.id)
    assert (answer["status"], answer["winner_id"], answer["skill_name"]) == (
        "resolved",
        winner.id,
        "Deploy",
    )
    b.sync()
    assert [hit.lesson.rev for hit in b.search("narwhal").hits] == [winner.rev]
    submit(b, "b", "Roll out with the narwhal tool.")
    assert submit(b, "a", "Roll out with the newer walrus tool.") == (1, 0, 0)
    assert b.cases() == [] and texts(b) == ["Roll out with the newer walrus tool."]


def test_a_removed_skill_is_gone_until_submitted_again(node):
    submit(node, "a", "Walrus.")
    node.remove_skill("ops/deploy")
    assert node.skills() == [] and node.search("walrus").hits == []
    assert submit(node, "a", "Walrus.") == (1, 0, 0) and texts(node) == ["Walrus."]


def test_the_hub_reports_bad_entries_links_similar_skills_and_counts(node):
    skills = [
        {"id": "pdf/read", "description": "Extract tables from scanned PDF files"},
        {"name": "no id"},
        "text",
        {"id": "bad", "description": ["list"]},
        {"id": "pdf/tables", "description": "Extract tables from PDF files quickly"},
        {"id": 7},
    ]
    hub = HermesHub(node=node)
    result = asyncio.run(hub.process_manifest({"agent_id": "a", "skills": skills, "tools": ["x"]}))
    assert [result[key] for key in ("processed", "added", "linked")] == [3, 3, 1]
    assert [error["skill_id"] for error in result["errors"]] == ["#2", "#3", "bad"]
    assert hub.resolve_arbitration("ARB-none", "v1")["status"] == "error"
    node.subscribe("*")
    status = hub.get_status()
    assert (
        status["storage"]["skills"],
        status["storage"]["tools"],
        status["agents_registered"],
    ) == (3, 1, 1)
    assert status["subscriptions"] == {"total": 1, "agents": 1, "domains": 1}
    with pytest.raises(MisakaError, match="shape"):
        node.submit_skills({"skills": "none"})


@pytest.mark.slow
def test_the_inbox_has_followed_domains_and_own_lessons_until_acknowledged(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    mine = a.add("Mine", "My fix.", domain="web").lesson
    assert [a.subscribe(name).events for name in ("Python", "python")] == [1, 0]
    b.sync()
    b.add("Followed", "Text.", domain="python")
    b.add("Ignored", "Other text.", domain="rust")
    b.confirm(mine.id)
    a.sync()
    news = [(each.kind, each.lesson.title) for each in a.inbox(acknowledge=True)]
    assert news == [("confirmed", "Mine"), ("new", "Followed")] and a.inbox() == []

    a.unsubscribe("python")
    b.add("Too late", "More text.", domain="python")
    b.add("Mine", "A rival fix.")
    a.sync()
    assert [each.kind for each in a.inbox(acknowledge=True)] == ["disputed"]
    a.resolve(a.cases()[0].id, "neither")
    assert [each.kind for each in a.inbox()] == ["overruled"]
