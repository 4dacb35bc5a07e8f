import re
from datetime import date, timedelta
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from misakanet.hub.words import Words, chinese, language_for
from misakanet.master.web.chart import chart, periods
from misakanet.master.web.diff import side_by_side
from misakanet.master.web.markdown import RENDERED_CHARS, render_markdown
from misakanet.master.web.phrases import COUNTS, NAMES, known_messages, translated
from misakanet.master.web.rendering import FOLDER
from misakanet.model.lesson import parse_lesson
from misakanet.node.views.comparing import DIFF_LINES
from misakanet.node.views.gains import Gain

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)
TAGS = {"p", "h2", "h3", "h4", "h5", "h6", "a", "em", "strong", "s", "code", "pre", "hr", "br"}
TAGS |= {"ul", "ol", "li", "blockquote", "table", "thead", "tbody", "tr", "th", "td"}
PIECES = [
    *("<script>", "<img src=x onerror=a>", "<!--", "[a](", "![a](", ")", "<", ">", '"', "`", "```"),
    *("javascript:a", "JaVa&#83;cript:a", "data:image/png;base64,a", "//host", "https://a.example"),
    *("\n", "\n\n", "# ", "|a|b|\n|:-:|-:|\n", "[a]: ", "[a]", " ", "b.md", "2. ", "\x1b[0m"),
    *("[[", "]]", "|", "#"),
]


def any_lesson(targets):
    return dict.fromkeys(targets, parse_lesson("lessons/db/锁.md", "Text."))


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_markdown_yields_only_inert_tags_and_links(text):
    for tag, attributes in Tags(render_markdown(text, "a", any_lesson)).found:
        assert tag in {*TAGS, "span"} and attributes.keys() <= {
            "href",
            "rel",
            "class",
            "start",
            "id",
        }
        assert attributes.get("href", "https://").startswith(("https://", "/ui/show/", "#h-"))
        assert re.fullmatch(r"h-[\w-]*", attributes.get("id", "h-"))


def test_markdown_keeps_what_lessons_use():
    html = render_markdown(
        "# Fix\n`a<b`\n\n|x|\n|-:|\n|1|\n\n[b](../db/锁.md) ![c](https://a.example/c)",
        find=any_lesson,
    )
    for part in (
        '<h2 id="h-fix">Fix',
        "<code>a&lt;b",
        'class="align-right"',
        "/ui/show/lessons/db/%E9%94%81",
        ">[c]</a>",
    ):
        assert part in html


def test_a_very_long_lesson_is_shown_whole_as_plain_text():
    html = render_markdown("[" * RENDERED_CHARS + "<b>end")
    assert [tag for tag, _ in Tags(html).found] == ["pre"] and "&lt;b&gt;end" in html


def test_repeated_references_cannot_swell_a_page():
    text = f"[a]: https://a.example/{'x' * 20_000}\n\n" + "[a] " * 2000
    assert len(render_markdown(text)) < 2 * len(text)


def rows_of(diff):
    return [row for block in diff.blocks for row in block.rows]


@seeded
@given(st.text("ab 时钟.\n", max_size=60), st.text("ab 时钟.\n", max_size=60))
def test_each_side_of_a_diff_is_its_whole_text(left, right):
    rows = rows_of(side_by_side(left, right))
    for side, text in (("left", left), ("right", right)):
        lines = (getattr(row, side) for row in rows)
        assert "\n".join("".join(p.text for p in ln) for ln in lines if ln is not None) == text


@pytest.mark.parametrize(
    ("left", "right", "marks"),
    [
        ("turn keepalive on", "turn keepalive off", ["off"]),
        ("请打开连接保活", "请关闭连接保活", ["关闭"]),
    ],
)
def test_only_the_words_that_differ_are_marked(left, right, marks):
    (row,) = rows_of(side_by_side(left, right))
    assert [piece.text for piece in row.right if piece.changed] == marks


def test_a_difference_far_down_a_long_text_is_still_shown():
    start = "".join(f"line {number}\n" for number in range(3 * DIFF_LINES))
    diff = side_by_side(start + "on", start + "off")
    assert [row.right[0].text for row in rows_of(diff) if not row.same] == ["off"]
    assert diff.cut and any(block.folded for block in diff.blocks)


@pytest.mark.parametrize(("days", "columns"), [(1, 1), (30, 30), (90, 13), (365, 12)])
def test_a_chart_keeps_every_count_and_stays_inside_its_frame(days, columns):
    start = date(2031, 1, 1)
    by_day = {f"{start + timedelta(n)}": Gain(3 * n + 1, n, 1, 0, 0) for n in range(days)}
    drawn = chart(found := periods(by_day), ("shown", "fixed"), nested=False)
    assert len(found) == columns
    assert sum(bar.value for bar in drawn.bars if bar.series == "fixed") == days
    assert all(0 < bar.height <= 100 and 0 < bar.x < 100 - bar.width for bar in drawn.bars)


def test_a_message_is_translated_with_its_values_and_an_unknown_one_is_kept():
    words = Words("zh")
    message = "This hub is on standby: {b} holds the lease. Use the active hub."
    assert translated(words, message) == "此 hub 处于备用状态：{b} 持有租约。请使用主 hub。"
    assert translated(words, "fatal: {odd}") == "fatal: {odd}"
    for english, translation in known_messages().items():
        assert set(re.findall(r"\{\w+\}", translation)) <= set(re.findall(r"\{\w+\}", english))


def test_every_phrase_has_a_chinese_translation_with_the_same_fields():
    source = "".join(path.read_text("utf-8") for path in (FOLDER / "templates").iterdir())
    phrases = {found[1] for found in re.findall(r"""\b_\((["'])(.+?)\1[,)]""", source)}
    phrases.update(*(group.values() for group in NAMES.values()), *COUNTS.values())
    assert len(phrases) > 300 and phrases - chinese().keys() == set()
    for english, translation in chinese().items():
        assert set(re.findall(r"\{\w+\}", english)) == set(re.findall(r"\{\w+\}", translation))


@pytest.mark.parametrize(
    ("header", "language"), [("zh-CN,en;q=0.8", "zh"), ("de, en, zh", "en"), ("", "en")]
)
def test_the_language_follows_the_browser(header, language):
    assert language_for(header) == language
