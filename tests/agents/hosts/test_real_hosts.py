"""The real Claude Code and Codex programs, with a scripted stand-in for their model.

They run only if AGENT_HOSTS names a folder that holds `claude` and `codex`.
"""

import json
import os
import shlex
import subprocess
import sys
from unittest.mock import ANY

import pytest

from tests.agents.hosts.scripted_model import scripted_model
from tests.agents.support import BODY, LOCKING_SCRIPT, TITLE, Agent
from tests.support import misaka, missing

HOSTS = os.environ.get("AGENT_HOSTS", "")
FAILS = shlex.join([sys.executable, "app.py"])
CODEX_CONFIG = """\
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
"""


class Claude:
    def __init__(self, home, *scope):
        self.home = home
        (home / ".claude").mkdir()
        (home / ".claude/settings.json").write_text('{"enabledMcpjsonServers": ["misaka"]}')
        misaka("install", "claude", *scope, cwd=home.parent / "project")

    def shell(self, command):
        return {"name": "Bash", "input": {"command": command}}

    def tool(self, name, **arguments):
        return {"name": f"mcp__misaka__{name}", "input": arguments}

    def write(self, name, text):
        path = str(self.home.parent / "project" / name)
        return {"name": "Write", "input": {"file_path": path, "content": text}}

    def run(self, url):
        tools = ("Bash", "Write", "Agent", "mcp__misaka")
        run_host(
            self.home,
            ["claude", "-p", "Run the app.", "--allowedTools", *tools],
            ANTHROPIC_BASE_URL=url,
            ANTHROPIC_API_KEY="stand-in",
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            MISAKA_HOME=os.environ["MISAKA_HOME"],
        )


class Codex:
    def __init__(self, home):
        self.home, self.config = home, home / ".codex/config.toml"
        misaka("install", "codex")
        # Codex waits only for a required server, and this model takes no time to think.
        self.installed = self.config.read_text() + "required = true\n"

    def shell(self, command):
        return {"name": "exec_command", "input": {"cmd": command}}

    def tool(self, name, **arguments):
        return {"namespace": "mcp__misaka", "name": name, "input": arguments}

    def write(self, name, text):
        patch = f"*** Begin Patch\n*** Add File: {name}\n+{text}\n*** End Patch"
        return self.shell(f"apply_patch <<'EOF'\n{patch}\nEOF")

    def run(self, url):
        self.config.write_text(CODEX_CONFIG.format(url=url) + self.installed)
        # There is no person here to trust the hooks that this test has just installed.
        flags = ["--skip-git-repo-check", "--dangerously-bypass-hook-trust"]
        command = ["codex", "exec", *flags, "--sandbox", "workspace-write", "Run the app."]
        run_host(self.home, command)


@pytest.fixture(autouse=True)
def project(tmp_path):
    if not HOSTS:
        missing("Claude Code and Codex, in the folder that AGENT_HOSTS names,")
    (tmp_path / "project").mkdir()
    (tmp_path / "project/app.py").write_text(LOCKING_SCRIPT)
    return tmp_path / "project"


def run_host(home, command, **env):
    env |= {"HOME": str(home), "PATH": HOSTS + os.pathsep + os.environ["PATH"]}
    options = {"cwd": home.parent / "project", "stdin": subprocess.DEVNULL, "timeout": 300}
    subprocess.run(command, env=env, check=True, **options)


def session(host, *steps):
    """Run the host once. Gives all that the model had been sent before each step."""
    with scripted_model(steps) as (url, requests):
        host.run(url)
    return [json.dumps(request, ensure_ascii=False) for request in requests]


@pytest.mark.parametrize(
    "make",
    [Claude, lambda home: Claude(home, "--project"), Codex],
    ids=["user", "project", "codex"],
)
def test_a_lesson_is_pointed_to_read_and_confirmed(swarm, home, project, make):
    lesson = swarm.join("a").add(TITLE, BODY).lesson
    swarm.join("b")
    (project / "AGENTS.md").write_text("Name every branch after a bird.\n")
    host = make(home)
    start, failed, shown, fixed, *_ = session(
        host,
        host.shell(FAILS),
        host.tool("show", id=lesson.id),
        host.shell(f"{FAILS} --alone"),
        host.tool("confirm", id=lesson.id),
    )
    assert "after a bird" in start
    assert "Lessons shared between agents" in start and lesson.id not in start
    assert f"{lesson.id} {TITLE}" in failed and "## Fix" not in failed
    assert "## Fix" in shown and "works now" not in shown
    assert "the command works now" in fixed
    assert any(path.startswith("events/b/") for path in swarm.remote_files())


@pytest.mark.parametrize("make", [Claude, Codex])
def test_a_fix_is_learnt_recalled_shared_and_briefed(swarm, home, tmp_path, monkeypatch, make):
    peer, node = swarm.join("a"), swarm.join("b")
    host = make(home)
    steps = host.shell(FAILS), host.shell(f"{FAILS} --alone")
    assert "misaka: " not in session(host, *steps)[-1]
    [fix] = node.fixes(include_all=True)

    share = host.tool("add", fix=fix.short_id, body="A second connection holds the lock.")
    _, failed, fixed, asked, *_ = session(host, *steps, None, share)
    assert f"fix {fix.short_id}; worked once" in failed and "worth sharing" not in fixed
    assert "worth sharing" in asked

    [start] = session(host)
    assert fix.short_id in start and "--alone" in start

    before = node.fix(fix.id)
    assert (before.seen, before.worked) == (2, 2)
    assert "Read 4 commands" in misaka("learn").stdout and node.fix(
        fix.id
    ).to_json() == before.to_json() | {"last_seen": ANY}

    monkeypatch.setenv("MISAKA_HOME", str(tmp_path / "another machine"))
    misaka("learn")
    assert peer.fix(fix.id).to_json() == before.to_json() | {"last_seen": ANY, "lesson": None}
    peer.sync()
    pointer = Agent(peer).fails("python app.py", before.error)
    assert before.lesson in pointer and "--alone" in pointer


@pytest.mark.parametrize("make", [Claude, Codex])
def test_an_edit_is_seen_live_and_in_the_transcript(node, home, tmp_path, monkeypatch, make):
    host = make(home)
    needs_settings = host.shell("test -f .env || (echo 'error: no settings were given' >&2; false)")
    (tmp_path / "project/start.sh").write_text(*needs_settings["input"].values())
    session(host, host.shell("sh start.sh"), host.write(".env", "A=1"), host.shell("sh start.sh"))
    live = node.fixes(include_all=True)
    monkeypatch.setenv("MISAKA_HOME", str(tmp_path / "another machine"))
    misaka("learn")
    found = [fix.fix for fix in live + node.fixes(include_all=True)]
    assert found == ["Edit `.env`, and run it again"] * 2


def test_a_subagent_of_claude_code_is_briefed_too(node, home, project):
    for _ in range(2):
        Agent(node, project).fixes()
    task = {"description": "Build", "prompt": "Build the thing.", "run_in_background": False}
    _, inside, *_ = session(Claude(home), {"name": "Agent", "input": task})
    assert "Run the app." not in inside and "--quick" in inside
