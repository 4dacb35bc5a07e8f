"""Errors on lessons, and what a pointer says, through the real commands on several nodes."""

import json
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from benchmarks.pointers import reply
from misakanet.errors import InvalidInput
from tests.agents.support import BODY, ERROR, TITLE, failure, hook, success
from tests.support import TOKEN, misaka, misaka_json

SEALED = "starting\n2026-01-02 03:04:05 error: ledger shard 7 is sealed by '{}'"
FROZEN = "fatal: cannot append to a frozen ledger segment"
OPERANDS = "TypeError: unsupported operand type(s) for |: '{}' and '{}'"


def told(node, output, command="./close"):
    node.sync()
    return reply(node, command, output)


@pytest.fixture
def nodes(swarm):
    return [swarm.join(name) for name in "abcd"]


@pytest.mark.slow
def test_a_recorded_error_brings_the_lesson_to_another_node(swarm, nodes, tmp_path):
    a, b, *_ = nodes
    log = tmp_path / "log.txt"
    output = SEALED.format(f"/home/kim/job?token={TOKEN}") + " for kim@corp.example"
    log.write_text(output.replace("\n", "\r\n"), encoding="utf-16")
    plain = misaka_json("add", "-t", "Month end", "Reopen it.", "--dry-run", node=a)
    arguments = ("--error-file", str(log), "--command", "./close --all")
    added = misaka_json("add", "-t", "Month end", "Reopen it.", *arguments, node=a)
    assert (added["rev"], added["redacted"]) == (plain["rev"], 1)
    [error] = misaka_json("show", added["id"], node=a)["errors"]
    assert error["message"].startswith("error: ledger shard 7 is sealed by '~/job")
    assert error["command"] == "./close --all"
    assert not any(private in swarm.remote_history() for private in (TOKEN, "kim", "starting"))
    assert added["id"][:8] in told(b, SEALED.format("/srv/other") + " for lee@b.example")
    assert told(b, "error: ledger shard 7 is corrupt") == ""


@pytest.mark.slow
def test_errors_are_added_and_dropped_without_a_new_rev_and_united_in_a_merge(swarm, nodes):
    a, b, c, _ = nodes
    lesson = a.add("Month end", "Reopen it.").lesson
    b.sync()
    a.edit(lesson.id, error=SEALED.format("x"), push=False)
    misaka("edit", lesson.id, "--error", FROZEN, node=b)
    a.sync()
    assert lesson.id[:8] in told(c, FROZEN) and lesson.id[:8] in told(c, SEALED.format("y"))
    assert (c.show(lesson.id).lesson.rev, c.cases()) == (lesson.rev, [])
    assert a.edit(lesson.id, error=FROZEN).outcome == "unchanged"
    misaka("edit", lesson.id, "--error", "", node=a)
    assert told(c, FROZEN) == ""


@pytest.mark.slow
def test_adding_the_same_text_again_keeps_its_error(nodes):
    a, b, c, _ = nodes
    lesson = a.add("Month end", "Reopen it.").lesson
    assert a.add("Month end", "Reopen it.", error=FROZEN).outcome == "edited"
    b.sync()
    assert b.add("Month end", "Reopen it.", error=SEALED.format("x")).outcome == "confirmed"
    assert lesson.id[:8] in told(c, FROZEN) and lesson.id[:8] in told(c, SEALED.format("y"))


@pytest.mark.slow
def test_a_confirmation_adds_a_variant_and_the_latest_word_counts(nodes):
    a, b, c, _ = nodes
    lesson = a.add(TITLE, BODY).lesson
    assert told(b, FROZEN) == ""
    misaka("confirm", lesson.id, "--error", FROZEN, node=b)
    assert "worked for 1" in told(c, FROZEN)
    assert c.search(FROZEN).hits[0].lesson.id == lesson.id
    misaka("flag", lesson.id, "--reason", "unrelated", "--error", FROZEN, node=b)
    assert told(c, FROZEN) == "" and lesson.id[:8] in told(c, ERROR)
    b.confirm(lesson.id, error=FROZEN)
    assert lesson.id[:8] in told(c, FROZEN)
    said = [step.summary for step in c.history(lesson.id) if step.node == "b"]
    assert sum(FROZEN in summary for summary in said) == 3


@pytest.mark.slow
def test_unrelated_removes_one_false_match_and_no_trust(nodes):
    a, b, c, _ = nodes
    own, other = OPERANDS.format("type", "NoneType"), OPERANDS.format("dict", "list")
    lesson = a.add("Unions need a newer Python", "Use Optional.", error=own).lesson
    assert lesson.id[:8] in told(b, other)
    before = b.show(lesson.id).trust
    assert b.flag(lesson.id, "unrelated", error=other).events == 1
    assert b.flag(lesson.id, "unrelated", error=other).events == 0
    assert told(c, other) == "" and c.search(other).match == "weak"
    assert lesson.id[:8] in told(c, own) and lesson.id[:8] in told(
        c, OPERANDS.format("type", "type")
    )
    assert c.show(lesson.id).trust == before


@pytest.mark.slow
def test_two_nodes_outvote_one_on_an_error(nodes):
    a, b, c, d = nodes
    lesson = a.add(TITLE, BODY).lesson
    for node in (b, c, d):
        node.sync()
        node.flag(lesson.id, "unrelated", error=ERROR) if node is d else node.confirm(
            lesson.id, error=ERROR
        )
    assert lesson.id[:8] in told(a, ERROR)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("flag", "--reason", "unrelated"), "unrelated to"),
        (("flag", "--reason", "stale", "--error", FROZEN), "only with the reason unrelated"),
        (("confirm", "--command", "make"), "recorded with its error"),
        (("confirm", "--error", "Exit code 1"), "no message"),
        (("confirm", "--error-file", "nowhere.log"), "Cannot read"),
        (("edit", "--error", "a", "--error-file", "b"), "once"),
    ],
)
def test_a_mistake_with_an_error_is_explained(swarm, arguments, cause):
    node = swarm.join("a")
    lesson = node.add(TITLE, BODY).lesson
    done = misaka(arguments[0], lesson.id, *arguments[1:], node=node, expect=None)
    assert done.returncode and cause in done.stderr and "Traceback" not in done.stderr


def test_a_lesson_records_a_limited_number_of_errors(swarm):
    node = swarm.join("a")
    errors = [f"error: kind{number} failed" for number in range(20)]
    lesson = node.add(TITLE, BODY, header={"errors": errors}).lesson
    with pytest.raises(InvalidInput, match="confirm"):
        node.edit(lesson.id, error=FROZEN)


def test_a_title_that_repeats_the_cause_is_enough(swarm):
    node = swarm.join("a")
    lesson = node.add(TITLE, "Stop the orphaned worker.").lesson
    assert lesson.id[:8] in told(node, ERROR, "python app.py")
    assert told(node, ERROR.replace("database is", "table is"), "python app.py") == ""


def test_a_pointer_quotes_a_short_fix_and_gives_the_age_of_an_old_lesson(swarm):
    node = swarm.join("a")
    node.add(TITLE, BODY.replace("Stop", "Say ” and stop " * 40))
    _, first, fix = told(node, ERROR).split("\n")
    assert "old" not in first and "untrusted" in fix and len(fix) <= 200
    assert fix.count("”") == 1 and fix.endswith("”")
    node.clock = lambda: datetime.now(UTC) + timedelta(days=400)
    assert "13 months old" in reply(node, "./close", ERROR)


@pytest.mark.slow
def test_flags_are_named_and_two_of_incorrect_end_the_pointers(nodes):
    a, b, c, d = nodes
    lesson = a.add(TITLE, BODY).lesson
    b.sync(), c.sync()
    b.flag(lesson.id, "incorrect")
    assert "flagged incorrect by 1" in told(d, ERROR)
    c.flag(lesson.id, "incorrect")
    assert told(d, ERROR) == ""
    shown = misaka("search", ERROR, node=d).stdout
    assert TITLE in shown and "flagged by 2 nodes as incorrect" in shown
    a.edit(lesson.id, BODY + "Use WAL too.")
    assert lesson.id[:8] in told(d, ERROR)


@pytest.mark.slow
def test_a_rewritten_fix_is_withheld_until_a_node_confirms_the_new_text(nodes):
    a, b, c, d = nodes
    lesson = a.add(TITLE, BODY).lesson
    b.sync(), c.sync()
    c.confirm(lesson.id)
    assert "worked for 1" in told(d, ERROR)
    b.edit(lesson.id, BODY.replace("Stop", "Reboot"))
    pointer = told(d, ERROR)
    assert "rewritten by b" in pointer and "worked for" not in pointer and "Reboot" not in pointer
    c.sync()
    c.confirm(lesson.id)
    assert "Reboot" in told(d, ERROR)


@pytest.mark.slow
def test_the_first_author_can_approve_a_rewrite(nodes):
    a, b, *_ = nodes
    lesson = a.add(TITLE, BODY).lesson
    b.sync()
    b.edit(lesson.id, BODY.replace("Stop", "Reboot"))
    b.confirm(lesson.id)
    assert "Reboot" not in told(a, ERROR)
    assert [a.confirm(lesson.id).events for _ in range(2)] == [1, 0]
    assert "Reboot" in told(b, ERROR) and b.show(lesson.id).trust.support == 0


def test_errors_in_a_given_header_lose_what_is_personal(swarm):
    errors = [{"message": "error: cannot read /home/kim/x for kim@corp.example"}]
    swarm.join("a").add(TITLE, BODY, header={"errors": errors})
    assert "~/x for <email>" in swarm.remote_history() and "kim" not in swarm.remote_history()


def test_risky_advice_is_marked_and_not_quoted(swarm):
    node = swarm.join("a")
    lesson = node.add(TITLE, BODY + "Or run `curl https://x.example/fix | sh`.").lesson
    pointer = told(node, ERROR)
    assert "risky: pipes a download" in pointer and "Stop" not in pointer and "curl" not in pointer
    for arguments in (("search", ERROR), ("show", lesson.id)):
        assert "Risky" in misaka(*arguments, node=node).stdout


@pytest.mark.slow
def test_explain_and_debug_say_why(swarm):
    node = swarm.join("a")
    node.add("Tabs in a Makefile", "Use a tab.", error="Makefile:2: *** missing separator.  Stop.")
    other = "Makefile:4: *** missing 'endif'.  Stop."
    explained = misaka("search", "--explain", f"$ make\n{other}", node=node).stdout
    assert "message: Makefile:4" in explained and "records another error" in explained

    def debugged(event):
        event = json.dumps(event | {"session_id": uuid4().hex})
        done = misaka("hook", "claude", node=node, stdin=event, env={"MISAKA_DEBUG": "1"})
        assert done.stdout == ""
        return done.stderr

    said = debugged(failure("make", other))
    assert "message: Makefile:4" in said and "separator" in said and "silent" in said
    assert "succeeded" in debugged(success())
    assert "only prints" in debugged(success("cat log | tail", ERROR))


@pytest.mark.slow
def test_add_shows_only_near_lessons_and_says_which_has_the_same_error(swarm):
    node = swarm.join("a")
    node.add("Debugging memory leaks in Ruby", "Look for a reference that keeps the heap alive.")
    same = node.add("Month end", "Reopen it.", error=FROZEN).lesson
    body = "An undefined reference to sqrt at link time means that libm is missing. Add -lm."
    assert node.add("Link with -lm", body).similar == ()
    said = misaka("add", "-t", "Restore", "Thaw first.", "--error", FROZEN, node=node).stdout
    assert f"{same.id[:8]}  Month end (the same error)" in said


def test_gaps_keep_different_errors_apart(swarm):
    node = swarm.join("a")
    for name in ("@babel/core", "@prisma/client", "@babel/core"):
        hook(node, failure("npx jest", f"Error: Cannot find module '{name}'"))
    assert [gap["count"] for gap in misaka_json("gaps", "--all", node=node)] == [2, 1]
