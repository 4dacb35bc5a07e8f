from dataclasses import replace

import pytest

from misakanet.search.snippet import WIDTH, snippet
from tests.search.samples import lesson


@pytest.mark.parametrize(
    "body",
    [
        "## Problem\nHangs.\n## Root Cause\nLock.\n## Solution\nStop it.\n## Verification\nRun.",
        "## 背景\n卡住。\n## 修复\n- **Stop it.**\n## 验证\n运行。",
        "## Lock issues\n### Problem\nIt hangs.\n### Fix\nStop it.\n### Verification\nRun.",
        "# Fix\n```sh\nStop it.\n```",
        "It hangs.\nFix: Stop it.",
        "It hangs.\n**Solution:**\n1. Stop it.",
    ],
)
def test_it_shows_the_fix(body):
    assert snippet(lesson("a", "Hang", body), "hangs") == "Stop it."


def test_a_fix_in_the_header_is_shown():
    assert snippet(lesson("a", "Hang", "It hangs.", solution="Stop it."), "hangs") == "Stop it."


def test_a_skill_shows_its_description_and_never_its_triggers():
    skill = lesson("a", "Ship", "Step one.", description="Deploys things", triggers="a/b")
    assert snippet(replace(skill, kind="skill"), "ship") == "Deploys things"
    assert snippet(skill, "ship") == "Step one."


def test_a_short_lesson_without_headings_is_shown_whole():
    assert snippet(lesson("a", "Hang", "It hangs.\nStop it."), "stop") == "It hangs. Stop it."


def test_a_long_text_without_a_fix_is_shown_from_the_match():
    body = "Other matters.\n" * 50 + "Moor the zeppelin.\n" + "Other matters.\n" * 50
    assert snippet(lesson("a", "Manual", body), "zeppelins").startswith("Moor the zeppelin.")


def test_it_is_one_short_printable_line():
    text = snippet(lesson("a", "Hang", "## Fix\n\x1b[2Jred\u202e\x07\n" + "word " * 9999), "x")
    assert text.startswith("red")
    assert text.isprintable()
    assert len(text) <= WIDTH


def test_an_empty_lesson_has_an_empty_snippet():
    assert snippet(lesson("a", "Hang", ""), "hang") == ""
