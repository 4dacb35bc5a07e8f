"""What a write costs, counted in processes and in lessons read."""

import subprocess

import pytest

from misakanet import MisakaError, Node
from misakanet.storage.git import index_page
from tests.support import git

MOST = 13


@pytest.fixture
def started(monkeypatch):
    processes = []

    class Noted(subprocess.Popen):
        def __init__(self, *args, **options):
            super().__init__(*args, **options)
            processes.append(self)

    monkeypatch.setattr(subprocess, "Popen", Noted)
    return processes


@pytest.mark.parametrize("one_page", [1000, 1])
@pytest.mark.parametrize("how", ["joined", "cloned"])
def test_a_delivered_add_starts_few_processes(swarm, started, monkeypatch, how, one_page):
    monkeypatch.setattr(index_page, "ONE_PAGE_LESSONS", one_page)
    node = swarm.join("a")
    if how == "cloned":
        git(swarm.folder, "clone", swarm.remote, "b")
        node = Node(swarm.folder / "b", "b")
    node.add("First", "A walrus.")
    started.clear()
    saved = node.add("Second", "A narwhal.", domain="sea")
    assert 0 < len(started) <= MOST, [each.args[-4:] for each in started]
    assert all(each.returncode is not None for each in started)
    assert saved.delivery.state == "shared" and saved.lesson.path in swarm.remote_files()
    assert git(node.root, "status", "--porcelain") == ""
    git(swarm.remote, "fsck", "--strict")


def test_without_git_a_write_says_to_install_it(swarm, tmp_path, monkeypatch):
    node = swarm.join("a")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MisakaError, match="Install git"):
        node.add("First", "A walrus.")
    assert node.lessons() == []


def test_the_first_write_after_a_join_reads_only_its_own_lesson(swarm, monkeypatch):
    a = swarm.join("a")
    for number in range(3):
        a.add(f"Old {number}", f"Text {number}.", domain=f"d{number}", tags="x, y")
    monkeypatch.setattr(index_page, "_MANY_LESSONS", 2)
    b, read, parse = swarm.join("b"), [], index_page.parse_lesson
    monkeypatch.setattr(index_page, "parse_lesson", lambda *f: read.append(f[0]) or parse(*f))
    before = (a.root / "lessons/index.md").read_text()
    assert read == [b.add("New", "A walrus.", domain="z").lesson.path]
    after = git(swarm.remote, "show", "main:lessons/index.md")
    assert after.startswith(before) and after.count("\n- [") == 4
