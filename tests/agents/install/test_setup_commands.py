import json
import os
import subprocess
import sys
import sysconfig

import pytest

from misakanet.agents.install.checks import check_installs
from misakanet.agents.install.installer import install
from misakanet.agents.install.rules import END, START
from tests.agents.support import BODY, TITLE, failure
from tests.support import PROJECT, git, misaka, misaka_json, wait_for

WATCHER = [sys.executable, str(PROJECT / "misakanet/scripts/lesson_watcher.py")]


def watcher(node, *arguments, command=WATCHER):
    env = os.environ | {"MISAKA_REPO": str(node.root), "PYTHON": sys.executable}
    return subprocess.run([*command, *arguments], env=env, capture_output=True, check=True)


@pytest.mark.slow
def test_after_join_and_install_the_hosts_own_command_line_gives_the_pointer(swarm, home, tmp_path):
    lesson = swarm.join("a").add(TITLE, BODY).lesson
    misaka("--node", "b", "join", swarm.remote)
    misaka("install", "claude")
    hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
    line = hooks["PostToolUseFailure"][0]["hooks"][0]["command"]
    (tmp_path / "click.py").write_text("raise SystemExit('the project was imported')")
    bare = {"HOME": str(home), "PATH": os.defpath}
    event = json.dumps(failure())
    done = subprocess.run(line, shell=True, env=bare, input=event, capture_output=True, text=True)
    assert lesson.id[:8] in done.stdout
    findings = misaka_json("doctor", cwd=home)["findings"]
    assert [f["level"] for f in findings if "Claude Code" in f["message"]] == ["ok"]


def test_a_project_install_goes_to_the_top_and_holds_no_local_path(tmp_path):
    git(tmp_path, "init", "shop")
    (tmp_path / "shop/src").mkdir()
    env = {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    misaka("install", "claude", "--project", cwd=tmp_path / "shop/src", env=env)
    servers = json.loads((tmp_path / "shop/.mcp.json").read_text())["mcpServers"]
    assert servers == {"misaka": {"command": "misaka", "args": ["mcp"]}}
    assert "--project" in misaka("uninstall", "claude", cwd=tmp_path / "shop").stderr
    changes = misaka_json("uninstall", "claude", "--project", cwd=tmp_path / "shop")["changes"]
    assert [change["action"] for change in changes] == ["removed"] * 3


def test_a_refusal_is_one_line_that_names_the_file(home):
    (home / ".claude.json").write_text("{")
    error = misaka("install", "claude", expect=1).stderr
    assert ".claude.json" in error and error.count("\n") == 1


@pytest.mark.parametrize(
    ("name", "old", "new", "level", "words"),
    [
        (".claude.json", '"command": "', '"command": "/gone', "error", "no program /gone"),
        (".claude.json", '"mcp"', '"--repo", "/gone", "mcp"', "error", "no repo at /gone"),
        (".claude.json", '"mcpServers"', '"other"', "warning", "is missing"),
        (".claude.json", "{", "[", "error", "not plain JSON"),
        (".claude/settings.json", "PostToolUseFailure", "Stop", "warning", "PostToolUseFailure"),
        (".claude/settings.json", "{", '{"disableAllHooks": true,', "warning", "turned off"),
        (".claude/CLAUDE.md", "version 2", "version 1", "warning", "another version"),
    ],
)
def test_doctor_finds_what_broke_an_install(home, tmp_path, name, old, new, level, words):
    install("claude")
    assert [finding.level for finding in check_installs(tmp_path)] == ["ok"]
    (home / name).write_text((home / name).read_text().replace(old, new, 1))
    [finding] = check_installs(tmp_path)
    assert finding.level == level and words in finding.message


@pytest.mark.slow
def test_the_hermes_mirror_follows_the_live_lessons_and_loses_nothing_else(swarm, home):
    a, b = swarm.join("a"), swarm.join("b")
    lesson = a.add(TITLE, BODY).lesson
    copy = home / ".hermes" / lesson.path
    copy.parent.mkdir(parents=True)
    copy.write_text("My own notes.")
    watcher(b, "--hermes")
    assert copy.read_text() == (a.root / lesson.path).read_text()
    a.retire(lesson.id)
    watcher(b, "--hermes")
    assert [file.read_text() for file in copy.parent.iterdir()] == ["My own notes."]


def test_the_watcher_keeps_mirroring(swarm, home):
    node = swarm.join("a")
    env = os.environ | {"MISAKA_REPO": str(node.root)}
    with subprocess.Popen([*WATCHER, "--hermes", "--watch"], env=env, stdout=-1) as process:
        try:
            process.stdout.readline()
            path = node.add(TITLE, BODY).lesson.path
            wait_for((home / ".hermes" / path).exists)
            assert (home / ".hermes" / path).read_bytes() == (node.root / path).read_bytes()
        finally:
            process.terminate()


def test_the_shell_script_puts_the_rule_and_no_lesson_in_claude_md(swarm, tmp_path):
    node = swarm.join("a")
    node.add(TITLE, BODY)
    (tmp_path / "CLAUDE.md").write_text(f"Top.\n{START}\n- {TITLE}\n{END}\nBottom.\n")
    watcher(node, "--cc", command=["sh", PROJECT / "misakanet/scripts/lesson_watcher.sh"])
    text = (tmp_path / "CLAUDE.md").read_text()
    assert text.startswith(f"Top.\n{START}") and text.endswith(f"{END}\nBottom.\n")
    assert "misaka search" in text and TITLE not in text
