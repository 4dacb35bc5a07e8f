"""The weekly digest: what it says, when it is due, and that each channel gets it once."""

from datetime import UTC, datetime, timedelta

import pytest

from misakanet.config import Config
from misakanet.errors import InvalidInput
from misakanet.hub.notify.weekly_digest import last_due
from tests.hub.support import disagree, flagged, pulled, service_on
from tests.services.feishu import MESSAGES, text_of
from tests.support import wait_for

NOW = datetime.now(UTC)


@pytest.fixture
def sections(webhook):
    notifiers = [{"type": "webhook", "name": "ops", "url": webhook.url}]
    return {"notifiers": notifiers, "weekly_digest": {"channels": ["ops"]}}


@pytest.fixture
def run_at(settings, sections):
    def run(node, days=0, **more):
        service = service_on(node, settings(**sections | more))
        service.hub.node.clock = lambda: NOW + timedelta(days=days)
        return service.run_once()

    return run


def digests(webhook):
    return [each for each in webhook.messages if each["title"].startswith("Weekly digest")]


@pytest.mark.parametrize(
    ("now", "due"),
    [
        ("2027-01-01 16:59", "2026-12-25 17:00"),
        ("2027-01-01 17:00", "2027-01-01 17:00"),
        ("2027-01-07 23:00", "2027-01-01 17:00"),
    ],
)
def test_it_falls_due_at_the_chosen_local_hour(now, due):
    local = datetime.fromisoformat(now).astimezone()
    assert last_due(Config(), local.astimezone(UTC)) == datetime.fromisoformat(due)


@pytest.mark.slow
def test_any_channel_that_asks_gets_the_overview(swarm, feishu, webhook, run_at, capsys):
    writer = swarm.join("writer")
    disagree(writer)
    flagged(writer, "Disk fills up <!channel>")
    useful = writer.add("Proxy breaks localhost calls", "Set NO_PROXY.").lesson
    writer.as_node("cat").confirm(useful.id)

    health = run_at(
        swarm.join("hub"),
        feishu=feishu.app_config() | feishu.hook_config(),
        hub={"language": "zh", "public_url": "https://hub.example.invalid"},
        weekly_digest={"channels": ["console", "feishu", "ops"]},
    )

    assert health["jobs"]["digest"]["state"] == "ok"
    printed = capsys.readouterr().out.partition("Weekly digest of hermes-hub")[2]
    for part in (
        "Cases that need a verdict: 1\n    · Pool connections reset",
        "Flagged lessons: 1\n    · Disk fills up",
        "Lessons: 4 added, 1 reused by another node, 4 in all",
        "Proxy breaks localhost calls (fixed 0, reused 1)",
        "https://hub.example.invalid/ui",
    ):
        assert part in printed
    (message,) = feishu.showing("周报")
    assert "新增 4 条" in text_of(feishu.cards[message]) and not feishu.hooked
    assert "周报" in webhook.messages[-1]["title"]
    assert "<!channel>" not in webhook.messages[-1]["text"]


def test_none_is_sent_unless_a_channel_asks(node, webhook, run_at):
    assert "digest" not in run_at(node, weekly_digest={})["jobs"]
    assert not webhook.messages


@pytest.mark.slow
def test_one_goes_each_week_across_restarts_and_takeovers(swarm, webhook, run_at):
    first, second = swarm.join("first"), swarm.join("second")
    counts = []
    # The last hub's clock is a week behind, as for one further west just before the hour.
    turns = [
        (first, 0),
        (first, 0),
        (second, 0),
        (second, 7),
        (first, 7),
        (first, 28),
        (second, 21),
    ]
    for node, days in turns:
        run_at(node, days)
        counts.append(len(digests(webhook)))

    assert counts == [1, 1, 1, 2, 2, 3, 3]
    assert "Nothing needs a person." in webhook.messages[0]["body"]


@pytest.mark.slow
def test_one_that_a_hub_could_not_send_goes_once_from_the_next(swarm, webhook, run_at):
    first = swarm.join("first")
    webhook.fail("POST", "/", 503, times=1000)
    assert run_at(first)["channels"]["ops"]["waiting"] == 1
    webhook.mend()

    run_at(swarm.join("second"))
    assert run_at(first)["channels"]["ops"]["waiting"] == 0

    assert len(digests(webhook)) == 1


@pytest.mark.slow
def test_a_standby_sends_none_and_nor_does_a_hub_that_is_cut_off(swarm, webhook, start, sections):
    reader, quick = swarm.join("reader"), {"lease_seconds": 3000}
    active = start(swarm.join("first"), hub=quick, **sections)
    wait_for(lambda: pulled(reader, "notice"))
    standby = start(swarm.join("second"), hub=quick, **sections)

    with swarm.offline():
        active.hub.node.clock = standby.hub.node.clock = lambda: NOW + timedelta(days=7)
        wait_for(lambda: "waits until the remote" in active.health()["jobs"]["digest"]["detail"])
        assert active.active and len(digests(webhook)) == 1

    wait_for(lambda: len(pulled(reader, "notice")) == 2)
    assert len(digests(webhook)) == 2


def test_the_webhook_stands_in_for_feishus_app(node, feishu, run_at):
    more = {"feishu": feishu.app_config() | feishu.hook_config()}
    feishu.fail("POST", MESSAGES, 429, {"code": 99991403})

    for _ in range(2):
        run_at(node, weekly_digest={"channels": ["feishu"]}, **more)

    assert (len(feishu.hooked), len(feishu.cards)) == (1, 0)


def test_a_wrong_channel_is_named_and_stops_no_other(node, webhook, run_at):
    health = run_at(node, weekly_digest={"channels": ["slack", "ops"]})
    assert (
        "names slack, but this hub's channels are: console, ops"
        in health["jobs"]["digest"]["detail"]
    )
    assert len(digests(webhook)) == 1


@pytest.mark.parametrize("wrong", [{"hour": 24}, {"day": "someday"}])
def test_a_time_that_does_not_exist_is_refused(node, run_at, wrong):
    with pytest.raises(InvalidInput, match=f"weekly_digest.{next(iter(wrong))}"):
        run_at(node, weekly_digest=wrong)
