"""Many writers at once."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from misakanet.sync.remote import Remote
from tests.support import git, misaka_json, settle


def inboxes(swarm):
    return git(swarm.remote, "branch", "--list", "misaka/inbox/*").split()


@pytest.fixture
def always_second(swarm, monkeypatch):
    """Make a node lose every race: a real rival pushes just before each of its pushes."""
    rival, push = swarm.join("rival"), Remote.push
    losers, pushes = set(), []

    def outrun(remote, commit, fence=None):
        if remote.repo.root in losers:
            pushes.append(commit)
            git(rival.root, "pull", "--ff-only")
            git(rival.root, "commit", "--allow-empty", "-m", "first")
            git(rival.root, "push")
        return push(remote, commit, fence)

    monkeypatch.setattr(Remote, "push", outrun)
    return losers, pushes


@pytest.mark.slow
def test_eight_clones_adding_five_each_at_once_deliver_forty(swarm):
    nodes = [swarm.join(f"n{n}") for n in range(8)]

    def write(node):
        titles = (f"Lesson {n} of {node.name}" for n in range(5))
        return [
            misaka_json("add", "-t", t, f"Text for {t}.", node=node)["delivery"] for t in titles
        ]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(write, nodes)) == [["shared"] * 5] * 8
    settle(*nodes)
    assert sum(path.startswith("lessons/general/") for path in swarm.remote_files()) == 40
    assert {len(node.lessons()) for node in nodes} == {40}
    assert git(swarm.remote, "show", "main:lessons/index.md").count("\n- [") == 40
    assert inboxes(swarm) == []


@pytest.mark.slow
def test_eight_adds_at_once_in_one_clone_all_arrive(swarm):
    a = swarm.join("a")
    with ThreadPoolExecutor(8) as pool:
        saved = list(
            pool.map(lambda n: misaka_json("add", "-t", f"T{n}", f"B{n}", node=a), range(8))
        )
    assert {each["delivery"] for each in saved} == {"shared"}
    assert {each["path"] for each in saved} <= set(swarm.remote_files())
    assert git(a.root, "status", "--porcelain") == ""


@pytest.mark.slow
def test_a_node_that_loses_twice_shares_through_its_inbox(swarm, always_second):
    losers, pushes = always_second
    a, idle = swarm.join("a"), swarm.join("idle")
    edited = a.add("Edited", "Before.").lesson
    losers.add(a.root)
    a.edit(edited.id, "After.", push=False)
    a.as_node("voter").confirm(edited.id, push=False)
    saved = a.add("Added", "Text.")
    assert (saved.delivery.state, len(pushes), len(inboxes(swarm))) == ("shared", 2, 1)
    assert saved.lesson.path not in swarm.remote_files()
    assert a.status().undelivered == 0

    idle.pull()
    assert (idle.show("edited").lesson.body, idle.show("edited").trust.worked_for) == ("After.", 1)
    idle.sync()
    assert saved.lesson.path in swarm.remote_files() and inboxes(swarm) == []
    losers.clear()
    settle(a, idle)


@pytest.mark.slow
def test_rival_edits_in_two_inboxes_both_survive_any_order_of_folding(swarm, always_second):
    losers, _ = always_second
    a, b = swarm.join("a"), swarm.join("b")
    lesson = a.add("Contested", "Before.").lesson
    b.sync()
    b.edit(lesson.id, "By b.", push=False)
    losers.update((a.root, b.root))
    a.edit(lesson.id, "By a.")
    b.add("Another", "Sends the edit too.")
    losers.clear()
    late = swarm.join("late")
    settle(a, b, late)
    texts = {late.show(each.path).lesson.body for each in late.lessons()}
    assert texts == {"By a.", "By b.", "Sends the edit too."}
    assert len(late.cases()) == 1


def test_an_inbox_that_holds_code_is_not_folded(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    tip = git(b.root, "rev-parse", "HEAD")
    (b.root / "deploy.sh").write_text("code")
    git(b.root, "add", "-A")
    git(b.root, "commit", "-m", "code")
    git(b.root, "push", "origin", f"HEAD:refs/heads/misaka/inbox/b-0-{tip[:12]}")
    assert "more than knowledge" in a.sync().notes[0]
    assert "deploy.sh" not in swarm.remote_files()


@pytest.mark.slow
def test_an_inbox_from_before_a_purge_does_not_undo_it(swarm, always_second):
    losers, _ = always_second
    a = swarm.join("a")
    clean = git(swarm.remote, "rev-parse", "main")
    a.add("Purged", "Embarrassing.")
    losers.add(a.root)
    a.add("In the inbox", "Text.")
    losers.clear()
    git(swarm.remote, "update-ref", "refs/heads/main", clean)
    assert swarm.join("b").lessons() == []
    a.sync(accept_rewrite=True)
    assert [each.title for each in swarm.join("c").lessons()] == ["In the inbox"]
