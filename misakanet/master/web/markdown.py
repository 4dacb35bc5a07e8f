"""A lesson's Markdown as HTML that can run nothing and load nothing."""

from collections.abc import Iterator, Sequence
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from misakanet.hub.web_address import PAGES
from misakanet.model.text import printable

# Crafted Markdown can be slow to parse, so longer text is shown as it was typed.
RENDERED_CHARS = 100_000
_OUTSIDE = ("http://", "https://", "mailto:")
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def render_markdown(text: str) -> Markup:
    text = printable(text)
    tokens = _PARSER.parse(text) if len(text) <= RENDERED_CHARS else []
    if not tokens or _address_chars(tokens) > RENDERED_CHARS * 10:
        return Markup('<pre class="plain">{}</pre>').format(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, max(2, int(token.tag[1])))}"  # The page has the one h1.
        elif style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).replace("text-align:", "align-")
        elif token.type == "fence":
            token.info = ""
        if token.children:
            token.children = list(_inline(token.children))
    return Markup(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def _address_chars(tokens: Sequence[Token]) -> int:
    """One long reference, used many times, would make a page of hundreds of megabytes."""
    inline = (child for token in tokens for child in token.children or ())
    return sum(len(str(value)) for child in inline for value in child.attrs.values())


def _inline(tokens: Sequence[Token]) -> Iterator[Token]:
    in_link = False
    for token in tokens:
        if token.type == "image":
            # Loading an image would tell its host who read the lesson, and when.
            source = str(token.attrs["src"])
            label = Token("text", "", 0, content=f"[{token.content or source}]")
            link = Token("link_open", "a", 1, attrs=_link(source))
            yield from [label] if in_link else [link, label, Token("link_close", "a", -1)]
            continue
        if token.type in ("link_open", "link_close"):
            in_link = token.nesting == 1
            token.attrs = _link(str(token.attrs["href"])) if in_link else {}
        yield token


def _link(target: str) -> dict[str, str | int | float]:
    """Web addresses and other lessons stay links. Anything else leads nowhere."""
    if target.lower().startswith(_OUTSIDE):
        return {"href": target, "rel": "nofollow noopener noreferrer"}
    name = unquote(target.partition("#")[0]).rpartition("/")[2]
    if name.endswith(".md") and name[:-3].strip("."):
        return {"href": f"{PAGES}/show/{quote(name[:-3], safe='')}"}
    return {}
