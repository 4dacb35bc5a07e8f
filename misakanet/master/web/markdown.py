"""A lesson's Markdown as HTML that can run nothing and load nothing."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from misakanet.hub.web_address import PAGES
from misakanet.model.lesson import LessonInfo
from misakanet.model.text import fold_case, one_line, printable

# Crafted Markdown can be slow to parse, so longer text is shown as it was typed.
RENDERED_CHARS = 100_000
_MOST_TARGETS = 200
_OUTSIDE = ("http://", "https://", "mailto:")
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_WIKI = re.compile(
    r"(\[\[([^\[\]|#\n]{0,300})(?:#([^\[\]|\n]{0,300}))?(?:\|([^\[\]\n]{1,300}))?\]\])"
)

FindLessons = Callable[[Iterable[str]], Mapping[str, LessonInfo]]
"""From the targets of links, as they were written, to the lessons that they mean."""


def render_markdown(text: str, title: str = "", find: FindLessons = lambda _: {}) -> Markup:
    """A first heading that only repeats `title` is left out, as the page has shown that."""
    text = printable(text)
    tokens = _PARSER.parse(text) if len(text) <= RENDERED_CHARS else []
    if not tokens or _address_chars(tokens) > RENDERED_CHARS * 10:
        return Markup('<pre class="plain">{}</pre>').format(text)
    lessons = find(islice(dict.fromkeys(filter(None, _targets(tokens))), _MOST_TARGETS))
    _name_headings(tokens, title)
    for token in tokens:
        if token.type in ("heading_open", "heading_close") and token.tag != "span":
            token.tag = f"h{min(6, max(2, int(token.tag[1])))}"  # The page has the one h1.
        elif style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).replace("text-align:", "align-")
        elif token.type == "fence":
            token.info = ""
        if token.children:
            token.children = list(_inline(token.children, lessons))
    return Markup(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def _children(tokens: Sequence[Token]) -> Iterator[Token]:
    return (child for token in tokens for child in token.children or ())


def _address_chars(tokens: Sequence[Token]) -> int:
    """One long reference, used many times, would make a page of hundreds of megabytes."""
    return sum(len(str(value)) for child in _children(tokens) for value in child.attrs.values())


def _name_headings(tokens: Sequence[Token], title: str) -> None:
    """Give each the id that a git host would, so that a link written for one arrives."""
    used = Counter[str]()
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            inline = tokens[at + 1]
            text = "".join(child.content for child in inline.children or ())
            name = _anchor(text)
            token.attrs["id"] = f"{name}-{used[name]}" if used[name] else name
            is_title = fold_case(title) in (fold_case(one_line(e)) for e in (text, inline.content))
            if is_title and not used:
                token.tag = tokens[at + 2].tag = "span"
                inline.children = []
            used[name] += 1


def _anchor(heading: str) -> str:
    """The prefix keeps a lesson's ids apart from the page's own."""
    return "h-" + re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")


def _targets(tokens: Sequence[Token]) -> Iterator[str]:
    for child in _children(tokens):
        if child.type == "link_open":
            yield _file_and_anchor(str(child.attrs["href"]))[0]
        elif child.type == "text":
            yield from (found[2].strip() for found in _WIKI.finditer(child.content))


def _file_and_anchor(href: str) -> tuple[str, str]:
    """Both are empty for an address that is neither a lesson's file nor a place in this one."""
    file, _, anchor = map(unquote, href.partition("#"))
    is_ours = not file or (file.endswith(".md") and "://" not in file)
    return (file, anchor) if is_ours else ("", "")


def _inline(tokens: Sequence[Token], lessons: Mapping[str, LessonInfo]) -> Iterator[Token]:
    in_link = False
    for token in tokens:
        if token.type == "image":
            # Loading an image would tell its host who read the lesson, and when.
            source = str(token.attrs["src"])
            label = f"[{token.content or source}]"
            yield from [_text(label)] if in_link else _linked(label, _link(source, lessons))
        elif token.type == "text" and not in_link:
            yield from _with_wiki_links(token.content, lessons)
        else:
            if token.type in ("link_open", "link_close"):
                in_link = token.nesting == 1
                token.attrs = _link(str(token.attrs["href"]), lessons) if in_link else {}
            yield token


def _with_wiki_links(text: str, lessons: Mapping[str, LessonInfo]) -> Iterator[Token]:
    """One that names no lesson stays as typed, since it may be a shell's test or a TOML table."""
    end = 0
    for found in _WIKI.finditer(text):
        name, anchor, label = (part.strip() for part in found.groups("")[1:])
        if address := _address(name, anchor, lessons):
            yield _text(text[end : found.start()])
            yield from _linked(label or name or anchor, {"href": address})
            end = found.end()
    yield _text(text[end:])


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)


def _linked(label: str, attributes: dict[str, str | int | float]) -> list[Token]:
    return [
        Token("link_open", "a", 1, attrs=attributes),
        _text(label),
        Token("link_close", "a", -1),
    ]


def _link(target: str, lessons: Mapping[str, LessonInfo]) -> dict[str, str | int | float]:
    """Web addresses, lessons and headings stay links. Anything else leads nowhere."""
    if target.lower().startswith(_OUTSIDE):
        return {"href": target, "rel": "nofollow noopener noreferrer"}
    address = _address(*_file_and_anchor(target), lessons)
    return {"href": address} if address else {"class": "dead"}


def _address(name: str, anchor: str, lessons: Mapping[str, LessonInfo]) -> str:
    if name and name not in lessons:
        return ""
    page = f"{PAGES}/show/{quote(lessons[name].path)}" if name else ""
    return page + (f"#{quote(_anchor(anchor))}" if anchor else "")
