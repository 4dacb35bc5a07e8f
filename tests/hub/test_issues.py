"""Feedback issues, against the GitHub stand-in."""

import json
import time

import pytest

from misakanet.config import Config
from misakanet.hub.notify.checks import check_channels
from misakanet.sync.channel import ChannelError, RateLimited
from misakanet.sync.issues import queue, rate_limits
from misakanet.sync.issues.report import Feedback
from misakanet.sync.issues.tracker import Denied, Tracker
from tests.hub.support import pulled
from tests.support import wait_for


def report(skill="deploy", result="success", **more):
    return {"node_id": "n1", "skill": skill, "result": result, "scenario": "a release"} | more


def tracker(github, **options):
    return Tracker(Config.from_mapping({"issues": github.config()}), **options)


def weight(node, skill):
    return node.graph().get_node(skill)["weight"]


def test_issues_become_events_and_are_answered_and_closed(swarm, github, webhook, once):
    labels = ["feedback", "unprocessed", "node:n1"]
    github.file("feedback: deploy ✓", report(), labels)
    github.file("Anything", report(result="failure"))
    inventory = {"type": "inventory", "node_id": "n2", "skills": ["lint"], "removed": ["old"]}
    github.file("inventory: n2 — 1 skills", inventory, ["feedback", "inventory"])
    github.file("feedback: a pull request", report(), pull_request={"url": "x"})
    github.file("A bug", report(), ["bug"])
    reader, notifiers = swarm.join("reader"), [{"type": "webhook", "url": webhook.url}]

    health = once(swarm.join("hub"), issues=github.config(), notifiers=notifiers)

    assert health["ok"]
    assert [event.node for event in pulled(reader, "feedback", "inventory")] == ["n1", "n1", "n2"]
    assert [weight(reader, skill) for skill in ("deploy", "lint", "old")] == [0.4, 0.3, 0]
    assert [issue["state"] for issue in github.issues.values()] == ["closed"] * 3 + ["open"] * 2
    assert github.labels(1) == ["feedback", "node:n1", "processed"]
    assert [len(comments) for comments in github.comments.values()] == [1, 1, 1, 0, 0]
    assert "0.40" in github.comments[2][0]
    assert webhook.titles() == ["Feedback processed: 3"]


@pytest.mark.slow
def test_a_malformed_issue_gets_one_comment_and_counts_once_it_is_mended(swarm, github, start):
    github.file("feedback: deploy", report(result="@everyone"))
    node = swarm.join("hub")
    first = start(node, issues=github.config())
    wait_for(lambda: github.comments[1])
    first.stop()
    start(node, issues=github.config())
    github.unchanged = 0
    wait_for(lambda: github.unchanged >= 2)

    (comment,) = github.comments[1]
    assert "`result` must be success, partial or failure" in comment and "@" not in comment
    example = comment.split("```json")[1].split("```")[0]
    github.edit(1, body=example)

    wait_for(lambda: github.issues[1]["state"] == "closed")
    assert len(node.events("feedback")) == 1


def test_outsiders_count_only_if_allowed_and_then_under_their_own_name(swarm, github, once):
    github.file("feedback: deploy ✓", report(), author="outsider")
    github.file("feedback: deploy ✓", report(), author="robot[bot]")
    node = swarm.join("hub")

    for _ in range(2):
        once(node, issues=github.config())
    assert not node.events("feedback")
    assert ["issues.allow_outsiders" in text for text in github.comments[1]] == [True]

    once(node, issues=github.config() | {"allow_outsiders": True})
    assert [e.node for e in node.events("feedback")] == ["guest:outsider", "guest:robot[bot]"]


def test_an_issue_stays_open_until_its_event_is_on_the_remote(swarm, github, once):
    github.file("feedback: deploy ✓", report())
    node = swarm.join("hub")
    with swarm.offline():
        health = once(node, issues=github.config(), hub={"lease": False})
    assert health["jobs"]["issues"]["state"] == "failing"
    assert (github.issues[1]["state"], github.comments[1]) == ("open", [])

    once(swarm.join("other-hub"), issues=github.config())
    node.sync()

    assert github.issues[1]["state"] == "closed"
    assert node.graph().get_node("deploy")["success"] == 1


def test_a_failure_between_comment_and_close_repeats_nothing(swarm, github, once, capsys):
    for _ in range(2):
        github.file("feedback: deploy ✓", report())
    github.fail("PATCH", "/issues/1", 403, {"message": "Issue is locked"})
    node = swarm.join("hub")

    assert "locked" in once(node, issues=github.config())["jobs"]["issues"]["detail"]
    assert [issue["state"] for issue in github.issues.values()] == ["open", "closed"]
    once(node, issues=github.config())

    assert (github.issues[1]["state"], len(github.comments[1])) == ("closed", 1)
    assert len(node.events("feedback")) == 2
    assert capsys.readouterr().out.count("Feedback processed") == 1


def test_replayed_inventories_keep_their_order(swarm, github, once):
    node = swarm.join("hub")
    node.as_node("n1").inventory(["lint"])
    github.file("inventory: n1", {"type": "inventory", "node_id": "n1", "skills": ["lint"]})
    github.file("inventory: n1", {"type": "inventory", "node_id": "n1", "removed": ["lint"]})
    github.fail("POST", "/comments", 502)

    for _ in range(2):
        once(node, issues=github.config())

    assert weight(node, "lint") == 0


def test_every_page_is_read_and_an_unchanged_one_costs_no_quota(github):
    for number in range(250):
        github.file(f"issue {number}", "")
    client = tracker(github)

    first, second = client.open_issues(), client.open_issues()

    assert [issue.number for issue in first] == list(range(1, 251)) and second == first
    assert (len(github.requests), github.unchanged) == (6, 3)


def test_an_issue_that_begins_a_new_page_is_seen(github):
    client = tracker(github)
    for count in (100, 1):
        for _ in range(count):
            github.file("issue", "")
        assert len(client.open_issues()) == len(github.issues)


@pytest.mark.parametrize(
    ("status", "headers", "message", "wait"),
    [
        (429, {"Retry-After": "900"}, "", 900),
        (403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "soon"}, "", 900),
        (403, {}, "You have exceeded a secondary rate limit", 60),
    ],
)
def test_nothing_is_asked_until_a_rate_limit_ends(github, status, headers, message, wait):
    reset = str(int(time.time()) + wait)
    headers = {name: value.replace("soon", reset) for name, value in headers.items()}
    github.fail("GET", "/issues", status, {"message": message}, headers)
    client = tracker(github)

    for _ in range(2):
        with pytest.raises(RateLimited) as limited:
            client.open_issues()

    assert wait / 2 < limited.value.seconds <= wait
    assert len(github.requests) == 1


def test_writes_to_github_are_spaced_out(github, monkeypatch):
    monkeypatch.setattr("misakanet.sync.issues.tracker.WRITE_GAP_SECONDS", 1000)
    pauses = []
    client = tracker(github, pause=pauses.append)
    for _ in range(2):
        client.create("title", "body", [])
    assert pauses[0] == 0 and pauses[1] > 500


def test_doctor_contacts_only_what_is_configured(feishu, github, settings):
    def check(**sections):
        found = check_channels(Config.from_mapping(settings(**sections)))
        assert "hush-hush" not in json.dumps(found)
        return [(finding.check, finding.level) for finding in found]

    assert check() == feishu.requests == github.requests == []
    app = feishu.app_config()
    assert check(feishu=app | feishu.hook_config(), issues=github.config()) == [
        ("feishu", "ok"),
        ("feishu-webhook", "ok"),
        ("issues", "ok"),
    ]
    assert check(feishu=app | {"arbiters": []}, issues=github.config("outsider-token")) == [
        ("feishu", "ok"),
        ("feishu", "warning"),
        ("issues", "warning"),
    ]
    assert check(feishu=app | {"app_secret": "hush-hush"}, issues=github.config("hush-hush")) == [
        ("feishu", "error"),
        ("issues", "error"),
    ]
    assert not feishu.cards and not feishu.hooked


def findings(settings, issues):
    return [
        (f.level, f.message) for f in check_channels(Config.from_mapping(settings(issues=issues)))
    ]


@pytest.mark.slow
def test_with_a_triage_token_doctor_warns_and_only_labelled_issues_count(
    swarm, github, settings, start
):
    issues = github.config("triage-token")
    github.file("feedback: by a node", report(), ["feedback", "node:n1"])
    github.file("feedback: by the form", report("lint"), ["feedback", "unprocessed"])
    github.file("feedback: by an outsider", report(), ["node:n1"], author="outsider")
    ((level, message),) = findings(settings, issues)
    assert level == "warning" and "Write role" in message

    hub = start(swarm.join("hub"), issues=issues)

    wait_for(lambda: github.comments[3])
    assert [issue["state"] for issue in github.issues.values()] == ["closed", "open", "open"]
    assert "add a label" in github.comments[2][0]
    github.edit(2, labels=[{"name": "node:n1"}])
    wait_for(lambda: github.issues[2]["state"] == "closed")
    assert [event["skill"] for event in hub.hub.node.events("feedback")] == ["deploy", "lint"]


def test_a_renamed_repo_is_followed_and_doctor_gives_its_new_name(swarm, github, settings, once):
    github.new_name = "platform/lessons"
    tracker(github).create("feedback: deploy", json.dumps(report()), ["feedback"])
    github.file("feedback: by the earlier owner", report(), author="team")

    assert once(swarm.join("hub"), issues=github.config())["ok"]

    assert [issue["state"] for issue in github.issues.values()] == ["closed", "open"]
    assert sum(request.path.startswith("/repos/") for request in github.requests) == 2
    assert "is now platform/lessons" in findings(settings, github.config())[-1][1]


@pytest.mark.parametrize("status", [301, 307])
def test_the_token_never_follows_a_redirect_to_another_address(github, webhook, status):
    github.fail("GET", "/issues", status, headers={"location": f"{webhook.url}/repos/a/b/issues"})
    with pytest.raises(ChannelError, match="the token is not sent"):
        tracker(github).open_issues()
    assert webhook.requests == []


def test_a_transferred_issue_does_not_take_the_hub_to_another_repo(github):
    github.file("feedback: deploy", report())
    client = tracker(github)
    github.fail("PATCH", "/issues/1", 307, headers={"location": "/repos/other/repo/issues/1"})
    with pytest.raises(Denied, match="has moved"):
        client.close(client.open_issues()[0], [])
    assert len(client.open_issues()) == 1


class Clock:
    now = 1000.0

    def monotonic(self):
        return self.now

    time = time_ns = monotonic


SECONDARY = {"message": "You have exceeded a secondary rate limit"}


def test_a_secondary_limit_doubles_the_wait_until_such_a_request_passes(github, monkeypatch):
    monkeypatch.setattr(rate_limits, "time", clock := Clock())
    client = tracker(github)

    def wait():
        github.fail("POST", "/issues", 403, SECONDARY)
        with pytest.raises(RateLimited) as limited:
            client.create("title", "body", [])
        clock.now += limited.value.seconds
        client.open_issues()
        return limited.value.seconds

    assert [wait() for _ in range(8)] == [60, 120, 240, 480, 960, 1920, 3600, 3600]
    client.create("title", "body", [])
    assert wait() == 60


def test_the_back_off_outlasts_the_command_that_met_the_limit(github, tmp_path, monkeypatch):
    monkeypatch.setattr(queue, "time", clock := Clock())
    config = Config.from_mapping({"issues": github.config()})
    queue.enqueue(tmp_path, config, Feedback("n1", "deploy", "success", "a release"))
    github.fail("POST", "/issues", 403, SECONDARY, times=3)

    for seconds in (60, 120, 240):
        assert f"Retry in {seconds} s" in queue.flush(tmp_path, config).reason
        clock.now += seconds

    assert queue.flush(tmp_path, config).filed
