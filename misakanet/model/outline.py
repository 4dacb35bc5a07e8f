"""The shape of a note: a table of contents, an empty template, or sections that stand alone."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from misakanet.model.frontmatter import Header, trim
from misakanet.model.titles import names_a_section
from misakanet.model.yaml_hashes import TEXT_KEYS

_INDEX_NAMES = frozenset(("index", "_index", "readme", "memory", "summary", "toc", "contents"))
_INTRO_BYTES = 100
_INTRO_BYTES_PER_LINK = 25

_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")
_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,})(.*)")
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_MARKER = re.compile(r"(?:[-*+>|\s]|\d+[.)](?=\s|$)|\[[ x]\])*+")
_LOCAL_LINK = re.compile(r"\[\[[^\]]+\]\]|\[(?:[^\]\\]|\\.)*\]\((?![a-z]+:)[^)]+\)\**")
_LABEL = r"[\w *-]{1,30}[:：]\**\s*"
_BLANK_FIELD = re.compile(
    rf"(?i)(?:{_LABEL})?(?:\{{\{{.*\}}\}}|<%.*%>|<[^<>=]*>|\[[^\[\]]*\]|todo|tbd|[-.…_=|:\s]*)"
)
_PROMPT = re.compile(
    r"(?i)[(_*（].*[)_*）]\.?|.*[?？]"
    r"|(?:describe|explain|fill in|summari[sz]e|todo)\b.*|(?:描述|填写).*"
)


class Section(NamedTuple):
    heading: str
    """Empty for the text before the first section."""
    text: str


def is_table_of_contents(name: str, body: str) -> bool:
    """Whether it only links to other notes. One named like an index may say a little of each."""
    is_index = name.lower() in _INDEX_NAMES
    links, prose = 0, ""
    for line in _content(body):
        link = _LOCAL_LINK.match(line)
        if link and (is_index or not line[link.end() :].strip()):
            links += 1
        elif line.strip("-|: "):
            prose += line
    allowed = min(_INTRO_BYTES, links * _INTRO_BYTES_PER_LINK) if is_index else 0
    return links > 0 and len(prose.encode()) <= allowed and "`" not in prose


def is_empty_template(path: str, header: Header, body: str) -> bool:
    """Whether it has only headings and blanks. One named a template may also ask for text."""
    is_named = "template" in path.lower()
    if not is_named and any(header.get(key) for key in TEXT_KEYS if key not in ("title", "name")):
        return False
    lines = list(_content(body))
    if not all(_BLANK_FIELD.fullmatch(e) or (is_named and _PROMPT.fullmatch(e)) for e in lines):
        return False
    # A heading that stands alone may be the whole advice.
    headings = [found[2] for line in body.split("\n") if (found := _HEADING.match(line))]
    return is_named or "{{" in body or any(map(names_a_section, headings))


def split_sections(body: str) -> list[Section]:
    """Cut at the highest level that has several headings. Empty if the body is one lesson."""
    lines = body.split("\n")
    headings = dict(_headings(lines))
    levels = Counter(level for level, _ in headings.values())
    cut = min((level for level, count in levels.items() if count > 1), default=0)
    names = [text for level, text in headings.values() if level == cut]
    # `Problem` and `Fix` are parts of one lesson.
    if not cut or sum(map(names_a_section, names)) >= max(2, len(names) / 2):
        return []
    starts = [number for number, (level, _) in headings.items() if level <= cut]
    if headings[starts[0]][0] < cut and not "".join(lines[: starts[0]]).strip():
        starts.pop(0)  # It is the note's own title.
    opening = "\n".join(lines[: starts[0]])
    sections = [Section("", trim(opening))] if any(_content(opening)) else []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        level, heading = headings[start]
        text = trim("\n".join(lines[start + 1 : end]))
        if text or (level == cut and not names_a_section(heading)):
            sections.append(Section(heading, text or heading))
    return sections


def unfenced(lines: list[str]) -> Iterator[tuple[int, str]]:
    """The lines that are not in a block of code, with their positions."""
    fence = ""
    for number, line in enumerate(lines):
        found = _FENCE.match(line)
        if found and not fence and "`" not in found[2]:
            fence = found[1]
        elif not fence:
            yield number, line
        elif found and found[1].startswith(fence) and not found[2].strip():
            fence = ""


def _headings(lines: list[str]) -> Iterator[tuple[int, tuple[int, str]]]:
    for number, line in unfenced(lines):
        if found := _HEADING.match(line):
            yield number, (len(found[1]), found[2].strip())


def _content(body: str) -> Iterator[str]:
    """The lines other than headings and comments, without the marks of lists and quotes."""
    for line in _COMMENT.sub("", body).split("\n"):
        if line.strip() and not _HEADING.match(line):
            yield _MARKER.sub("", line, count=1).strip()
