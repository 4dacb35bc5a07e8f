import http.client
import logging
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import pytest

from misakanet.config import Config
from misakanet.errors import MisakaError
from misakanet.master.address import is_our_host
from misakanet.master.auth.access import WRONG_SECRETS, WRONG_TOKENS
from misakanet.master.middleware import BODY_BYTES
from misakanet.master.server import serve
from misakanet.master.token_manager import TokenManager
from tests.master.running import SECRET, disagree, running


@pytest.mark.slow
def test_every_data_route_refuses_a_missing_expired_or_revoked_token(hub):
    revoked, live = hub.token(), hub.token()
    hub.tokens.revoke(revoked, by="test")
    link = hub.server.login_link().rpartition("=")[2]
    expired, _ = TokenManager(Config(), lambda: time.time() - 25 * 3600).issue(by="test")
    hub.sign_in()  # A browser's cookie must open no data route either.
    routes = [
        (method.upper(), re.sub(r"\{\w+\}", "x", path))
        for path, methods in hub.http.get("/openapi.json").json()["paths"].items()
        for method in methods
        if path not in ("/health", "/auth/token")
    ] + [("POST", "/a2a"), ("POST", "/mcp"), ("GET", "/mcp")]
    assert len(routes) > 30
    cookie = {"Cookie": "; ".join(f"{k}={v}" for k, v in hub.http.cookies.items())}
    for method, path in routes:
        for token in (None, expired, revoked, link, SECRET):
            response = hub.call(method, path, token, headers=cookie)
            assert response.status_code == 401, (method, path)
            assert response.headers["www-authenticate"] == "Bearer"
            if method == "POST":
                assert hub.http.post(path, json={"token": token}).status_code == 401
    assert hub.get("/skills", live)["count"] == 0


@pytest.mark.slow
def test_an_agents_token_cannot_judge_or_administer(swarm, hub):
    _, case = disagree(swarm, hub)
    agent, master = hub.token("build-1"), hub.token()
    hub.post("/message", agent, type="SKILL_MANIFEST", payload={"skills": [{"id": "a/b"}]})
    for method, path, body in (
        ("POST", "/arbitration/resolve", {"case_id": case.id, "winner_id": "v1"}),
        ("POST", "/arbitration/reopen", {"case_id": case.id}),
        ("POST", "/skills/remove", {"skill_id": "a/b"}),
        ("POST", "/sync/trigger", None),
        ("POST", "/auth/revoke", {"all": True}),
        ("POST", "/auth/revoke", {"id": hub.tokens.verify(master).id}),
        ("GET", "/auth/tokens", None),
        ("GET", "/audit", None),
    ):
        assert hub.call(method, path, agent, json=body).status_code == 403, path
    assert hub.get("/arbitration/cases", agent)["pending_count"] == 1
    assert hub.get("/skills", master)["count"] == 1


@pytest.mark.slow
def test_an_agent_writes_only_under_its_own_name(swarm, hub):
    agent, before = hub.token("build-1"), hub.node.stamp
    manifest = {"type": "SKILL_MANIFEST", "payload": {"skills": [{"id": "a"}]}}
    for path, body in (
        ("/lessons", {"title": "T", "body": "B", "source": "other"}),
        ("/register", {"agent_id": "other"}),
        ("/unregister", {"agent_id": "other"}),
        ("/subscribe", {"agent_id": "other", "domain": "x"}),
        ("/unsubscribe", {"agent_id": "other", "domain": "x"}),
        ("/message", manifest | {"sender": "other"}),
        ("/message", manifest | {"sender": "build-1", "payload": {"agent_id": "other"}}),
    ):
        assert hub.call("POST", path, agent, json=body).status_code == 403, body
    assert hub.node.stamp == before
    assert hub.post("/lessons", agent, title="T", body="B")["source"] == "build-1"
    assert hub.post("/lessons", hub.token(), title="U", body="C", source="x")["source"] == "x"


def test_the_shared_secret_buys_a_token_that_can_revoke_itself(hub):
    issued = hub.post("/auth/token", None, secret=SECRET, agent="build-1")
    assert (issued["role"], issued["name"]) == ("agent", "build-1")
    assert hub.post("/auth/revoke", issued["token"]) == {"revoked": 1}
    assert hub.call("GET", "/skills", issued["token"]).status_code == 401


@pytest.mark.slow
def test_parallel_guesses_at_the_secret_are_limited_and_lock_no_token_out(hub):
    def guess(number):
        headers = {"X-Forwarded-For": f"192.0.2.{number}"}
        return hub.http.post("/auth/token", json={"secret": str(number)}, headers=headers)

    with ThreadPoolExecutor(8) as pool:
        statuses = [response.status_code for response in pool.map(guess, range(16))]
    assert sorted(statuses) == [401] * WRONG_SECRETS + [429] * (16 - WRONG_SECRETS)
    right = hub.http.post("/auth/token", json={"secret": SECRET})
    assert right.status_code == 429 and int(right.headers["retry-after"]) > 0
    assert hub.http.post("/ui/login", data={"key": SECRET}).status_code == 429
    entries = hub.get("/audit", hub.token())["entries"]
    assert sum(entry["action"] == "login.failed" for entry in entries) == WRONG_SECRETS


def test_guessed_tokens_are_limited(hub):
    statuses = [hub.call("GET", "/skills", f"msk_{n}").status_code for n in range(WRONG_TOKENS + 1)]
    assert statuses == [401] * WRONG_TOKENS + [429]
    assert hub.call("GET", "/skills", hub.token()).status_code == 200


def test_a_foreign_host_or_origin_is_refused_even_with_a_token(hub):
    token = hub.token()
    for path in ("/health", "/skills", "/ui/login", "/mcp"):
        assert hub.call("GET", path, token, headers={"Host": "other.example"}).status_code == 421
        for origin in ("https://other.example", "null", "http://127.0.0.1:1", ""):
            assert hub.call("GET", path, token, headers={"Origin": origin}).status_code == 403
    assert hub.call("GET", "/skills", token, headers={"Origin": hub.url}).status_code == 200


def test_behind_a_proxy_the_public_url_is_accepted_and_used(swarm):
    public = "https://hub.example"
    with running(swarm.join("hub"), **{"hub.public_url": public + "/"}) as hub:
        link, headers = hub.server.login_link(), {"Host": "hub.example", "Origin": public}
        assert link.startswith(f"{public}/ui/login?")
        cookie = hub.http.get(link.removeprefix(public), headers=headers).headers["set-cookie"]
        assert "Secure" in cookie
        card = hub.http.get("/.well-known/agent-card.json").json()
        assert card["supportedInterfaces"][0]["url"] == f"{public}/a2a"


@pytest.mark.parametrize(
    ("listening", "header", "ours"),
    [
        ("127.0.0.1", "LOCALHOST:8081", True),
        ("127.0.0.1", "[::1]:8081", True),
        ("127.0.0.1", "192.0.2.7:8081", False),
        ("127.0.0.1", "localhost.other.example", False),
        ("127.0.0.1", "other.example@localhost", False),
        ("127.0.0.1", "localhost:port", False),
        ("127.0.0.1", "", False),
        ("0.0.0.0", "192.0.2.7:8081", True),
        ("0.0.0.0", "other.example", False),
    ],
)
def test_which_host_headers_name_the_hub(listening, header, ours):
    assert is_our_host(header, Config({"hub.host": listening})) is ours


@pytest.mark.slow
def test_an_oversized_body_is_refused_whether_declared_or_streamed(hub):
    connection = http.client.HTTPConnection(urlsplit(hub.url).netloc, timeout=60)
    connection.request("POST", "/lessons", headers={"Content-Length": str(10**10)})
    assert connection.getresponse().status == 413
    connection.close()
    chunks = (b" " * 65536 for _ in range(BODY_BYTES // 65536 + 1))
    assert hub.call("POST", "/lessons", hub.token(), content=chunks).status_code == 413


@pytest.mark.slow
def test_a_body_that_is_not_usable_json_gets_a_message(hub):
    token = hub.token()
    for body in (b"{", b"\xff\xfe", b"[" * 100_000, b"[]", b"9" * 10_000, b'{"title": NaN}'):
        response = hub.call("POST", "/lessons", token, content=body)
        assert response.status_code in (400, 422) and response.json()["message"]
    odd = hub.call("POST", "/lessons", token, content=b'{"title": "a\\ud800", "body": "b"}')
    assert odd.json()["title"] == "a?"


def test_no_secret_reaches_an_answer_a_log_or_the_repo(swarm, hub, caplog):
    caplog.set_level(logging.DEBUG)
    for client in ("httpx", "httpcore"):
        caplog.set_level(logging.WARNING, client)
    caplog.handler.setLevel(logging.DEBUG)
    token, link = hub.token(), hub.server.login_link()
    payload = {"skills": [{"id": "a", "description": f"Use {token}"}]}
    answers = [
        hub.http.get(link),
        hub.http.post("/auth/token", json={"secret": [SECRET]}),
        hub.http.post("/auth/token", json={"secret": SECRET + "x"}),
        hub.http.post(
            "/message", json={"type": "SKILL_MANIFEST", "token": token, "payload": payload}
        ),
        *(
            hub.call("GET", p, token)
            for p in ("/hub/status", "/hub/health", "/audit", "/auth/tokens")
        ),
    ]
    assert [answer.status_code for answer in answers] == [303, 422, 401, 200, 200, 200, 200, 200]
    seen = caplog.text + swarm.remote_history() + "".join(answer.text for answer in answers)
    assert not any(secret in seen for secret in (SECRET, token, link.rpartition("=")[2]))


def test_a_taken_port_names_its_setting(hub):
    class Rival:
        config = Config({"hub.port": urlsplit(hub.url).port})

    with pytest.raises(MisakaError, match=r"hub\.port"), serve(Rival()):
        pass


def test_the_port_is_closed_and_free_after_shutdown(swarm):
    with running(swarm.join("hub")) as hub:
        assert hub.url.startswith("http://127.0.0.1:")
        assert httpx.get(f"{hub.url}/health").json()["status"] == "ok"
    socket.create_server(("127.0.0.1", urlsplit(hub.url).port)).close()
