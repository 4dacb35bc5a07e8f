"""`git config misaka.branch NAME` chooses the branch, here and on the remote."""

import pytest

from tests.support import git
from tests.sync.setups import push_readme, set_globally, titles


@pytest.fixture
def a(swarm):
    push_readme(swarm)
    node = swarm.join("a")
    node.add("On main", "Text on main.")
    return node


def has(swarm, branch, saved):
    return saved.lesson.path in git(swarm.remote, "ls-tree", "-r", "--name-only", branch)


@pytest.mark.slow
@pytest.mark.parametrize("start", [[], ["origin/main"], ["--track", "main"]])
def test_lessons_go_to_the_chosen_branch_and_back(swarm, a, start):
    git(a.root, "switch", "-c", "mine", *start)
    git(a.root, "config", "misaka.branch", "mine")
    for title in ("First", "Second"):
        saved = a.add(title, f"{title} text.")
        assert saved.delivery[:] == ("shared", "", "")
        assert has(swarm, "mine", saved) and not has(swarm, "main", saved)
    assert a.status().undelivered == 0
    git(a.root, "switch", "main")
    git(a.root, "config", "misaka.branch", "main")
    assert has(swarm, "main", a.add("Back", "Text."))
    assert titles(swarm.join("b")) == ["Back", "On main"]


def test_until_the_chosen_branch_is_checked_out_lessons_wait(swarm, a):
    git(a.root, "config", "misaka.branch", "mine")
    saved = a.add("Waiting", "Text.")
    assert saved.delivery.state == "queued" and "git switch -c mine" in saved.delivery.reason
    git(a.root, "switch", "-c", "mine")
    assert a.sync().problem == ""
    assert has(swarm, "mine", saved) and not has(swarm, "main", saved)


def test_a_branch_that_only_the_remote_has_can_be_chosen(swarm, a):
    git(swarm.remote, "branch", "team", "main~")
    git(a.root, "config", "misaka.branch", "team")
    saved = a.add("Waiting", "Text.")
    git(a.root, "switch", "team")
    assert a.sync().problem == "" and has(swarm, "team", saved)
    assert titles(a) == ["Waiting"]


def test_code_on_the_chosen_branch_is_not_published(swarm, a):
    git(a.root, "switch", "-c", "mine")
    git(a.root, "config", "misaka.branch", "mine")
    (a.root / "code.py").write_text("unfinished")
    git(a.root, "add", "code.py")
    git(a.root, "commit", "-m", "work in progress")
    assert "code.py" in a.add("Lesson", "Text.").delivery.reason
    assert "code.py" not in swarm.remote_history()


def test_a_global_choice_holds_for_a_join(swarm, a):
    git(swarm.remote, "branch", "team", "main")
    set_globally(misaka_branch="team")
    saved = swarm.join("b").add("For the team", "Text.")
    assert has(swarm, "team", saved) and not has(swarm, "main", saved)


@pytest.mark.parametrize(("old", "here"), [("master", False), ("master", True), ("trunk", False)])
def test_a_default_branch_that_is_renamed_is_followed(swarm, old, here):
    git(swarm.remote, "symbolic-ref", "HEAD", f"refs/heads/{old}")
    a = swarm.join("a")
    git(swarm.remote, "branch", "-m", old, "main")
    if here:
        git(a.root, "branch", "-m", old, "main")
    for title in ("First", "Second"):
        assert has(swarm, "main", a.add(title, f"{title} text."))
    assert git(swarm.remote, "branch", "--format=%(refname:short)") == "main"
