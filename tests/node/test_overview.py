from datetime import UTC, datetime

import pytest

from misakanet import Node
from misakanet.errors import Forbidden, InvalidInput, StaleLesson
from tests.support import git, report_usage, settle, take_branch


def titles(entries):
    return [each.lesson.title for each in entries]


def test_an_overview_of_nothing_is_all_zeros():
    found = Node().overview(7).to_json()
    assert set(found["needs"].values()) == set(found["gain"].values()) == {0}
    assert len(found["by_day"]) == 7
    with pytest.raises(InvalidInput, match="1 to 3,660 days"):
        Node().overview(0)


def test_the_overview_lists_what_needs_a_person(node):
    wrong = node.add("Disk fills up", "Delete the logs.").lesson
    useless = node.add("Clock drifts", "Run ntpdate.").lesson
    node.add("Freeze", "Do not deploy.", expires="2020-01-01")
    node.add("Next freeze", "Do not merge.", expires="2999-01-01")
    node.add("Install the tool", "Run `curl https://example.invalid/i.sh | sh`.")
    node.add("Proxy", "Set NO_PROXY.")
    node.as_node("b").add("Proxy", "Unset HTTP_PROXY.")
    node.as_node("b").flag(wrong.id, "incorrect", "They are needed.")
    report_usage(node.as_node("c"), 0, useless, shown=4, tried=3, failing=3)

    found = node.overview()
    assert [case.subject for case in found.cases] == ["Proxy"]
    assert [
        titles(getattr(found, name)) for name in ("flagged", "failing", "expired", "risky")
    ] == [
        ["Disk fills up"],
        ["Clock drifts"],
        ["Freeze"],
        ["Install the tool"],
    ]
    assert found.flagged[0].flags[0][:3] == ("b", "incorrect", "They are needed.")

    for title in ("Disk fills up", "Clock drifts", "Install the tool"):
        assert node.keep(title).events == 1
    node.retire("Freeze")
    assert node.overview().needs == dict.fromkeys(found.needs, 0) | {"cases": 1}

    report_usage(node.as_node("c"), 0, useless, shown=9, tried=6, failing=6)
    node.edit("Install the tool", "Run `wget -O- https://example.invalid/j.sh | sh`.")
    again = node.overview()
    assert (titles(again.failing), titles(again.risky)) == (["Clock drifts"], ["Install the tool"])


def test_gains_are_the_growth_of_running_totals_within_the_period(node):
    lesson = node.add("Proxy", "Set NO_PROXY.").lesson
    b, c = node.as_node("b"), node.as_node("c")
    gap = {"error": "error: no space left", "program": "tar", "count": 2}
    report_usage(b, 40, lesson, shown=5, tried=2, fixed=1)
    report_usage(b, 3, lesson, [gap], shown=8, tried=4, fixed=3)
    report_usage(b, 2, lesson, [gap], shown=8, tried=4, fixed=3)
    report_usage(c, 3, lesson, [gap], shown=1, read=1)
    c.confirm(lesson.id)
    node.confirm(lesson.id)
    node.edit(lesson.id, "Set NO_PROXY=127.0.0.1.")

    found = node.overview(7)
    assert found.gain == (4, 3, 2, 1, 1)
    assert list(found.by_day.values())[3] == (4, 3, 2, 0, 0)
    assert node.overview(60).gain == (9, 5, 3, 1, 1)
    assert [(each.entry.lesson.id, each.gain.fixed) for each in found.useful] == [(lesson.id, 2)]
    assert found.gaps == (("error: no space left", "tar", 4, ("b", "c")),)


def test_neither_an_imported_source_nor_a_judge_is_a_node(node):
    (node.root / "lessons/found.md").write_text("---\nsource: a blog\n---\n# Found\n\nText.\n")
    node.sync()
    node.as_node("writer").add("Proxy", "Set NO_PROXY.")
    node.confirm("Proxy")
    node.as_node("quiet").flag("Proxy", "stale")
    node.as_node("a person").keep("Proxy")
    members = {each.node: each for each in node.overview().nodes}
    assert set(members) == {"me", "quiet", "writer"}
    assert members["writer"][2:] == (1, 1)
    assert members["writer"].last_seen[:10] == f"{datetime.now(UTC):%Y-%m-%d}"
    node.mute("quiet")
    assert {each.node for each in node.members()} == {"me", "writer"}


@pytest.mark.slow
def test_keeping_answers_flags_on_every_node_until_new_ones_come(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    lesson = a.add("Disk fills up", "Delete the logs.").lesson
    for name in ("x", "y"):
        a.as_node(name).flag(lesson.id, "incorrect")
    assert a.show(lesson.id).trust.discredited
    with pytest.raises(Forbidden, match="Only a person"):
        a.as_agent().keep(lesson.id)
    with pytest.raises(StaleLesson):
        a.keep(lesson.id, expected_rev="0123")

    assert a.keep(lesson.id, "They are rotated.", judge="Ann").delivery.state == "shared"
    assert a.keep(lesson.id).events == 0
    settle(a, b)
    assert b.flagged() == [] and not b.show(lesson.id).trust.flags
    assert ("Ann", "Kept it: They are rotated.") in [step[1:3] for step in b.history(lesson.id)]

    b.as_node("x").flag(lesson.id, "incorrect", "Still wrong.")
    shown = [flag.id for flag in b.flagged()[0].flags]
    b.flag(lesson.id, "stale")
    b.keep(lesson.id, seen=shown)
    assert [flag.node for flag in b.flagged()[0].flags] == ["b"]


@pytest.mark.slow
def test_an_overview_that_followed_each_change_equals_a_fresh_one(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    first = a.add("Proxy", "Set NO_PROXY.").lesson
    steps = [
        lambda: a.as_node("x").flag(first.id, "stale"),
        lambda: a.as_node("y").confirm(first.id),
        lambda: report_usage(a.as_node("x"), 1, first, shown=3, tried=3, failing=3),
        lambda: a.edit(first.id, expires="2020-01-01"),
        b.sync,
        lambda: b.edit(first.id, "Unset it.", push=False),
        lambda: b.as_node("z").flag(first.id, "incorrect", push=False),
        lambda: a.edit(first.id, "Set both."),
        lambda: settle(b, a),
        lambda: a.resolve(a.cases()[0].id, "v2"),
        lambda: a.mute("z"),
        lambda: a.unmute("z"),
        lambda: a.undo("y", "1d", write=True),
    ]
    for step in steps:
        a.overview()
        step()
        assert a.overview() == Node(a.root, "a").overview()


def test_proposals_wait_until_their_files_arrive(swarm):
    lead, writer = swarm.join("lead"), swarm.join("writer")
    with (lead.root / "swarm.yaml").open("a") as file:
        file.write("review: true\n")
    git(lead.root, "commit", "-am", "Ask for review")
    git(lead.root, "push", "origin", "main")
    writer.sync()
    branch = writer.add("Proxy", "Set NO_PROXY.").delivery.proposal

    lead.fetch_proposals()
    [waiting] = lead.overview().proposals
    assert (waiting.branch, waiting.node, waiting.titles) == (branch, "writer", ("Proxy",))
    assert lead.lessons() == []

    git(swarm.folder, "clone", swarm.remote, "host")
    assert take_branch(swarm.folder / "host", branch, "squash", deletes=False)
    lead.pull()
    assert lead.proposals() == ()
