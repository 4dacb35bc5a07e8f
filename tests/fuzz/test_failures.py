"""No command or output makes the reading of a failure crash, or lets a secret or an escape by."""

import json

from hypothesis import given
from hypothesis import strategies as st

from misakanet.failures.commands import parse_command
from misakanet.failures.comparison import EXACT, compare
from misakanet.failures.diagnosis import diagnose, diagnose_paste
from misakanet.failures.known_errors import KnownErrors, as_known, known_errors
from misakanet.failures.recording import record
from misakanet.failures.tokens import signature
from misakanet.fixes.calls import Call, observe
from misakanet.fixes.tracking import step
from misakanet.orchestrator.risky_advice import risks_of
from misakanet.redaction.privacy import Identity
from misakanet.search.engine import Filters
from misakanet.storage.memory.sessions import open_failures
from tests.fuzz.support import TRIED, UNSAFE, examples, spliced, values
from tests.search.samples import DOZEN, index_of, lesson
from tests.support import TOKEN

SHELL = (
    *("sudo ", "-u ", "env ", "A=1 ", "bash -c ", "make ", "cat ", "git ", "command -v ", "x "),
    *("|", "||", "&&", ";", "&", "(", ")", "$(", "`", "<<EOF\n", "EOF\n", "2>&1", "# ", "\\\n"),
    *("for a in b; do ", "done", "if ", "then ", "fi", "{ ", "}", "a=(", "[[ ", "\ud800"),
)
OUTPUT = (
    *("error: ", "Error", "fatal: ", "not found", "No such file or directory", ": ", " ", "\n"),
    *("[", "]", "(", ")", "`", "‘", "’", "ERROR ", "E   ", "$ ", "12:00:01 ", "level=error msg="),
    *("[Errno 2] ", "HTTP 404", "E0308", "port 5432", "/home/kim/a.py", "a.b@c.example", " -> "),
    *(
        "FAIL",
        "3 passed",
        "错误：",
        "未找到命令",
        "missing ",
        "cannot ",
        "<user>",
        "[REDACTED]",
        ".",
    ),
)
MARKDOWN = ("```\n", "~~~", "## Problem\n", "## Fix\n", "`", "rm -rf ", "curl ", "| sh", "“", "- ")
commands, outputs = spliced(*SHELL), spliced(*OUTPUT, most=30)
INDEX = index_of(*DOZEN)


@examples(300)
@given(commands, outputs, st.sampled_from([True, False, None]))
def test_any_call_is_diagnosed_and_searched(line, output, failed):
    TRIED["Failed commands with their output"] += 1
    command = parse_command(line)
    failure = diagnose(command, output, failed)
    seen = observe(Call("", line, output, failed), failure, Identity(), follow=True)
    waiting = step([], seen).waiting
    assert open_failures(json.loads(json.dumps(waiting))) == waiting
    assert not any(attempt.worked for attempt in step(waiting, seen).attempts)
    step(waiting, observe(Call("", f"A=1 {line} -x", "", False), None, Identity()))
    assert bool(failure.message) == failure.is_error
    assert not UNSAFE.search("".join(failure.message))
    if failure.is_error:
        assert signature(failure.message[0])
        assert all(m.score > 0 for m in INDEX.rank(failure.as_log(), 5, Filters(), failure))


@examples(200)
@given(spliced(*OUTPUT, *MARKDOWN, most=40), values, outputs)
def test_any_lesson_is_compared_with_any_failure(body, errors, output):
    whole = lesson("it", "It", body.encode("utf-8", "replace").decode(), errors=errors)
    known = known_errors(whole)
    assert KnownErrors.from_bytes(known.to_bytes()) == known
    assert len(risks_of(whole)) <= 3
    if (failure := diagnose_paste(output)).is_error:
        assert 0 <= compare(failure, known).level <= EXACT


@examples(200)
@given(outputs, outputs)
def test_a_recorded_error_holds_no_secret(before, after):
    error, _ = record(f"{before} {TOKEN} {after}", f"run {TOKEN}", Identity())
    assert TOKEN not in error.message + error.command


@examples(200)
@given(st.lists(st.sampled_from(OUTPUT[:24]), min_size=2, max_size=15).map("".join))
def test_a_recorded_error_matches_the_output_that_it_came_from(output):
    output = output.replace("/home/kim", "/srv").replace("a.b@c.example", "a")
    known = as_known(record(output, "./job", Identity())[0])
    failure = diagnose(parse_command("./job"), output, True)
    if known and failure.is_error:
        assert compare(failure, KnownErrors((known,))).level == EXACT
