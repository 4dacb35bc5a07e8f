"""The real Claude Code and Codex programs, with a scripted stand-in for their model.

They run only if AGENT_HOSTS names a folder that holds `claude` and `codex`.
"""

import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.agents.hosts.scripted_model import scripted_model
from tests.agents.support import BODY, LOCKING_SCRIPT, TITLE
from tests.support import misaka

HOSTS = os.environ.get("AGENT_HOSTS", "")
pytestmark = pytest.mark.skipif(not HOSTS, reason="AGENT_HOSTS is not set")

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


@pytest.fixture
def lesson(swarm, tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/app.py").write_text(LOCKING_SCRIPT)
    saved = swarm.join("a").add(TITLE, BODY).lesson
    swarm.join("b")
    return saved


def run_host(home, command, **env):
    env |= {"HOME": str(home), "PATH": HOSTS + os.pathsep + os.environ["PATH"]}
    options = {"cwd": home.parent / "project", "stdin": subprocess.DEVNULL, "timeout": 300}
    subprocess.run(command, env=env, check=True, **options)


def assert_the_model_saw_the_loop(requests, lesson):
    start, failed, fixed, shown = map(json.dumps, requests[:4])
    assert "Lessons shared between agents" in start and lesson.id not in start
    assert f"{lesson.id} {TITLE}" in failed and "works now" not in failed
    assert "the command works now" in fixed and "busy_timeout" not in fixed
    assert "busy_timeout" in shown


@pytest.mark.parametrize("scope", [[], ["--project"]], ids=["user", "project"])
def test_claude_code(swarm, home, lesson, scope):
    (home.parent / "project/AGENTS.md").write_text("Name every branch after a bird.\n")
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"enabledMcpjsonServers": ["misaka"]}')
    misaka("install", "claude", *scope, cwd=home.parent / "project")
    steps = [
        {"name": "Bash", "input": {"command": FAILS}},
        {"name": "Bash", "input": {"command": f"{FAILS} --alone"}},
        {"name": "mcp__misaka__show", "input": {"id": lesson.id}},
        {"name": "mcp__misaka__confirm", "input": {"id": lesson.id}},
    ]
    with scripted_model(steps) as (url, requests):
        run_host(
            home,
            ["claude", "-p", "Run the app.", "--allowedTools", "Bash", "mcp__misaka"],
            ANTHROPIC_BASE_URL=url,
            ANTHROPIC_API_KEY="stand-in",
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            MISAKA_HOME=os.environ["MISAKA_HOME"],
        )
    assert "after a bird" in json.dumps(requests[0])
    assert_the_model_saw_the_loop(requests, lesson)
    assert any(path.startswith("events/b/") for path in swarm.remote_files())


def test_codex(swarm, home, lesson):
    tools = {"namespace": "mcp__misaka", "input": {"id": lesson.id}}
    steps = [
        {"name": "exec_command", "input": {"cmd": FAILS}},
        {"name": "exec_command", "input": {"cmd": f"{FAILS} --alone"}},
        tools | {"name": "show"},
        tools | {"name": "confirm"},
    ]
    with scripted_model(steps) as (url, requests):
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(CODEX_CONFIG.format(url=url))
        misaka("install", "codex")
        with (home / ".codex/config.toml").open("a") as config:
            # Codex waits only for a required server, and this model takes no time to think.
            config.write("required = true\n")
        # There is no person here to trust the hooks that this test has just installed.
        flags = ["--skip-git-repo-check", "--dangerously-bypass-hook-trust"]
        run_host(home, ["codex", "exec", *flags, "--sandbox", "workspace-write", "Run the app."])
    assert_the_model_saw_the_loop(requests, lesson)
    assert any(path.startswith("events/b/") for path in swarm.remote_files())
