"""A Windows node in a swarm with a Linux one."""

import json

import pytest

from tests.agents.support import BODY, LOCKING_SCRIPT, TITLE, failure
from tests.support import git
from tests.windows.wine import on_drive

pytestmark = pytest.mark.slow


def test_it_joins_is_pointed_to_a_lesson_and_shares_one(windows, swarm, url, tmp_path):
    linux, clone = swarm.join("linux"), tmp_path / "Mary O'Neil 知识"
    lesson = linux.add(TITLE, BODY).lesson
    windows.misaka("join", url, on_drive(clone))
    assert git(clone, "config", "core.longpaths") == "true"
    assert lesson.id[:8] in windows.misaka("hook", "claude", stdin=json.dumps(failure()).encode())
    (tmp_path / "app.py").write_text(LOCKING_SCRIPT)
    windows.misaka("run", "python", "app.py", expect=1)
    assert lesson.id[:8] in windows.said

    text = "设置 NO_PROXY。\r\nThen retry.\r\n".encode()
    windows.misaka("add", "--require-shared", "-t", "代理导致连接失败", stdin=text)
    linux.sync()
    assert linux.show("代理导致连接失败").lesson.body == "设置 NO_PROXY。\nThen retry."
    assert "代理导致连接失败" in windows.misaka("search", "连接失败")
    assert windows.run("git", "-C", on_drive(clone), "status", "--porcelain") == ""
    assert not list((clone / ".git/misaka/tmp").iterdir())


def test_names_that_windows_reads_otherwise_touch_nothing(windows, swarm, url, tmp_path):
    linux, clone = swarm.join("linux"), tmp_path / "clone"
    windows.misaka("join", url, on_drive(clone))
    (outside := tmp_path / "outside.md").write_text("Mine.")
    for name in (r"..\..\outside.md", "what?.md", "a:b.md", "nul.md", "fine.md"):
        (linux.root / "lessons").mkdir(exist_ok=True)
        (linux.root / "lessons" / name).write_text("# Theirs\n\nText.")
    git(linux.root, "add", ".")
    git(linux.root, "commit", "-m", "Odd names")
    git(linux.root, "push", "origin", "main")
    before = swarm.remote_files()
    windows.misaka("sync")
    assert {each.name for each in (clone / "lessons").iterdir()} == {"fine.md", "index.md"}
    assert outside.read_text() == "Mine."
    windows.misaka("add", "--require-shared", "-t", "New", "Text.")
    assert set(swarm.remote_files()) > set(before)


def test_the_lease_leaves_no_spent_commit(windows, swarm, url, tmp_path):
    def hold_and_release(url):
        from pathlib import Path

        from misakanet.storage.git.repo import Repo
        from misakanet.sync.lease import Lease, Terms

        (repo := Repo(Path("hub").absolute())).create()
        lease = Lease(repo, url, Terms("id", "hub", 600), 60)
        lease.step()
        lease.step()
        held = lease.held
        lease.release()
        return held

    assert windows.call(hold_and_release, url)
    assert "commit" not in git(tmp_path / "hub", "cat-file", "--batch-all-objects", "--batch-check")


def test_the_mcp_server_answers(windows, node):
    lesson = node.add(TITLE, BODY).lesson
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    search = {"name": "search", "arguments": {"query": "database is locked"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": search},
    ]
    sent = "".join(json.dumps({"jsonrpc": "2.0"} | each) + "\n" for each in messages).encode()
    assert lesson.id[:8] in windows.misaka("--repo", on_drive(node.root), "mcp", stdin=sent)
