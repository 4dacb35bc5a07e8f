"""`install` with no host, `--print`, and the files in which hosts get in each other's way."""

import json
import os
import subprocess
import sysconfig

import pytest
import yaml

from misakanet.agents.hosts import HOSTS
from misakanet.agents.install.checks import check_installs
from misakanet.agents.install.installer import install, is_installed, uninstall
from misakanet.agents.install.rules import START
from misakanet.agents.plugins import hermes
from tests.agents.install.test_install import read, snapshot, write
from tests.agents.support import BODY, ERROR, TITLE
from tests.support import PROJECT, git, misaka, misaka_json


@pytest.fixture
def no_programs(tmp_path):
    (tmp_path / "bin").mkdir()
    return {"PATH": str(tmp_path / "bin")}


def test_with_no_host_those_that_are_present_are_connected(home, tmp_path, no_programs):
    assert "--print" in misaka("install", env=no_programs, expect=1).stderr
    (home / ".gemini").mkdir()
    (tmp_path / "bin/opencode").touch(0o755)
    before = snapshot(home)
    reports = misaka_json("install", env=no_programs)["hosts"]
    assert [report["host"] for report in reports] == ["opencode", "gemini"]
    assert [name for name in HOSTS if is_installed(name, None)] == ["opencode", "gemini"]
    assert "up to date" in misaka("install", env=no_programs).stderr
    misaka("uninstall")
    assert snapshot(home) == before


def test_one_broken_host_stops_no_other(home, no_programs):
    write(home, {".codex/config.toml": "model =", ".qwen/settings.json": "{}"})
    done = misaka("install", env=no_programs, expect=1)
    assert "Codex was left as it is" in done.stderr and is_installed("qwen", None)


def test_the_printed_entry_starts_the_server_and_nothing_is_written(home):
    printed = misaka_json("--node", "box", "install", "--print")
    entry = printed["mcpServers"]["misaka"]
    assert entry["args"][-3:] == ["--node", "box", "mcp"] and START in printed["rules"]
    words = [entry["command"], *entry["args"], "--help"]
    assert b"MCP tools" in subprocess.run(words, capture_output=True, check=True).stdout
    assert START in misaka("install", "--print").stdout and snapshot(home) == {}


@pytest.mark.parametrize("order", [1, -1])
def test_all_hosts_share_a_project_and_leave_no_trace(tmp_path, order):
    project = tmp_path / "project"
    write(project, {"CLAUDE.md": "Mine.\n"})
    before, names = snapshot(project), [n for n in HOSTS if HOSTS[n].has_project_files][::order]
    for name in names:
        install(name, project)
    for name in names:
        uninstall(name, project)
        findings = [each for each in check_installs(project) if each.level != "ok"]
        assert findings == [] and not is_installed(name, project)
    assert snapshot(project) == before


def test_a_dry_run_of_all_hosts_names_the_files_that_the_real_one_changes(home, tmp_path):
    for name in ("claude", "codex", "copilot", "qwen"):
        HOSTS[name].folder().mkdir()
    git(tmp_path, "init", "shop")

    def changed(*words):
        reports = misaka_json(*words, "--project", cwd=tmp_path / "shop")["hosts"]
        changes = [change for report in reports for change in report["changes"]]
        return {each["path"] for each in changes if each["action"] in ("added", "removed")}

    assert changed("install", "--dry-run") == (made := changed("install"))
    assert [path for path in made if path.endswith(".md")] == [str(tmp_path / "shop/AGENTS.md")]
    assert changed("uninstall", "--dry-run") == changed("uninstall") == made


def test_a_new_agents_md_sends_the_agent_to_the_rules_that_it_hides(tmp_path):
    write(tmp_path, {"CLAUDE.md": "Mine.\n"})
    install("codex", tmp_path)
    assert "own rules are in CLAUDE.md" in (tmp_path / "AGENTS.md").read_text()
    assert {change.action for change in install("codex", tmp_path)} == {"unchanged"}


def test_a_file_that_broke_after_the_install_is_named(home):
    install("gemini")
    file = home / ".gemini/settings.json"
    file.write_text(file.read_text() + "x")
    assert str(file) in misaka("uninstall", expect=1).stderr
    assert {finding.level for finding in check_installs(home)} == {"error"}


def test_hermess_comments_and_its_switch_outlast_a_later_edit(home):
    text = "model: x\nmcp_servers: # soon\nplugins:\n  # none\n  enabled: []\n"
    write(home, {".hermes/config.yaml": text})
    install("hermes")
    file = home / ".hermes/config.yaml"
    file.write_text(file.read_text().replace("model: x", "model: y") + "  disabled: [misaka]\n")
    assert "has misaka turned off" in misaka("install", "hermes").stderr
    uninstall("hermes")
    assert file.read_text() == text.replace("model: x", "model: y") + "  disabled: [misaka]\n"


def test_codex_gets_the_block_in_the_file_that_overrides_the_other(home):
    install("codex")
    write(home, {".codex/AGENTS.override.md": "Mine.\n"})
    [finding] = check_installs(home)
    assert "AGENTS.override.md is missing" in finding.message
    install("codex")
    assert START in (home / ".codex/AGENTS.override.md").read_text()
    uninstall("codex")
    assert list(snapshot(home).values()).count(b"Mine.\n") == 1 and len(snapshot(home)) == 2


def test_gemini_gets_its_timeout_in_milliseconds(home):
    install("gemini")
    [group] = read(home / ".gemini/settings.json")["hooks"]["AfterTool"]
    assert group["hooks"][0]["timeout"] == 10_000


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment\n",
        "mcp_servers: {}\nplugins:\n  enabled: []\n",
        "mcp_servers:\nplugins: null # later\nmodel: x",
        "plugins:\n  enabled:\n  - other\n  # - off\nmcp_servers:\n    a: {command: b}\n",
        "---\nmcp_servers: {a: {command: b}}\nplugins: {enabled: [other]}\n",
    ],
)
def test_each_spelling_of_hermess_config_is_edited_and_given_back(home, text):
    write(home, {".hermes/config.yaml": text})
    before = snapshot(home)
    install("hermes")
    install("hermes", options=["--node", "box"])
    config = yaml.safe_load((home / ".hermes/config.yaml").read_text())
    assert config["mcp_servers"]["misaka"]["args"][-2:] == ["box", "mcp"]
    assert config["plugins"]["enabled"].count("misaka") == 1
    write(home, {".hermes/plugins/misaka/__pycache__/__init__.cpython-311.pyc": ""})
    uninstall("hermes")
    assert snapshot(home) == before


def test_hermes_has_no_project_install():
    assert "without --project" in misaka("install", "hermes", "--project", expect=1).stderr


def test_the_hermes_plugin_keeps_the_result_and_adds_the_pointer(swarm):
    lesson = swarm.join("a").add(TITLE, BODY).lesson
    result = {"output": ERROR, "exit_code": 1, "error": None}
    call = {"tool_name": "terminal", "args": {"command": "python app.py"}, "session_id": "s"}
    changed = json.loads(hermes.on_tool_result(**call, result=json.dumps(result)))
    assert lesson.id[:8] in changed.pop("misaka") and changed == result
    assert hermes.on_tool_result(**call, result="not JSON") is None


def test_the_plugin_for_claude_code_has_the_hooks_that_install_writes(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])
    install("claude", tmp_path)
    plugin = PROJECT / "plugins/claude"
    installed = (tmp_path / ".claude/settings.json").read_text().replace("--project", "--plugin")
    assert read(plugin / "hooks/hooks.json") == json.loads(installed)
    assert read(plugin / ".mcp.json") == read(tmp_path / ".mcp.json")
