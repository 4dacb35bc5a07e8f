"""The review page in a real Chromium."""

from urllib.parse import quote

import pytest

from tests.master.running import SECRET, TITLE, disagree, label_of
from tests.master.web.browsing import PHONE, follow, new_page
from tests.support import report_usage

pytestmark = pytest.mark.slow


def test_a_case_is_resolved_and_reopened_in_a_browser(swarm, hub, browser):
    first, case = disagree(swarm, hub)
    page, complaints = new_page(browser, locale="en-US"), []
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(hub.server.login_link())
    page.get_by_role("link", name=TITLE).click()
    page.wait_for_load_state()
    assert sorted(page.locator("mark").all_inner_texts()) == ["off", "on"]
    page.get_by_label("Why?").fill("The proxy drops idle sockets.")
    page.get_by_role("button", name=f"Keep {label_of(case, 'build-2')}").click()
    assert "Saved and shared" in page.get_by_role("status").inner_text()

    first.sync()
    assert [hit.lesson.source for hit in first.search("ECONNRESET keepalive").hits] == ["build-2"]
    assert first.case(case.id).notes == "The proxy drops idle sockets."

    follow(page, "Lessons")
    page.get_by_role("searchbox").fill("ECONNRESET")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.get_by_role("link", name=TITLE).click()
    assert "keepalive off" in page.locator("article").inner_text()
    assert f"Settled {case.id}" in page.locator("aside").inner_text()

    page.goto(f"{hub.url}/ui/cases/{case.id}")
    page.get_by_role("button", name="Reopen").click()
    page.get_by_role("button", name="Keep v1").wait_for()
    assert complaints == []


def test_a_phone_in_chinese_signs_in_from_a_deep_link_and_judges(swarm, hub, browser):
    _, case = disagree(swarm, hub)
    page = new_page(browser, locale="zh-CN", viewport=PHONE)
    page.goto(f"{hub.url}/ui/cases/{case.id}")
    page.get_by_label("令牌或共享密钥").fill(SECRET)
    page.get_by_label("你的名字").fill("值班")
    page.get_by_role("button", name="登录").click()
    page.get_by_role("button", name="两个都对").click()
    assert "已保存并共享" in page.get_by_role("status").inner_text()
    settled = hub.node.case(case.id)
    assert (settled.outcome, settled.judge) == ("both", "值班")


def test_a_hostile_lesson_stays_text_and_fits_a_phone_on_every_page(swarm, hub, browser):
    bait = "\"'></title><script>ran=1</script><img src=x onerror=ran=1>{{7*7}}"
    body = (
        f"{bait}\n\n<svg onload=ran=1>\n\n[a](javascript:ran=1) [b](<x> '{bait}')\n\n"
        f"![c]({hub.url}/beacon)\n\n```{bait}\n\u202e\x1b[31m{'w' * 500}\n```\n\n{'w' * 500}"
    )
    node = swarm.join("writer")
    lesson = node.as_node(bait).add(bait, body, domain=bait, tags=[bait]).lesson
    rival = node.add(bait, f"{body}\n\nAnother {bait}", domain=bait).lesson
    node.as_node(f"{bait}2").flag(lesson.id, "stale", bait)
    gap = {"error": bait + "w" * 500, "program": bait, "count": 2}
    report_usage(node.as_node(bait), 0, lesson, [gap], shown=1, fixed=1)
    node.confirm(lesson.id, bait, error=f"error: {bait}", command=bait)
    node.submit_skills({"agent_id": bait, "skills": [{"id": bait, "description": body}]})
    (case,) = node.cases()
    node.resolve(case.id, "both", bait, judge=bait)
    (node.root / rival.path).with_name("by-hand.md").write_text(
        f"---\ntitle: {bait} too\nlang: {bait}\nupdated: {bait}\nid: {bait}\n---\n{body} 3", "utf-8"
    )
    node.sync()
    hub.sync()

    # With the policy off, only the escaping stands between the lesson and the page.
    page, fetched = new_page(browser, bypass_csp=True, viewport=PHONE), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(hub.server.login_link())
    shown = [f"/show/{quote(each.path)}" for each in node.lessons(kinds=())]
    assert len(shown) == 4
    searches = ("/search", f"/search?q={quote(bait)}", f"/show/{quote(bait)}x")
    searches += ("", "/nodes", "/gaps", "/all/tag", f"/search?tag={quote(bait)}")
    searches += (f"/edit/{lesson.id}", f"/new?disputes={lesson.id}", f"/graph?around={quote(bait)}")
    searches += (f"/graph?around=domain:{quote(bait)}", f"/graph?around={lesson.id}")
    for path in ("?settled=1", f"/cases/{case.id}", "/graph", *searches, *shown):
        page.goto(f"{hub.url}/ui{path}")
        assert "<script>ran=1</script>" in page.locator("main").text_content(), path
        assert page.evaluate("window.ran") is None
        live = "script, main img, [onerror], [onload], [style], [href^=javascript]"
        assert page.locator(live).count() == 0, path
        assert "\u202e" not in page.content() and "\x1b" not in page.content()
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
    assert all(url.startswith((f"{hub.url}/ui", f"{hub.url}/favicon")) for url in fetched)
