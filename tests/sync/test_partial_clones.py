"""Shallow, sparse and partial clones work."""

import pytest

from misakanet import MisakaError, Node
from tests.support import git, settle
from tests.sync.setups import push_readme, titles


@pytest.fixture
def peer(swarm):
    push_readme(swarm)
    git(swarm.remote, "config", "uploadpack.allowFilter", "true")
    peer = swarm.join("peer")
    peer.add("One", "First text.")
    peer.add("Two", "Second text.")
    return peer


def clone(swarm, *options):
    git(swarm.folder, "clone", *options, swarm.remote.as_uri(), "a")
    return Node(swarm.folder / "a", "a")


@pytest.mark.slow
def test_a_shallow_fetch_is_no_rewrite(swarm, peer):
    a = swarm.join("a")
    a.add("Queued", "Text.", push=False)
    peer.add("Three", "Third text.")
    peer.add("Four", "Fourth text.")
    git(a.root, "fetch", "--depth", "1")
    assert a.status().undelivered == 1
    assert a.add("Mine", "My text.").delivery[:] == ("shared", "", "")
    settle(a, peer)
    assert len(titles(a)) == 6


@pytest.mark.slow
def test_a_shallow_clone_merges_work_that_began_before_its_cut(swarm, peer):
    early = swarm.join("early")
    early.edit("One", "Edited early.", push=False)
    peer.add("Three", "Third text.")
    a = clone(swarm, "--depth", "1")
    early.sync()
    assert a.add("Mine", "My text.").delivery.state == "shared"
    settle(a, early, peer)
    assert a.show("One").lesson.body == "Edited early." and not a.cases()


def test_a_shallow_clone_still_notices_a_purge(swarm, peer):
    a = clone(swarm, "--depth", "1")
    git(swarm.remote, "update-ref", "refs/heads/main", "main~")
    assert "--accept-rewrite" in a.add("Mine", "My text.").delivery.reason
    assert a.sync(accept_rewrite=True).problem == ""
    assert titles(a) == ["Mine", "One"]


SPARSE = {
    "top only": ([], None),
    "another folder": ([], ["lessons/other"]),
    "sparse index": ([], ["--cone", "--sparse-index", "docs"]),
    "patterns": ([], ["--no-cone", "/*", "!two.md"]),
    "no blobs": (["--filter=blob:none"], None),
}


def sparse_clone(swarm, kind):
    options, patterns = SPARSE[kind]
    a = clone(swarm, "--sparse", *options)
    if patterns:
        git(a.root, "sparse-checkout", "init", *(p for p in patterns if p.startswith("--")))
        git(a.root, "sparse-checkout", "set", *(p for p in patterns if not p.startswith("--")))
    assert "Two" not in titles(a)
    return a


@pytest.mark.parametrize("kind", SPARSE)
def test_a_sparse_clone_is_named_and_then_filled_in(swarm, peer, kind):
    a = sparse_clone(swarm, kind)
    assert "sparse checkout" in a.status().obstacle
    assert any("sparse checkout" in finding.message for finding in a.doctor())
    peer.add("Three", "Third text.")
    assert a.sync().problem == a.status().obstacle == ""
    assert titles(a) == ["One", "Three", "Two"]
    (a.root / "lessons/general/two.md").write_text("# Two\n\nEdited by hand.\n")
    settle(a, peer)
    assert peer.show("Two").lesson.body.endswith("Edited by hand.")
    git(a.root, "sparse-checkout", "reapply")
    settle(a, peer)
    assert titles(a) == titles(peer) == ["One", "Three", "Two"]


def test_joining_a_sparse_clone_fills_it_in(swarm, peer):
    a = sparse_clone(swarm, "top only")
    assert titles(Node.join(swarm.remote.as_uri(), a.root)) == ["One", "Two"]


@pytest.mark.parametrize("kind", ["top only", "no blobs"])
def test_a_write_never_replaces_a_lesson_that_was_left_out(swarm, peer, kind):
    a = sparse_clone(swarm, kind)
    if kind == "no blobs":
        with swarm.offline(), pytest.raises(MisakaError, match="sparse checkout"):
            a.add("Two", "A rival text.")
    assert a.add("Two", "A rival text.").delivery.state == "shared"
    peer.sync()
    bodies = {peer.show(each.path).lesson.body for each in peer.lessons()}
    assert {"Second text.", "A rival text."} <= bodies
