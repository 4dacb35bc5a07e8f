"""Roles, jobs, the feed and reloading."""

import json

import pytest

from misakanet import Node
from misakanet.config import load_config
from misakanet.errors import InvalidInput
from misakanet.hub.service import Standby
from misakanet.storage.git.repo import Repo
from misakanet.sync.lease import REF, Lease, Terms
from tests.hub.support import disagree, label_of, pulled, service_on, settled
from tests.support import git, wait_for


def job(hub, name):
    return hub.health()["jobs"][name]


@pytest.mark.slow
def test_a_hub_with_no_remote_is_active_and_a_second_on_its_clone_waits(tmp_path, start, capsys):
    node = Node.init(tmp_path / "store", name="solo")
    case = disagree(node)
    first, second = start(node), start(node)

    assert (first.active, second.active) == (True, False)
    with pytest.raises(Standby, match="another hub is running on this clone"):
        second.submit(node.sync)
    wait_for(lambda: node.events("announce"))
    first.stop()
    wait_for(lambda: second.active and job(second, "decide")["state"] == "ok")
    assert capsys.readouterr().out.count(f"misaka resolve {case.id}") == 1


@pytest.mark.slow
def test_a_hub_waits_out_an_unreachable_remote(swarm, start):
    node = swarm.join("hub")
    with swarm.offline():
        hub = start(node, hub={"lease_seconds": 8})
        assert (hub.active, hub.health()["ok"]) == (False, False)
        with pytest.raises(Standby, match="cannot reach origin"):
            hub.trigger_sync()
    wait_for(lambda: hub.active and hub.health()["ok"])


@pytest.mark.slow
def test_a_clean_stop_hands_over_without_waiting_for_the_lease(swarm, start, once):
    first = start(swarm.join("a"), hub={"lease_seconds": 3000})
    first.stop()
    assert first.health()["role"] == "stopped"
    assert start(swarm.join("b"), hub={"lease_seconds": 8}).active
    assert once(swarm.join("c"))["role"] == "standby"


@pytest.mark.slow
def test_once_takes_over_from_a_dead_hub(swarm, once):
    Lease(Repo(swarm.join("dead").root), "origin", Terms("dead", "dead", 1), 60).step()
    assert once(swarm.join("hub"))["role"] == "active"


def test_a_deposed_hubs_push_is_fenced_out(swarm, start):
    hub = start(swarm.join("hub"), hub={"lease_seconds": 3000, "poll_seconds": 9999})
    wait_for(lambda: job(hub, "scan")["state"] == job(hub, "sync")["state"] == "ok")

    def write_after_a_takeover():
        git(swarm.remote, "update-ref", REF, "main")
        delivery = hub.hub.node.add("Written too late", "Some text.").delivery
        return delivery, swarm.remote_files()

    delivery, files = hub.submit(write_after_a_takeover).result()

    assert (delivery.state, delivery.reason) == ("queued", "another hub has taken over")
    assert not any("too-late" in path for path in files)
    assert not hub.active


def test_a_remote_without_atomic_pushes_still_works(swarm, once):
    node = swarm.join("hub")
    git(swarm.remote, "config", "receive.advertiseAtomic", "false")
    disagree(node, push=False)
    assert once(node)["ok"]
    assert len(swarm.join("reader").cases()) == 1


@pytest.mark.slow
def test_the_feed_tells_of_lessons_cases_feedback_and_syncs(swarm, start):
    writer = swarm.join("writer")
    hub = start(swarm.join("hub"))

    def seen(kind):
        return [entry.data for entry in hub.feed.since(0) if entry.type == kind]

    case = disagree(writer)
    wait_for(lambda: seen("case.opened"))
    writer.feedback("deploy", "success", "a release")
    hub.submit(lambda: hub.hub.node.resolve(case.id, "v1")).result()
    wait_for(lambda: seen("case.resolved") and seen("feedback") and seen("sync"))

    assert sorted(lesson["source"] for lesson in seen("lesson.arrived")) == ["ann", "bob"]
    assert [each["id"] for each in seen("case.opened") + seen("case.resolved")] == [case.id] * 2


@pytest.mark.slow
def test_the_hub_detects_and_decides_while_another_job_fails(swarm, github, start, tmp_path):
    writer = swarm.join("writer")
    problem = (
        "## Problem\nThe worker pool raises ConnectionResetError errno 104 after the load balancer "
        "idles out its sockets, and every queued upload job then fails until a restart.\n\n## Fix\n"
    )
    for name, fix in (("ann", "Turn keepalive on."), ("bob", "Turn keepalive off.")):
        header = json.dumps({"title": f"Worker pool connection reset, says {name}", "source": name})
        (writer.root / "lessons").mkdir(exist_ok=True)
        (writer.root / "lessons" / f"{name}.md").write_text(f"---\n{header}\n---\n{problem}{fix}\n")
    writer.sync()
    assert not writer.cases()

    hub = start(swarm.join("hub"), issues=github.config("wrong"), arbitration={"strategy": "votes"})

    (case,) = wait_for(lambda: writer.pull() and writer.cases())
    for voter in "xyz":
        writer.as_node(voter).confirm("lessons/bob.md")
    verdict = settled(writer, case.id)
    assert (verdict.judge, verdict.winner) == ("strategy:votes", label_of(verdict, "bob"))
    assert "401" in hub.health()["channels"]["issues"]["detail"]


def test_the_scheduled_sync_shares_a_hand_edit(swarm, start):
    node = swarm.join("hub")
    hub = start(node, sync={"interval_minutes": 0.01})
    wait_for(lambda: job(hub, "sync")["state"] == "ok")
    (node.root / "lessons").mkdir(exist_ok=True)
    (node.root / "lessons" / "typed.md").write_text("# Typed by hand\n\nText.\n")
    wait_for(lambda: "lessons/typed.md" in swarm.remote_files())
    assert hub.hub.get_status()["sync_scheduler"]["running"]


@pytest.mark.slow
def test_a_changed_config_is_applied_and_a_broken_one_is_not(
    swarm, start, settings, webhook, tmp_path
):
    file, node = tmp_path / "config.yaml", swarm.join("hub")
    file.write_text(json.dumps(settings()))
    hub = start(node, load_config(file))
    disagree(node)
    wait_for(lambda: pulled(node, "announce"))

    file.write_text(json.dumps(settings(notifiers=[{"type": "webhook", "url": webhook.url}])))
    wait_for(lambda: webhook.messages)

    for text, says in (("hub: [", "not valid YAML"), ("notifiers: [pigeon]", "needs a type")):
        file.write_text(text)
        wait_for(lambda says=says: says in job(hub, "config")["detail"])
    file.unlink()
    wait_for(lambda: "Cannot read" in job(hub, "config")["detail"])
    assert hub.health()["channels"]["webhook"]["state"] == "ok"

    file.write_text(json.dumps(settings(hub={"name": "renamed"})))
    wait_for(lambda: hub.config.text("hub.name") == "renamed" and hub.health()["ok"])
    assert "webhook" not in hub.health()["channels"]


@pytest.mark.parametrize(
    ("sections", "says"),
    [
        ({"hub": {"language": "fr"}}, "hub.language"),
        ({"feishu": {"app_id": "cli_x"}}, "misaka hub secret set feishu.app_secret"),
        ({"issues": {"repo": "../x"}}, "OWNER/NAME"),
        ({"arbitration": {"strategy": "dice"}}, "arbitration.strategy"),
    ],
)
def test_settings_that_a_hub_cannot_use_are_refused_at_the_start(
    tmp_path, settings, sections, says
):
    with pytest.raises(InvalidInput, match=says):
        service_on(Node(tmp_path, "hub"), settings(**sections))


@pytest.mark.parametrize("everywhere", [False, True])
def test_new_lessons_reach_other_channels_only_if_asked(swarm, webhook, once, capsys, everywhere):
    node, notifiers = swarm.join("hub"), [{"type": "webhook", "url": webhook.url}]
    swarm.join("writer").add("Proxy breaks localhost calls", "Set NO_PROXY.")

    once(node, hub={"announce_lessons": everywhere}, notifiers=notifiers)

    assert "Proxy breaks localhost calls (writer" in capsys.readouterr().out
    assert webhook.titles() == ["New lessons: 1"] * everywhere


def test_a_hub_is_active_on_a_host_that_takes_only_branches(swarm, once):
    node = swarm.join("hub")
    git(swarm.remote, "config", "receive.hideRefs", "refs/misaka")
    disagree(node, push=False)

    health = once(node)

    assert (health["role"], health["ok"]) == ("active", True)
    reader = swarm.join("reader")
    assert len(reader.events("announce")) == 1 and reader.sync().notes == ()
