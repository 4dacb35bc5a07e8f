"""What leaves the machine: lessons made from fixes, automatic drafts, counts and gaps."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from misakanet import Node
from misakanet.agents.mcp.server import build_server
from misakanet.config import Config
from tests.agents.mcp.test_mcp import connected, server_of
from tests.agents.support import BROKEN, MENDED, REFUSAL, UNKNOWN, Agent, project
from tests.support import misaka, misaka_json


@pytest.fixture
def node(swarm):
    return swarm.join("b")


@pytest.fixture
def lesson(swarm, node):
    advice = "## Fix\nUse `--quick`, which is its new name."
    saved = swarm.join("a").add("shipit refuses", advice, error=REFUSAL, command=BROKEN)
    node.sync()
    return saved.lesson


def configured(node, **settings):
    return Node(node.root, node.name, Config.from_mapping(settings))


def usage_events(node):
    return [event.data for event in node.events("usage")]


@pytest.mark.slow
def test_a_fix_becomes_a_lesson_with_nothing_personal_in_it(swarm, node, monkeypatch, tmp_path):
    error = "error: cannot unlock /home/zelda/.cache/forge for zelda@corp.example"
    Agent(node).fixes("forge pull", error, "rm /home/zelda/.cache/forge/pid && forge pull")
    [fix] = node.fixes(include_all=True)
    assert "## Fix" in misaka("add", "--fix", fix.short_id, "--dry-run", node=node).stdout
    added = misaka_json(
        "add", "--fix", fix.short_id, "zelda killed /home/zelda/bin/forge.", node=node
    )
    assert added["delivery"] == "shared" and node.fix(fix.id).lesson == added["id"]
    assert (
        "already shared"
        in misaka("add", "--fix", fix.id, "-t", "Again", node=node, expect=1).stderr
    )
    misaka("add", "--fix", fix.id, node=node, stdin="It was piped.")
    assert "It was piped." in node.show(added["id"]).lesson.body
    history = swarm.remote_history()
    assert "zelda" not in history and "## Root cause" in history

    monkeypatch.setenv("MISAKA_HOME", str(tmp_path / "another machine"))
    told = Agent(swarm.join("c")).fails("forge pull", error.replace("zelda", "link"))
    assert added["id"][:8] in told and "rm ~/.cache/forge/pid" in told


def test_an_agent_shares_in_one_call_but_not_through_a_hub(node):
    [fix] = Agent(node).fixes().node.fixes(include_all=True)
    hub = build_server(lambda _: node, lambda _, action: action(node))
    with connected(hub) as call:
        assert "does not have your fixes" in call("add", fix=fix.id, fails=True)
    with connected(server_of(node)) as call:
        assert "no text" in call("add", title="Alone", fails=True)
        added = call("add", fix=fix.short_id, body="It was renamed.")
        assert (added["delivery"], added["title"]) == ("shared", "shipit: unknown flag: --fast")
        assert call("add", fix=fix.short_id, body="It was renamed.")["outcome"] == "unchanged"
    told = Agent(node).fails()
    assert added["id"][:8] in told and fix.short_id not in told


def test_auto_sends_the_proven_fixes_of_named_projects_as_drafts_on_a_sync(swarm, node, tmp_path):
    shop = project(tmp_path / "shop", "git@example.com:team/shop.git")
    client = project(tmp_path / "client", "git@example.com:client/secret.git")
    settings = {"share": "auto", "projects": ["https://example.com/team/shop"]}
    auto = configured(node, fixes=settings)
    Agent(auto, shop).fixes("once --fast", REFUSAL, "once --quick")
    for folder in (client, shop):
        Agent(auto, folder).fixes("hush --fast", REFUSAL, "hush --quick")
    Agent(auto, client).stops()
    assert [Agent(auto, shop).fixes().stops() for _ in range(2)] == ["", ""]
    node.sync()
    assert auto.lessons() == []

    elsewhere = Node.init(tmp_path / "other swarm", config=auto.config)
    elsewhere.sync()
    assert elsewhere.lessons() == []
    assert ["draft" in note for note in auto.sync().notes] == [True]
    auto.sync()
    [draft] = swarm.join("c").lessons()
    assert draft.status == "draft" and "shipit" in draft.title


def test_stats_lead_with_what_followed_each_pointer(node, lesson):
    assert misaka("stats", node=node).stdout.startswith("No agent on this machine")
    Agent(node).fails()
    Agent(node).fixes()
    reader = Agent(node)
    reader.fails()
    with connected(server_of(node)) as call:
        call("show", id=lesson.id)
    reader.fails()
    briefed = Agent(node)
    briefed.starts()
    briefed.fails()
    helped = misaka_json("stats", node=node)["helped"]
    assert helped["lessons"] == {"shown": 4, "read": 1, "tried": 1, "fixed": 1, "failing": 1}
    assert (helped["fixes"]["shown"], helped["warnings"], helped["met_anyway"]) == (2, 1, 1)
    assert "1 error went away" in misaka("stats", node=node).stdout.split("\n")[0]


def test_counts_go_out_once_a_day_with_no_text_and_are_no_votes(swarm, node, lesson):
    Agent(node).fixes()
    Agent(node).fixes("zld", UNKNOWN).fails("zld", UNKNOWN)
    configured(node, stats={"share": False}).sync()
    assert usage_events(node) == []
    node.sync()
    Agent(node).fixes()
    node.sync()
    [event] = usage_events(node)
    assert not any(word in json.dumps(event) for word in ("shipit", "zld", "--"))

    for days in (1, 2):
        node.clock = lambda days=days: datetime.now(UTC) + timedelta(days)
        node.keep_up()
    assert len(usage_events(node)) == 2
    peer = swarm.join("c")
    [use] = peer.stats().uses
    assert (use.lesson.id, use.usage.fixed, use.nodes) == (lesson.id, 2, 1)
    assert peer.show(lesson.id).trust.worked_for == 0


@pytest.mark.slow
def test_a_lesson_that_is_often_tried_and_never_works_is_listed_until_it_changes(
    swarm, node, lesson
):
    for _ in range(3):
        assert node.stats().for_review == []
        agent = Agent(node)
        agent.fails()
        agent.fails(MENDED)
    node.sync()
    peer = swarm.join("c")
    assert lesson.title in misaka("stats", node=peer).stdout.partition("For review")[2]
    peer.edit(lesson.id, "## Fix\nPin version 1.")
    assert peer.stats().for_review == []


def test_gaps_are_shared_only_by_choice(swarm, node):
    for _ in range(2):
        Agent(node).fails("zld", UNKNOWN)
    node.sync()
    assert "zld" not in swarm.remote_history()
    configured(node, gaps={"share": True}).sync()
    assert f"{UNKNOWN} · 2 times on b" in misaka("stats", node=swarm.join("c")).stdout
