"""Turn what git, a hook or a server printed into one line that keeps the advice."""

import re

from misakanet.model.patterns import lazy_pattern
from misakanet.model.text import one_line
from misakanet.redaction.links import LINK
from misakanet.redaction.redact import redact, redact_at
from misakanet.redaction.shapes import tokens

_LINE_CHARS = 500
_TOTAL_CHARS = 1500
_MOST_LINES = 2000
_MOST_LINKS = 20
_PROGRESS = lazy_pattern(
    r"Total \d+ |Delta compression|Processing changes:|Checking connectivity"
    r"|(Enumerating|Counting|Compressing|Writing|Receiving|Resolving|Unpacking) \w+:"
)
_GITS_OWN_CHATTER = lazy_pattern(
    r"hint:|(To|From) \S+$|Done$|Please make sure you have the correct|and the repository exists"
    r"|error: failed to push some refs|fatal: Could not read from remote"
)
_FRAME = " \t|│║┃"
_LABEL = lazy_pattern(r"^(?:(?:fatal|error|hint): |[-=*#—─━]+ )+|[ .:]+$| [-=*#—─━]{3,}$")
_ADVICE = lazy_pattern(
    r"https?://|^to \w+|\b(?:you|your|please|must|should|need\w*|requir\w+|instead|run|use|try|see"
    r"|ask|contact|visit|open|create|remove|rename|fix|sign\w*|resolve|follow|enable|set)\b|请|必须",
    re.IGNORECASE,
)
_CREDENTIALS = lazy_pattern(r"(https?://)[^/@\s]+@")
_LINK_TO_OPEN = lazy_pattern(
    r"(?:\b(?:visit|open|follow|go to|browse|(?:sign|log)[ -]?in"
    rf"|(?:re-?)?auth(?:ori[sz]|enticat)e)\b|访问|打开)[^\n/]{{0,200}}?\s({LINK})",
    re.IGNORECASE,
)


def without_credentials(text: str) -> str:
    return redact(_CREDENTIALS.sub(r"\1", text))[0]


def _with_usable_links(text: str) -> str:
    """Without credentials, but a link that the reader is told to open works only if it is whole."""
    text = _CREDENTIALS.sub(r"\1", text)
    told = _LINK_TO_OPEN.findall(text)[:_MOST_LINKS]
    links = [link for link in told if "@" not in link and not any(tokens(link))]
    return redact_at(text, "", lambda value: any(value.rstrip(".") in link for link in links))[0]


def summary(output: str) -> str:
    """Without progress, frames or credentials. Of a long text, the start, end and advice stay."""
    lines = list(dict.fromkeys(filter(None, map(_content, output.splitlines()))))
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES // 2 : -_MOST_LINES // 2] = []
    # Redaction comes before the cut, which could leave a part of a secret that it would not know.
    lines = [
        one_line(each, _LINE_CHARS) for each in _with_usable_links("\n".join(lines)).split("\n")
    ]
    kept = _most_useful(lines)
    said = [
        line if number in kept else "…"
        for number, line in enumerate(lines)
        if number in kept or number - 1 in kept
    ]
    return "; ".join(said)


def _content(line: str) -> str:
    line = one_line(line.replace("^[[", "\x1b["))  # Newer git spells a server's escape codes out.
    if _GITS_OWN_CHATTER.match(line):
        return ""
    line = _LABEL.sub("", line.removeprefix("remote:").strip(_FRAME)[: 10 * _LINE_CHARS])
    return "" if _PROGRESS.match(line) or not re.search(r"[^\W_]", line) else line


def _most_useful(lines: list[str]) -> set[int]:
    """The numbers of the lines that fit. A long list of files tends to stand before the advice."""
    numbers = range(len(lines))
    from_both_ends = sorted(numbers, key=lambda number: min(number, len(lines) - 1 - number))
    shapes: dict[str, int] = {}
    for number in from_both_ends:
        shapes.setdefault(re.sub(r"\S*[\d/]\S*", "", lines[number]), number)
    # Of lines that differ only in a path or a number, one says it all.
    distinct = set(shapes.values())
    advice = {number for number in numbers if _ADVICE.search(lines[number])}

    def rank(number: int) -> int:
        if number in (0, len(lines) - 1):
            return 0
        if number not in distinct and not lines[number].startswith("http"):
            return 4
        return 1 if number in advice else 2 if {number - 1, number + 1} & advice else 3

    kept, room = set(), _TOTAL_CHARS
    for number in sorted(from_both_ends, key=rank):
        if len(lines[number]) <= room:
            kept.add(number)
            room -= len(lines[number]) + 2
    return kept
