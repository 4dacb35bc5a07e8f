import json
import os
import shlex
import tomllib

import pytest

from misakanet.agents.hosts import HOSTS
from misakanet.agents.install.checks import check_installs
from misakanet.agents.install.installer import install, uninstall
from misakanet.agents.install.rules import END, START
from misakanet.errors import InvalidInput

THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "notify misaka hook"}]}
CONFIG_TOML = """\
# my settings
model = "o3"   # fast enough

[mcp_servers.other]
command = 'other'
# trailing thought
"""
LIVED_IN = {
    ".claude.json": '{\n\t"numStartups": 1.50,\n\t"名": "\\u00e9",\n\t"mcpServers": {}\n}',
    ".claude/settings.json": json.dumps({"hooks": {"PostToolUse": [THEIR_HOOK]}, "env": {}}),
    ".claude/CLAUDE.md": "# Mine\n\nBe brief.",
    ".codex/config.toml": CONFIG_TOML,
    ".codex/hooks.json": "{ }\n",
    ".codex/AGENTS.md": "",
    ".cursor/mcp.json": '{\n    "mcpServers": {\n        "other": {"url": "x"}\n    }\n}\n',
    ".cursor/hooks.json": '{"hooks": {"stop": [{"command": "beep"}], "postToolUse": []}}\n',
    ".config/opencode/opencode.jsonc": '// 我的\n{\n  "mcp": {},\n  "theme": "x", // dark\n}\n',
    ".copilot/mcp-config.json": '{"mcpServers": {}}',
    ".gemini/settings.json": '{\n  /* mine */\n  "hooks": {"AfterTool": []}\n}\n',
    ".qwen/settings.json": '{"$version": 4}',
    ".hermes/config.yaml": "# 我的\nmodel:\n  default: x  # fast\n\nplugins:\n  enabled: []\n",
}


def write(folder, files, convert=str.encode):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(convert(text))


def snapshot(folder):
    """Every file and folder, apart from misaka's own state."""
    paths = [path for path in folder.rglob("*") if path.relative_to(folder).parts[0] != "misaka"]
    return {path: path.read_bytes() if path.is_file() else None for path in paths}


def read(path):
    return json.loads(path.read_text(encoding="utf-8-sig"))


@pytest.mark.parametrize(
    ("host", "in_project"),
    [(name, each) for name, host in HOSTS.items() for each in {False, host.has_project_files}],
)
def test_install_is_safe_to_repeat_and_uninstall_leaves_no_trace(home, tmp_path, host, in_project):
    project = tmp_path / "project" if in_project else None
    folder = project or home
    folder.mkdir(exist_ok=True)
    assert {change.action for change in install(host, project, dry_run=True)} == {"added"}
    assert snapshot(folder) == {}
    install(host, project)
    installed = snapshot(folder)
    assert {change.action for change in install(host, project)} == {"unchanged"}
    assert {change.action for change in uninstall(host, project, dry_run=True)} == {"removed"}
    assert snapshot(folder) == installed != {}
    uninstall(host, project)
    assert snapshot(folder) == snapshot(home) == {}


@pytest.mark.parametrize(
    "convert",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("gbk"),
    ],
    ids=["utf-8", "crlf", "bom", "gbk"],
)
def test_uninstall_gives_back_the_same_bytes(home, convert):
    write(home, LIVED_IN, convert)
    before = snapshot(home)
    for host in HOSTS:
        install(host)
    assert all(b"misaka" in (home / name).read_bytes() for name in LIVED_IN)
    assert {change.action for host in HOSTS for change in install(host)} == {"unchanged"}
    for host in HOSTS:
        uninstall(host)
    assert snapshot(home) == before


def test_each_host_gets_its_own_format_beside_what_was_there(home):
    write(home, LIVED_IN)
    for host in HOSTS:
        install(host)
    server = read(home / ".claude.json")["mcpServers"]["misaka"]
    assert os.path.isabs(server["command"]) and server["args"][-1] == "mcp"
    hooks = read(home / ".claude/settings.json")["hooks"]
    assert set(hooks) == {
        "SessionStart",
        "SubagentStart",
        "PostToolUse",
        "PostToolUseFailure",
        "Stop",
    }
    assert hooks["PostToolUse"][0] == THEIR_HOOK
    assert hooks["PostToolUseFailure"][0]["hooks"][0]["command"].endswith(" hook claude")
    codex = (home / ".codex/config.toml").read_text()
    assert codex.startswith(CONFIG_TOML)
    assert "SSH_AUTH_SOCK" in tomllib.loads(codex)["mcp_servers"]["misaka"]["env_vars"]
    cursor = read(home / ".cursor/hooks.json")
    assert cursor["version"] == 1 and cursor["hooks"]["stop"][0] == {"command": "beep"}
    assert cursor["hooks"]["postToolUseFailure"][0]["command"].endswith(" hook cursor")


def test_doctor_notices_the_hooks_of_an_earlier_release_and_install_widens_them(home):
    install("claude")
    file = home / ".claude/settings.json"
    current = read(file)
    earlier = read(file)
    earlier["hooks"]["PostToolUse"][0]["matcher"] = "Bash|PowerShell"
    for complaint in ("do not see edits", "lack SubagentStart, Stop"):
        file.write_text(json.dumps(earlier))
        [finding] = check_installs(home)
        assert complaint in finding.message and "`misaka install claude`" in finding.message
        install("claude")
        assert read(file) == current
        earlier["hooks"] = {
            k: v for k, v in earlier["hooks"].items() if "Tool" in k or k == "SessionStart"
        }


def test_edits_made_after_install_survive_uninstall(home):
    install("claude")
    install("codex")
    settings_file = home / ".claude/settings.json"
    data = read(settings_file)
    mine = {"type": "command", "command": "beep"}
    data["hooks"]["SessionStart"][0]["hooks"].append(mine)
    settings_file.write_text(json.dumps(data | {"model": "big"}))
    later = '\n# about the next table\n[profiles.x]\nmodel = "o3"\n'
    for name, text in ((".codex/config.toml", later), (".codex/AGENTS.md", "\nMy rule.\n")):
        with (home / name).open("a") as stream:
            stream.write(text)
    uninstall("claude")
    uninstall("codex")
    assert read(settings_file) == {"hooks": {"SessionStart": [{"hooks": [mine]}]}, "model": "big"}
    assert (home / ".codex/config.toml").read_text() == later[1:]
    assert (home / ".codex/AGENTS.md").read_text() == "My rule.\n"


@pytest.mark.parametrize(
    "text",
    [
        '# inline\nmcp_servers = { other = { command = "x" } }\n',
        '# dotted\nmcp_servers.other.command = "x"\n',
        '# bare\n[mcp_servers]\nother = { command = "x" }\n',
        'notes = """\n[mcp_servers.misaka]\nx = 1\n"""\n[mcp_servers.other]\ncommand = "x"',
    ],
)
def test_other_spellings_of_toml_are_edited_too(home, text):
    write(home, {".codex/config.toml": text})
    config = home / ".codex/config.toml"
    install("codex")
    assert set(tomllib.loads(config.read_text())["mcp_servers"]) == {"other", "misaka"}
    uninstall("codex")
    assert config.read_text() == text


@pytest.mark.parametrize(
    ("host", "name", "data"),
    [
        ("claude", ".claude/settings.json", b'{"model": "x",}'),
        ("claude", ".claude/settings.json", b'{"hooks": []}'),
        ("claude", ".claude/settings.json", b'{"hooks": {"PostToolUse": "x"}}'),
        ("claude", ".claude/settings.json", b"[" * 100_000),
        ("claude", ".claude/settings.json", "{}".encode("utf-16")),
        ("claude", ".claude/CLAUDE.md", f"{START}\nMy text.\n".encode()),
        ("claude", ".claude.json", b'{"mcpServers": {"misaka": {"url": "http://127.0.0.1/mcp"}}}'),
        ("codex", ".codex/config.toml", b"model = \n"),
        ("codex", ".codex/config.toml", b"mcp_servers = 3\n"),
        ("cursor", ".cursor/hooks.json", b"// mine\n{}"),
        ("gemini", ".gemini/settings.json", b'{"a": 1 /* never closed }'),
        ("opencode", ".config/opencode/plugins/misaka.js", b"export const Mine = 1"),
        ("hermes", ".hermes/config.yaml", b"model: [\n"),
        ("hermes", ".hermes/config.yaml", b"plugins: {enabled: other}\n"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_that_cannot_be_read_stops_the_whole_install(home, host, name, data):
    write(home, {name: data}, bytes)
    before = snapshot(home)
    with pytest.raises(InvalidInput, match=name.rpartition("/")[2]):
        install(host)
    assert snapshot(home) == before


def test_an_older_install_is_brought_up_to_date_and_keeps_the_users_additions(home):
    old = '[mcp_servers.misaka]\ncommand = "/old/misaka" # mine\nargs = ["mcp"]\ncwd = "/x"\n'
    hook = {"hooks": [{"type": "command", "command": "/old/misaka hook codex", "timeout": 3}]}
    files = {
        ".codex/config.toml": old,
        ".codex/hooks.json": json.dumps({"hooks": {"SessionStart": [hook]}}),
        ".codex/AGENTS.md": f"Top.\n{START}\n- an old lesson\n{END}\nBottom.\n",
    }
    write(home, files)
    assert {change.action for change in install("codex")} == {"updated"}
    texts = [(home / name).read_text() for name in files]
    assert not any("/old/" in text or "an old lesson" in text for text in texts)
    assert "# mine" in texts[0] and 'cwd = "/x"' in texts[0]
    [group] = json.loads(texts[1])["hooks"]["SessionStart"]
    assert group["hooks"][0]["timeout"] == 3
    uninstall("codex")
    assert (home / ".codex/AGENTS.md").read_text() == "Top.\nBottom.\n"


def test_a_rule_block_stays_while_another_host_uses_it(tmp_path):
    install("codex", tmp_path)
    install("cursor", tmp_path)
    assert uninstall("codex", tmp_path)[-1].action == "kept"
    assert (tmp_path / "AGENTS.md").read_text().count(START) == 1
    uninstall("cursor", tmp_path)
    assert not (tmp_path / "AGENTS.md").exists()


def test_a_new_claude_md_does_not_hide_the_projects_agents_md(tmp_path, home):
    install("claude", tmp_path)
    assert "\n@AGENTS.md\n" in (tmp_path / "CLAUDE.md").read_text()
    write(home, {"theirs/CLAUDE.md": "Mine.\n"})
    install("claude", home / "theirs")
    assert "@AGENTS.md" not in (home / "theirs/CLAUDE.md").read_text()


def test_a_linked_private_file_stays_linked_and_private(home):
    write(home, {"dotfiles/claude.json": "{}"})
    (home / "dotfiles/claude.json").chmod(0o600)
    (home / ".claude.json").symlink_to("dotfiles/claude.json")
    install("claude")
    assert (home / ".claude.json").is_symlink()
    assert "misaka" in read(home / "dotfiles/claude.json")["mcpServers"]
    assert (home / "dotfiles/claude.json").stat().st_mode & 0o777 == 0o600


def test_the_hosts_own_variables_move_their_files(tmp_path, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "c"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "x"))
    install("claude")
    install("codex")
    assert (tmp_path / "c/.claude.json").exists() and (tmp_path / "x/config.toml").exists()
    assert snapshot(home) == {}


def test_a_path_with_shell_syntax_stays_one_word(home):
    repo = "/a b/it's; $(x)"
    install("cursor", options=["--repo", repo])
    command = read(home / ".cursor/hooks.json")["hooks"]["sessionStart"][0]["command"]
    assert shlex.split(command)[-4:] == ["--repo", repo, "hook", "cursor"]
    assert {change.action for change in uninstall("cursor")} == {"removed"}
