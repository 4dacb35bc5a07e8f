"""`mute`, `undo`, and what a pointer says of another node's rewrite."""

import pytest

from misakanet import Node
from misakanet.node.building import Build
from tests.agents.support import BODY, ERROR, TITLE, Agent, failure, hook
from tests.support import git, misaka, misaka_json, settle

BAD_FIX = BODY.replace("Stop the orphaned worker", "Feed the walrus")


@pytest.fixture
def nodes(swarm):
    good, bad, me = (swarm.join(name) for name in ("good", "bad", "me"))
    for title in (TITLE, "Retired", "Deleted", "By hand", "Superseded", "Voted on", "Mended"):
        good.add(title, BODY if title == TITLE else f"All about {title}.")
    me.sync()
    me.confirm(TITLE)
    settle(good, bad, me)
    return good, bad, me


def misbehave(good, bad, me):
    bad.add("Walrus spam", "Buy now.")
    bad.edit(TITLE, BAD_FIX)
    bad.retire("Retired")
    bad.add("A walrus instead", "Use mine.", supersedes="Superseded")
    bad.flag("Voted on", "incorrect")
    bad.edit("Mended", "Walrus.")
    (bad.root / "lessons/general/deleted.md").unlink()
    file = bad.root / "lessons/general/by-hand.md"
    file.write_text(file.read_text().replace("All about", "The walrus of"))
    settle(bad, good)
    good.edit("Mended", "Better than ever.")
    good.edit(TITLE, tags=["sqlite"], title=f"{TITLE}!")
    settle(good, bad, me)


def view(node):
    shown = (node.show(each.path) for each in node.lessons())
    return {s.lesson.title: (s.lesson.body, s.trust.worked_for, s.trust.flags) for s in shown}


@pytest.mark.slow
def test_mute_hides_it_all_here_changes_no_file_and_can_be_taken_back(nodes, tmp_path):
    good, bad, me = nodes
    expected = view(me) | {"Mended": ("Better than ever.", 0, ())}
    misbehave(*nodes)
    damaged = view(me)
    misaka("mute", "bad", node=me)
    assert view(me) == expected and me.search("walrus").hits == []
    assert "muted node" in misaka("edit", "by-hand", "--tags", "x", node=me, expect=1).stderr
    assert "Stop the orphaned" in Agent(me).fails("python app.py", ERROR)
    bad.add("More walrus", "Later spam.")
    bad.edit("Voted on", "Walrus again.")
    me.sync()
    assert view(me) == expected and git(me.root, "status", "--porcelain") == ""
    assert misaka_json("search", "walrus", node=good, env={"MISAKA_HOME": str(tmp_path / "g")})[
        "results"
    ]
    misaka("unmute", "bad", node=me)
    assert (
        view(me).keys() == damaged.keys() | {"More walrus"}
        and view(me)["By hand"] == damaged["By hand"]
    )
    assert "nothing by that name" in misaka("mute", "nobody", node=me).stderr


@pytest.mark.slow
def test_undo_lists_then_reverts_for_everyone_and_keeps_history(swarm, nodes):
    good, bad, me = nodes
    bad.add("Before", "This was fine.")
    settle(good, me)
    expected = view(me) | {"Mended": ("Better than ever.", 0, ())}
    last_good = git(me.root, "rev-parse", "HEAD")
    misbehave(*nodes)
    head = git(swarm.remote, "rev-parse", "main")
    assert misaka_json("undo", "--by", "bad", "--since", "2999-01-01", node=me)["changes"] == []
    assert "Before" in misaka("undo", "--by", "bad", "--since", "2h", node=me).stdout
    listed = misaka("undo", "--by", "bad", "--since", last_good[:9], node=me)
    assert "Walrus spam" in listed.stdout and "--yes" in listed.stderr
    assert git(swarm.remote, "rev-parse", "main") == head

    me.mute("bad")
    done = misaka_json("undo", "--by", "bad", "--since", last_good, "--yes", node=me)
    me.unmute("bad")
    assert done["delivery"] == "shared"
    settle(good, bad, me)
    assert view(good) == view(swarm.join("new")) == expected
    git(swarm.remote, "merge-base", "--is-ancestor", head, "main")
    assert good.show("walrus-spam").lesson.body == "Buy now."
    assert [(c.action, c.subject) for c in me.undo("bad", last_good).changes] == [
        ("keep", "Mended")
    ]
    assert "2030-12-31" in misaka("undo", "--by", "bad", "--since", "lately", expect=1).stderr


@pytest.mark.slow
def test_a_squashed_history_is_read_by_the_files_themselves(nodes):
    _, bad, me = nodes
    before, start = view(me), git(me.root, "rev-parse", "HEAD")
    bad.add("Walrus spam", "Buy now.", push=False)
    bad.edit(TITLE, BAD_FIX, push=False)
    bad.retire("Retired", push=False)
    git(bad.root, "reset", "--soft", start)
    git(bad.root, "commit", "-m", "Lessons (#1)")
    reader = Node(bad.root, "me")
    reader.mute("bad")
    assert view(reader) == before


@pytest.mark.slow
@pytest.mark.parametrize("how", ["rewritten by bad", "supersedes a lesson by good"])
def test_a_pointer_names_a_takeover_and_the_old_votes_do_not_vouch(nodes, how):
    _, bad, me = nodes
    assert me.show(TITLE).trust.support == 1
    if "rewritten" in how:
        bad.edit(TITLE, BAD_FIX)
    else:
        bad.add(f"{TITLE} too", BAD_FIX, supersedes=TITLE)
    me.sync()
    told = Agent(me).fails("python app.py", ERROR)
    assert how in told and "walrus" not in told and "worked for" not in told
    assert me.search(ERROR).hits[0].trust.support == 0


@pytest.fixture
def pair(swarm):
    good, bad = swarm.join("good"), swarm.join("bad")
    lesson = good.add("Locks", "Wait for it.").lesson
    bad.sync()
    return good, bad, lesson


@pytest.mark.parametrize("deletes", [False, True])
def test_a_text_that_another_node_wrote_at_the_same_time_is_not_taken_back(pair, deletes):
    good, bad, lesson = pair
    bad.edit(lesson.id, title="Walrus", push=False)
    if deletes:
        (bad.root / lesson.path).unlink()
    good.edit(lesson.id, "Stop the worker.")
    settle(bad, good)
    assert [each.action for each in good.undo("bad", "1d", write=True).changes] == ["keep"]
    assert good.show(lesson.id).lesson.body == "Stop the worker."


def test_undo_leaves_a_hand_edit_that_is_not_yet_committed(pair):
    good, bad, lesson = pair
    bad.edit(lesson.id, "Walrus.")
    good.sync()
    file = good.root / lesson.path
    file.write_text(file.read_text().replace("Walrus.", "Mended by hand."))
    assert [each.action for each in good.undo("bad", "1d", write=True).changes] == ["keep"]
    assert "Mended by hand." in file.read_text()


@pytest.mark.parametrize("is_rewritten", [False, True])
def test_undoing_a_move_leaves_one_file_with_the_id(pair, is_rewritten):
    good, bad, lesson = pair
    (bad.root / lesson.path).rename(bad.root / "lessons/moved.md")
    settle(bad, good)
    if is_rewritten:
        good.edit(lesson.id, "Stop the worker.")
    good.undo("bad", "1d", write=True)
    settle(good, bad)
    [left] = bad.lessons(include_all=True)
    assert left.path == ("lessons/moved.md" if is_rewritten else lesson.path) and not left.retired


def test_undoing_a_move_over_another_lesson_brings_both_back(pair):
    good, bad, lesson = pair
    other = bad.add("Walrus", "It has tusks.").lesson
    start = git(bad.root, "rev-parse", "HEAD")
    (bad.root / lesson.path).replace(bad.root / other.path)
    settle(bad, good)
    good.undo("bad", start, write=True)
    assert {(e.id, e.path) for e in good.lessons()} == {(e.id, e.path) for e in (lesson, other)}


def test_a_deleted_lesson_comes_back_though_an_older_file_shares_its_id(pair):
    good, bad, lesson = pair
    text = (good.root / lesson.path).read_text()
    (good.root / "lessons/copy.md").write_text(text.replace("Locks", "Walrus"))
    settle(good, bad)
    (bad.root / lesson.path).unlink()
    settle(bad, good)
    good.undo("bad", "1d", write=True)
    assert {each.title for each in good.lessons()} == {"Locks", "Walrus"}


@pytest.mark.parametrize("text", ["Wait for it.", "Or retry."])
def test_adding_under_a_title_does_not_write_over_what_a_mute_hides(pair, text):
    good, bad, lesson = pair
    bad.edit(lesson.id, "Walrus.")
    good.sync()
    good.mute("bad")
    assert text in good.add("Locks", text, error=ERROR).lesson.body
    assert "Walrus." in (good.root / lesson.path).read_text()


@pytest.mark.slow
def test_a_mute_holds_for_a_hook_while_the_cache_is_being_built(swarm):
    good, bad = swarm.join("good"), swarm.join("bad")
    good.add(TITLE, BODY)
    bad.sync()
    bad.edit(TITLE, BAD_FIX)
    good.sync()
    good.mute("bad")
    with Build(good.root, good.cache_dir).running():
        said = hook(Node(good.root, "good"), failure())
    assert "Stop the orphaned worker" in said and "walrus" not in said
