"""`add --require-shared` passes only if the lesson would outlive this machine."""

import pytest

from misakanet import Node
from misakanet.node import NotShared
from tests.support import git, misaka, misaka_json

ADD = ("add", "--require-shared", "-t", "Proxy breaks localhost", "Set NO_PROXY.")


def test_it_passes_when_the_remote_has_the_lesson(swarm):
    assert misaka_json(*ADD, node=swarm.join("a"))["path"] in swarm.remote_files()


@pytest.mark.slow
def test_with_the_remote_down_it_fails_and_a_repeat_delivers(swarm):
    a = swarm.join("a")
    with swarm.offline():
        failed = misaka(*ADD, node=a, expect=3)
        assert "on this machine only" in failed.stderr and "misaka sync" in failed.stderr
        assert "Shared" not in failed.stderr and "goes out with the next" not in failed.stderr
        again = misaka_json(*ADD, node=a, expect=3)
        assert (again["outcome"], again["delivery"]) == ("unchanged", "queued")
    assert misaka_json(*ADD, node=a)["path"] in swarm.remote_files()
    with swarm.offline():
        assert misaka_json(*ADD, node=a)["delivery"] == "shared"


def test_a_duplicate_of_a_file_that_was_never_committed_is_not_taken_for_shared(swarm):
    a = swarm.join("a")
    path = "lessons/general/proxy.md"
    (a.root / path).parent.mkdir(parents=True)
    (a.root / path).write_text(
        "---\ntitle: Proxy breaks localhost\nsource: a\n---\nSet NO_PROXY.\n"
    )
    assert misaka_json(*ADD, node=a)["path"] == path
    assert path in swarm.remote_files()


def test_without_a_remote_it_fails_and_keeps_the_lesson(node):
    assert "misaka join URL" in misaka(*ADD, node=node, expect=3).stderr
    with pytest.raises(NotShared) as failure:
        node.add_document("# Disk full\n\nPrune the images.", require_shared=True)
    assert failure.value.saved.lesson.id in [each.id for each in node.lessons()]


@pytest.mark.parametrize("flag", ["--no-push", "--dry-run"])
def test_a_flag_that_sends_nothing_is_refused_before_any_write(swarm, flag):
    a = swarm.join("a")
    assert flag in misaka(*ADD, flag, node=a, expect=1).stderr
    assert not a.lessons()


@pytest.mark.slow
def test_a_private_lesson_needs_the_private_stores_own_remote(swarm, tmp_path):
    swarm.join("a")
    assert "init --private --remote" in misaka(*ADD, "--private", expect=3).stderr
    git(tmp_path, "init", "--bare", "mine.git")
    Node.init(remote=str(tmp_path / "mine.git"), private=True)
    assert misaka_json(*ADD, "--private")["store"] == "private"


def test_a_branch_for_review_counts_only_for_what_has_reached_it(swarm):
    a = swarm.join("a")
    with (a.root / "swarm.yaml").open("a") as file:
        file.write("review: true\n")
    a.sync()
    first = misaka_json(*ADD, node=a)
    assert (first["delivery"], first["in_review"]) == ("queued", True)
    assert "NO_PROXY" in git(swarm.remote, "show", f"{first['proposal']}:{first['path']}")
    with swarm.offline():
        second = misaka_json(*ADD[:3], "Disk full", "Prune the images.", node=a, expect=3)
    assert (second["proposal"], second["in_review"]) == (first["proposal"], False)
