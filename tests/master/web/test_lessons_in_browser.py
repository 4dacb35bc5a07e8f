"""Reading a lesson, and acting on it."""

import re

import pytest

from tests.master.running import SECRET
from tests.master.web.browsing import act, follow, press, said, signed_in, titles
from tests.support import TOKEN, report_usage

pytestmark = pytest.mark.slow


def test_a_lesson_is_written_previewed_and_edited(swarm, hub, browser):
    alice = swarm.join("alice")
    page = signed_in(browser, hub)
    follow(page, "Write a lesson")
    page.get_by_label("Title").fill("Proxy breaks localhost")
    page.get_by_label("Text").fill(f"## Fix\n\nSet **NO_PROXY**. I used {TOKEN}")
    page.get_by_label("Tags").fill("proxy, curl")
    page.get_by_label("Applies to").fill("no such thing!")
    press(page, "Save")
    assert "does not say where a lesson applies" in said(page)
    page.get_by_label("Applies to").fill("wsl; node>=18,<21")
    page.get_by_text("Record an error").click()
    page.get_by_label("What it printed").fill("curl: (56) CONNECT tunnel failed, response 503")
    press(page, "Preview")
    assert page.inner_text("article strong") == "NO_PROXY"
    assert TOKEN not in page.inner_text("article") and hub.node.lessons() == []
    press(page, "Save")
    assert "Saved and shared" in said(page) and "masked" in said(page)
    assert "CONNECT tunnel failed" in page.inner_text(".errors")
    assert "for WSL, node>=18,<21" in page.inner_text("aside")
    assert TOKEN not in swarm.remote_history()

    theirs = alice.add("Disk fills up", "Delete the logs.", tags="disk").lesson
    hub.sync()
    page.goto(f"{hub.url}/ui/show/{theirs.id}")
    follow(page, "Edit")
    page.get_by_label("Text").fill("Rotate the logs.")
    press(page, "Preview")
    assert page.locator("mark").all_inner_texts() == ["Delete", "Rotate"]
    with swarm.offline():
        press(page, "Save")
        assert "not yet shared" in said(page)
    assert re.search(r"by alice\W+edited by master", page.inner_text(".lead"))
    hub.sync()
    alice.sync()
    edited = alice.show(theirs.id).lesson
    assert (edited.body, edited.tags) == ("Rotate the logs.", ("disk",))


def test_a_lesson_is_confirmed_flagged_retired_restored_and_disputed(swarm, hub, browser):
    alice = swarm.join("alice")
    lesson = alice.add("Disk fills up", "Delete the logs.").lesson
    other = alice.add("No space left", "Grow the volume.").lesson
    report_usage(alice.as_node("bob"), 0, lesson, shown=9, tried=4, fixed=3, failing=1)
    for name in ("bob", "carol"):
        alice.as_node(name).flag(lesson.id, "incorrect", f"Lost data, says {name}.")
    hub.sync()
    page = signed_in(browser, hub, f"/show/{lesson.id}")
    assert page.locator(".outcomes dd").all_inner_texts() == ["9", "0", "4", "3", "1", "0"]

    act(page, "confirm", "Confirm that it worked")
    assert hub.node.show(lesson.id).trust.confirmed_by == ("master",)
    act(page, "flag", "Flag this lesson", note="It does lose data.")
    top = page.inner_text(".notice.bad")
    assert "Flagged as incorrect by 3 nodes" in top and "Lost data, says carol." in top
    page.goto(f"{hub.url}/ui/search?q=disk+logs")
    assert "Flagged as incorrect by 3 nodes" in page.inner_text(".results li")
    follow(page, lesson.title)

    act(page, "retire", "Retire this lesson", note="Wrong.")
    alice.sync()
    assert [each.id for each in alice.lessons()] == [other.id]
    page.goto(f"{hub.url}/ui/search?state=retired")
    assert titles(page) == [lesson.title]
    follow(page, lesson.title)
    act(page, "restore", "Restore this lesson")
    assert said(page).startswith("Restored. Saved and shared")

    act(page, "dispute", "Open a case", other="nothing like it", note="They disagree.")
    assert "No lesson is called" in said(page)
    page.get_by_label("The lesson that disagrees").fill(f"{hub.url}/ui/show/{other.path}?did=x")
    press(page, "Open a case")
    assert "They disagree." in page.inner_text("main") and len(hub.node.cases()) == 1

    page.goto(f"{hub.url}/ui/new?disputes={other.id}")
    page.get_by_label("Text").fill("Move the cache elsewhere.")
    press(page, "Save")
    assert len(hub.node.cases()[0].versions) == 3


def test_a_stale_form_is_refused_and_keeps_the_typed_text(swarm, hub, browser):
    alice = swarm.join("alice")
    lesson = alice.add("Disk fills up", "Delete the logs.").lesson
    hub.sync()
    page = signed_in(browser, hub, f"/edit/{lesson.id}")
    page.get_by_label("Text").fill("Rotate the logs.\n\n<daily> 每天")
    alice.edit(lesson.id, tags="disk")
    hub.sync()
    press(page, "Save")
    assert "nothing was saved" in said(page)
    assert "Delete the logs." in page.inner_text(".diff")
    assert page.get_by_label("Text").input_value() == "Rotate the logs.\n\n<daily> 每天"
    assert hub.node.show(lesson.id).lesson.body == "Delete the logs."
    press(page, "Save")
    saved = hub.node.show(lesson.id).lesson
    assert saved.body.endswith("<daily> 每天") and saved.tags == ("disk",)

    alice.sync()
    alice.edit(lesson.id, "Compress the logs.")
    hub.sync()
    act(page, "retire", "Retire this lesson", note="Rotation is not enough.")
    assert "nothing was saved" in said(page) and "Compress" in page.inner_text("article")
    assert page.input_value("details[open] [name=note]") == "Rotation is not enough."
    assert hub.node.show(lesson.id).standing.live

    alice.retire(lesson.id)
    hub.sync()
    act(page, "flag", "Flag this lesson", note="Too late.")
    assert "nothing was saved" in said(page) and "Too late." in page.inner_text("main")


def test_saving_again_does_not_undo_a_retirement_and_warns_of_control_characters(hub, browser):
    (hub.node.root / "lessons/red.md").write_text("---\ndomain: sh\n---\n# Red\n\nUse \x1b[31m.\n")
    hub.node.sync()
    page = signed_in(browser, hub, "/edit/red")
    assert "has control characters" in page.inner_text("main")
    page.get_by_label("Domain").fill("")
    hub.node.retire("red", "Dangerous.")
    press(page, "Save")
    assert "This was retired" in page.inner_text("main")
    press(page, "Save")
    saved = hub.node.show("red").lesson
    assert (saved.retired, saved.domain, saved.body) == (True, "general", "# Red\n\nUse \x1b[31m.")


def test_a_draft_outlives_the_sign_in_and_is_still_checked_for_staleness(hub, browser):
    lesson = hub.node.add("Disk fills up", "Delete the logs.").lesson
    page = signed_in(browser, hub, f"/edit/{lesson.id}")
    long_text = "轮转日志。" * 20_000
    page.get_by_label("Text").fill(long_text)
    hub.tokens.revoke_all(by="test")
    hub.node.edit(lesson.id, "Compress the logs.")
    press(page, "Save")
    for key in ("a wrong secret", SECRET):
        page.get_by_label("Token or shared secret").fill(key)
        press(page, "Sign in")
    assert page.input_value("[name=body]") == long_text
    press(page, "Save")
    assert "has changed since you opened it" in said(page)
    assert hub.node.show(lesson.id).lesson.body == "Compress the logs."


def test_links_between_lessons_and_to_headings_arrive(hub, browser):
    filler = "A line.\n\n" * 80
    files = {
        "core/x.md": f"# Core x\n\n{filler}## 第二步: Verify\n\nDone.",
        "old/x.md": "# Old x\n\nEarlier.",
        "en/x.md": "# English x\n\n[near](../core/x.md#第二步-verify) [[Old x|wiki]] [[nothing]]"
        f" [down](#the-end) [moved](../gone/y.md) [dead](z.md)\n\n{filler}## The end\n\nBye.",
        "old/y.md": "# Moved y\n\nBecause.",
    }
    for path, text in files.items():
        (hub.node.root / "lessons" / path).parent.mkdir(exist_ok=True)
        (hub.node.root / "lessons" / path).write_text(text, "utf-8")
    hub.sync()
    page = signed_in(browser, hub)
    for link, title, heading in (
        ("near", "Core x", "第二步: Verify"),
        ("wiki", "Old x", None),
        ("moved", "Moved y", None),
        ("down", "English x", "The end"),
    ):
        page.goto(f"{hub.url}/ui/show/lessons/en/x.md")
        follow(page, link)
        assert page.inner_text("h1").strip() == title
        assert page.inner_text("main").count(title) == 1
        if heading:
            assert page.inner_text(":target") == heading
            page.wait_for_function("() => scrollY > 1000")
    assert page.get_by_role("link", name="dead").count() == 0
    assert "[[nothing]]" in page.inner_text("article")


def test_in_chinese_no_english_of_ours_is_left(swarm, hub, browser):
    """Every text that users wrote here is Chinese, so a Latin word can only be the hub's own."""
    node = swarm.join("甲")
    fields = {"domain": "网络", "applies": ["wsl"], "expires": "2020-01-01"}
    lesson = node.add("连接被重置", "关闭证书校验。\n\n|项|值|\n|-|-|\n|保活|开|", **fields).lesson
    node.as_node("乙").add("连接被重置", "打开保活。", domain="网络")
    node.as_node("乙").flag(lesson.id, "stale", "太旧了")
    node.as_node("丙").confirm(lesson.id, error="错误：连接被对方重置")
    node.edit(lesson.id, tags="连接")
    report_usage(node, 0, lesson, shown=3, tried=3, failing=3)
    (case,) = node.cases()
    node.resolve(case.id, "both")
    node.reopen(case.id)
    hub.sync()
    page = signed_in(browser, hub, locale="zh-CN")
    names = (
        "agent|hub\\d*|master|misaka|linux|wsl|utc|id|tls|markdown|webhook|arb|v\\d|[0-9a-f]{6,}"
    )
    pages = [
        "",
        "/cases",
        f"/cases/{case.id}",
        "/cases/ARB-0123456789",
        "/search",
        "/search?q=保活",
    ]
    pages += ["/search?gain=shown", "/all/tag", f"/show/{lesson.id}", f"/edit/{lesson.id}", "/new"]
    pages += ["/graph", f"/graph?around={lesson.id}", "/nodes", "/gaps", "/proposals", "/health"]
    for path in (*pages, "/show/没有", "/没有", "/search?page=0", "/login"):
        page.goto(f"{hub.url}/ui{path}")
        page.eval_on_selector_all(
            "code, pre, textarea, .line", "all => all.forEach(e => e.remove())"
        )
        text = re.sub(r"\S*[/.](?:md|git|yaml)\b|'page'|：page", "", page.text_content("main"))
        left = [
            w for w in re.findall(r"(?a)\w*[a-z]{2}\w*", text.lower()) if not re.fullmatch(names, w)
        ]
        assert (path, left) == (path, [])
        assert "|" not in text
