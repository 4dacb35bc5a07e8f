"""Who can keep what looks like a secret, and what each face says about a redaction."""

import json

import pytest

from misakanet.errors import Forbidden
from misakanet.redaction.false_alarms import fingerprint
from tests.agents.mcp.test_mcp import connected, server_of
from tests.master.running import running
from tests.master.test_protocols import over_a2a
from tests.support import TOKEN, git, misaka, misaka_json, settle

SAMPLE = "Wq7" + "rT2mZx9KpL4v"
LINE = f"DB_PASSWORD={SAMPLE}"
MARKED = f"{LINE}  # not-a-secret"


def publish_by_hand(node, path, text):
    """As a node with older rules would have."""
    (node.root / path).parent.mkdir(parents=True, exist_ok=True)
    (node.root / path).write_text(text)
    git(node.root, "add", path)
    git(node.root, "commit", "-m", "Add a lesson")
    git(node.root, "push", "origin", "HEAD")


def test_the_command_names_the_files_line_and_the_kind_but_not_the_value(node, tmp_path):
    file = tmp_path / "note.md"
    file.write_text(f"---\ntitle: Login fails\n---\n\nSet these.\n{LINE}\n\n{TOKEN}\n\n")
    done = misaka("add", "--file", file, node=node)
    assert "file, line 6: password\n  file, line 8: GitHub token\n" in done.stderr
    assert "--not-a-secret" in done.stderr
    assert SAMPLE not in done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [[MARKED], [LINE, "--not-a-secret", SAMPLE], [LINE, "--not-a-secret", LINE]],
    ids=["mark", "value", "line"],
)
def test_a_person_keeps_one_value_and_later_writes_on_any_node_leave_it(swarm, arguments):
    a, b = swarm.join("a"), swarm.join("b")
    body, *flags = arguments
    saved = misaka_json("add", "-t", "Fixture login", f"{body}\n{TOKEN}", *flags, node=a)
    assert saved["delivery"] == "shared"
    assert saved["redactions"] == [{"where": "body", "line": 2, "kind": "GitHub token"}]
    b.sync()
    edited = b.as_agent().edit(saved["id"], f"Reworded.\n{LINE}")
    assert (edited.delivery.state, edited.redacted) == ("shared", 0)
    assert b.retire(saved["id"]).redacted == 0
    settle(a, b)
    assert SAMPLE in a.show(saved["id"]).lesson.body
    assert TOKEN not in swarm.remote_history()
    assert [each for each in a.doctor() if each.check == "secrets" and each.level != "ok"] == []


@pytest.mark.slow
def test_false_alarms_that_two_nodes_append_at_once_are_both_shared(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    name = a.add("Fixture login", "Use the fixture.").lesson.id
    b.sync()
    for node, value in ((a, SAMPLE), (b, SAMPLE[::-1])):
        node.edit(name, f"Use the fixture.\nDB_PASSWORD={value}", not_secrets=value, push=False)
    settle(a, b)
    assert SAMPLE in a.show(name).lesson.body and SAMPLE[::-1] in a.show(name).lesson.body


@pytest.mark.slow
def test_a_person_keeps_a_value_in_a_skill(swarm):
    node = swarm.join("a")
    skills = [{"id": "one", "body": MARKED}, {"id": "two", "body": f"PASSWORD={SAMPLE[::-1]}"}]
    manifest = json.dumps({"agent_id": "a", "skills": skills})
    arguments = ("skill", "submit", "-", "--not-a-secret", SAMPLE[::-1])
    done = misaka_json(*arguments, stdin=manifest, node=node)
    assert (done["delivery"], done["redacted"]) == ("shared", 0)
    assert SAMPLE in node.skill("one").lesson.body
    assert SAMPLE[::-1] in node.skill("two").lesson.body


def test_a_hand_edit_is_held_until_its_line_is_marked(swarm):
    node = swarm.join("a")
    file = node.root / "lessons" / "login.md"
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"# Login\n\n{LINE}\n")
    (held,) = node.sync().held
    assert held.line == 3 and "not-a-secret" in held.reason
    file.write_text(f"# Login\n\n{MARKED}\n")
    assert node.sync().problem == "" and SAMPLE in swarm.remote_history()


def test_an_agent_cannot_keep_a_value_by_name_mark_or_header(node):
    agent = node.as_agent()
    with pytest.raises(Forbidden, match="Only a person"):
        agent.add("Login", LINE, not_secrets=SAMPLE)
    header = {"false_alarms": [fingerprint(SAMPLE)]}
    name = agent.add("Login", "Nothing yet. not-a-secret", header=header).lesson.id
    assert agent.edit(name, MARKED).redacted == 1
    assert agent.add("Login", f"Again: {MARKED}", header=header).redacted == 1
    assert SAMPLE not in git(node.root, "log", "--patch")


@pytest.mark.slow
def test_an_mcp_tool_ignores_the_mark_and_says_what_it_masked(swarm):
    with connected(server_of(swarm.join("a"))) as call:
        added = call("add", title="Login", body=f"Set it.\n{MARKED}")
        assert "body, line 2: password" in added["note"]
        assert call("edit", id=added["id"], body=MARKED)["redacted"] == 1
        assert "password" in call("submit_skill", id="s", description="S.", body=MARKED)["note"]
    assert SAMPLE not in swarm.remote_history()


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["a1", None], ids=["agent", "master"])
def test_the_hub_ignores_the_mark_and_says_what_it_redacted(swarm, agent):
    with running(swarm.join("hub")) as hub:
        token = hub.token(agent)
        saved = hub.post("/lessons", token, title="Login", body=MARKED, not_secrets=[SAMPLE])
        assert saved["redactions"] == [{"where": "body", "line": 1, "kind": "password"}]
        reported = hub.post("/feedback", token, skill="s", result="success", scenario=MARKED)
        assert [each["kind"] for each in reported["redactions"]] == ["password"]
        submitted = over_a2a(hub, token, {"skills": [{"id": "s", "body": MARKED}]})
        assert [each["kind"] for each in submitted["redactions"]] == ["password"]
    assert SAMPLE not in swarm.remote_history()


@pytest.mark.slow
def test_a_published_secret_stops_no_vote_move_or_merge(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    text = f"# Login fails\n\n{LINE}\n\nRestart.\n"
    publish_by_hand(a, "lessons/login.md", text)
    b.sync()
    assert b.confirm("login").delivery.state == "shared"
    a.sync()
    for node in (a, b):
        (node.root / "lessons/login.md").write_text(text.replace("Restart", f"Ask {node.name}"))
    settle(a, b)
    assert len(a.lessons()) == 2
    (a.root / "lessons/login.md").rename(a.root / "lessons/sign-in.md")
    settle(a, b)
    assert "lessons/sign-in.md" in swarm.remote_files()


def test_a_word_that_is_published_as_prose_is_still_held_as_a_password(swarm):
    node = swarm.join("a")
    node.add("Fish", "We call the box swordfishtaco.")
    (node.root / "lessons/login.md").write_text("# Login\n\nDB_PASSWORD=" + "swordfishtaco\n")
    assert [each.path for each in node.sync().held] == ["lessons/login.md"]


@pytest.mark.slow
def test_a_published_value_can_be_declared_afterwards(swarm):
    node = swarm.join("a")
    publish_by_hand(node, "lessons/login.md", f"# Login fails\n\n{LINE}\n")
    assert "Saved" in misaka("edit", "login", "--not-a-secret", SAMPLE, node=node).stdout
    assert node.edit("login", tags="db").redacted == 0
    assert SAMPLE in node.show("login").lesson.body


@pytest.mark.slow
def test_a_title_that_is_cut_short_in_the_commit_message_is_still_shared(swarm):
    node = swarm.join("a")
    for padding in range(80, 100, 3):
        title = f'{"a" * padding} password="{SAMPLE}" fails' + " again" * 8
        assert node.add(title, "Quote it.").delivery.state == "shared"
