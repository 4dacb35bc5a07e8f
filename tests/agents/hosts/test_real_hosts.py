"""The real agent hosts, with a scripted stand-in for their model.

They run only if AGENT_HOSTS names the folder that `.ci/hosts` fills.
"""

import shlex
import shutil
import sys
from importlib.metadata import entry_points
from unittest.mock import ANY

import pytest

from tests.agents.hosts.programs import (
    FOLDER,
    Claude,
    Codex,
    CodexInJavaScript,
    Copilot,
    Gemini,
    Hermes,
    OpenCode,
    Qwen,
)
from tests.agents.support import BODY, LOCKING_SCRIPT, TITLE, Agent
from tests.support import PROJECT, git, misaka, missing

pytestmark = pytest.mark.slow

FAILS = "python3 app.py"
RULES = "Lessons shared between agents"
EVERY = [Claude, Codex, OpenCode, Copilot, Gemini, Qwen, Hermes]
SKILL = {"id": "ship-it", "description": "Make a release.", "body": "Tag it."}


@pytest.fixture(autouse=True)
def project(tmp_path):
    if not FOLDER:
        missing("The agent hosts, in the folder that AGENT_HOSTS names,")
    git(tmp_path, "init", "project")
    (tmp_path / "project/app.py").write_text(LOCKING_SCRIPT)
    return tmp_path / "project"


@pytest.fixture
def lesson(swarm):
    peer = swarm.join("a")
    added = peer.add(TITLE, BODY).lesson
    peer.submit_skills({"skills": [SKILL]})
    swarm.join("b")
    return added


@pytest.mark.parametrize(
    ("make", "scope"),
    [(make, []) for make in (*EVERY, CodexInJavaScript)]
    + [(make, ["--project"]) for make in (Claude, OpenCode, Copilot, Gemini, Qwen)],
    ids=lambda each: getattr(each, "__name__", "project" if each else "user"),
)
def test_a_lesson_is_pointed_to_read_and_confirmed(swarm, home, project, lesson, make, scope):
    (project / ("GEMINI.md" if make is Gemini else "AGENTS.md")).write_text("Name it after a bird.")
    host = make(home, *scope)
    misaka("skill", "export", "ship-it", "--host", host.name, *scope, cwd=project)
    # The server's git needs the user's SSH agent, and some hosts hide it. A local remote sees it.
    spy = swarm.remote / "hooks/post-receive"
    spy.write_text('#!/bin/sh\necho "$SSH_AUTH_SOCK" >> agents\n')
    spy.chmod(0o755)
    start, failed, shown, fixed, *_ = host.session(
        host.shell(FAILS),
        host.tool("show", id=lesson.id),
        host.shell(f"{FAILS} --alone"),
        host.tool("confirm", id=lesson.id),
    )
    assert "after a bird" in start and SKILL["id"] in start
    assert start.count(RULES) == 1 and lesson.id[:8] not in start
    assert failed.count(f"{lesson.id[:8]} {TITLE}") == 1 and "## Fix" not in failed
    assert "## Fix" in shown and "works now" not in shown
    assert "the command works now" in fixed
    assert any(path.startswith("events/b/") for path in swarm.remote_files())
    assert set((swarm.remote / "agents").read_text().splitlines()) == {str(home / "no agent")}


@pytest.mark.parametrize("make", EVERY)
def test_a_fix_is_learnt_recalled_shared_and_briefed(swarm, home, tmp_path, monkeypatch, make):
    peer, node = swarm.join("a"), swarm.join("b")
    host = make(home)
    steps = host.shell(FAILS), host.shell(f"{FAILS} --alone")
    assert "misaka: " not in host.session(*steps)[-1].replace("- misaka: ", "")
    [fix] = node.fixes(include_all=True)

    share = host.tool("add", fix=fix.short_id, body="A second connection holds the lock.")
    _, failed, *later = host.session(*steps, *[None] * host.holds_turns, share)
    assert f"fix {fix.short_id}; worked once" in failed
    offers = ["worth sharing" in each for each in later]
    assert offers[: 1 + host.holds_turns] == [False] * host.holds_turns + [True]

    [start] = host.session()
    assert start.count(fix.short_id) == 1 and "--alone" in start

    before = node.fix(fix.id)
    assert (before.seen, before.worked) == (2, 2)
    peer.sync()
    if host.has_transcripts:
        assert "Read 4 commands" in misaka("learn").stdout
        assert node.fix(fix.id).to_json() == before.to_json() | {"last_seen": ANY}
    monkeypatch.setenv("MISAKA_HOME", str(tmp_path / "another machine"))
    if host.has_transcripts:
        misaka("learn")
        call = before.to_json()["call"] or ANY
        differences = {"last_seen": ANY, "lesson": None, "call": call}
        assert peer.fix(fix.id).to_json() == before.to_json() | differences
    pointer = Agent(peer).fails("python app.py", before.error)
    assert before.lesson[:8] in pointer and "--alone" in pointer


@pytest.mark.parametrize("make", EVERY)
def test_an_edit_is_seen_live_and_in_the_transcript(node, home, project, monkeypatch, make):
    host = make(home)
    script = "test -f app.ini || (echo 'error: no settings were given' >&2; false)"
    (project / "start.sh").write_text(script)
    host.session(host.shell("sh start.sh"), host.write("app.ini", "A=1"), host.shell("sh start.sh"))
    found = node.fixes(include_all=True)
    monkeypatch.setenv("MISAKA_HOME", str(project.with_name("another machine")))
    misaka("learn")
    found += node.fixes(include_all=True)
    wanted = ["Edit `app.ini`, and run it again"] * (1 + host.has_transcripts)
    assert [fix.fix for fix in found] == wanted


@pytest.mark.parametrize("make", [Claude, Copilot])
def test_an_error_at_the_end_of_a_long_piped_output_is_seen(home, lesson, make):
    host = make(home)
    *_, last = host.session(host.shell(f"(seq 20000; {FAILS}) 2>&1 | tee log"))
    assert lesson.id[:8] in last


def test_copilot_is_pointed_to_a_lesson_when_a_slow_command_fails(node, home):
    lesson, host = node.add(TITLE, BODY).lesson, Copilot(home)
    slow = host.shell(f"sleep 33; {FAILS}")
    slow["input"] |= {"shellId": "slow"}
    wait = {"name": "read_bash", "input": {"shellId": "slow", "delay": 60}}
    _, running, failed, *_ = host.session(slow, wait, host.shell(f"{FAILS} --alone"))
    assert lesson.id[:8] not in running and lesson.id[:8] in failed
    assert node.fixes(include_all=True) == []
    assert "Read 2 commands in 1 transcript, and found 1 new fix" in misaka("learn").stdout


def test_copilot_beside_claude_code_is_told_everything_once(swarm, home, project, lesson):
    misaka("install", "claude", "--project", cwd=project)
    host, node = Copilot(home, "--project"), swarm.join("c")
    for _ in range(2):
        Agent(node, project).fixes()
    (project / "shipit").write_text(
        "case $2 in --fast) echo 'Error: unknown flag: --fast'; false;; esac"
    )
    (project / "shipit").chmod(0o755)
    steps = FAILS, "./shipit build --fast", "./shipit build --quick"
    last = host.session(*map(host.shell, steps))[-1]
    told = RULES, f"{lesson.id[:8]} {TITLE}", "faults that recur", "worth sharing", '"misaka-add"'
    assert [last.count(text) for text in told] == [1] * len(told)


def test_copilot_needs_only_the_hooks_of_claude_code(home, project, lesson):
    misaka("install", "claude", "--project", cwd=project)
    host = Copilot(home, installs=False)
    assert lesson.id[:8] in host.session(host.shell(FAILS))[-1]


def test_codex_sees_the_rules_beside_an_override_and_is_told_of_its_sandbox(home, lesson):
    (home / ".codex").mkdir()
    (home / ".codex/AGENTS.override.md").write_text("Name it after a bird.\n")
    host = Codex(home)
    host.settings = "sandbox_workspace_write.exclude_slash_tmp = true"
    ours = shlex.join([sys.executable, "-m", "misakanet"])
    start, shown, refused = host.session(
        host.shell(f"{ours} show {lesson.id}; {ours} search 'database is locked'"),
        host.shell(f"{ours} confirm {lesson.id}; {ours} add -t Title Body"),
    )
    assert "after a bird" in start and RULES in start
    assert "## Fix" in shown and "Error: " not in shown.replace("OperationalError: ", "")
    assert refused.count("use the MCP tool") == 2 and "Free some space" not in refused


def test_opencode_still_sees_a_claude_md(home, project, lesson):
    (project / "CLAUDE.md").write_text("Name it after a bird.\n")
    [start] = OpenCode(home, "--project").session()
    assert "after a bird" in start and RULES in start


def test_hermes_loads_the_plugin_through_its_entry_point(home, tmp_path, lesson):
    host = Hermes(home)
    shutil.rmtree(home / ".hermes/plugins")
    # Our dependencies and Hermes's differ, so it gets this package alone, as with --no-deps.
    [entry] = entry_points(group="hermes_agent.plugins")
    record = next(file for file in entry.dist.files if file.name == "entry_points.txt").locate()
    shutil.copytree(record.parent, tmp_path / "site" / record.parent.name)
    (tmp_path / "site/misakanet").symlink_to(PROJECT / "misakanet")
    host.python_path = str(tmp_path / "site")
    assert lesson.id[:8] in host.session(host.shell(FAILS))[-1]


@pytest.mark.parametrize("installs", [False, True], ids=["alone", "beside an install"])
def test_this_repo_is_a_marketplace_for_claude_code(swarm, home, lesson, installs):
    host = Claude(home, installs=installs)
    for folder in (PROJECT, PROJECT / "plugins/claude"):
        host.start("plugin", "validate", "--strict", str(folder))
    host.start("plugin", "marketplace", "add", str(PROJECT))
    host.start("plugin", "install", "misaka@agent-medici")
    if not installs:
        host.tool_prefix = "mcp__plugin_misaka_misaka__"
    add = host.tool("add", title="Proxies break calls to localhost", body="Set NO_PROXY.")
    _, failed, _ = host.session(host.shell(FAILS), add)
    assert failed.count(f"{lesson.id[:8]} {TITLE}") == 1
    assert any("proxies-break" in path for path in swarm.remote_files())


def test_a_subagent_of_claude_code_is_briefed_too(node, home, project):
    for _ in range(2):
        Agent(node, project).fixes()
    task = {"description": "Build", "prompt": "Build the thing.", "run_in_background": False}
    _, inside, *_ = Claude(home).session({"name": "Agent", "input": task})
    assert "Run the app." not in inside and "--quick" in inside
