"""Each host's events, in the forms that the real programs send. test_real_hosts.py runs those."""

import json

import pytest

from misakanet.agents.hook import respond
from misakanet.agents.hook.events import parse_event, render_reply
from tests.agents.support import BODY, BROKEN, ERROR, MENDED, REFUSAL, TITLE, Agent, success
from tests.agents.transcripts import (
    as_process,
    as_text,
    copilot_text,
    gemini,
    gemini_text,
    qwen_text,
    text_of,
)


def from_gemini(command, output, code):
    response = {"llmContent": gemini_text(output, code)}
    return {"hook_event_name": "AfterTool", "tool_response": response} | shell(command)


def from_qwen(command, output, code):
    text = qwen_text(command, output, code)
    result = {"error": text} if code else {"tool_response": {"llmContent": text}}
    return {"hook_event_name": "PostToolUse" + "Failure" * bool(code)} | result | shell(command)


def from_copilot(command, output, code):
    result = {"result_type": "success", "text_result_for_llm": copilot_text(output, code)}
    return {"hook_event_name": "PostToolUse", "tool_result": result} | shell(command, "Bash")


def from_copilot_in_camel_case(command, output, code):
    result = {"resultType": "success", "textResultForLlm": copilot_text(output, code)}
    arguments = json.dumps({"command": command})
    return {"sessionId": "s", "toolName": "bash", "toolArgs": arguments, "toolResult": result}


def from_plugin(command, output, code):
    response = {"output": output, "exit_code": code}
    return {"hook_event_name": "PostToolUse", "tool_response": response} | shell(command, "Bash")


def from_earlier_codex(command, output, code):
    reply = f"Chunk ID: 1\nWall time: 1 seconds\nProcess exited with code {code}\nOutput:\n{output}"
    return {"hook_event_name": "PostToolUse", "tool_response": reply} | shell(command, "Bash")


def shell(command, tool="run_shell_command"):
    return {"session_id": "s", "tool_name": tool, "tool_input": {"command": command}}


STOPPED = (
    "Command was automatically cancelled because it exceeded the timeout of 5.0 minutes without "
    "output. Below is the output before it was cancelled:\nBuilding\nOutput: build/x"
)
SENDERS = [
    ("gemini", from_gemini),
    ("qwen", from_qwen),
    ("copilot", from_copilot),
    ("claude", from_copilot),
    ("copilot", from_copilot_in_camel_case),
    ("opencode", from_plugin),
    ("hermes", from_plugin),
    ("codex", from_earlier_codex),
]


def parse(host, event):
    return parse_event(host, json.dumps(event).encode())


def send(node, host, event, reporter=""):
    parsed = parse(host, event)
    return respond(parsed, lambda: node, reporter or host) if parsed else ""


@pytest.mark.parametrize(("host", "make"), SENDERS)
@pytest.mark.parametrize("code", [0, 3])
@pytest.mark.parametrize("output", ["", "one\n\nError: two", "Output: x\nExit Code: 9\ndone"])
def test_the_output_and_the_status_are_the_commands_own(host, make, output, code):
    event = parse(host, make("make\nOutput: all", output, code))
    assert event[5:8] == ("make\nOutput: all", output, bool(code)) and event.session == "s"


@pytest.mark.parametrize("installed_for", ["copilot", "claude"])
def test_copilot_is_answered_in_its_own_form(installed_for):
    start = {"hook_event_name": "SessionStart", "timestamp": "2026-01-01T00:00Z", "source": "new"}
    for event in (start, from_copilot("make", "", 1)):
        reply = json.loads(render_reply(installed_for, parse(installed_for, event), "Words"))
        assert reply["additionalContext"] == "Words"


def test_a_command_that_has_not_ended_shows_nothing():
    background = from_gemini("serve", "", 0)
    background["tool_input"]["is_background"] = True
    cancelled = from_gemini("serve", "", 0) | {"tool_response": {"llmContent": STOPPED}}
    running = from_copilot("serve", "", 0)
    running["tool_result"]["text_result_for_llm"] = "<command with shellId: 0 is still running>"
    assert [parse("gemini", background), parse("gemini", cancelled)] == [None, None]
    assert parse("copilot", running) is None


@pytest.mark.slow
def test_two_hooks_that_get_one_event_say_everything_once(swarm):
    peer, node = swarm.join("a"), swarm.join("b")
    node.subscribe("*")
    peer.add(TITLE, BODY)
    node.sync()
    for _ in range(2):
        Agent(node).fixes()
    start = {"hook_event_name": "SessionStart", "session_id": "s", "source": "compact"}
    events = [start, from_copilot("python app.py", ERROR, 1)]
    events += [from_copilot(BROKEN, REFUSAL, 1), from_copilot(MENDED, "", 0)]
    said = [
        [send(node, host, event | {"timestamp": str(at)}) for host in ("copilot", "claude")]
        for at, event in enumerate(events)
    ]
    assert [list(map(bool, pair)) for pair in said[:3]] == [[True, False]] * 3
    assert "unread" in said[0][0] and [fix.worked for fix in node.fixes()] == [3]


def test_learn_does_not_count_again_a_call_that_the_hook_got_no_id_for(node, tmp_path):
    send(node, "gemini", from_gemini(BROKEN, REFUSAL, 2))
    send(node, "gemini", from_gemini(MENDED, "built", 0))
    (tmp_path / "chat").write_text(text_of(gemini()))
    assert node.learn([tmp_path / "chat"]).calls == 2
    assert [(fix.seen, fix.worked) for fix in node.fixes(include_all=True)] == [(1, 1)]


@pytest.mark.parametrize("host", ["opencode", "hermes"])
def test_a_host_that_cannot_hold_a_turn_is_offered_a_fix_as_it_works(node, host):
    Agent(node).fixes()
    send(node, host, from_plugin(BROKEN, REFUSAL, 2))
    assert "worth sharing" in send(node, host, from_plugin(MENDED, "", 0))
    assert send(node, host, from_plugin(MENDED, "", 0)) == ""


def test_a_cut_output_is_judged_by_its_end_or_not_at_all(node, tmp_path):
    lesson, saved = node.add(TITLE, BODY).lesson, tmp_path / "output.txt"
    event = success("python app.py 2>&1 | tee log", "ok\n" * 10_000)
    event["tool_response"]["persistedOutputPath"] = str(saved)
    assert parse("claude", event) is None
    saved.write_text("ok\n" * 100_000 + ERROR)
    assert lesson.id[:8] in send(node, "claude", event)


def test_a_commands_output_cannot_name_just_any_file_as_its_rest(tmp_path):
    (tmp_path / "private").write_text("not for the hook")
    output = f"Output too large to read at once. Saved to: {tmp_path / 'private'}\n"
    assert parse("copilot", from_copilot("cat page", output, 1)).output == output


@pytest.mark.parametrize("items", [as_text, as_process])
@pytest.mark.parametrize("code", [0, 2])
def test_an_earlier_codex_has_the_status_in_its_transcript(tmp_path, items, code):
    lines = [{"type": "response_item", "payload": item} for item in items("c1", "make", "", code)]
    (tmp_path / "rollout").write_text(text_of(lines))
    event = success("make", tool_use_id="c1", transcript_path=str(tmp_path / "rollout"))
    assert parse("codex", event | {"tool_response": ""}).failed is bool(code)


def test_cursor_may_send_two_byte_order_marks():
    event = {"hook_event_name": "postToolUseFailure", "error_message": ERROR, "tool_name": "Shell"}
    assert parse_event("cursor", f"\ufeff\ufeff{json.dumps(event)}".encode()).output == ERROR
