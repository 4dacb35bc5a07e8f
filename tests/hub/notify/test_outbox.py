import pytest

from misakanet.config import Config
from misakanet.hub import feed
from misakanet.hub.context import Context
from misakanet.hub.feed import Feed
from misakanet.hub.notify.channels import build_channels
from misakanet.hub.store import Store
from tests.services.feishu import MESSAGES, text_of
from tests.support import wait_for


@pytest.fixture
def opened(tmp_path):
    contexts = []

    def open_(**settings):
        config = Config.from_mapping(settings)
        context = Context(tmp_path / "hub", config, build_channels(config))
        contexts.append(context)
        context.open_channels(lambda: True, context.fall_back)
        return context

    yield open_
    for context in contexts:
        context.close_channels()


def say(context, title):
    context.notify(title, lambda words: title, "body")


@pytest.mark.slow
def test_a_message_survives_a_restart_and_is_sent_once(opened, webhook):
    notifiers = [{"type": "webhook", "url": webhook.url}]
    webhook.fail("POST", "/", 503, times=1000)
    first = opened(notifiers=notifiers)
    say(first, "one")
    wait_for(lambda: len(webhook.requests) >= 2)
    assert "503" in first.senders["webhook"].problem
    first.close_channels()
    webhook.mend()

    second = opened(notifiers=notifiers)
    say(second, "one")
    say(second, "two")

    wait_for(lambda: not second.outbox.waiting("webhook"))
    assert sorted(webhook.titles()) == ["one", "two"]


def test_a_rate_limit_holds_back_new_messages_too_but_no_other_channel(opened, webhook, capsys):
    webhook.fail("POST", "/", 429, headers={"Retry-After": "3000"})
    context = opened(notifiers=[{"type": "webhook", "url": webhook.url}])
    say(context, "one")
    wait_for(lambda: context.senders["webhook"].paused_for > 2000)

    say(context, "two")

    wait_for(lambda: not context.outbox.waiting("console"))
    assert "two" in capsys.readouterr().out
    assert (len(webhook.requests), context.outbox.waiting("webhook")) == (1, 2)


def test_a_message_that_is_refused_for_good_blocks_no_other(opened, webhook):
    webhook.fail("POST", "/", 400)
    context = opened(notifiers=[{"type": "webhook", "url": webhook.url}])
    say(context, "one")
    say(context, "two")

    wait_for(lambda: not context.outbox.waiting("webhook"))
    assert webhook.titles() == ["two"]


def test_feishus_webhook_is_used_only_when_the_app_fails(opened, feishu):
    context = opened(feishu=feishu.app_config() | feishu.hook_config())
    say(context, "one")
    wait_for(lambda: feishu.showing("one"))

    feishu.fail("POST", MESSAGES, 400, {"code": 230002}, times=1000)
    say(context, "two")

    wait_for(lambda: feishu.hooked)
    feishu.mend()
    wait_for(lambda: not context.senders["feishu"].down)
    say(context, "three")
    wait_for(lambda: feishu.showing("three"))
    assert [text_of(card) for card in feishu.hooked] == ["two\nbody"]


def test_feed_ids_rise_across_a_restart_and_old_entries_drop_out(tmp_path, monkeypatch):
    monkeypatch.setattr(feed, "KEPT", 3)
    before = Feed(Store(tmp_path / "hub.db")).extend([("sync", {"n": n}) for n in range(3)])

    again = Feed(Store(tmp_path / "hub.db"))
    last = again.append("feedback", {"n": 3})

    assert again.since(0) == [*before[1:], last]
    assert again.since(before[-1].id) == [last]
    assert again.since(10**30) == again.since(last.id) == []


def test_a_damaged_store_is_set_aside(tmp_path):
    (tmp_path / "hub.db").write_text("not a database" * 100)
    store = Store(tmp_path / "hub.db")
    store.remember("a", 1)
    assert store.recall("a", 0) == 1
    assert (tmp_path / "hub.damaged").read_text().startswith("not a database")
