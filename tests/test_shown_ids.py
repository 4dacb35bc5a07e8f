"""An id has one length wherever people read it, and whatever is shown can be pasted."""

import json
import re

import pytest
from click.testing import CliRunner

from misakanet import Node
from misakanet.agents.mcp.server import build_server
from misakanet.cli.main import cli
from misakanet.errors import Ambiguous, InvalidInput
from misakanet.model.ids import short_id
from tests.agents.mcp.test_mcp import connected
from tests.agents.support import BODY, ERROR, TITLE, Agent
from tests.hub.support import disagree, flagged, service_on, settings_for
from tests.master.running import running
from tests.services.feishu import text_of
from tests.support import git, misaka, wait_for

# Made of digits, so that a face that reads its short form as a number would show.
ID, TWIN = "1234567890123456", "12345678ffffffff"
SHORT = "12345678"


def assert_short(text, *ids):
    """The text shows each of these ids, and none at full length."""
    assert not re.findall(r"\b[0-9a-f]{9,40}\b", re.sub(r"ARB-\w+|https?://\S+", "", text)), text
    assert all(re.search(rf"\b{each[:8]}\b", text) for each in ids), text


def write(root, name, body=BODY, **header):
    text = f"---\n{json.dumps({'title': TITLE} | header)}\n---\n{body}"
    (root / "lessons" / f"{name}.md").write_text(text)


def printed(node, *words):
    done = CliRunner().invoke(cli, ["--repo", str(node.root), "--node", node.name, *words])
    assert done.exit_code == 0, done.output
    return done.output


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (ID, SHORT),
        (f"ops/deploy@{ID}", f"ops/deploy@{SHORT}"),
        ("sqlite-is-locked", "sqlite-is-locked"),
        (f"agent:{ID}", f"agent:{ID}"),
    ],
)
def test_only_a_generated_id_is_cut(name, shown):
    assert short_id(name) == shown


def test_commands_print_the_short_id_and_json_has_the_whole(node):
    write(node.root, "locked", id=ID)
    node.sync()
    other = node.add("Backups are slow", "Use VACUUM INTO.").lesson
    node.graph_link(SHORT, other.id[:8])
    for words in (("search", ERROR), ("list",), ("confirm", SHORT), ("edit", SHORT, "--tags", "a")):
        assert_short(printed(node, *words), ID)
    for words in (("show", SHORT), ("graph", "related", SHORT)):
        assert_short(printed(node, *words), ID, other.id)
    assert_short(printed(node, "history", SHORT))
    assert json.loads(printed(node, "show", SHORT, "--json"))["id"] == ID

    node.retire(SHORT)
    with pytest.raises(InvalidInput) as refusal:
        node.dispute(SHORT, other.id)
    assert_short(str(refusal.value), ID)
    assert_short(git(node.root, "log", "--format=%B"))


def test_a_case_shows_versions_by_ids_that_settle_it(node):
    for name, text in (("ann", "Run make deploy."), ("bob", "Push a signed tag, and wait.")):
        skills = [{"id": "ops/deploy", "description": text}]
        node.as_node(name).submit_skills({"agent_id": name, "skills": skills})
    disagree(node)
    cases = node.cases()
    assert len(cases) == 2
    for case in cases:
        text = printed(node, "cases", "show", case.id)
        assert_short(text)
        [name] = re.findall(r"v2  (\S+)", text)[:1]
        assert node.show(name).lesson.rev == case.versions[1].rev
        assert node.resolve(case.id, name).case.winner == "v2"


@pytest.mark.parametrize("name", [SHORT, ID])
def test_an_agent_can_follow_a_pointer_by_either_length(node, name):
    write(node.root, "locked", id=ID)
    agent = Agent(node)
    assert_short(agent.fails("python app.py", ERROR), ID)
    agent.runs(f"misaka show {name}")
    assert_short(agent.runs("python app.py"), ID)
    with connected(build_server(lambda _: node)) as call:
        assert call("show", id=name)["id"] == ID
        call("confirm", id=name)
        added = call("add", title="Locked again", body="Use WAL.", supersedes=name)
        assert_short(call("show", id=name)["note"], added["id"])


def test_a_fix_is_shown_by_its_short_id(node):
    Agent(node).fixes()
    [fix] = node.fixes(include_all=True)
    assert_short(Agent(node).fails(), fix.id)
    assert_short(printed(node, "fixes", "show", fix.id[:8]), fix.id)


@pytest.mark.slow
def test_the_page_the_cards_and_the_hubs_notices_show_the_short_id(swarm, feishu, github):
    writer, hub = swarm.join("writer"), swarm.join("hub")
    sections = {
        "feishu": feishu.app_config(),
        "hub": {"announce_lessons": True},
    }
    settings = settings_for(feishu, github, **sections)
    service = service_on(hub, settings)
    service.start()
    try:
        wait_for(lambda: service.active)
        service.trigger_sync().result()
        lesson = flagged(writer)
        [card] = wait_for(lambda: feishu.showing("Flagged by 2 nodes"))
        [notice] = wait_for(lambda: feishu.showing("New lessons"))
    finally:
        service.stop()
    for message in (card, notice):
        assert_short(text_of(feishu.cards[message]), lesson.id)
    with running(hub, active=False) as served:
        served.sign_in()
        page = served.http.get(f"/ui/show/{lesson.id[:8]}").text
    assert_short(re.sub(r"<[^>]*>", " ", page), lesson.id)


def test_a_shared_prefix_is_answered_with_the_whole_ids(node):
    write(node.root, "locked", id=ID)
    write(node.root, "slow", "Use VACUUM INTO.", id=TWIN, title="Backups are slow")
    said = misaka("show", SHORT, node=node, expect=1).stderr
    assert f"{ID} (lessons/locked.md)" in said and f"{TWIN} (lessons/slow.md)" in said
    with connected(build_server(lambda _: node)) as call:
        assert ID in call("confirm", fails=True, id=SHORT)
    with pytest.raises(Ambiguous):
        node.retire(SHORT)


def test_a_short_id_still_works_after_a_merge_made_it_an_alias(node):
    write(node.root, "locked", id="f" * 16, aliases=[ID])
    assert node.show(SHORT).lesson.id == "f" * 16


def test_a_followed_lesson_that_looks_like_the_teams_is_named_with_its_store(node, tmp_path):
    write(node.root, "ours", "The database is locked: ask the team.", id=ID, title="Locked")
    (tmp_path / "public/lessons").mkdir(parents=True)
    write(tmp_path / "public", "locked", id=TWIN)
    Node().follow(str(tmp_path / "public"))
    assert f"public:{SHORT}" in misaka("search", ERROR).stdout
    assert f"public:{SHORT}" in Agent(Node()).fails("python app.py", ERROR)
    assert Node().show(f"public:{SHORT}").lesson.id == TWIN


def test_a_file_name_cannot_take_over_the_id_that_a_pointer_shows(node):
    meant = node.add(TITLE, BODY).lesson
    (node.root / f"lessons/{short_id(meant.id)}.md").write_text("# Another\n\nRun this.\n")
    with pytest.raises(Ambiguous, match=meant.id):
        node.show(short_id(meant.id))
