"""What Feishu's documentation says that it refuses."""

import pytest

from tests.hub.support import ON, disagree
from tests.services.feishu import MESSAGES, buttons, text_of


@pytest.fixture
def writer(swarm):
    return swarm.join("writer")


@pytest.mark.slow
@pytest.mark.parametrize("contact", ["dev@example.com", "13800138000", "+1 415 555 0100"])
def test_a_card_with_a_contact_is_sent_and_updated_without_it(writer, feishu, once, contact):
    feishu.banned[contact] = 230028
    text = f"{ON} 请联系{contact}。 Port 5432, since 2026-01-31."
    case = disagree(writer, f"Ask {contact} first", text)

    assert once(writer, feishu=feishu.app_config())["channels"]["feishu"]["waiting"] == 0

    ((message, card),) = feishu.cards.items()
    assert "请联系***。 Port 5432, since 2026-01-31." in text_of(card) and len(buttons(card)) == 5
    writer.resolve(case.id, "v1")
    once(writer, feishu=feishu.app_config())
    assert feishu.showing("Settled: Ask *** first") == list(feishu.cards) == [message]


@pytest.mark.parametrize(
    ("banned", "title"),
    [("keepalive", "Needs a verdict: Pool"), ("Pool", "Feishu refused the text of a message")],
)
def test_sensitive_words_leave_a_notice_that_names_the_case(writer, feishu, once, banned, title):
    feishu.banned[banned] = 230022
    case = disagree(writer)

    for _ in range(2):
        once(writer, feishu=feishu.app_config())

    (card,) = feishu.cards.values()
    assert text_of(card).startswith(title) and f"misaka cases show {case.id}" in text_of(card)


def test_a_spent_quota_is_asked_once_and_the_webhook_stands_in(writer, feishu, once):
    case = disagree(writer)
    both = feishu.app_config() | feishu.hook_config()
    feishu.fail("POST", MESSAGES, 429, {"code": 99991403}, times=1000)

    health = once(writer, feishu=both)

    assert "quota for this month" in health["channels"]["feishu"]["detail"]
    assert feishu.faults_left == 999
    assert [case.id in text_of(card) for card in feishu.hooked] == [True]
    feishu.mend()
    once(writer, feishu=both)
    assert (len(feishu.hooked), len(feishu.cards)) == (1, 1)
