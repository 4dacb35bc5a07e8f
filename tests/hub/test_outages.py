"""A hub whose remote refuses it, hangs, or can be reached only by another hub."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from misakanet.hub.deliveries import Deliveries
from misakanet.node import Delivery, SyncReport
from tests.hub.support import disagree, pulled
from tests.master.running import running
from tests.services.git_line import GitLine
from tests.support import git, wait_for

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="hands a socket to git daemon")

# No test lasts long enough for this timeout, so a write that waited for it would never return.
ENDLESS = {"sync.timeout_seconds": 3000, "hub.wait_seconds": 2, "hub.poll_seconds": 0.5}


@pytest.fixture
def serve(swarm):
    """Starts a hub with its web server, on a line of its own to the remote."""
    with ExitStack() as stack:

        def serve_(name, mode="up", active=True, **settings):
            node = swarm.join(name)
            line = GitLine(swarm, node)
            line.mode = mode
            stack.callback(line.close)
            hub = stack.enter_context(running(node, active, **settings))
            stack.callback(line.mend)
            return hub, line

        yield serve_


def post(hub, title):
    return hub.post("/lessons", hub.token("agent"), title=title, body=f"About {title}.")


def arrived(swarm):
    return sorted(path for path in swarm.remote_files() if path.startswith("lessons/general/"))


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["refusing", "hanging"])
@pytest.mark.parametrize("lease", [True, False], ids=["lease", "no lease"])
def test_writes_are_saved_and_queued_and_then_delivered(swarm, serve, mode, lease):
    hub, line = serve("hub", **ENDLESS | {"hub.lease": lease, "hub.lease_seconds": 6})
    line.mode = mode

    answers = [post(hub, "alpha")]
    wait_for(lambda: hub.service.active != lease)
    with ThreadPoolExecutor(3) as pool:
        answers += pool.map(lambda title: post(hub, title), ("beta", "gamma", "delta"))

    assert [answer["delivery"] for answer in answers] == ["queued"] * 4
    assert all(answer["reason"] for answer in answers)
    assert hub.get("/search", hub.token(), q="gamma")["results"]
    assert arrived(swarm) == []
    line.mend()
    wait_for(lambda: len(arrived(swarm)) == 4 and hub.service.active)
    wait_for(lambda: hub.service.health()["ok"])


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["refusing", "hanging"])
def test_a_hub_that_starts_in_an_outage_takes_writes(swarm, serve, mode):
    hub, line = serve("hub", mode, False, **ENDLESS | {"hub.lease_seconds": 6})

    assert (post(hub, "alpha")["delivery"], hub.service.active) == ("queued", False)

    line.mend()
    wait_for(lambda: arrived(swarm) and hub.service.active)


@pytest.mark.slow
def test_each_write_that_says_shared_is_on_the_remote(swarm, serve):
    hub, _ = serve("hub")

    def write(number):
        answer = post(hub, f"topic {'abcdefgh'[number] * 5}")
        return answer["delivery"], answer["path"] in swarm.remote_files()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(write, range(8))) == {("shared", True)}


@pytest.mark.slow
def test_a_push_that_is_refused_is_never_called_shared(swarm, serve):
    hub, _ = serve("hub", **{"hub.lease": False})
    hook = swarm.remote / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\necho closed for repairs; exit 1\n")
    hook.chmod(0o755)

    answer = post(hub, "alpha")

    assert answer["delivery"] == "queued" and "closed for repairs" in answer["reason"]


@pytest.mark.slow
def test_work_that_waits_for_review_is_no_outage_and_hides_none(swarm, serve):
    lead = swarm.join("lead")
    with (lead.root / "swarm.yaml").open("a") as file:
        file.write("review: true\n")
    git(lead.root, "commit", "-am", "Ask for review")
    git(lead.root, "push", "origin", "main")
    hub, line = serve("hub", **{"hub.poll_seconds": 0.2, "hub.lease": False})

    def poll():
        return hub.service.health()["jobs"]["poll"]

    assert post(hub, "alpha")["in_review"]
    for _ in range(2):  # The first may have begun before the write.
        before = poll()["last_run"]
        wait_for(lambda before=before: poll()["last_run"] != before)
    assert hub.service.health()["ok"]
    line.mode = "refusing"
    wait_for(lambda: poll()["state"] == "failing")


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["refusing", "hanging"])
def test_in_a_partition_both_sides_save_and_one_hub_is_active(swarm, serve, webhook, mode):
    settings = ENDLESS | {"hub.lease_seconds": 10}
    settings["notifiers"] = [{"type": "webhook", "url": webhook.url}]
    first, line = serve("first", **settings)
    second, _ = serve("second", active=False, **settings)
    wait_for(lambda: not second.service.takes_writes)
    both, done = [], threading.Event()

    def watch():
        while not done.wait(0.005):
            both.append(second.service.active and first.service.active)

    threading.Thread(target=watch, daemon=True).start()
    line.mode = mode
    wait_for(lambda: second.service.active)
    assert post(first, "alpha")["delivery"] == "queued"
    post(second, "beta")
    first.service.write(lambda: disagree(first.node))
    wait_for(lambda: arrived(swarm))
    assert (arrived(swarm), webhook.messages) == (["lessons/general/beta.md"], [])

    line.mend()

    reader = swarm.join("reader")
    wait_for(lambda: len(pulled(reader, "announce")) == 2 and not first.service.takes_writes)
    done.set()
    assert "lessons/general/alpha.md" in arrived(swarm)
    assert webhook.titles() == ["待裁决：Pool connections reset"]
    assert {event.node for event in reader.events("announce")} == {"second"}
    refused = first.call("POST", "/lessons", first.token(), json={"title": "T", "body": "B"})
    assert refused.status_code == 503 and "Use the active hub" in refused.json()["message"]
    assert both and not any(both)
    first.service.stop()  # A running hub may be halfway through a checkout.
    assert git(first.node.root, "status", "--porcelain") == ""


def test_only_the_first_write_waits_for_a_silent_remote_and_the_rest_share_one_push():
    answered, pushes = threading.Event(), []

    def push():
        pushes.append(1)
        answered.wait()
        return SyncReport(Delivery("shared"))

    with ThreadPoolExecutor(1) as worker:
        deliveries = Deliveries(worker.submit, lambda: deliveries.watched(push))
        assert deliveries.wait(0.01).state == "queued"
        wait_for(lambda: pushes)
        assert [deliveries.wait(3000).state for _ in range(5)] == ["queued"] * 5
        answered.set()
        worker.submit(int).result()

        assert (len(pushes), deliveries.wait(3000).state) == (2, "shared")
