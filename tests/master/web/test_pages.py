"""The review page's guards, over plain HTTP. test_browser.py uses it as a person does."""

import httpx
import pytest

from misakanet import Node
from tests.master.running import SECRET, TITLE, disagree
from tests.support import git


@pytest.mark.slow
def test_every_page_needs_a_live_session(swarm, hub):
    _, case = disagree(swarm, hub)
    paths = [
        "/ui",
        f"/ui/cases/{case.id}",
        "/ui/search",
        f"/ui/show/{case.versions[0].id}",
        "/ui/cases",
        "/ui/graph?around=domain:network",
        f"/ui/edit/{case.versions[0].id}",
    ]
    hub.sign_in()
    assert all(TITLE in hub.http.get(path).text for path in paths)
    form = hub.form(paths[1]) | {"winner": "v1"}
    hub.tokens.revoke_all(by="test")
    for path in (
        *paths,
        "/ui/health",
        "/ui/new",
        "/ui/nodes",
        "/ui/gaps",
        "/ui/proposals",
        "/ui/all/tag",
    ):
        for response in (hub.http.get(path), httpx.get(hub.url + path)):
            assert response.status_code == 401 and TITLE not in response.text
    for action in (
        f"{paths[1]}/resolve",
        f"{paths[1]}/reopen",
        "/ui/sync",
        "/ui/new",
        "/ui/act/retire",
        paths[-1],
    ):
        assert hub.http.post(action, data=form).status_code == 401


def test_a_login_link_works_in_one_browser_only(hub):
    link = hub.server.login_link()
    cookie = hub.http.get(link).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    assert hub.http.get(link).status_code == 303
    second = httpx.get(link)
    assert second.status_code == 401 and "misaka hub login" in second.text


def test_signing_in_leads_back_to_the_wanted_page_and_never_off_the_hub(hub):
    form = hub.form("/ui/graph") | {"key": SECRET, "name": "mira"}
    assert hub.http.post("/ui/login", data=form).headers["location"] == "/ui/graph"
    away = hub.http.post("/ui/login", data=form | {"destination": "//other.example/ui/"})
    assert away.headers["location"] == "/ui"


def test_signing_out_revokes_the_session(hub):
    hub.sign_in()
    cookies = dict(hub.http.cookies)
    hub.http.post("/ui/logout", data=hub.form("/ui"))
    assert httpx.get(f"{hub.url}/ui", cookies=cookies).status_code == 401


@pytest.mark.slow
def test_a_verdict_needs_our_own_form_and_a_master(swarm, hub):
    _, case = disagree(swarm, hub)
    page = f"/ui/cases/{case.id}"
    hub.sign_in()
    form = hub.form(page) | {"winner": "v1"}
    foreign = hub.http.post(
        f"{page}/resolve", data=form, headers={"Origin": "https://other.example"}
    )
    assert foreign.status_code == 403
    hub.sign_in()
    for csrf in ("", "猜", form["csrf"]):
        assert hub.http.post(f"{page}/resolve", data=form | {"csrf": csrf}).status_code == 403
    hub.http.post("/ui/login", data={"key": hub.token("build-1")})
    assert "Keep v1" not in hub.http.get(page).text
    refused = hub.http.post(f"{page}/resolve", data=form | hub.form(page))
    assert refused.status_code == 403 and "only read and contribute" in refused.text
    assert hub.node.case(case.id).pending


@pytest.mark.slow
def test_a_stale_page_cannot_settle_a_version_that_it_did_not_show(swarm, hub):
    _, case = disagree(swarm, hub)
    page = f"/ui/cases/{case.id}"
    hub.sign_in()
    form = hub.form(page) | {"winner": "v1"}
    hub.post("/lessons", hub.token("build-3"), title=TITLE, body="Retry the request instead.")
    reloaded = hub.http.post(f"{page}/resolve", data=form, follow_redirects=True).text
    assert "nothing was saved" in reloaded
    assert all(text in reloaded for text in ("Retry the", "<mark>off", "<mark>on", "Keep v3"))


@pytest.mark.slow
def test_the_page_tells_a_queued_verdict_and_a_late_one_from_a_shared_one(swarm, hub):
    _, case = disagree(swarm, hub)
    page = f"/ui/cases/{case.id}"
    hub.sign_in()
    form = hub.form(page)

    def click(winner):
        return hub.http.post(
            f"{page}/resolve", data=form | {"winner": winner}, follow_redirects=True
        )

    with swarm.offline():
        assert "not yet shared" in click("v1").text
    assert "already settled" in click("v2").text
    assert hub.node.case(case.id).winner == "v1"


@pytest.mark.slow
def test_empty_pages_and_bad_addresses_are_explained(hub):
    hub.sign_in()
    for path, status, words in (
        ("/", 200, "Nothing needs a verdict"),
        ("/ui/search?page=99", 200, "No lessons yet"),
        ("/ui/search?q=%22", 200, "Nothing found"),
        ("/ui/graph?around=nope", 200, "No lessons yet"),
        ("/ui?days=1", 200, "misaka join URL"),
        ("/ui?settled=1", 200, "No case has been settled"),
        ("/ui/search?state=odd", 400, "is no state"),
        ("/ui/search?gain=shown&days=3660&until=0001-01-02", 200, "No lesson fits"),
        ("/ui/all/tag", 200, "None"),
        ("/ui/proposals", 200, "review: true"),
        ("/ui/gaps", 200, "gaps.share"),
        ("/ui/edit/nope", 404, "No lesson is called"),
        ("/ui/cases/ARB-0123456789", 410, "ends by itself"),
        ("/ui/health", 200, "all is well"),
        ("/ui/cases/nope", 404, "No case is called"),
        ("/ui/show/%00", 404, "No lesson is called"),
        ("/ui/static/%2e%2e/session.py", 404, "Not found"),
        ("/ui?page=x", 422, "did not work"),
    ):
        response = hub.http.get(path, follow_redirects=True)
        assert (response.status_code, words in response.text) == (status, True), path
        assert "default-src 'none'" in response.headers["content-security-policy"]


@pytest.mark.slow
def test_the_judge_sees_why_a_case_was_raised_and_a_lessons_earlier_text(hub):
    token = hub.token("build-1")
    one = hub.post("/lessons", token, title="Disk is full", body="Prune old images.")["id"]
    two = hub.post("/lessons", token, title="No space left", body="Grow the volume.")["id"]
    hub.service.submit(lambda: hub.node.edit(one, "Prune old volumes.")).result()
    case = hub.post("/dispute", token, id=one, other=two, note="Pruning <lost> data")["id"]
    hub.sign_in()
    assert "Pruning &lt;lost&gt; data" in hub.http.get(f"/ui/cases/{case}").text
    earlier = hub.http.get(f"/ui/show/{one}", params={"at": hub.node.history(one)[-1].commit})
    assert "Prune old images." in earlier.text


@pytest.mark.slow
def test_a_lessons_forms_need_our_own_page_and_have_the_tokens_rights(swarm, hub):
    _, case = disagree(swarm, hub)
    theirs, free = case.versions[0], hub.node.add("Disk", "Delete the logs.").lesson
    hub.node.as_node("other").flag(free.id, "stale")
    hub.http.post("/ui/login", data={"key": hub.token("build-3")})
    page = f"/ui/show/{free.id}"
    assert "/ui/act/keep" not in hub.http.get(page).text
    form = hub.form(page) | {"note": "My <note>", "title": "T", "body": "My <note>"}
    rival = form | {"lesson": theirs.path, "edition": theirs.rev}
    for path, fields in (
        ("/ui/act/keep", form | {"verb": "keep"}),
        ("/ui/act/retire", rival),
        (f"/ui/edit/{theirs.id}", rival),
        ("/ui/act/retire", form | {"csrf": "other"}),
        ("/ui/new", form | {"csrf": ""}),
        (f"/ui/edit/{free.id}", form | {"csrf": ""}),
    ):
        before = hub.node.stamp
        refused = hub.http.post(path, data=fields)
        assert (refused.status_code, "My &lt;note&gt;" in refused.text) == (403, True), path
        assert hub.node.stamp == before
    assert hub.http.post("/ui/act/retire", data=form).status_code == 303
    assert hub.node.show(free.id).lesson.header["retired_by"] == "build-3"
    assert hub.tokens.audit.entries(1)[0]["action"] == "lesson.retire"


@pytest.mark.slow
def test_a_write_that_waits_for_review_or_counts_for_nothing_is_not_called_shared(swarm, hub):
    hub.sign_in()
    form = hub.form("/ui/new") | {"title": "Mine", "body": "Text."}
    hub.http.post("/ui/new", data=form)
    own = hub.http.post("/ui/act/confirm", data=hub.form("/ui/show/mine"), follow_redirects=True)
    assert "own vote does not count" in own.text and "Saved" not in own.text

    lead = swarm.join("lead")
    with (lead.root / "swarm.yaml").open("a") as file:
        file.write("review: true\n")
    git(lead.root, "commit", "-am", "Ask for review")
    git(lead.root, "push", "origin", "main")
    hub.sync()
    second = hub.http.post("/ui/new", data=form | {"title": "Second"}, follow_redirects=True)
    assert "not yet shared. It waits for review" in second.text
    synced = hub.http.post("/ui/sync", data=hub.form("/ui/health"), follow_redirects=True)
    assert "own work, which waits for review" in synced.text
    assert ">waits for review<" in synced.text and "needs attention" not in synced.text
    with swarm.offline():
        hub.service._jobs.run_all()
        assert "needs attention" in hub.http.get("/ui/health").text


def test_a_form_that_is_too_large_gets_a_page(hub):
    hub.sign_in()
    refused = hub.http.post("/ui/new", data={"body": "长" * 500_000})
    assert refused.status_code == 413 and "<main>" in refused.text and "4 MB" in refused.text


@pytest.mark.slow
def test_no_page_shows_the_private_store_of_the_hubs_user(hub):
    Node(name="me").add("A private walrus", "Only mine.", private=True, domain="walrus")
    hub.sign_in()
    for path in ("", "/search", "/search?q=private", "/graph", "/all/domain", "/new"):
        assert "walrus" not in hub.http.get(f"/ui{path}").text
    assert hub.http.get("/ui/edit/a-private-walrus").status_code == 404
