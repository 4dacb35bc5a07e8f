"""No decision rests on the dates of commits."""

import random
import subprocess

import pytest

from misakanet.storage.git.ancestry import commits_beyond
from misakanet.storage.git.repo import Repo
from misakanet.sync.remote import Remote
from tests.support import git, settle
from tests.sync.setups import dated, push_readme, titles

PAST, FUTURE = "2001-01-01T00:00:00Z", "2090-01-01T00:00:00Z"


def write_many(node, moment, count=8):
    with dated(moment):
        for number in range(count):
            node.add(f"Dated {moment[:4]} {number}", f"Text {number} of {moment}.", push=False)
        assert node.sync().problem == ""


@pytest.mark.slow
@pytest.mark.parametrize("squash", [False, True])
def test_a_peer_whose_clock_is_behind_stops_nobody(swarm, squash):
    push_readme(swarm)
    a, b = swarm.join("a"), swarm.join("b")
    write_many(b, PAST)
    git(a.root, "fetch")
    assert a.status().undelivered == 0
    saved = a.add("Mine", "My text.", push=not squash)
    delivery = a.sync(squash=True).delivery if squash else saved.delivery
    assert (delivery.state, delivery.reason) == ("shared", "")
    assert saved.lesson.path in swarm.remote_files()
    settle(a, b)


@pytest.mark.slow
def test_a_clock_that_was_ahead_stops_nobody(swarm):
    with dated(FUTURE):
        push_readme(swarm)
        a, b = swarm.join("a"), swarm.join("b")
    write_many(b, "2026-01-01T00:00:00Z")
    assert a.add("Mine", "My text.").delivery.state == "shared"


@pytest.mark.slow
def test_an_inbox_is_folded_and_deleted_behind_wrong_dates(swarm):
    push_readme(swarm)
    a, b = swarm.join("a"), swarm.join("b")
    a.add("In an inbox", "Text.", push=False)
    head = git(a.root, "rev-parse", "HEAD")
    write_many(b, PAST)
    git(a.root, "fetch")
    Remote(Repo(a.root), "main", 30).push_inbox(head, "a", git(a.root, "rev-parse", "origin/main"))
    inbox = git(swarm.remote, "for-each-ref", "--format=%(refname)", "refs/heads/misaka")
    with dated(PAST):
        assert b.sync().notes == () and "In an inbox" in titles(b)
    write_many(b, "2000-01-01T00:00:00Z")
    git(swarm.remote, "update-ref", inbox, head)  # As if deleting it had failed.
    b.sync()
    assert git(swarm.remote, "branch", "--format=%(refname:short)") == "main"


def test_unpushed_code_is_still_held_behind_wrong_dates(swarm):
    push_readme(swarm)
    a, b = swarm.join("a"), swarm.join("b")
    write_many(b, PAST)
    (a.root / "code.py").write_text("unfinished")
    git(a.root, "add", "code.py")
    with dated(PAST):
        git(a.root, "commit", "-m", "work in progress")
    assert "code.py" in a.add("Mine", "My text.").delivery.reason


def test_the_commits_beyond_are_exact_in_any_history(tmp_path):
    rng, stream, ancestors = random.Random(1), "", {}
    for number in range(1, 121):
        recent = range(max(1, number - 4), number)
        parents = rng.sample(recent, min(len(recent), rng.choice([1, 1, 1, 2])))
        ancestors[number] = {number}.union(*(ancestors[each] for each in parents))
        seconds = rng.choice([10**9 - number, 10**9 - number, rng.randrange(2**32)])
        links = "".join(
            f"{word} :{p}\n" for word, p in zip(("from", "merge"), parents, strict=False)
        )
        stream += f"commit refs/heads/{number}\nmark :{number}\n"
        stream += f"committer a <a@b> {seconds} +0000\ndata {len(str(number))}\n{number}\n{links}\n"
    git(tmp_path, "init", "graph")
    repo = Repo(tmp_path / "graph")
    subprocess.run(
        ["git", "fast-import", "--quiet"], cwd=repo.root, input=stream.encode(), check=True
    )
    ids = dict(zip(ancestors, git(repo.root, "rev-parse", *ancestors).split(), strict=True))
    git_was_wrong = 0
    for _ in range(100):
        head, *others = rng.sample(sorted(ids), rng.choice([2, 2, 3]))
        expected = ancestors[head].difference(*(ancestors[each] for each in others))
        found = commits_beyond(repo, ids[head], [ids[each] for each in others])
        assert {int(each.message) for each in found} == expected
        counted = git(repo.root, "rev-list", "--count", ids[head], *(f"^{ids[e]}" for e in others))
        git_was_wrong += int(counted) != len(expected)
    assert git_was_wrong
