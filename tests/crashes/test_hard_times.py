"""A full disk, a remote that hangs, and files of ours that were cut short."""

import errno
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

from misakanet import MisakaError, Node
from misakanet.node import Delivery
from tests.support import MISAKA, git, misaka, misaka_json, settle, wait_for

TEXT = " ".join(f"w{number * 7919 % 100_003}" for number in range(3000))


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a tmpfs cannot be mounted here")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def full(disk, spare):
    filler = disk / "filler"
    with pytest.raises(OSError) as refusal, filler.open("wb", buffering=0) as stream:
        while True:
            stream.write(bytes(65536))
    assert refusal.value.errno == errno.ENOSPC
    os.truncate(filler, max(0, filler.stat().st_size - spare))
    yield
    filler.unlink()


def bodies(node):
    return sorted(node.show(each.path).lesson.body for each in node.lessons())


@pytest.mark.slow
def test_however_little_room_is_left_the_answer_is_true(swarm, small_disk, monkeypatch):
    b = swarm.join("b")
    monkeypatch.setenv("MISAKA_HOME", str(small_disk / "home"))
    a = Node.join(str(swarm.remote), small_disk / "a", name="a")
    written, answers = [a.add("First", "A walrus.").lesson.body], set()
    for kilobytes in (0, 8, 24, 36, 48, 64, 84, 104, 128, 160, 600):
        written.append(b.add(f"Theirs {kilobytes}", f"Theirs {kilobytes}\n{TEXT}").lesson.body)
        body = f"Ours {kilobytes}\n{TEXT}"
        with full(small_disk, kilobytes * 1024):
            try:
                saved = a.add(f"Ours {kilobytes}", body)
            except MisakaError as refusal:
                assert "Free some space" in str(refusal)
                answers.add("refused")
            else:
                written.append(body)
                answers.add(saved.delivery.state)
                assert saved.delivery.state == "queued" or saved.lesson.path in swarm.remote_files()
            assert Node(a.root).search("walrus").hits[0].lesson.title == "First"
            with suppress(MisakaError):
                a.sync()
        settle(a)
    assert answers == {"refused", "queued", "shared"}
    assert bodies(a) == bodies(swarm.join("c")) == sorted(written)


@pytest.mark.slow
def test_a_file_too_large_for_the_system_is_never_left_half_written(swarm):
    resource = pytest.importorskip("resource")
    a, b = swarm.join("a"), swarm.join("b")
    large = b.add("Large", "walrus " * 100_000).lesson

    def limited(*args):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

        command = [*MISAKA, "--repo", a.root, *args]
        done = subprocess.run(command, input=b"x " * 300_000, capture_output=True, preexec_fn=limit)
        assert done.returncode == 1 and b"File too large" in done.stderr, done.stderr

    limited("add", "-t", "Refused")
    limited("sync")
    assert a.lessons() == []
    settle(a)
    assert bodies(a) == [large.body]


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["http", "git"])
def test_a_remote_that_never_answers_is_given_up_on(swarm, tmp_path, scheme):
    a = swarm.join("a")
    (tmp_path / "config.yaml").write_text("sync: {timeout_seconds: 1.5}")
    quick = {"MISAKA_CONFIG": str(tmp_path / "config.yaml")}
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"{scheme}://127.0.0.1:{server.getsockname()[1]}/kb.git"
        git(a.root, "remote", "set-url", "origin", url)
        saved = misaka_json("add", "-t", "Patient", "Text.", node=a, env=quick)
        assert saved["delivery"] == "queued" and "no answer within 1.5" in saved["reason"]
        misaka("sync", node=a, env=quick, expect=3)
        assert "no answer" in misaka("join", url, tmp_path / "b", env=quick, expect=1).stderr
        server.settimeout(0)
        with suppress(BlockingIOError):
            while True:  # No git is left waiting: every connection has been closed.
                with server.accept()[0] as connection:
                    connection.settimeout(30)
                    while connection.recv(65536):
                        pass
    git(a.root, "remote", "set-url", "origin", swarm.remote)
    settle(a)
    assert saved["path"] in swarm.remote_files()


def test_while_one_process_waits_for_the_remote_another_saves_and_searches(swarm, tmp_path):
    a = swarm.join("a")
    (tmp_path / "config.yaml").write_text("sync: {timeout_seconds: 600}")
    env = os.environ | {"MISAKA_CONFIG": str(tmp_path / "config.yaml")}
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        git(a.root, "remote", "set-url", "origin", f"git://127.0.0.1:{server.getsockname()[1]}/kb")
        with subprocess.Popen([*MISAKA, "--repo", a.root, "sync"], env=env) as sync:
            with server.accept()[0]:
                saved = a.add("Meanwhile", "A walrus.", push=False)
                assert a.search("walrus").hits[0].lesson.id == saved.lesson.id
                assert sync.poll() is None
            wait_for(lambda: sync.poll() is not None)


def cut(file, share):
    os.truncate(file, int(file.stat().st_size * share))


@pytest.mark.slow
@pytest.mark.parametrize("share", [0, 0.5, 0.99])
def test_any_cache_file_may_be_cut_short(swarm, share):
    a = swarm.join("a")
    for title in ("Walrus one", "Walrus two"):
        a.add(title, f"The text of {title}.", push=False)
    expected = [hit.lesson.id for hit in a.search("walrus").hits]
    nodes = a.graph().stats()["nodes"]
    root, cache, whole = a.root, a.cache_dir, swarm.folder / "whole"
    a._cache._close()
    shutil.copytree(cache, whole)
    files = [file.relative_to(whole) for file in sorted(whole.rglob("*")) if file.is_file()]
    assert len(expected) == 2 and len(files) > 5
    for file in files:
        shutil.rmtree(cache)
        shutil.copytree(whole, cache)
        cut(cache / file, share)
        fresh = Node(root)
        assert [hit.lesson.id for hit in fresh.search("walrus").hits] == expected, file
        assert fresh.graph().stats()["nodes"] == nodes, file
        assert not fresh._cache.in_memory, file
        fresh._cache._close()


@pytest.mark.parametrize("share", [0, 0.5])
def test_so_may_our_own_notes_and_the_index_of_git(swarm, home, share):
    a = swarm.join("a")
    a.add("Shared", "One.")
    a.add("Queued", "Two.", push=False)
    notes = [*(a.root / ".git/misaka").iterdir(), *home.rglob("repos.json"), a.root / ".git/index"]
    for file in filter(os.path.isfile, notes):
        cut(file, share)
    a = Node(a.root, "a")
    assert a.add("After", "Three.").delivery == Delivery("shared", "")
    settle(a)
    assert git(swarm.remote, "show", "main:lessons/index.md").count("\n- [") == 3
