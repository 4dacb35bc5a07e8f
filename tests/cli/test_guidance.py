"""What a newcomer is told after a natural guess, and how commands behave on a terminal."""

import json
import os
import signal
import subprocess
import sys
import unicodedata

import pytest

from tests.support import MISAKA, misaka, misaka_json

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a pty or signals")


@pytest.fixture
def case(node):
    node.add("Resets", "Turn keepalive on.")
    node.as_node("other").add("Resets", "Turn keepalive off.")
    return node.cases()[0]


def add_in_editor(node, tmp_path, code):
    """Run `add` on a terminal, with an editor that runs `code` on `file`."""
    editor = tmp_path / "editor.py"
    editor.write_text(f"import pathlib, sys\nfile = pathlib.Path(sys.argv[1])\n{code}\n")
    keyboard, terminal = os.openpty()
    try:
        return subprocess.run(
            [*MISAKA, "--repo", node.root, "add", "-t", "Typed"],
            stdin=terminal,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"VISUAL": f"{sys.executable} {editor}"},
            timeout=180,
        )
    finally:
        os.close(keyboard)
        os.close(terminal)


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("serch x", "Did you mean 'search'?"),
        ("search x --repo .", "misaka --repo PATH COMMAND"),
        ("skill list --node a", "misaka --node NAME COMMAND"),
        ("--json list", "--json goes after the command"),
        ("search -lssl", "`--` before it"),
    ],
)
def test_a_near_miss_is_told_the_right_form(words, advice):
    done = misaka(*words.split(), expect=2)
    assert advice in done.stderr
    assert done.stdout == ""


def test_help_is_also_a_command():
    assert misaka("help", "cases", "show").stdout.startswith("Usage: misaka cases show")


def test_nouns_list_by_default_and_pass_json_on(node, case):
    assert [each["id"] for each in misaka_json("cases", "list", node=node)] == [case.id]
    shown = misaka("cases", "--json", "show", case.id, node=node)
    assert json.loads(shown.stdout)["id"] == case.id
    assert misaka_json("hub", "token") == []


def test_only_cases_that_the_command_can_take_are_completed(node, case):
    def offered(line):
        words = {"COMP_WORDS": f"misaka {line} ", "COMP_CWORD": str(len(line.split()) + 1)}
        env = words | {"_MISAKA_COMPLETE": "bash_complete", "MISAKA_REPO": str(node.root)}
        return misaka(env=env).stdout.strip()

    assert offered("resolve") == f"plain,{case.id}"
    assert offered("cases reopen") == ""


def test_a_clone_from_the_original_is_not_passed_over_in_silence(tmp_path):
    lessons = tmp_path / "old" / "lessons"
    lessons.mkdir(parents=True)
    (lessons / "index.md").write_text("# Index\n")
    (lessons / "zebra.md").write_text("# Zebra\n")
    for words in (["search", "zebra"], ["doctor"]):
        assert "misaka init ." in misaka(*words, cwd=lessons.parent).stderr
    assert misaka("--repo", ".", "status", cwd=lessons.parent).stderr == ""
    assert "that holds lessons/" in misaka("--repo", lessons, "list").stderr


def test_the_hub_says_that_it_does_not_read_a_config_beside_it(node, tmp_path):
    (tmp_path / "config.yaml").write_text("hub: {name: old}\n")
    said = misaka("hub", "run", "--once", node=node, cwd=tmp_path).stderr
    assert "set MISAKA_CONFIG=" in said
    assert "Done: sync" in said


def test_ids_line_up_after_chinese_titles(node):
    node.add("Proxy fails", "Set NO_PROXY.")
    node.add("Proxy 代理失败", "设置 NO_PROXY。")
    lines = misaka("search", "proxy", node=node).stdout.splitlines()
    titles = [line for line in lines if line.startswith("Proxy")]
    widths = [sum(1 + (unicodedata.east_asian_width(c) == "W") for c in t) for t in titles]
    assert widths == [70, 70]


@posix_only
def test_headings_left_empty_in_the_editor_are_dropped(node, tmp_path):
    fill = "file.write_text(file.read_text().replace('## Fix', '## Fix\\nRestart it.'))"
    assert add_in_editor(node, tmp_path, fill).returncode == 0
    assert node.show("typed").lesson.body == "## Fix\nRestart it."


@posix_only
def test_text_typed_in_an_editor_that_then_fails_is_kept(node, tmp_path):
    done = add_in_editor(node, tmp_path, "file.write_text('An hour of work.'); sys.exit(1)")
    assert done.returncode == 1
    assert "$EDITOR" in done.stderr
    with open(done.stderr.rpartition("kept in ")[2].strip()) as draft:
        assert draft.read() == "An hour of work."
    assert node.lessons() == []


@posix_only
def test_ctrl_c_ends_a_command_as_shells_expect(node):
    with subprocess.Popen(
        [*MISAKA, "--repo", node.root, "search", "-"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"x" * 2_000_000)  # More than a pipe holds: it is reading by now.
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        _, said = process.communicate(timeout=180)
    assert (process.returncode, said.strip()) == (130, b"Interrupted.")


def test_the_help_leads_with_what_a_newcomer_needs():
    listed = misaka("--help").stdout.partition("Start here:\n")[2].partition("\n\n")[0]
    names = [line.split()[0] for line in listed.splitlines() if line[2] != " "]
    assert names == ["join", "install", "learn", "search", "add"]
