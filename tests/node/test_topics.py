"""One title under two topics names two things."""

import pytest

from misakanet.errors import Forbidden

TITLE = "Install fails behind the proxy"
PROBLEM = "## Problem\nThe install fails behind the proxy.\n## Fix\n"


def add(node, name, domain, fix):
    return node.as_node(name).add(TITLE, PROBLEM + fix, domain=domain).lesson


def test_one_title_in_two_domains_is_no_case(node):
    add(node, "a", "go", "Set GOPROXY to the mirror.")
    add(node, "b", "ruby", "Set BUNDLE_MIRROR to the mirror.")
    assert node.scan().cases == node.cases() == []


def test_one_title_in_two_subfolders_is_no_case(node):
    for name in ("go", "ruby"):
        (node.root / "lessons/lang" / name).mkdir(parents=True)
        (node.root / "lessons/lang" / name / "x.md").write_text(f"# {TITLE}\nAsk {name}.")
    assert len(node.lessons()) == 2 and node.cases() == []


def test_each_domain_has_its_own_case(node):
    fixes = ("Set GOPROXY.", "Vendor the modules.", "Use a gem mirror.", "Run bundle cache.")
    for name, domain, fix in zip("abcd", ("go", "go", "ruby", "ruby"), fixes, strict=True):
        add(node, name, domain, fix)
    sides = {tuple(sorted(each.source for each in case.versions)) for case in node.cases()}
    assert sides == {("a", "b"), ("c", "d")}


def test_a_lesson_without_a_domain_is_a_rival_in_any(node):
    add(node, "a", "go", "Set GOPROXY.")
    add(node, "b", None, "Use the VPN.")
    assert len(node.cases()) == 1


def test_opposite_advice_is_a_case_in_any_domain(node):
    add(node, "a", "network", "Turn keepalive on.")
    add(node, "b", "devops", "Turn keepalive off.")
    assert len(node.cases()) == 1


def test_an_agent_cannot_leave_a_case_by_changing_the_domain(node):
    add(node, "a", "go", "Set GOPROXY.")
    own = add(node, "b", "go", "Use the VPN.")
    with pytest.raises(Forbidden):
        node.as_node("b").as_agent().edit(own.id, domain="ruby")
