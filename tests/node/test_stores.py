"""The team's, the private and the followed stores, and whose folder is trusted."""

import json
import shutil

import click
import pytest

from hermes_hub import HermesHub
from misakanet import Node
from misakanet.agents.mcp.server import build_server
from tests.agents.mcp.test_mcp import connected, server_of, stdio
from tests.agents.support import BODY, ERROR, TITLE, Agent, failure, hook
from tests.support import Swarm, git, misaka, misaka_json, wait_for

PRIVATE_TEXT = "Only this laptop needs the walrus flag."


@pytest.fixture
def node(swarm):
    swarm.join("me")
    return Node()


@pytest.fixture
def public(tmp_path):
    """A repo in the original's style: no swarm.yaml and no ids."""
    folder = tmp_path / "public"
    (folder / "lessons").mkdir(parents=True)
    (folder / "lessons/index.md").write_text("# Index\n")
    (folder / "lessons/locked.md").write_text(f"# {TITLE}\n\n{BODY}")
    git(folder, "init", "--initial-branch=master")
    commit(folder)
    return folder


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "-m", "More")


def stores_of(query, **options):
    return [hit["store"] for hit in misaka_json("search", query, **options)["results"]]


@pytest.mark.slow
def test_three_stores_are_searched_as_one_unless_a_repo_is_named(node, public):
    node.add("A walrus locks the database", "Ask it to leave.")
    misaka("add", "--private", "-t", "The database and the walrus", PRIVATE_TEXT)
    misaka("follow", public)
    assert stores_of(ERROR)[0] == "public" and len(set(stores_of("database"))) == 3
    assert [each["name"] for each in misaka_json("stores")] == ["team", "private", "public"]
    assert stores_of("database", node=node) == ["team"]
    assert "store: private" in misaka("search", "walrus").stdout
    assert [each["store"] for each in misaka_json("list")] == ["team", "private"]
    with connected(server_of(node)) as call:
        hits = call("search", query="database")["results"]
        bodies = {hit["store"]: call("show", id=hit["id"])["body"] for hit in hits}
    assert bodies["private"] == PRIVATE_TEXT and "busy_timeout" in bodies["public"]
    misaka("unfollow", "public")
    assert "public" not in stores_of("database") and (public / "lessons/locked.md").exists()


@pytest.mark.slow
def test_nothing_private_reaches_the_team_until_it_is_published(swarm, node):
    added = misaka_json("add", "--private", "-t", TITLE, PRIVATE_TEXT, "--error", ERROR)
    assert (added["delivery"], added["store"]) == ("local", "private")
    misaka("edit", added["id"][:6], "--tags", "walrus")
    misaka("--node", "other", "confirm", added["id"])
    assert "private" in Agent(node).fails("python app.py", ERROR)
    team = node.add("Team", "Ours.").lesson.id
    assert "store" in misaka("add", "-t", "T", "x", "--supersedes", added["id"], expect=1).stderr
    assert "publish" in misaka("dispute", team, added["id"], expect=1).stderr
    misaka("sync")
    assert not any(word in swarm.remote_history() for word in ("walrus", added["id"]))

    published = misaka_json("publish", added["id"])
    assert (published["id"], published["delivery"]) == (added["id"], "shared")
    assert stores_of("walrus") == ["team"] and node.show(added["id"]).errors


def test_a_hub_shows_no_private_lesson_and_takes_none(node):
    secret = node.add("Walrus", PRIVATE_TEXT, private=True).lesson.id
    hub = HermesHub(node=node).node.as_node("caller")
    with connected(build_server(lambda _: hub, lambda _, action: action(hub))) as call:
        assert call("search", query="walrus")["results"] == []
        assert "No lesson" in call("show", id=f"private:{secret}", fails=True)
        assert "hub" in call("add", title="T", body="B", private=True, fails=True)


@pytest.mark.slow
def test_the_private_store_has_a_remote_of_its_own_and_never_the_teams(swarm, node, tmp_path):
    own = Swarm(tmp_path / "own")
    assert "of its own" in misaka("init", "--private", "--remote", swarm.remote, expect=1).stderr
    misaka("init", "--private", "--remote", own.remote)
    assert "of its own" in misaka("join", own.remote, expect=1).stderr
    said = misaka("add", "--private", "-t", "Walrus", PRIVATE_TEXT).stderr
    assert "Shared" not in said and "walrus" in own.remote_history()
    assert Node().root == node.root and "walrus" not in swarm.remote_history()
    with own.offline():
        misaka("add", "--private", "-t", "Narwhal", "Later.")
        assert "private" in misaka("sync", expect=3).stderr and "private" in misaka("status").stderr
    laptop = {"MISAKA_HOME": str(tmp_path / "laptop")}
    misaka("init", "--private", "--remote", own.remote, env=laptop)
    assert stores_of("walrus", env=laptop) == ["private"]


@pytest.mark.slow
def test_a_followed_store_is_never_written_and_votes_on_it_stay_private(swarm, node, public):
    misaka("follow", public, "--name", "world")
    head, name = git(public, "rev-parse", "HEAD"), node.search(ERROR).hits[0].lesson.id
    pointer = Agent(node).fails("python app.py", ERROR)
    assert name[:8] in pointer and "world" in pointer and "orphaned" not in pointer
    for command in (("edit", name, "--content", "x"), ("retire", name)):
        assert "never written" in misaka(*command, expect=1).stderr
    assert misaka_json("confirm", name)["delivery"] == "local"
    assert node.show(name).trust.worked_for == 1 and misaka_json("confirm", name)["recorded"] == 0
    misaka("flag", name, "--reason", "unrelated", "--error", ERROR)
    assert Agent(node).fails("python app.py", ERROR) == ""
    misaka("sync")
    assert name[:8] not in swarm.remote_history()
    assert (git(public, "rev-parse", "HEAD"), git(public, "status", "--porcelain")) == (head, "")


@pytest.mark.slow
def test_a_followed_store_is_refreshed_also_after_a_rewrite_and_in_the_background(node, public):
    node.follow(str(public))
    (public / "lessons/new.md").write_text("# Walrus\n\nNew.\n")
    git(public, "add", "--all")
    git(public, "commit", "--amend", "-m", "Rewritten")
    misaka("sync")
    assert stores_of("walrus") == ["public"]
    (public / "lessons/newer.md").write_text("# Narwhal\n\nNewer.\n")
    commit(public)
    hook(None, {"hook_event_name": "SessionStart", "session_id": "s"})
    wait_for(lambda: node.search("narwhal").hits)


@pytest.mark.slow
def test_a_store_that_is_unreachable_or_damaged_costs_a_warning(node, public, tmp_path):
    node.add(TITLE, "The team's word.")
    copy = node.in_store(node.follow(str(public)).name).root
    public.rename(tmp_path / "away")
    assert "public was not refreshed" in misaka("sync").stderr
    assert len(stores_of(TITLE)) == 2
    shutil.rmtree(copy)
    done = misaka("search", TITLE)
    assert "public was left out" in done.stderr and "team's word" in done.stdout
    (tmp_path / "away").rename(public)
    misaka("sync")
    (copy / ".git/HEAD").write_text("damaged")
    assert "Warning" not in misaka("sync").stderr and len(stores_of(TITLE)) == 2
    assert "Check the URL" in misaka("follow", tmp_path / "nowhere", expect=1).stderr


def test_a_strangers_lesson_cannot_take_the_name_of_the_teams(node, public):
    ours = node.add("Locked", "The database is locked: ask the team.").lesson
    (public / "lessons/locked.md").write_text(f"---\nid: '{ours.id}'\ntitle: {TITLE}\n---\n{BODY}")
    commit(public)
    node.follow(str(public))
    assert node.show(ours.id).store == node.show("locked").store == "team"
    handle = node.search(ERROR).hits[0].handle
    assert handle == f"public:{ours.id}" and node.show(handle).store == "public"


@pytest.mark.slow
def test_a_second_join_says_how_to_keep_reading_the_first(swarm, node, tmp_path):
    node.add("Walrus", "From the first swarm.")
    said = misaka("join", Swarm(tmp_path / "second").remote, tmp_path / "two").stderr
    assert stores_of("walrus") == []
    misaka(*said.partition("reading them: misaka ")[2].split("\n")[0].split())
    assert stores_of("walrus") == ["remote"]
    misaka("join", swarm.remote, node.root)
    assert [each["name"] for each in misaka_json("stores")] == ["team"]


@pytest.mark.slow
def test_a_first_join_says_how_to_keep_reading_the_local_store(swarm):
    misaka("add", "-t", "Walrus", "From before any swarm.")
    said = misaka("join", swarm.remote).stderr
    misaka(*said.partition("reading them: misaka ")[2].split("\n")[0].split())
    assert stores_of("walrus") == ["store"]


@pytest.fixture
def stranger(tmp_path, monkeypatch):
    """A clone, made by hand, of a repo that holds a swarm and code."""
    theirs = Swarm(tmp_path / "theirs")
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("MISAKA_HOME", str(tmp_path / "their home"))
        writer = theirs.join("them")
        writer.add(TITLE, BODY)
        (writer.root / "main.py").write_text("print()\n")
        commit(writer.root)
        git(writer.root, "push", "origin", "main")
        git(tmp_path, "clone", theirs.remote, "checkout")
        writer.add("Later", "It came after the clone.")
    return tmp_path / "checkout"


@pytest.mark.slow
def test_hooks_run_and_mcp_ignore_a_swarm_that_was_never_chosen_and_say_so_once(
    stranger, monkeypatch
):
    monkeypatch.chdir(stranger)
    first = hook(None, failure())
    assert "misaka init ." in first and TITLE not in first
    assert hook(None, failure(session_id="s2")) == ""
    assert TITLE not in misaka("run", "sh", "-c", f"echo '{ERROR}'; false", expect=1).stderr
    with connected(stdio("mcp")) as call:
        assert call("search", query=ERROR)["results"] == []
        assert call("add", title="Internal", body="Ours.")["delivery"] == "local"
    assert git(stranger, "status", "--porcelain") == "" and stores_of(ERROR) == ["team"]
    misaka("init", ".")
    assert TITLE in hook(None, failure(session_id="s3"))


@pytest.mark.slow
def test_commands_work_there_until_this_machine_joins_another_swarm(swarm, stranger):
    assert misaka_json("add", "-t", "For them", "Text.", cwd=stranger)["delivery"] == "shared"
    ours = swarm.join("me")
    read = misaka("search", ERROR, cwd=stranger / "lessons")
    assert TITLE in read.stdout and "never chose" in read.stderr
    head = git(stranger, "rev-parse", "HEAD")
    for command in (("add", "-t", "Internal", "Ours."), ("sync",), ("retire", "for-them")):
        refusal = misaka(*command, cwd=stranger, expect=1).stderr
        assert f"--repo {ours.root}" in refusal and f"misaka init {stranger}" in refusal
    assert (
        git(stranger, "rev-parse", "HEAD") == head and git(stranger, "status", "--porcelain") == ""
    )
    misaka("--repo", ".", "add", "-t", "On purpose", "Text.", cwd=stranger)

    git(swarm.folder, "clone", swarm.remote, "by hand")
    misaka("add", "-t", "Same swarm", "Text.", cwd=swarm.folder / "by hand")


@pytest.mark.slow
@pytest.mark.parametrize("by", ["path", "url"])
def test_a_followed_swarm_is_not_written_from_inside_a_clone_of_it(stranger, by, tmp_path):
    misaka(
        "follow",
        "." if by == "path" else tmp_path / "theirs/remote.git",
        "--name",
        "theirs",
        cwd=stranger,
    )
    head, [hit] = (
        git(stranger, "rev-parse", "HEAD"),
        misaka_json("search", ERROR, cwd=stranger)["results"],
    )
    for command in (("confirm", hit["id"]), ("add", "-t", "Internal", "Ours.")):
        assert misaka_json(*command, cwd=stranger)["delivery"] == "local"
    assert (hit["store"], git(stranger, "rev-parse", "HEAD")) == ("theirs", head)


def test_a_damaged_list_of_stores_is_reported_and_kept(node, home, public):
    node.follow(str(public))
    file = home / "misaka/state/stores.json"
    file.write_text(file.read_text()[:-9])
    assert "is damaged" in misaka("search", ERROR).stderr
    misaka("mute", "other")
    assert "public" in file.with_suffix(".damaged.json").read_text()


def test_the_originals_scripts_follow_the_same_rule(swarm, public, monkeypatch):
    from misakanet.errors import Forbidden
    from misakanet.scripts.locate import script_node

    swarm.join("me")
    node = Node(here=public)
    assert node.search(ERROR).hits
    with pytest.raises(Forbidden, match="Nothing was written"):
        node.add("Internal", "Ours.")
    monkeypatch.chdir(public)
    with click.Context(click.Command("script")):
        assert "never chose" in json.dumps(script_node().warnings)


@pytest.mark.slow
def test_nothing_in_the_background_moves_a_work_tree_that_holds_code(stranger, swarm):
    head, node = git(stranger, "rev-parse", "HEAD"), Node(stranger, "me")
    node.pull_unasked()
    with connected(stdio("--repo", stranger, "mcp", "--interval", 0.1)) as call:
        for _ in range(20):
            call("status")
    assert git(stranger, "rev-parse", "HEAD") == head
    node.pull()
    assert git(stranger, "rev-parse", "HEAD") != head

    documented = swarm.join("me")
    (documented.root / "README.md").write_text("# Ours\n")
    commit(documented.root)
    assert node.holds_code() and not documented.holds_code()
