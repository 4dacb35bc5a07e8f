import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from misakanet.agents.hook.events import parse_event
from misakanet.agents.hook.serve import respond
from misakanet.storage.memory.database import memory_file
from tests.agents.support import (
    BODY,
    ERROR,
    LOCKING_SCRIPT,
    TITLE,
    UNKNOWN,
    failure,
    hook,
    really_run,
    success,
)
from tests.support import MISAKA, git, misaka, misaka_json, wait_for
from tests.test_imports import HEAVY


@pytest.fixture
def node(swarm):
    return swarm.join("b")


@pytest.fixture
def lesson(swarm, node):
    saved = swarm.join("a").add(TITLE, BODY)
    node.sync()
    return saved.lesson


@pytest.mark.slow
def test_a_fix_found_on_one_node_reaches_the_next_failure_on_another(swarm, tmp_path):
    a, b = swarm.join("a"), swarm.join("b")
    homes = {node: {"MISAKA_HOME": str(tmp_path / f"home-{node.name}")} for node in (a, b)}
    first, second = tmp_path / "shop/app.py", tmp_path / "other-42/jobs/nightly.py"
    for script, padding in ((first, ""), (second, "\n" * 31)):
        script.parent.mkdir(parents=True)
        script.write_text(padding + LOCKING_SCRIPT)

    seen_on_a = really_run(first)
    assert seen_on_a["hook_event_name"] == "PostToolUseFailure"
    assert hook(a, seen_on_a, env=homes[a]) == ""
    body = f"## Problem\n{seen_on_a['error']}\n## Fix\nRun it with --alone."
    added = misaka_json("add", "-t", TITLE, node=a, stdin=body, env=homes[a])

    start = {"hook_event_name": "SessionStart", "session_id": "s1", "source": "startup"}
    hook(b, start, env=homes[b])
    wait_for(lambda: (b.root / added["path"]).exists())
    pointer = wait_for(lambda: hook(b, really_run(second), env=homes[b]))
    assert added["id"][:8] in pointer and TITLE in pointer and "“Run it with --alone.”" in pointer
    request = hook(b, really_run(second, "--alone"), env=homes[b])
    assert "misaka confirm" in request and added["id"][:8] in request
    misaka("confirm", added["id"], node=b, env=homes[b])

    misaka("sync", node=a, env=homes[a])
    [reused] = misaka_json("stats", node=a, env=homes[a])["reused"]
    assert (reused["id"], reused["confirmed_by"]) == (added["id"], ["b"])


@pytest.mark.slow
def test_a_lesson_is_pointed_to_once_a_session_and_again_after_compaction(node, lesson):
    assert lesson.id[:8] in hook(node, failure())
    assert hook(node, failure()) == ""
    assert lesson.id[:8] in hook(node, failure(session_id="s2"))
    assert lesson.id[:8] in hook(node, failure(agent_id="subagent"))
    hook(node, {"hook_event_name": "SessionStart", "session_id": "s1", "source": "compact"})
    assert lesson.id[:8] in wait_for(lambda: hook(node, failure()))


@pytest.mark.slow
def test_parallel_failures_give_one_pointer(node, lesson):
    node.search("warm the index")
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: hook(node, failure()), range(4)))
    assert sum(lesson.id[:8] in reply for reply in replies) == 1


@pytest.mark.slow
def test_there_are_at_most_three_pointers_in_clean_lines(node):
    for number in range(5):
        title = f"{TITLE} \x1b[31m\u202e{number}"
        node.add(title, f"{BODY}\nSeen on host {number}.", push=False)
    heading, *lines = hook(node, failure()).split("\n")
    assert "untrusted" in heading and len(lines) == 6 and all(map(str.isprintable, lines))
    assert all(line.startswith("- ") for line in lines[::2])


@pytest.mark.slow
@pytest.mark.parametrize(
    "event",
    [
        failure(error=UNKNOWN),
        failure(error=""),
        failure(is_interrupt=True),
        failure(tool_name="Read"),
        failure("misaka run -- python app.py"),
        success(output=ERROR),
        success("cat app.log | tail", ERROR),
    ],
    ids=["unknown", "no-output", "interrupt", "other-tool", "own-run", "exit-0", "reads-a-log"],
)
def test_anything_but_a_known_failure_gets_silence(node, lesson, event):
    assert hook(node, event) == ""


@pytest.mark.slow
def test_a_failure_hidden_by_a_pipe_gets_its_pointer(node, lesson):
    assert lesson.id[:8] in hook(node, success("python app.py 2>&1 | tail -20", ERROR))
    assert hook(node, success("python app.py 2>&1 | tail -20", ERROR)) == ""


@pytest.mark.slow
def test_the_error_is_found_in_megabytes_of_noise(node, lesson):
    assert lesson.id[:8] in hook(
        node, failure(error="compiling module 12 ... ok\n" * 200_000 + ERROR)
    )


@pytest.mark.slow
def test_cursor_gets_its_own_format(node, lesson):
    common = {"conversation_id": "c", "tool_name": "Shell", "tool_input": {"command": "./app"}}
    failed = common | {"hook_event_name": "postToolUseFailure", "error_message": ERROR}
    assert lesson.id[:8] in hook(node, failed, "cursor")
    done = common | {"hook_event_name": "postToolUse"}
    again = done | {"tool_output": json.dumps({"exitCode": 1, "stderr": ERROR})}
    assert hook(node, again, "cursor") == ""
    misaka("show", lesson.id, node=node)
    assert "confirm" in hook(node, done | {"tool_output": '{"exitCode":0}'}, "cursor")


@pytest.mark.slow
def test_codex_failures_are_told_by_the_transcript_or_else_by_the_output(node, lesson, tmp_path):
    transcript = tmp_path / "rollout.jsonl"
    transcript.write_text(json.dumps({"payload": {"item": {"id": "c1", "exit_code": 0}}}) + "\n")
    event = success(tool_response=ERROR, transcript_path=str(transcript))
    assert hook(node, event | {"tool_use_id": "c1"}, "codex") == ""
    assert lesson.id[:8] in hook(node, event | {"tool_use_id": "c2"}, "codex")


@pytest.mark.slow
def test_success_asks_once_for_a_vote_and_the_hook_casts_none(swarm, node, lesson):
    before = git(node.root, "rev-parse", "HEAD")
    with swarm.offline():
        assert lesson.id[:8] in hook(node, failure())
        assert hook(node, success(f"misaka show {lesson.id[:8]}", BODY)) == ""
        assert hook(node, success("ls")) == hook(node, success(session_id="s2")) == ""
        request = hook(node, success())
        assert lesson.id[:8] in request and "confirm" in request and "flag" in request
        hook(node, failure())
        assert hook(node, success()) == ""
    assert git(node.root, "rev-parse", "HEAD") == before
    assert git(node.root, "status", "--porcelain") == ""


@pytest.mark.slow
def test_a_lesson_that_was_neither_read_nor_tried_gets_no_request_for_a_vote(node, lesson):
    assert lesson.id[:8] in hook(node, failure())
    assert hook(node, success("python app.py --alone")) == ""


@pytest.mark.slow
def test_a_test_that_fails_until_the_code_is_right_is_no_gap(node):
    for _ in range(3):
        hook(node, failure("pytest", "FAILED test_a.py::test_sum - AssertionError: assert 3 == 4"))
    assert hook(node, success("pytest")) == ""
    assert misaka_json("gaps", "--all", node=node) == []


@pytest.mark.slow
def test_gaps_lists_a_recurring_error_until_it_has_a_lesson(node):
    assert misaka_json("gaps", node=node) == []
    for number in (1, 22):
        error = f"{UNKNOWN} in /build/{number}/a.o after {number} s"
        hook(node, failure("cargo build", error, session_id=str(number)))
    hook(node, failure(error="fatal: this happened only once"))
    [gap] = misaka_json("gaps", node=node)
    assert (gap["count"], gap["program"]) == (2, "cargo") and UNKNOWN in gap["error"]
    assert UNKNOWN in misaka("gaps", node=node).stdout
    node.add("The zld linker explodes", f"## Problem\n{UNKNOWN}\n## Fix\nUse lld.")
    assert misaka_json("gaps", node=node) == []
    assert len(misaka_json("gaps", "--all", node=node)) == 1
    misaka("gaps", "--clear", node=node)
    assert misaka_json("gaps", "--all", node=node) == []


@pytest.mark.slow
def test_a_call_that_two_installs_report_counts_once(node):
    event = failure(error=UNKNOWN, tool_use_id="t1")
    hook(node, event)
    hook(node, event, "claude", "--project")
    assert [gap["count"] for gap in misaka_json("gaps", "--all", node=node)] == [1]


@pytest.mark.slow
def test_session_start_mentions_the_inbox_in_one_line_and_publishes_nothing(swarm, node):
    start = {"hook_event_name": "SessionStart", "session_id": "s1"}
    a = swarm.join("a")
    node.subscribe("database")
    assert respond(parse_event("claude", json.dumps(start).encode()), lambda: node, "") == ""
    node.add("Private for now", "Not ready.", push=False)
    path = a.add(TITLE, BODY, domain="database").lesson.path
    line = wait_for(lambda: hook(node, start))
    assert "inbox" in line and "\n" not in line
    assert (node.root / path).exists()
    assert "Not ready" not in swarm.remote_history()


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        (["hook"], b"{}"),
        (["hook", "emacs", "--nope"], b"{}"),
        (["--nope", "hook", "claude"], b"{}"),
        (["hook", "claude"], b""),
        (["hook", "claude"], b"\xff\x00garbage"),
        (["hook", "claude"], b"[" * 1_000_000),
        (["hook", "claude"], b" " * 40_000_000),
        (["hook", "claude"], json.dumps(failure()).encode()),
        (["--repo", "nowhere", "hook", "claude"], json.dumps(failure()).encode()),
    ],
    ids=["no-host", "flags", "global", "empty", "bytes", "deep", "huge", "no-repo", "bad-repo"],
)
def test_the_hook_fails_open(arguments, stdin):
    done = subprocess.run([*MISAKA, *arguments], input=stdin, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")
    assert b"Traceback" not in done.stderr


@pytest.mark.slow
def test_a_broken_config_gets_silence(node, lesson, tmp_path):
    (tmp_path / "bad.yaml").write_text("a: [")
    assert hook(node, failure(error=UNKNOWN), env={"MISAKA_CONFIG": "bad.yaml"}) == ""


@pytest.mark.slow
def test_a_damaged_or_unusable_memory_does_not_cost_the_pointer(node, lesson):
    memory_file().write_bytes(b"not a database" * 100)
    assert lesson.id[:8] in hook(node, failure())
    assert hook(node, failure()) == ""
    memory_file().unlink()
    memory_file().mkdir()
    assert lesson.id[:8] in hook(node, failure())


@pytest.mark.slow
def test_a_hook_line_means_the_same_with_and_without_click(node, lesson, home):
    def said(*options):
        event = json.dumps(failure() | {"session_id": options[0]})
        words = (*options, "--env", "MISAKA_HOME", home / "other", "hook", "claude")
        return misaka(*words, stdin=event).stdout

    # Only click reads an option with an equals sign.
    assert said("--repo", node.root) == said(f"--repo={node.root}") != ""
    assert (home / "other/state/fixes.db").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("event", "unwanted"),
    [
        (success(), ("misakanet.node", "sqlite3", "pathlib", "hashlib", "platformdirs", "inspect")),
        (failure(), HEAVY),
    ],
    ids=["success", "failure"],
)
def test_the_hook_loads_nothing_heavy(node, lesson, event, unwanted):
    node.search("warm the index")
    command = [
        sys.executable,
        "-X",
        "importtime",
        *MISAKA[1:],
        "--repo",
        node.root,
        "hook",
        "claude",
    ]
    done = subprocess.run(command, input=json.dumps(event), capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "misakanet.agents.hook.serve" in loaded and not loaded & {"click", *unwanted}
