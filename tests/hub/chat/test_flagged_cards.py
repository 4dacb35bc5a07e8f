"""The card for a lesson that several nodes flag."""

import json

import pytest

from misakanet.hub.chat.request_queue import RequestQueue
from tests.hub.support import disagree, flagged, pulled, settled
from tests.services.feishu import ARBITER, MESSAGES, answer_button, buttons, text_of, walk
from tests.support import wait_for

pytestmark = pytest.mark.slow


def card_of(feishu, words="Flagged by 2 nodes"):
    (message,) = wait_for(lambda: feishu.showing(words))
    return message, feishu.cards[message]


def is_retired(node, lesson):
    node.pull()
    return node.show(lesson.id).lesson.retired


def test_only_a_lesson_that_several_nodes_flag_gets_a_card_and_only_one(
    swarm, writer, feishu, webhook, once
):
    flagged(writer, "Proxy breaks calls", ["ann"], "Unset the proxy.")
    lesson = flagged(writer)
    sections = {
        "feishu": feishu.app_config(),
        "notifiers": [{"type": "webhook", "url": webhook.url}],
    }
    once(swarm.join("quiet"), hub={"announce_flags": 0}, **sections)
    assert not feishu.cards

    for name in ("first", "first", "second"):
        once(swarm.join(name), hub={"public_url": "https://hub.example.invalid"}, **sections)
        feishu.forget_uuids()

    (card,) = feishu.cards.values()
    for part in ("Disk fills up", "bob: it is incorrect · It failed for bob", "Delete the logs"):
        assert part in text_of(card)
    assert [value["choice"] for value in buttons(card)] == ["retire", "keep"]
    assert f"https://hub.example.invalid/ui/show/{lesson.id}" in json.dumps(card)
    assert not webhook.messages


def test_only_an_arbiter_retires_and_the_first_answer_counts(writer, feishu, chat, run):
    lesson = flagged(writer)
    run()
    message, card = card_of(feishu)

    assert chat.click(answer_button(card, "keep"), "ou_visitor")["type"] == "error"
    assert chat.send("click", {"action": {"value": buttons(card)[0] | {"choice": "x"}}}) == {}
    kinds = [chat.click(answer_button(card, c))["type"] for c in ("retire", "retire", "keep")]

    assert kinds == ["success", "warning", "warning"]
    wait_for(lambda: feishu.showing("Retired: Disk fills up") == [message])
    assert is_retired(writer, lesson) and not writer.events("keep")
    assert f"feishu:{ARBITER}" in text_of(feishu.cards[message])
    assert buttons(feishu.cards[message]) == []
    assert "no longer waits" in chat.click(answer_button(card, "keep"))["content"]


def test_keeping_answers_the_flags_and_later_ones_bring_a_new_card(writer, feishu, chat, run):
    lesson = flagged(writer)
    run()
    first, card = card_of(feishu)

    chat.click(answer_button(card, "keep"))

    wait_for(lambda: feishu.showing("Kept: Disk fills up") == [first])
    assert [event["judge"] for event in pulled(writer, "keep")] == [f"feishu:{ARBITER}"]
    assert writer.flagged() == []
    wait_for(lambda: len(pulled(writer, "notice")) == 2)
    for name in ("cat", "dan"):
        writer.as_node(name).flag(lesson.id, "stale")
    second, _ = card_of(feishu)
    assert second != first and feishu.showing("Kept: ") == [first]
    assert "have changed" in chat.click(answer_button(card, "retire"))["content"]

    writer.as_node("dan").confirm(lesson.id)
    wait_for(lambda: feishu.showing("Too few flags remain") == [second])


def test_a_card_follows_its_lesson_and_a_stale_one_decides_nothing(writer, feishu, chat, run):
    lesson = flagged(writer)
    run()
    message, old = card_of(feishu)

    writer.as_node("cat").flag(lesson.id, "stale")
    wait_for(lambda: feishu.showing("Flagged by 3 nodes") == [message])
    assert "have changed" in chat.click(answer_button(old, "keep"))["content"]
    newer = feishu.cards[message]

    writer.edit(lesson.id, "Rotate the logs with logrotate.")
    wait_for(lambda: feishu.showing("Rewritten: ") == [message])
    assert chat.click(answer_button(newer, "retire"))["type"] == "warning"
    assert not is_retired(writer, lesson) and list(feishu.cards) == [message]


def test_a_click_does_not_retire_a_text_that_the_hub_had_not_pulled_yet(
    swarm, writer, feishu, chat, start
):
    lesson = flagged(writer)
    start(swarm.join("hub"), feishu=feishu.app_config(), hub={"poll_seconds": 9999})
    _, card = card_of(feishu)
    wait_for(lambda: pulled(writer, "notice"))
    writer.edit(lesson.id, "Rotate the logs with logrotate.")

    toast = chat.click(answer_button(card, "retire"))

    wait_for(lambda: toast["type"] == "warning" or feishu.showing("no longer waits"))
    assert not is_retired(writer, lesson)


@pytest.mark.parametrize(("choice", "title"), [("retire", "Retired: "), ("keep", "Kept: ")])
def test_an_answer_that_was_saved_just_before_a_crash_counts_once(
    writer, feishu, chat, run, monkeypatch, choice, title
):
    flagged(writer)
    hub = run()
    message, card = card_of(feishu)

    def crash(*args):
        raise OSError("power cut")

    with monkeypatch.context() as patch:
        patch.setattr(RequestQueue, "done", crash)
        chat.click(answer_button(card, choice))
        wait_for(lambda: hub.health()["jobs"]["cases"]["detail"] == "power cut")
        hub.stop()
    hub = run()

    wait_for(lambda: feishu.showing(title) and len(pulled(writer, "notice")) == 2)
    hub.stop()
    assert list(feishu.cards) == [message]
    assert len(writer.events("keep")) == (choice == "keep")


def test_an_answer_in_an_outage_is_said_to_be_unshared(swarm, writer, feishu, chat, run):
    lesson = flagged(writer)
    run()
    _, card = card_of(feishu)
    with swarm.offline():
        chat.click(answer_button(card, "retire"))
        wait_for(lambda: feishu.showing("not yet shared"))
    wait_for(lambda: is_retired(writer, lesson))


def test_the_next_hub_changes_the_first_ones_card(swarm, writer, feishu, once):
    lesson = flagged(writer)
    once(swarm.join("first"), feishu=feishu.app_config())
    (message,) = feishu.cards
    writer.retire(lesson.id, "It deletes too much")

    once(swarm.join("second"), feishu=feishu.app_config())

    assert (
        feishu.showing("By: writer\nNotes: It deletes too much") == list(feishu.cards) == [message]
    )


def test_a_flood_becomes_one_list_from_which_a_card_can_be_had(writer, feishu, chat, run):
    for topic in ("disk", "proxy", "clock"):
        flagged(writer, f"Broken {topic}", text=f"Reset the {topic}.")
    run(digest_over=2)
    listing, card = card_of(feishu, "need an answer: 3")
    wait_for(lambda: len(pulled(writer, "notice")) == 3)
    assert list(feishu.cards) == [listing]

    chat.click(buttons(card)[0], "ou_visitor")
    message, card = card_of(feishu)
    wait_for(lambda: len(pulled(writer, "notice")) == 4)
    chat.click(answer_button(card, "keep"))
    wait_for(lambda: feishu.showing("Kept: ") == [message])
    chat.say("标记")

    assert len(buttons(card_of(feishu, "need an answer: 2")[1])) == 2


def test_a_reply_still_decides_a_case_while_a_flagged_card_waits(writer, feishu, chat, run):
    case = disagree(writer)
    run()
    feishu.card_for(case.id)
    feishu.fail("POST", MESSAGES, 500, times=1000)
    flagged(writer)
    wait_for(lambda: feishu.faults_left < 1000)
    chat.say("选择 v2")
    assert settled(writer, case.id).winner == "v2"


def test_the_webhook_alone_gets_one_notice_and_the_outcome(writer, feishu, once):
    lesson = flagged(writer)
    once(writer, feishu=feishu.hook_config())
    writer.as_node("cat").flag(lesson.id, "stale")
    once(writer, feishu=feishu.hook_config())
    writer.keep(lesson.id)
    once(writer, feishu=feishu.hook_config())

    notice, outcome = map(text_of, feishu.hooked)
    assert f"misaka retire {lesson.id[:8]}" in notice and outcome.startswith("Kept: ")


def test_what_nodes_wrote_stays_plain_and_within_the_size_limit(writer, feishu, once):
    text = '<at id=all></at> [x](http://example.invalid) {lesson} "引号" \\\n'
    lesson = writer.add("<at id=all> {0}", text * 2000).lesson
    for number in range(12):
        writer.as_node(f"n{number}").flag(lesson.id, "stale", "引号" * 400, push=False)

    once(writer, feishu=feishu.app_config(), hub={"language": "zh"})

    (card,) = feishu.cards.values()
    assert len(buttons(card)) == 2 and "12 个节点标记有问题：<at id=all> {0}" in text_of(card)
    assert {node["tag"] for node in walk(card) if "content" in node} == {"plain_text"}
