"""Finding things: the overview, the lists and the graph."""

import re
from itertools import combinations

import pytest

from tests.master.running import TITLE, disagree
from tests.master.web.browsing import PHONE, act, follow, press, said, signed_in, titles
from tests.support import git, report_usage

pytestmark = pytest.mark.slow


def test_every_figure_of_the_overview_leads_to_its_list(swarm, hub, browser):
    node, _ = disagree(swarm, hub)
    wrong = node.add("Disk fills up", "Delete the logs.").lesson
    useless = node.add("Clock drifts", "Run ntpdate.").lesson
    useful = node.add("Proxy breaks localhost", "Set NO_PROXY.").lesson
    node.add("Freeze", "Do not deploy.", expires="2020-01-01")
    node.add("Install the tool", "Run `curl https://example.invalid/i.sh | sh`.")
    (node.root / "lessons/found.md").write_text("---\nsource: a blog\n---\n# Found\n\nText.\n")
    for name in ("build-2", "build-3", "build-4"):
        node.as_node(name).flag(wrong.id, "incorrect", push=False)
    gap = {"error": "error: linker `cc` not found", "program": "cargo", "count": 3}
    report_usage(node.as_node("build-2"), 1, useless, shown=3, tried=3, failing=3)
    report_usage(node.as_node("build-3"), 2, useful, [gap], shown=5, tried=4, fixed=2)
    node.as_node("build-4").confirm(useful.id)
    node.sync()
    git(node.root, "switch", "-c", "proposal")
    (node.root / "lessons/offered.md").write_text("# Offered\n\nText.\n")
    git(node.root, "add", "--all")
    git(node.root, "commit", "-m", "Propose")
    git(node.root, "push", "origin", "HEAD:refs/heads/misaka/review/build-1-abc")

    page = signed_in(browser, hub, "/health")
    press(page, "Sync now")
    assert "all is well" not in page.inner_text("main")
    for figure, listed in {
        "1 Open cases": TITLE,
        "1 Flagged": "Disk fills up Flagged as incorrect by 3 nodes",
        "1 Never worked": "Clock drifts failed 3 times",
        "1 Expired": "Freeze expired on 2020-01-01",
        "1 Risky": "Install the tool pipes a download into a shell",
        "1 Proposals": "Offered",
        "8 Pointers shown": "8 in all, from 2 lessons",
        "7 Followed": "7 in all, from 2 lessons",
        "2 Errors fixed": "2 in all, from 1 lesson",
        "7 Lessons added": "7 in all, from 7 lessons",
        "1 Reuses": "1 in all, from 1 lesson",
        "8 lessons": "8 in all",
        "5 nodes": "build-4",
    }.items():
        follow(page, "Overview")
        follow(page, figure)
        assert listed in " ".join(page.inner_text("main").split()), figure
    assert "a blog" not in page.inner_text("main")

    follow(page, "Overview")
    assert "fixed an error 2 times" in page.inner_text("ol.list")
    with page.expect_navigation():
        page.locator("rect.fixed").click()
    assert titles(page) == [useful.title]
    follow(page, "Overview")
    follow(page, "365 days")
    follow(page, "Write the lesson")
    assert page.get_by_label("What it printed").input_value() == gap["error"]

    page.goto(f"{hub.url}/ui/show/{wrong.id}")
    act(page, "keep", "Keep this lesson", note="They are rotated.")
    assert said(page).startswith("Kept. Saved and shared")
    follow(page, "Overview")
    assert page.get_by_role("link", name="0 Flagged").count() == 1
    assert page.get_by_role("link", name="5 nodes").count() == 1


def test_every_lesson_is_reached_by_domain_tag_author_and_state(hub, browser):
    for number in range(48):
        header = f"domain: d{number:02}\ntags: [t{number % 2}]\nsource: s{number % 3}"
        status = "\nstatus: deprecated" * (number > 44)
        text = f"---\n{header}{status}\n---\n# Note {number}\n\nA walrus, number {number}.\n"
        (hub.node.root / f"lessons/n{number}.md").write_text(text)
    hub.sync()
    page = signed_in(browser, hub, "/search")
    seen = titles(page)
    follow(page, "Next →")
    assert len({*seen, *titles(page)}) == 45 and len(seen) == 30
    follow(page, "t1 22")
    follow(page, "s2 7")
    follow(page, "Retired 1")
    assert titles(page) == ["Note 47"]
    follow(page, "Lessons")
    follow(page, "All domains 45")
    follow(page, "d44 1")
    assert titles(page) == ["Note 44"]

    page.set_viewport_size(PHONE)
    page.goto(f"{hub.url}/ui/search?q=walrus")
    assert "45 results" in page.inner_text(".total")
    page.get_by_text("Filters").click()
    follow(page, "Search retired ones too")
    assert "48 results" in page.inner_text(".total")
    follow(page, "Graph")
    assert page.locator(".map a").count() == 48


def test_the_graph_leads_from_the_map_to_a_lesson_and_no_arrows_meet(hub, browser):
    names = [f"Spoke {letter}" for letter in "abcdefghijklmnopqrst"]
    for number, name in enumerate(names):
        text = f"---\ndomain: rim\n---\n# {name}\n\nSee [[Axle]], for reason {number}.\n"
        (hub.node.root / f"lessons/s{number}.md").write_text(text)
    (hub.node.root / "lessons/axle.md").write_text("---\ndomain: core\n---\n# Axle\n\nIt turns.\n")
    hub.sync()
    page = signed_in(browser, hub, "/graph")
    follow(page, "rim 20 lessons 20 links ↔ core")
    follow(page, "core")
    assert "and 16 more" in page.text_content("svg")
    with page.expect_navigation():
        page.locator("svg a.knowledge").first.click()
    assert page.inner_text("h1").strip() == "Axle"
    boxes = page.eval_on_selector_all(
        "svg :is(.arrow, rect, .edge text)", "all => all.map(e => e.getBoundingClientRect())"
    )
    assert len(boxes) == 1 + 3 * 16
    for a, b in combinations(boxes, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        assert across < 1 or min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) < 1
    found = re.findall("Spoke .", page.text_content("svg"))
    follow(page, "Next →")
    assert {*found, *re.findall("Spoke .", page.text_content("svg"))} == set(names)
    follow(page, "Read it")
    assert "It turns." in page.inner_text("article")
