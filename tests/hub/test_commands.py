"""`misaka hub`, `feedback`, `queue_feedback` and the files that a user starts from."""

import json
import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest
import yaml

from misakanet.config import Config, load_config
from misakanet.config.keys import DEFAULTS
from tests.gitea import free_port
from tests.hub.support import disagree
from tests.services.feishu import APP_SECRET
from tests.support import PROJECT, git, misaka, misaka_json, wait_for


@pytest.fixture
def configure(settings, tmp_path, monkeypatch):
    def write(**sections):
        (tmp_path / "config.yaml").write_text(json.dumps(settings(**sections)))
        monkeypatch.setenv("MISAKA_CONFIG", str(tmp_path / "config.yaml"))

    write()
    return write


def queue_feedback(node, *args, monkeypatch):
    monkeypatch.setenv("MISAKA_REPO", str(node.root))
    monkeypatch.setenv("MISAKANET_NODE_ID", node.name)
    script = PROJECT / "misakanet" / "scripts" / "queue_feedback.py"
    done = subprocess.run([sys.executable, script, *args], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_hermes_hub_py_serves_reports_moves_port_and_stops_cleanly(swarm, launch, settings):
    node = swarm.join("hub")
    case = disagree(node)
    hub = launch(node, [sys.executable, str(PROJECT / "hermes_hub.py")])

    hub.says(f"misaka resolve {case.id}").says("Review page")
    url = re.search(r"Listening on (\S+)", hub.log)[1]
    assert httpx.get(f"{url}/health").status_code == 200
    status = misaka_json("hub", "status", node=node)
    assert (status["role"], status["arbitration"]["pending"]) == ("active", 1)
    assert re.search(r"console +ok", misaka("hub", "status", node=node).stdout)

    hub.config.write_text(json.dumps(settings(hub={"port": (port := free_port())})))
    hub.says(f"Listening on http://127.0.0.1:{port}")
    assert httpx.get(f"http://127.0.0.1:{port}/health").status_code == 200

    hub.process.send_signal(signal.SIGINT)
    assert hub.process.wait(120) == 0
    assert "is not running" in misaka("hub", "status", node=node).stdout
    assert git(node.root, "status", "--porcelain") == ""


def test_a_hub_needs_no_config_and_no_repo():
    misaka("hub", "run", "--once")
    assert misaka_json("hub", "status")["running"] is False


@pytest.mark.slow
def test_a_taken_port_is_one_line_and_frees_the_lease(swarm, configure, once):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        configure(hub={"port": taken.getsockname()[1], "lease_seconds": 3000})
        done = misaka("hub", "run", node=swarm.join("hub"), expect=1)
    assert "the port is taken" in done.stderr.splitlines()[-1]
    assert once(swarm.join("next"))["role"] == "active"


def test_once_fails_when_the_remote_is_out_of_reach(swarm, configure):
    node = swarm.join("hub")
    with swarm.offline():
        assert "cannot reach origin" in misaka("hub", "run", "--once", node=node, expect=1).stderr


@pytest.mark.slow
def test_the_log_and_the_status_say_that_an_outage_loses_no_write(swarm, launch):
    node, promise = swarm.join("hub"), "Writes are still saved"
    with swarm.offline():
        launch(node).says(promise)
        wait_for(lambda: misaka_json("hub", "status", node=node)["role"] == "standby")
        status = misaka("hub", "status", node=node).stdout
    assert "is on standby: cannot reach origin" in status and promise in status


def test_test_notify_uses_stored_secrets_and_names_the_channel_that_fails(
    feishu, webhook, configure
):
    app = feishu.app_config() | feishu.hook_config() | {"app_secret": ""}
    configure(feishu=app, notifiers=[{"type": "webhook", "url": webhook.url}])
    misaka("hub", "secret", "set", "feishu.app_secret", stdin=APP_SECRET)
    webhook.fail("POST", "/", 500)

    done = misaka("hub", "test-notify", expect=1)

    assert "No message went through webhook." in done.stderr
    assert len(feishu.cards) == len(feishu.hooked) == done.stdout.count("Test message") == 1


@pytest.mark.slow
def test_feedback_goes_by_git_unless_issues_are_configured(swarm, github, configure):
    node = swarm.join("n1")
    first = misaka_json("feedback", "deploy", "partial", "- slow, but done", node=node)
    assert (first["via"], first["delivery"], first["weight"]) == ("git", "shared", 0.5)
    refused = misaka("feedback", "deploy", "success", "x", "--via", "issues", node=node, expect=1)
    assert "issues.repo" in refused.stderr

    configure(issues=github.config())
    assert "Filed" in misaka("feedback", "s" * 200, "success", "x", node=node).stdout
    misaka("feedback", "deploy", "success", "x", "--via", "git", node=node)

    assert (len(github.issues), len(node.events("feedback"))) == (1, 2)


@pytest.mark.slow
def test_feedback_waits_while_offline_and_counts_once_though_filed_twice(
    swarm, github, configure, once
):
    node = swarm.join("n1")
    configure(issues=github.config() | {"api_url": f"http://127.0.0.1:{free_port()}"})
    assert misaka_json("feedback", "deploy", "success", "x", node=node)["delivery"] == "queued"

    configure(issues=github.config())
    github.lose_next_answer = True
    assert "Still queued" in misaka("sync", node=node).stderr
    assert "Filed" in misaka("sync", node=node).stderr
    once(node, issues=github.config())

    assert [issue["state"] for issue in github.issues.values()] == ["closed", "closed"]
    assert len(node.events("feedback")) == 1


def test_a_refused_issue_is_an_error_and_a_rate_limit_outlasts_the_command(
    swarm, github, configure
):
    node = swarm.join("n1")
    configure(issues=github.config())
    github.fail("POST", "/issues", 422, {"message": "Validation Failed"})
    assert "kept in" in misaka("feedback", "a", "success", "x", node=node, expect=1).stderr

    github.fail("POST", "/issues", 429, headers={"Retry-After": "3000"})
    for skill in "bc":
        assert "rate limited" in misaka("feedback", skill, "success", "x", node=node).stderr
    assert len(github.requests) == 2


@pytest.mark.slow
def test_queue_feedback_takes_the_originals_arguments(swarm, github, configure, monkeypatch):
    node = swarm.join("n1")
    configure(issues=github.config(token=""))
    monkeypatch.setenv("GITHUB_TOKEN", "wrong")
    monkeypatch.setenv("MISAKANET_TOKEN", "member-token")
    report = ("deploy", "failure", "超时", "--tags", "a,b", "--related", "c", "--session", "s1")

    queue_feedback(node, *report, monkeypatch=monkeypatch)
    assert "already reported" in queue_feedback(node, *report, monkeypatch=monkeypatch)
    inventory = ("sync-inventory", "--node", "n2", "--skills", "a,b", "--removed", "c")
    queue_feedback(node, *inventory, monkeypatch=monkeypatch)
    queue_feedback(node, *inventory, "--via", "git", monkeypatch=monkeypatch)

    titles = [issue["title"] for issue in github.issues.values()]
    assert titles == ["feedback: deploy ✗", "inventory: n2 — 2 skills"]
    extra = {"tags": ["a", "b"], "related_skills": ["c"], "session_ref": "s1"}
    assert json.loads(github.issues[1]["body"])["extra"] == extra
    assert [(e.node, e["removed"]) for e in node.events("inventory")] == [("n2", ["c"])]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGHUP")
def test_sighup_picks_up_a_stored_secret(swarm, github, launch):
    github.file("feedback: deploy ✓", {"skill": "deploy", "result": "success"})
    hub = launch(swarm.join("hub"), issues=github.config(token="")).says("HTTP 401")

    misaka("hub", "secret", "set", "issues.token", stdin="member-token")
    hub.process.send_signal(signal.SIGHUP)

    wait_for(lambda: github.issues[1]["state"] == "closed")
    assert "member-token" not in hub.log


def test_the_example_config_has_every_key_at_its_default():
    config = load_config(PROJECT / "config.yaml")
    assert not config.warnings
    assert DEFAULTS | dict(config.values) == DEFAULTS
    written = yaml.safe_load((PROJECT / "config.yaml").read_text("utf-8"))
    for key in DEFAULTS:
        section = written
        for part in key.split("."):
            section = section[part]
    assert not Config.from_mapping(written).warnings


def test_every_key_and_variable_is_documented():
    page = (PROJECT / "docs" / "configuration.md").read_text("utf-8")
    source = "".join(path.read_text("utf-8") for path in (PROJECT / "misakanet").rglob("*.py"))
    variables = set(re.findall(r"\"(MISAKA(?:NET)?_[A-Z_]*[A-Z])\"", source))
    assert [name for name in (*DEFAULTS, *variables) if f"`{name}`" not in page] == []
