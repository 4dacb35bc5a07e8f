"""From a conflict to a changed search, through the real SDK."""

import json

import pytest

from misakanet.sync import feishu_ws_client
from tests.gitea import free_port
from tests.hub.support import OFF, ON, disagree, flagged, label_of, pulled, settled
from tests.services.feishu import (
    APP_SECRET,
    ARBITER,
    MESSAGES,
    answer_button,
    button,
    buttons,
    text_of,
)
from tests.support import wait_for

pytestmark = pytest.mark.slow


def test_a_click_changes_another_nodes_search_despite_faults(swarm, feishu, start, monkeypatch):
    monkeypatch.setattr(feishu_ws_client, "PATIENCE_SECONDS", 6)
    ann, bob, reader = swarm.join("ann"), swarm.join("bob"), swarm.join("reader")
    hub = start(swarm.join("hub"), feishu=feishu.app_config(), hub={"language": "zh"})
    feishu.fail("POST", MESSAGES, 429, {"code": 99991400}, {"x-ogw-ratelimit-reset": "1"})
    with swarm.offline():
        ann.add("Pool connections reset", ON)
        bob.add("Pool connections reset", OFF)
    ann.sync()
    bob.sync()
    (case,) = bob.cases()

    message = feishu.card_for(case.id)
    card = feishu.cards[message]
    for part in ("待裁决：Pool connections reset", "作者 ann", "置信度 0.40", ON, f"+{OFF}"[1:]):
        assert part in text_of(card)
    wait_for(lambda: hub.health()["channels"]["feishu"]["state"] == "ok", 240)

    feishu.drop_sockets()
    wait_for(lambda: feishu.connections >= 2 and feishu.sockets, 240)
    before = feishu.connections
    # After this refusal the SDK waits forever, with no connection.
    feishu.fail("POST", "/endpoint", 200, {"code": 1000040350, "msg": "too many connections"})
    feishu.drop_sockets()
    wait_for(lambda: hub.health()["channels"]["feishu"]["state"] == "failing")
    assert "socket-ticket" not in json.dumps(hub.health())
    wait_for(lambda: feishu.connections > before and feishu.sockets, 240)
    feishu.expire_tokens()

    toast = feishu.click(message, button(card, label_of(case, "bob")))

    assert toast["type"] == "success"
    assert settled(reader, case.id).judge == f"feishu:{ARBITER}"
    assert [hit.lesson.source for hit in reader.search("turn keepalive on").hits] == ["bob"]
    wait_for(lambda: feishu.showing("已裁决") == [message])
    assert buttons(feishu.cards[message]) == []
    assert (len(feishu.cards), len(feishu.tokens), feishu.faults_left) == (1, 2, 0)


def test_the_standby_settles_the_next_case_after_a_kill(swarm, feishu, webhook, launch):
    """Both hubs share one home and one port, as two on one machine would."""
    writer = swarm.join("writer")
    first = disagree(writer)
    sections = {
        "hub": {"lease_seconds": 8, "port": free_port()},
        "feishu": feishu.app_config(),
        "notifiers": [{"type": "webhook", "url": webhook.url}],
    }
    active = launch(swarm.join("hub-a"), **sections).says("Listening on")
    old_card = feishu.card_for(first.id)
    standby = launch(swarm.join("hub-b"), **sections).says("On standby")
    wait_for(lambda: len(pulled(writer, "announce")) == 3 and feishu.sockets, 240)
    assert feishu.connections == 1 and "Listening" not in standby.log
    feishu.forget_uuids()

    active.kill()
    wait_for(lambda: not feishu.sockets or feishu.connections == 2)
    second = disagree(writer, "Build cache is stale", "Clear the cache.", "Keep the cache warm.")

    standby.says("Active.").says("Listening on")
    feishu.say("选择 v2", parent=feishu.card_for(second.id))
    assert settled(writer, second.id).winner == "v2"
    feishu.click(old_card, button(feishu.cards[old_card], "both"))
    assert settled(writer, first.id).outcome == "both"

    wait_for(lambda: len(feishu.showing("Settled: ")) == 2 and len(webhook.messages) == 4)
    assert standby.stop() == 0
    assert sorted(webhook.titles()) == [
        f"{state}: {title}"
        for state in ("Needs a verdict", "Settled")
        for title in ("Build cache is stale", "Pool connections reset")
    ]
    assert feishu.showing("Pool connections reset") == [old_card]
    assert APP_SECRET not in active.log + standby.log
    wait_for(lambda: not feishu.sockets)


def test_a_click_retires_a_flagged_lesson_for_every_node(swarm, feishu, start):
    writer = swarm.join("writer")
    flagged(writer)
    start(swarm.join("hub"), feishu=feishu.app_config())
    (message,) = wait_for(lambda: feishu.showing("Flagged by 2 nodes"))
    assert writer.search("disk fills up").hits

    assert (
        feishu.click(message, answer_button(feishu.cards[message], "retire"))["type"] == "success"
    )

    wait_for(lambda: writer.pull() and not writer.search("disk fills up").hits)
