"""Whatever a host sends, the hook gives a pointer or nothing."""

import json

from hypothesis import given
from hypothesis import strategies as st

from misakanet.agents.hook.events import parse_event, render_reply
from misakanet.agents.hook.serve import respond
from misakanet.agents.hosts import HOSTS
from tests.agents.hosts.test_events import SENDERS
from tests.agents.support import BODY, ERROR, TITLE, failure, success
from tests.fuzz.support import TRIED, examples

texts = st.text(st.characters(), max_size=30) | st.sampled_from(
    [ERROR, "a | b; 'c", "\ud800", "\0"]
)
junk = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["command", "stdout", "exitCode", "llmContent", "text_result_for_llm"]),
            inner,
            max_size=2,
        )
    ),
    max_leaves=4,
)
fields = st.sampled_from(
    [*failure(), "tool_response", "tool_result", "tool_output", "transcript_path", "tool_use_id"]
)


def test_no_event_trips_the_hook_even_without_its_safety_net(node):
    node.as_node("peer").add(TITLE, BODY)
    replies = set()
    others = [make("python app.py", ERROR, 1) for _, make in SENDERS]

    @examples(300)
    @given(
        st.sampled_from(list(HOSTS)),
        st.sampled_from([failure(), success(), success("a | b", ERROR), *others]),
        st.dictionaries(fields, junk, max_size=3),
    )
    def send(host, event, changes):
        TRIED["hook events"] += 1
        parsed = parse_event(host, json.dumps(event | changes).encode())
        text = respond(parsed, lambda: node, host) if parsed else ""
        assert text == "" or text.startswith("misaka: ")
        assert not text or json.loads(render_reply(host, parsed, text))
        replies.add(text)

    send()
    assert any(TITLE in reply for reply in replies)
