"""Whatever a host sends, the hook gives a pointer or nothing."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from misakanet.agents.hook import session_start
from misakanet.agents.hook.events import parse_event, render_reply
from misakanet.agents.hook.serve import respond
from misakanet.agents.hosts import HOSTS
from tests.agents.hosts.test_events import SENDERS
from tests.agents.support import BODY, BROKEN, ERROR, MENDED, REFUSAL, TITLE, failure, success
from tests.fuzz.strategies import mutated
from tests.fuzz.support import TRIED, UNSAFE, examples

texts = st.text(st.characters(), max_size=30) | st.sampled_from(
    [ERROR, "a | b; 'c", "\ud800", "\0"]
)
_INNER = ("command", "stdout", "exitCode", "llmContent", "text_result_for_llm", "file_path")
junk = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_INNER), inner, max_size=2)
    ),
    max_leaves=4,
)
fields = st.sampled_from(
    [
        *failure(),
        *("tool_response", "tool_result", "tool_output", "transcript_path", "tool_use_id", "cwd"),
        *("agent_id", "source", "stop_hook_active", "workspace_roots", "toolArgs", "timestamp"),
    ]
)


def from_cursor(command, output, code):
    result = {"error_message": output} if code else {"tool_output": json.dumps({"output": output})}
    name = "postToolUse" + "Failure" * bool(code)
    call = {"tool_name": "Shell", "tool_input": {"command": command}}
    return {"hook_event_name": name, "conversation_id": "s"} | call | result


def from_claude(command, output, code):
    return failure(command, output) if code else success(command, output)


CALLS = [
    ("python app.py", ERROR, 1),
    ("a | b", ERROR, 0),
    (BROKEN, REFUSAL, 2),
    (MENDED, "built", 0),
    ("misaka show 3f9a1c2e", "", 0),
]
_SENDERS = [*SENDERS, ("cursor", from_cursor), ("claude", from_claude)]
EVENTS = [
    *((host, make(*call)) for host, make in _SENDERS for call in CALLS),
    *(
        (host, {"hook_event_name": name, "session_id": "s"})
        for host in HOSTS
        for name in (*HOSTS[host].hook_events, "SessionStart", "Stop")
    ),
    ("claude", success(tool_name="Edit", tool_input={"file_path": ".env"})),
    ("codex", success("*** Begin Patch\n*** Update File: .env\n", tool_name="apply_patch")),
]


@pytest.mark.slow
def test_no_event_trips_the_hook_even_without_its_safety_net(node, monkeypatch):
    assert {host for host, _ in _SENDERS} == set(HOSTS)
    monkeypatch.setattr(session_start, "_pull_in_background", lambda *args: None)
    node.as_node("peer").add(TITLE, BODY)
    replies = set()

    @examples(300)
    @given(
        st.data(),
        st.sampled_from(EVENTS),
        st.none() | st.sampled_from(list(HOSTS)),
        st.dictionaries(fields, junk, max_size=2),
    )
    def send(data, sent, other_host, changes):
        TRIED["Hook events, from eight hosts"] += 1
        host, event = other_host or sent[0], data.draw(st.just(sent[1]) | mutated(sent[1]))
        parsed = parse_event(host, json.dumps(event | changes).encode())
        text = respond(parsed, lambda: node, host) if parsed else ""
        assert text == "" or text.startswith("misaka: ") or parsed.starts_session
        assert not UNSAFE.search(text)
        assert not text or json.loads(render_reply(host, parsed, text))
        replies.add(text)

    send()
    assert any(TITLE in reply for reply in replies)
