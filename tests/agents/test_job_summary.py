"""In a CI job, a peer's text stays text: in the summary and in the log."""

import json
import os
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from tests.agents.support import BODY, LOCKING_SCRIPT, TITLE
from tests.support import MISAKA, TOKEN, misaka

MARKUP = "```` <img src=x> [a](http://127.0.0.1/) ##[error]boom"


@pytest.fixture
def run(node, tmp_path):
    (tmp_path / "app.py").write_text(LOCKING_SCRIPT)

    def run(summary, *words, expect=1):
        env = os.environ | {"GITHUB_STEP_SUMMARY": str(summary)}
        command = [*MISAKA, "run", sys.executable, "app.py", *words]
        done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8")
        assert done.returncode == expect
        return done

    return run


def test_pointers_are_added_to_the_summary_as_one_code_block(node, run, tmp_path):
    lesson = node.add(f"{TITLE} {MARKUP}", BODY).lesson
    summary = tmp_path / "summary.md"
    summary.write_text("Earlier words")
    log = run(summary, f"--token={TOKEN}").stderr
    assert lesson.id[:8] in log and "##[" not in log
    blocks = [each for each in MarkdownIt().parse(summary.read_text("utf-8")) if each.content]
    assert [each.type for each in blocks] == ["inline", "inline", "fence"]
    assert blocks[0].content == "Earlier words"
    assert lesson.id[:8] in blocks[2].content and MARKUP in blocks[2].content
    assert "app.py" in blocks[2].content and TOKEN not in blocks[2].content


def test_without_a_pointer_the_summary_is_left_alone(run, tmp_path):
    run(tmp_path / "summary.md")
    run(tmp_path / "summary.md", "--alone", expect=0)
    assert not (tmp_path / "summary.md").exists()


def test_a_summary_that_cannot_be_written_costs_only_a_warning(node, run, tmp_path):
    lesson = node.add(TITLE, BODY).lesson
    log = run(tmp_path / "gone/summary.md").stderr
    assert lesson.id[:8] in log and "Check GITHUB_STEP_SUMMARY" in log


def test_no_line_of_a_lesson_is_a_workflow_command(node):
    body = "Do this.\n::add-mask::main\n  ::error file=a::b\nx ##[group]y\n::1 localhost"
    lesson = node.add("Hosts", body).lesson
    assert body in misaka("show", lesson.id, node=node).stdout
    job = {"node": node, "env": {"GITHUB_ACTIONS": "true"}}
    shown = misaka("show", lesson.id, **job).stdout
    assert ": :add-mask::main\n  : :error file=a::b\nx ## [group]y\n::1 localhost" in shown
    as_json = misaka("show", lesson.id, "--json", **job).stdout
    assert "##[" not in as_json and json.loads(as_json)["body"] == body
