"""Cards and verdicts."""

import json

import pytest

from misakanet.hub.chat.commands import Command, parse_command
from tests.hub.support import OFF, ON, disagree, pulled, settled
from tests.services.feishu import (
    MESSAGES,
    button,
    buttons,
    click_event,
    text_of,
    walk,
)
from tests.support import wait_for

OTHER = ("Build cache is stale", "Clear the cache.", "Keep the cache warm.")


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("@_user_1 选择 v1", Command("choose", "", "v1")),
        ("保留Ｖ２。", Command("choose", "", "v2")),
        ("选择 v2 ARB-12ab：已在生产验证", Command("choose", "ARB-12ab", "v2", "已在生产验证")),
        ("ARB-12ab Keep both @_user_1", Command("choose", "ARB-12ab", "both")),
        ("都不对", Command("choose", "", "neither")),
        ("show arb-12", Command("show", "arb-12")),
        ("选择 v1 还是 v2？", Command("help")),
        ("选择 v1?", Command("help")),
        ("选择 v1 ARB-1 ARB-2", Command("help")),
        ("不要选择 v1", None),
        ("lunch?", None),
    ],
)
def test_only_a_whole_command_is_a_verdict(text, command):
    assert parse_command(text) == command


@pytest.mark.slow
def test_only_an_arbiter_decides_and_others_get_the_id_to_add(writer, feishu, chat, run):
    case = disagree(writer)
    run()
    value = button(feishu.cards[feishu.card_for(case.id)], "v1")

    toasts = [chat.click(value, "ou_visitor") for _ in range(3)]
    chat.say("选择 v1", user="ou_other")
    chat.say("选择 v1", sender="app")

    assert {toast["type"] for toast in toasts} == {"error"}
    wait_for(lambda: feishu.showing("ou_other to be added to feishu.arbiters"))
    assert len(feishu.showing("ou_visitor")) == 1
    assert chat.click(value | {"winner_id": "v2"})["type"] == "success"
    assert settled(writer, case.id).winner == "v2"


@pytest.mark.slow
def test_double_clicks_and_repeated_messages_make_one_verdict(writer, feishu, chat, run):
    case = disagree(writer)
    run()
    card = feishu.cards[feishu.card_for(case.id)]

    kinds = [chat.click(button(card, choice))["type"] for choice in ("v1", "v1", "v2")]
    assert kinds == ["success", "warning", "warning"]
    wait_for(lambda: feishu.showing("Settled: "))
    assert "already settled: Choose v1" in chat.click(button(card, "v2"))["content"]

    second = disagree(writer, *OTHER)
    feishu.card_for(second.id)
    chat.say("选择 v2: it worked in CI", id="om_twice")
    assert settled(writer, second.id).notes == "it worked in CI"
    third = disagree(writer, "Queue drains slowly", "Add workers.", "Batch the acks.")
    feishu.card_for(third.id)
    chat.say("选择 v2: it worked in CI", id="om_twice")
    chat.say("都不对")

    assert settled(writer, third.id).outcome == "neither"
    assert len(writer.events("verdict")) == 3


@pytest.mark.slow
def test_a_bare_reply_with_several_cases_open_is_asked_which(writer, feishu, chat, run):
    first, second = disagree(writer), disagree(writer, *OTHER)
    run()
    feishu.card_for(first.id)
    card = feishu.card_for(second.id)
    wait_for(lambda: len(pulled(writer, "announce")) == 4)

    chat.say("选择 v1")
    (asked,) = wait_for(lambda: feishu.showing("name the case"))
    assert first.id in text_of(feishu.cards[asked]) and second.id in text_of(feishu.cards[asked])
    chat.say("选择 v9", parent=card)
    wait_for(lambda: feishu.showing("are: v1, v2, both"))

    chat.say("选择 v2", parent=card)
    chat.say(f"保留 v2 {first.id}")
    assert [settled(writer, case.id).winner for case in (first, second)] == ["v2", "v2"]


@pytest.mark.slow
def test_a_card_follows_its_case_and_a_stale_one_cannot_decide(writer, feishu, chat, run):
    case = disagree(writer)
    run()
    message = feishu.card_for(case.id)
    old = button(feishu.cards[message], "v1")

    writer.as_node("cat").add(case.subject, "Recycle connections every minute.")
    wait_for(lambda: feishu.showing("v3 · by cat") == [message])
    assert "have changed" in chat.click(old)["content"]

    writer.resolve(case.id, "v3", "seen in the logs")
    wait_for(lambda: feishu.showing("Choose v3\nJudge: writer\nNotes: seen in the logs"))
    writer.reopen(case.id)
    assert feishu.card_for(case.id) == message

    for version in case.versions:
        writer.retire(version.id)
    wait_for(lambda: feishu.showing("Closed: ") == [message])
    assert "No such case" in chat.click(old)["content"]
    assert list(feishu.cards) == [message]


@pytest.mark.slow
def test_a_click_that_loses_to_a_verdict_elsewhere_is_not_written(
    swarm, writer, feishu, chat, start
):
    case = disagree(writer)
    start(swarm.join("hub"), feishu=feishu.app_config(), hub={"poll_seconds": 9999})
    card = feishu.cards[feishu.card_for(case.id)]
    wait_for(lambda: len(pulled(writer, "announce")) == 2)
    writer.resolve(case.id, "v1")

    toast = chat.click(button(card, "v2"))

    wait_for(lambda: "already" in toast["content"] or feishu.showing("already settled"))
    assert [event["winner"] for event in pulled(writer, "verdict")] == ["v1"]


@pytest.mark.slow
def test_the_originals_button_value_works_and_a_broken_one_harms_nothing(writer, chat, run):
    case = disagree(writer)
    run()
    for value in (None, "text", {"action": ["x"]}, {"action": "other"}):
        assert chat.send("click", click_event("om_0", value)) == {}
    for more in ({}, {"case_id": {"a": 1}}, {"case_id": case.id, "winner_id": 7}):
        assert chat.click({"action": "arbitrate"} | more)["type"] == "warning"
    chat.send("message", {"message": {"content": "[", "message_id": "om_x"}})

    chat.click({"action": "arbitrate", "case_id": case.id, "winner_id": case.versions[1].id})

    assert settled(writer, case.id).winner == "v2"


@pytest.mark.slow
def test_a_click_is_answered_while_the_worker_is_busy_and_survives_a_restart(
    writer, feishu, chat, run, monkeypatch
):
    case = disagree(writer)
    hub = run()
    card = feishu.cards[feishu.card_for(case.id)]

    def broken(*args, **options):
        raise OSError("disk full")

    monkeypatch.setattr(hub.hub.node, "resolve", broken)
    wait_for(lambda: chat.handle)
    # On the worker itself: an answer that needed the worker would never come.
    assert hub.submit(lambda: chat.click(button(card, "v2"))).result(60)["type"] == "success"
    wait_for(lambda: hub.health()["jobs"]["cases"]["detail"] == "disk full")
    hub.stop()
    assert not pulled(writer, "verdict")

    run()

    assert settled(writer, case.id).winner == "v2"


@pytest.mark.slow
def test_a_verdict_that_cannot_be_pushed_is_said_to_be_unshared(swarm, writer, feishu, chat, run):
    case = disagree(writer)
    run()
    card = feishu.cards[feishu.card_for(case.id)]
    with swarm.offline():
        chat.click(button(card, "v1"))
        wait_for(lambda: feishu.showing("not yet shared"))
    assert settled(writer, case.id).winner == "v1"


@pytest.mark.slow
def test_lesson_text_stays_plain_and_within_the_size_limit(writer, feishu, once):
    text = '<at id=all></at> [x](http://example.invalid) {case} \u202e "引号" \\\n' * 2000
    for number in range(14):
        writer.as_node(f"n{number}").add("<at id=all> {0}", f"{number} {text}", push=False)
    (case,) = writer.cases()

    once(writer, feishu=feishu.app_config(), hub={"public_url": "https://hub.example.invalid"})

    (card,) = feishu.cards.values()
    assert len(buttons(card)) == 13 and "and 4 more" in text_of(card)
    assert {node["tag"] for node in walk(card) if "content" in node} == {"plain_text"}
    assert "<at id=all></at> [x]" in text_of(card) and "\u202e" not in text_of(card)
    assert f"https://hub.example.invalid/ui/cases/{case.id}" in json.dumps(card)


def test_a_card_shows_the_versions_their_difference_and_each_verdict(writer, feishu, once):
    disagree(writer)
    once(writer, feishu=feishu.app_config())

    (card,) = feishu.cards.values()
    lines = text_of(card).splitlines()
    assert {ON, OFF} == {line[1:] for line in lines if line[:5] in ("-Turn", "+Turn")}
    assert [b["winner_id"] for b in buttons(card)] == ["v1", "v2", "both", "duplicate", "neither"]


@pytest.mark.slow
def test_a_flood_becomes_a_digest_from_which_a_card_can_be_had(writer, feishu, chat, run):
    for topic in ("disk", "proxy", "clock", "locale"):
        disagree(writer, f"Broken {topic}", f"Reset the {topic}.", f"Never touch {topic}", False)
    writer.sync()
    run(digest_over=3)
    (digest,) = wait_for(lambda: feishu.showing("4 cases need a verdict"))
    wait_for(lambda: len(pulled(writer, "announce")) == 8)
    assert list(feishu.cards) == [digest]

    value = buttons(feishu.cards[digest])[0]
    chat.click(value, "ou_visitor")
    message = feishu.card_for(value["case_id"])
    wait_for(lambda: len(pulled(writer, "announce")) == 9)
    chat.click(button(feishu.cards[message], "v1"))

    wait_for(lambda: feishu.showing("Settled: ") == [message])
    assert list(feishu.cards) == [digest, message]


@pytest.mark.slow
def test_a_steady_stream_of_cases_becomes_digests_too(writer, feishu, once):
    for topic in ("disk", "proxy", "clock", "locale", "shell", "cache"):
        disagree(writer, f"Broken {topic}", f"Reset the {topic}.", f"Never touch {topic}", False)
        once(writer, feishu=feishu.app_config() | {"digest_over": 1})
    assert (len(feishu.showing("Needs a verdict")), len(feishu.cards)) == (4, 5)


@pytest.mark.slow
def test_the_webhook_stands_in_for_a_failing_app_and_the_card_follows(writer, feishu, once):
    case = disagree(writer)
    both = feishu.app_config() | feishu.hook_config()
    feishu.fail("POST", MESSAGES, 400, {"code": 230002}, times=1000)

    health = once(writer, feishu=both)

    assert "Add the bot to the group" in health["channels"]["feishu"]["detail"]
    (notice,) = feishu.hooked
    assert f"misaka resolve {case.id}" in text_of(notice)
    feishu.mend()
    once(writer, feishu=both)
    assert (len(feishu.hooked), len(feishu.cards)) == (1, 1)


@pytest.mark.slow
def test_a_card_that_was_sent_but_not_recorded_is_not_shown_twice(swarm, writer, feishu, once):
    disagree(writer)
    first, second = swarm.join("hub-a"), swarm.join("hub-b")
    with swarm.offline():
        once(first, feishu=feishu.app_config(), hub={"lease": False})
    once(second, feishu=feishu.app_config())
    once(first, feishu=feishu.app_config())
    assert len(feishu.cards) == 1


@pytest.mark.slow
def test_a_recalled_card_is_replaced_once(writer, feishu, once):
    case = disagree(writer)
    once(writer, feishu=feishu.app_config())
    feishu.cards.clear()
    writer.resolve(case.id, "v1")

    for _ in range(2):
        once(writer, feishu=feishu.app_config())

    assert feishu.showing("Settled: ") == list(feishu.cards) != []
    assert [request.method for request in feishu.requests].count("PATCH") == 1


@pytest.mark.slow
def test_a_message_that_an_old_hub_kept_is_dropped_if_another_sent_it(swarm, writer, webhook, once):
    disagree(writer)
    notifiers = [{"type": "webhook", "url": webhook.url}]
    webhook.fail("POST", "/", 503, times=1000)
    old = swarm.join("hub-a")
    assert once(old, notifiers=notifiers)["channels"]["webhook"]["waiting"] == 1
    webhook.mend()

    once(swarm.join("hub-b"), notifiers=notifiers)
    once(old, notifiers=notifiers)

    assert webhook.titles() == ["Needs a verdict: Pool connections reset"]
