import json
from contextlib import contextmanager

import httpx
import pytest

from tests.master.running import disagree, running


@contextmanager
def following(hub, token, **headers):
    headers["Authorization"] = f"Bearer {token}"
    with httpx.stream("GET", f"{hub.url}/events", headers=headers, timeout=60) as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        yield events_in(response.iter_lines())


def events_in(lines):
    fields, quiet = {}, 0
    for line in lines:
        name, _, value = line.partition(": ")
        quiet += line.startswith(":")
        assert quiet < 4, "gave up waiting"
        if name:
            fields[name] = value
        elif fields:
            if "data" in fields:
                yield fields | {"data": json.loads(fields["data"])}
            fields = {}


def first(events, kind):
    return next(event for event in events if event["event"] == kind)


@pytest.mark.slow
def test_a_stream_resumes_after_the_last_event_that_was_seen(swarm, hub):
    token = hub.token("watcher")
    with following(hub, token) as events:
        _, case = disagree(swarm, hub)
        opened = first(events, "case.opened")
    assert case.id in json.dumps(opened["data"])
    hub.post("/arbitration/resolve", hub.token(), case_id=case.id, winner_id="v1")
    with following(hub, token, **{"Last-Event-ID": opened["id"]}) as events:
        resumed = next(event for event in events if event["event"].startswith("case."))
    assert resumed["event"] == "case.resolved" and int(resumed["id"]) > int(opened["id"])


def test_a_new_stream_skips_the_past_and_keeps_text_as_data(hub):
    hub.service.feed.append("feedback", {"text": "old"})
    with following(hub, hub.token()) as events:
        hub.service.feed.append("feedback", {"text": "a\n\nevent: forged\u2028"})
        assert first(events, "feedback")["data"] == {"text": "a\n\nevent: forged\u2028"}


def test_a_stream_ends_when_its_token_is_revoked(hub):
    token = hub.token()
    with following(hub, token) as events:
        hub.tokens.revoke(token, by="test")
        hub.service.feed.append("feedback", {"text": "private"})
        assert "feedback" not in [event["event"] for event in events]


def test_shutdown_ends_an_open_stream_cleanly(swarm):
    with httpx.Client(timeout=60) as client:
        with running(swarm.join("hub")) as hub:
            headers = {"Authorization": f"Bearer {hub.token()}"}
            response = client.send(
                httpx.Request("GET", f"{hub.url}/events", headers=headers), stream=True
            )
        # A stream that was cut, not ended, would raise here.
        assert response.read().startswith(b"retry:")
