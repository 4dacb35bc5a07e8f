"""The manual's links lead somewhere, and both READMEs show the same things."""

import re

import pytest
from markdown_it import MarkdownIt

from tests.support import PROJECT

PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links_in(page):
    inline = (each for token in tokens_of(page) for each in token.children or ())
    targets = (each.attrGet("href") or each.attrGet("src") for each in inline)
    return [target for target in targets if target and "://" not in target]


def anchors_in(page):
    """As GitHub makes them from the headings."""
    tokens = tokens_of(page)
    headings = (tokens[at + 1] for at, each in enumerate(tokens) if each.type == "heading_open")
    return {re.sub(r"[^\w -]", "", each.content.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in links_in(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_in(target), link


def test_both_readmes_link_to_every_page():
    pages = {f"docs/{page.name}" for page in PROJECT.glob("docs/*.md")}
    for name in ("README.md", "README.zh.md"):
        assert pages <= set(links_in(PROJECT / name))
