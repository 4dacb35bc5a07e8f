import pytest

from tests.master.running import TITLE, disagree, label_of, running

SKILLS = [
    {"id": "db/migrate", "name": "Run migrations", "description": "Applies them", "domain": "db"},
    {"name": "It has no id"},
]


@pytest.mark.slow
def test_a_lesson_added_over_http_reaches_another_node_and_search(swarm, hub):
    token = hub.token("build-1")
    saved = hub.post(
        "/lessons", token, title="容器时钟漂移", body="签名过期，重启 chrony。", tags=["时间"]
    )
    assert saved["delivery"] == "shared"
    assert swarm.join("other").show(saved["id"]).lesson.source == "build-1"
    assert hub.get("/search", token, q="时钟")["results"][0]["id"] == saved["id"]
    assert hub.post("/search", token, query="时钟", domain="elsewhere")["match"] == "none"
    shown = hub.get(f"/lessons/{saved['path']}", token, history=True)
    assert "chrony" in shown["body"] and shown["history"][0]["node"] == "build-1"
    assert hub.get("/lessons", token, offset=1) == {"total": 1, "lessons": []}


@pytest.mark.slow
def test_a_write_is_not_called_shared_while_the_remote_is_away(swarm, hub):
    with swarm.offline():
        assert hub.post("/lessons", hub.token(), title="T", body="B")["delivery"] == "queued"
        assert hub.post("/sync/trigger", hub.token())["status"] == "incomplete"
    assert hub.post("/sync/trigger", hub.token())["status"] == "synced"
    assert "lessons/general/t.md" in swarm.remote_files()


@pytest.mark.slow
def test_a_verdict_over_http_changes_search_on_another_node(swarm, hub):
    first, case = disagree(swarm, hub)
    token, winner = hub.token(), label_of(case, "build-2")
    assert hub.get("/arbitration/cases", token)["pending_cases"][0]["id"] == case.id
    assert "keepalive" in hub.get(f"/arbitration/cases/{case.id}", token)["versions"][1]["diff"]
    verdict = {"case_id": case.id, "winner_id": winner, "token": token}
    for wrong, status in (
        ({"winner_id": "v9"}, 400),
        ({"case_id": "ARB-no"}, 404),
        ({"seen": []}, 400),
    ):
        assert hub.http.post("/arbitration/resolve", json=verdict | wrong).status_code == status
    answer = hub.post("/arbitration/resolve", None, **verdict)
    assert (answer["status"], answer["skill_name"]) == ("resolved", TITLE)
    assert hub.http.post("/arbitration/resolve", json=verdict).status_code == 409
    first.sync()
    assert [hit.lesson.source for hit in first.search("ECONNRESET keepalive").hits] == ["build-2"]
    assert first.case(case.id).judge == "mira"
    entry = hub.get("/audit", token)["entries"][-1]
    assert entry["action"] == "case.resolve" and entry["actor"].startswith("master:mira#")
    assert entry["details"]["winner"] == winner
    assert hub.post("/arbitration/reopen", token, case_id=case.id)["status"] == "pending"


@pytest.mark.slow
def test_votes_and_disputes_count_for_the_agent_and_reach_the_authors_inbox(hub):
    author, voter = hub.token("author"), hub.token("voter")
    one = hub.post("/lessons", author, title="Disk is full", body="Prune old images.")["id"]
    two = hub.post("/lessons", author, title="No space left", body="Grow the volume.")["id"]
    hub.post("/confirm", voter, id=one)
    hub.post("/flag", voter, id=two, reason="stale")
    assert hub.get(f"/lessons/{one}", voter)["trust"]["confirmed_by"] == ["voter"]
    assert hub.post("/dispute", voter, id=one, other=two)["status"] == "pending"
    kinds = {item["news"] for item in hub.post("/inbox", author)["items"]}
    assert kinds == {"confirmed", "flagged", "disputed"}
    assert hub.post("/inbox", author)["items"] == []


@pytest.mark.slow
def test_errors_are_recorded_added_and_ruled_out(hub):
    author, voter = hub.token("author"), hub.token("voter")
    sealed, frozen = "error: ledger shard is sealed", "fatal: cannot append to a frozen segment"
    one = hub.post("/lessons", author, title="Month end", body="Reopen it.", error=sealed)["id"]
    assert hub.get(f"/lessons/{one}", voter)["errors"] == [{"message": sealed, "command": ""}]
    hub.post("/confirm", voter, id=one, error=frozen)
    hub.post("/flag", voter, id=one, reason="unrelated", error=sealed)
    grades = [hub.post("/search", voter, query=error)["match"] for error in (frozen, sealed)]
    assert grades == ["strong", "weak"]


@pytest.mark.slow
def test_a_manifest_shows_in_skills_agents_and_the_graph(hub):
    token = hub.token()
    report = hub.post(
        "/message", token, type="SKILL_MANIFEST", sender="a1", payload={"skills": SKILLS}
    )
    assert (report["agent_id"], report["added"], len(report["errors"])) == ("a1", 1, 1)
    assert [agent["agent_id"] for agent in hub.get("/agents", token)["agents"]] == ["a1"]
    assert hub.get("/skills", token)["skills"][0]["name"] == "Run migrations"
    assert hub.get("/graph/stats", token)["node_types"]["skill"] == 1
    assert hub.get("/graph/domain/db", token)["skills"][0]["id"] == "db/migrate"
    related = hub.get("/graph/skill", token, id="db/migrate")["related"]
    assert [each["name"] for each in related] == ["db"]
    assert hub.call("GET", "/graph/skill?id=nope", token).status_code == 404
    hub.post("/feedback", hub.token("a2"), skill="db/migrate", result="partial", scenario="Slow")
    assert hub.get("/graph/skill", token, id="db/migrate")["skill"]["weight"] == 0.5
    hub.post("/skills/remove", token, skill_id="db/migrate")
    assert hub.get("/hub/status", token)["storage"]["skills"] == 0


@pytest.mark.slow
def test_registering_and_subscribing_are_idempotent_and_can_be_undone(hub):
    token = hub.token("a1")
    assert [hub.post("/register", token, agent_id="a1")["recorded"] for _ in range(2)] == [1, 0]
    assert [hub.post("/subscribe", token, domain="db")["recorded"] for _ in range(2)] == [1, 0]
    assert hub.get("/subscriptions/a1", token)["subscriptions"] == ["db"]
    assert hub.post("/unsubscribe", token, domain="db")["subscriptions"] == []
    hub.post("/unregister", token)
    assert hub.get("/agents", token)["agents"] == []


def test_open_health_gives_each_state_but_no_reason(hub):
    report, full = hub.http.get("/health").json(), hub.get("/hub/health", hub.token())
    assert (
        report["role"] == "active" and report["channels"].keys() == full["channels"].keys() != set()
    )
    assert all(list(each) == ["state"] for each in report["channels"].values())
    assert all("detail" in each for each in full["channels"].values())


@pytest.mark.slow
def test_a_standby_hub_reads_but_takes_no_write(swarm, hub):
    hub.post("/lessons", hub.token(), title="Disk is full", body="Prune old images.")
    with running(swarm.join("second"), active=False) as standby:
        token = standby.token()
        assert standby.get("/search", token, q="disk")["results"]
        refused = standby.call("POST", "/lessons", token, json={"title": "T", "body": "B"})
        assert refused.status_code == 503 and "standby" in refused.json()["message"]


def test_a_search_is_weighed_by_the_callers_system_and_not_the_hubs(hub):
    token = hub.token("a1")

    def send(path, system, **body):
        headers = {"Misaka-System": system} if system else {}
        return hub.call("POST", path, token, json=body, headers=headers)

    def mismatches(system):
        hits = send("/search", system, query="walrus").json()["results"]
        return {hit["title"]: hit["mismatch"] for hit in hits}

    send("/lessons", "mac", title="Keychain", body="Unlock it, walrus.", applies=["macos"])
    send("/lessons", "", title="Registry", body="Reboot the walrus.", applies=["windows"])
    assert mismatches("") == {"Keychain": "", "Registry": ""}
    assert mismatches("macos") == {"Keychain": "", "Registry": "for Windows, and this is macOS"}
    written = [hub.node.show(name).lesson.header["written_on"] for name in ("keychain", "registry")]
    assert written == ["macos", "unknown"]
    assert send("/search", "plan9", query="walrus").status_code == 400


@pytest.mark.slow
def test_a_lesson_is_edited_retired_restored_and_kept_with_the_tokens_rights(hub):
    author, agent, master = hub.token("author"), hub.token("agent"), hub.token()
    planned = hub.post("/lessons", author, title="Disk", body="Delete the logs.", dry_run=True)
    assert planned["dry_run"] and hub.node.lessons() == []
    name = hub.post("/lessons", author, title="Disk", body="Delete the logs.", tags="a")["id"]
    read = hub.get(f"/lessons/{name}", agent)["edition"]
    assert hub.post("/edit", agent, id=name, body="Plan.", dry_run=True)["body"] == "Plan."
    assert hub.post("/edit", agent, id=name, rev=read, domain="ops")["delivery"] == "shared"
    for path in ("/edit", "/retire", "/restore", "/confirm", "/keep"):
        assert hub.call("POST", path, master, json={"id": name, "rev": read}).status_code == 409

    hub.post("/flag", agent, id=name, reason="incorrect")
    assert hub.get("/overview", agent)["flagged"][0]["flags"][0]["node"] == "agent"
    assert hub.call("POST", "/keep", agent, json={"id": name}).status_code == 403
    assert hub.post("/keep", master, id=name)["recorded"] == 1
    assert hub.get("/lessons", agent, state="flagged")["total"] == 0

    assert hub.post("/retire", agent, id=name, reason="Wrong.")["standing"] == "retired"
    retired = hub.get("/lessons", agent, state="retired", tag="a", author="author", counts=True)
    assert (retired["total"], retired["counts"]["domain"]) == (1, {"ops": 1})
    assert hub.post("/restore", agent, id=name)["standing"] == "live"
