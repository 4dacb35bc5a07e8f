"""A remote may use SHA-1 or SHA-256, whatever this machine's git prefers."""

import pytest

from misakanet import Node
from tests.support import git, settle


def bare(folder, object_format):
    options = ("--bare", "--initial-branch=main", f"--object-format={object_format}")
    git(folder, "init", *options, "remote.git")
    return str(folder / "remote.git")


@pytest.mark.slow
@pytest.mark.parametrize(("theirs", "ours"), [("sha1", "sha256"), ("sha256", "sha1")])
def test_a_new_clone_takes_the_remotes_hash(tmp_path, monkeypatch, theirs, ours):
    url = bare(tmp_path, theirs)
    monkeypatch.setenv("GIT_DEFAULT_HASH", ours)
    a = Node.join(url, tmp_path / "a", name="a")
    b = Node.init(tmp_path / "b", remote=url, name="b")
    assert a.add("Keepalive", "Turn it on.").delivery.state == "shared"
    assert b.add("Keepalive", "Turn it off.").delivery.state == "shared"
    settle(a, b)
    assert len(a.lessons()) == 2 and len(a.cases()) == 1


@pytest.mark.parametrize("is_empty", [True, False])
def test_a_store_with_the_other_hash_is_told_how_to_share(tmp_path, is_empty):
    url = bare(tmp_path, "sha256")
    if not is_empty:
        Node.join(url, tmp_path / "first", name="first")
    git(tmp_path, "init", "--initial-branch=main", "--object-format=sha1", "old")
    Node.init(tmp_path / "old", name="a").add("Early", "One.")
    old = Node.init(tmp_path / "old", remote=url, name="a")
    delivery = old.add("Late", "Two.").delivery
    assert delivery.state == "queued" and f"misaka import {old.root}" in delivery.reason
    new = Node.join(url, tmp_path / "new", name="a")
    assert new.import_paths([old.root]).delivery.state == "shared"
    assert sorted(each.title for each in new.lessons()) == ["Early", "Late"]
