"""The hook's command line on Windows, in each shell that a host may use."""

import json
import os
import subprocess
import sys

import pytest

from misakanet.agents.install.launcher import split_line, starts_misaka
from tests.agents.support import BODY, TITLE, failure
from tests.windows.wine import on_drive

AWKWARD = "Mary O'Neil & 知识 (x86) $work"


def line_for(words, env, *arguments):
    from misakanet.agents.install.launcher import Launcher

    return Launcher(tuple(words), env).shell_line(*arguments)


@pytest.mark.slow
def test_under_cmd_it_starts_pips_program_and_keeps_the_home(windows, node, tmp_path):
    def in_cmd(line, event):
        import os
        import subprocess

        os.environ["MISAKA_HOME"] = os.path.abspath("another-home")
        return subprocess.run(line, shell=True, input=event, capture_output=True, text=True).stdout

    lesson = node.add(TITLE, BODY).lesson
    home = tmp_path / "Mary O'Neil"
    (home / "state").mkdir(parents=True)
    (home / "state/repos.json").write_text(json.dumps({"last": on_drive(node.root)}))
    program = windows.program(home / "Scripts", "misaka", "misakanet.cli.main:main")
    line = windows.call(line_for, [program], {"MISAKA_HOME": on_drive(home)}, "hook", "claude")
    assert starts_misaka(split_line(line), "hook")
    assert lesson.id[:8] in windows.call(in_cmd, line, json.dumps(failure()))


@pytest.mark.slow
def test_powershell_and_bash_read_the_same_words(windows, tools, tmp_path):
    """Neither runs under Wine, so their Linux builds get the line that Windows wrote."""
    (program := tmp_path / AWKWARD / "misaka").parent.mkdir()
    program.write_text(f"#!{sys.executable}\nimport json, sys\nprint(json.dumps(sys.argv[1:]))")
    program.chmod(0o755)
    # Wine would find a short name for a folder that exists, and Linux knows none.
    absent = str(program).replace(tmp_path.name, "ABSENT")
    home, options = f"C:/Users/{AWKWARD}/misaka", ["--node", "o'neil pc"]
    line = windows.call(line_for, [absent, *options], {"MISAKA_HOME": home}, "hook", "codex")
    line = line.replace("ABSENT", tmp_path.name)
    env = os.environ | {
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    }
    words = [*options, "--env", "MISAKA_HOME", home, "hook", "codex"]
    for shell in ([tools / "powershell/bin/pwsh", "-NoProfile", "-Command"], ["bash", "-c"]):
        done = subprocess.run([*shell, line], env=env, capture_output=True, text=True)
        assert done.stdout and json.loads(done.stdout) == words, done.stderr
    assert split_line(line) == [str(program), *words]


@pytest.mark.parametrize(
    ("line", "program"),
    [
        ('"C:/Program Files/v/misaka.exe" hook codex', "C:/Program Files/v/misaka.exe"),
        ("C:/O'Neil/misaka.exe hook codex", "C:/O'Neil/misaka.exe"),
        ("C:/O'Neil/misaka.exe --repo C:/O'Neil/kb hook codex", "C:/O'Neil/misaka.exe"),
        ('"C:/a b/python.exe" -P -m misakanet hook claude', "C:/a b/python.exe"),
        ('& "C:/a b/misaka.exe" hook codex', "C:/a b/misaka.exe"),
    ],
)
def test_lines_of_earlier_releases_are_still_ours(line, program):
    words = split_line(line)
    assert starts_misaka(words, "hook") and words[0] == program
