import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from misakanet.config import Config
from misakanet.errors import InvalidInput, NotFound
from misakanet.hub.hermes import HermesHub
from misakanet.master.auth.audit import AuditLog
from misakanet.master.auth.throttle import WINDOW_SECONDS, Throttle, Throttled
from misakanet.master.token_manager import AGENT, LINK, TokenManager
from tests.support import misaka, misaka_json

DAY = 86400


def later(seconds):
    return lambda: time.time() + seconds


def test_a_token_lasts_a_day_by_default():
    token, _ = TokenManager(Config()).issue(by="test")
    assert TokenManager(Config(), later(DAY - 600)).verify(token).is_master
    assert TokenManager(Config(), later(DAY + 1)).verify(token) is None


def test_the_config_sets_a_tokens_life():
    _, grant = TokenManager(Config({"master.token_ttl_hours": 2})).issue(by="test")
    assert grant.expires - grant.created == pytest.approx(7200)


def test_no_file_holds_a_token_or_is_open_to_others(home):
    tokens = TokenManager(Config())
    token, _ = tokens.issue(by="test")
    files = [path for path in home.rglob("*") if path.is_file()]
    assert tokens.path in files
    assert not any(token[4:] in path.read_text() for path in files)
    assert os.name != "posix" or not any(path.stat().st_mode & 0o077 for path in files)
    assert not any(map(tokens.verify, json.loads(tokens.path.read_text())))


def test_tokens_are_revoked_singly_by_agent_or_all_at_once():
    tokens = TokenManager(Config())
    (a, grant), (b, _), (c, _) = (tokens.issue(by="test") for _ in range(3))
    agent, _ = tokens.issue(AGENT, "master", by="test")
    tokens.revoke(grant.id, by="test")
    tokens.revoke(b, by="test")
    assert tokens.revoke_all(by="test", agent="master") == 1
    assert [bool(tokens.verify(each)) for each in (a, b, c, agent)] == [False, False, True, False]
    with pytest.raises(NotFound):
        tokens.revoke(a, by="test")
    assert tokens.revoke_all(by="test") == 1
    assert tokens.verify(c) is None


def test_parallel_issues_all_survive():
    with ThreadPoolExecutor(8) as pool:
        issued = list(pool.map(lambda _: TokenManager(Config()).issue(by="test")[0], range(16)))
    assert all(map(TokenManager(Config()).verify, issued))


def test_a_link_is_spent_once_and_is_not_a_token():
    tokens = TokenManager(Config())
    code, _ = tokens.issue(by="test", kind=LINK)
    assert tokens.verify(code) is None
    assert TokenManager(Config(), later(3601)).redeem(code) is None
    with ThreadPoolExecutor(8) as pool:
        (session,) = filter(None, pool.map(tokens.redeem, [code] * 8))
    assert tokens.verify(session[0])
    assert tokens.redeem(session[0]) is None


@pytest.mark.parametrize("damage", ["", "[1]", '{"a": 1}', '{"a": {"expires": "x"}}'])
def test_a_damaged_token_file_grants_nothing_and_mends_itself(node, damage):
    tokens = TokenManager(Config())
    old, _ = tokens.issue(by="test")
    tokens.path.write_text(damage)
    assert tokens.verify(old) is None
    assert HermesHub(node=node).get_status()["master_tokens_active"] == 0
    assert tokens.verify(tokens.issue(by="test")[0])
    assert HermesHub(node=node).get_status()["master_tokens_active"] == 1


@pytest.mark.parametrize(
    "bad",
    [{"name": ""}, {"name": "a\nb"}, {"name": "x" * 101}, {"hours": 0}, {"hours": float("nan")}],
)
def test_a_bad_name_or_life_is_refused(bad):
    with pytest.raises(InvalidInput):
        TokenManager(Config()).issue(by="test", **bad)


def test_the_audit_log_drops_entries_after_thirty_days():
    AuditLog(Config(), later(-31 * DAY)).record("old", "a")
    AuditLog(Config(), later(-29 * DAY)).record("recent", "a")
    log = AuditLog(Config())
    log.record("new", "b", case="ARB-1")
    lines = [json.loads(line) for line in log.path.read_text().splitlines()]
    assert [line["action"] for line in lines] == ["recent", "new"]
    assert list(lines[1]) == ["timestamp", "action", "actor", "details"]


def test_a_torn_audit_line_costs_only_itself():
    log = AuditLog(Config())
    log.record("first", "a")
    with log.path.open("a") as stream:
        stream.write('{"timestamp": "20')
    log.record("second", "a\n\x1b[31mb")
    assert [(e["action"], e["actor"]) for e in log.entries()] == [("first", "a"), ("second", "a b")]


def test_a_throttled_client_is_let_in_after_the_window():
    now = [0.0]
    throttle = Throttle(2, lambda: now[0])
    for _ in range(2):
        throttle.check("a")
        throttle.fail("a")
    with pytest.raises(Throttled):
        throttle.check("a")
    throttle.check("b")
    now[0] += WINDOW_SECONDS
    throttle.check("a")


def test_guesses_from_many_addresses_are_limited_too():
    throttle = Throttle(2)
    for number in range(20):
        throttle.fail(f"client-{number}")
    with pytest.raises(Throttled):
        throttle.check("another")


def test_the_command_prints_a_master_token_alone_and_audits_it():
    token = misaka("hub", "token", "issue").stdout.removesuffix("\n")
    assert TokenManager(Config()).verify(token).is_master
    agent = misaka_json("hub", "token", "issue", "--agent", "构建-1")
    listed = misaka("hub", "token", "list").stdout
    assert "构建-1" in listed and token not in listed
    misaka("hub", "token", "revoke", expect=2)
    misaka("hub", "token", "revoke", agent["id"])
    assert "token list" in misaka("hub", "token", "revoke", agent["id"], expect=1).stderr
    actions = [entry["action"] for entry in misaka_json("hub", "audit")]
    assert actions == ["token.issue", "token.issue", "token.revoke"]


def test_the_master_commands_work_without_the_hub_extra(swarm):
    script = """
import sys
sys.modules.update(dict.fromkeys("fastapi starlette uvicorn jinja2 a2a lark_oapi".split()))
from misakanet.cli.main import main
main()
"""
    root = swarm.join("a").root
    for command in ("token issue", "login", "audit", "secret set issues.token", "console"):
        done = subprocess.run(
            [sys.executable, "-c", script, "--repo", root, "hub", *command.split()],
            input="/help\n",
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0 and done.stdout, done.stderr


@pytest.mark.slow
def test_what_the_command_issues_or_revokes_holds_at_once_in_a_running_hub(hub):
    token = misaka("hub", "token", "issue", "--name", "mira").stdout.strip()
    assert hub.get("/auth/whoami", token)["name"] == "mira"
    assert hub.get("/hub/status", token)["master_tokens_active"] == 1
    misaka("hub", "token", "revoke", "--all")
    assert hub.call("GET", "/hub/status", token).status_code == 401
    link = misaka("hub", "login").stdout.strip()
    assert link.startswith(hub.url)
    assert "Nothing needs a verdict" in hub.http.get(link, follow_redirects=True).text
