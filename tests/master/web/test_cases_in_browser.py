"""Judging while other people and nodes change the case."""

import pytest

from tests.master.running import SECRET, TITLE, disagree
from tests.master.web.browsing import press, said, signed_in

pytestmark = pytest.mark.slow


def test_a_reopening_from_an_old_tab_is_refused_and_earlier_verdicts_stay(swarm, hub, browser):
    _, case = disagree(swarm, hub)
    one = signed_in(browser, hub, f"/cases/{case.id}")
    one.get_by_label("Why?").fill("The first reason.")
    press(one, "Keep v1")
    two = one.context.new_page()
    two.goto(one.url)
    press(two, "Reopen")
    earlier = two.inner_text("section:has-text('Earlier in this case')")
    assert all(text in earlier for text in ("Reopened", "master", "v1 was kept", "first reason"))
    press(two, "Keep v2")

    press(one, "Reopen")
    assert "has changed since you opened it" in said(one)
    assert hub.node.case(case.id).winner == "v2"
    assert "The first reason." in one.inner_text("main")


def test_a_note_outlives_a_new_rival_and_the_end_of_the_sign_in(swarm, hub, browser):
    _, case = disagree(swarm, hub)
    page = signed_in(browser, hub, f"/cases/{case.id}?page=1")
    page.get_by_label("Why?").fill("Line one.\nLine two.")
    hub.post("/lessons", hub.token("build-3"), title=TITLE, body="Retry the request instead.")
    press(page, "Keep v1")
    assert "nothing was saved" in said(page)
    assert page.input_value("[name=notes]") == "Line one.\nLine two."

    hub.tokens.revoke_all(by="test")
    press(page, "Keep v3")
    other_tab = page.context.new_page()
    other_tab.goto(hub.server.login_link())
    press(page, "Sign in")
    assert page.url == f"{hub.url}/ui/cases/{case.id}?page=1" and hub.node.case(case.id).pending
    press(page, "Keep v3")
    assert hub.node.case(case.id).notes == "Line one.\nLine two."

    hub.tokens.revoke_all(by="test")
    page.goto(wanted := f"{hub.url}/ui/search?q=a%26b+c&domain=network")
    page.get_by_label("Token or shared secret").fill(SECRET)
    press(page, "Sign in")
    assert page.url == wanted


def test_a_case_shows_settings_and_explains_a_version_that_was_retired(swarm, hub, browser):
    node = swarm.join("a")
    first = node.add(TITLE, "Turn keepalive on.", applies=["node>=18"]).lesson
    second = node.as_node("b").add(TITLE, "Turn keepalive off.", applies=["wsl"]).lesson
    hub.sync()
    (case,) = hub.node.cases()
    hub.node.announce(case, "console")
    page = signed_in(browser, hub, f"/cases/{case.id}")
    heads = page.inner_text(".heads")
    assert "for node>=18" in heads and "for WSL" in heads
    assert heads.count(f"written {first.created[:10]}") == 2
    kept = case.versions[0].source
    setting = "for node>=18" if kept == "a" else "for WSL"
    assert f"“Duplicates” keeps only v1, by {kept} ({setting}" in page.inner_text("form.card")

    page.get_by_label("Why?").fill("My reason.")
    node.as_node("b").retire(second.id, "I was wrong.")
    hub.sync()
    press(page, "Keep v1")
    text = page.inner_text("main")
    assert all(part in text for part in ("has ended", "retired by b", "I was wrong.", "My reason."))
    assert page.goto(f"{hub.url}/ui/cases/{case.id}").status == 200
