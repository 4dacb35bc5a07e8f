"""One line of a lesson that shows its fix."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice

from misakanet.failures.excerpt import focus
from misakanet.model.lesson import Lesson
from misakanet.model.patterns import lazy_pattern
from misakanet.model.sections import CAUSE, FENCES, FIX, header_text, lines_by_role, parse_sections
from misakanet.model.text import fold_case, one_line
from misakanet.search.analyzer import index_terms, terms

WIDTH = 160
_LINES_READ = 200
_REMEMBERED_CHARS = 20_000
_SENTENCE_END = r"(?<=[.!?] )|(?<=[。！？])"
_MARKUP = lazy_pattern(r"^(?:[-*+>] +|\d{1,2}[.)] +|#+ +|\[[ x]\] +)+|\*\*|`")


def snippet(lesson: Lesson, query: str) -> str:
    """The start of the fix. Without a fix section, the text from where it best fits the query."""
    if lesson.kind == "skill" and (description := header_text(lesson, "description").strip()):
        return one_line(description[:2000], WIDTH)
    if fix := _start_of_fix(lesson):
        return fix
    by_role: dict[str, list[str]] = {}
    for role, line in lines_by_role(lesson):
        by_role.setdefault(role, []).append(line)
    for role, group in by_role.items():
        by_role[role] = list(islice(_readable(group, lesson.title), _LINES_READ))
    lines = [line for group in by_role.values() for line in group]
    if sum(map(len, lines)) <= WIDTH:
        return _joined(lines)
    wanted = _terms_of(focus(query))
    fits = [len(wanted & _terms_of(line)) for line in lines]
    if not any(fits):
        return _joined(by_role.get(CAUSE) or lines)
    start = fits.index(max(fits))
    return _joined([_from_match(lines[start], wanted), *lines[start + 1 :]])


def fix_line(lesson: Lesson) -> str:
    """The start of the fix. Without a fix section, the end of a note that has no sections."""
    if fix := _start_of_fix(lesson):
        return fix
    lines = list(islice(lines_by_role(lesson), _LINES_READ))
    if any(role for role, _ in lines):
        return ""
    text = " ".join(_readable((line for _, line in lines if line[0] != "#"), lesson.title))
    # In a short note the advice comes last. A long one must be read.
    if len(text) > 4 * WIDTH:
        return ""
    sentences = re.split(_SENTENCE_END, text)
    while len("".join(sentences)) > WIDTH and len(sentences) > 1 and sentences[1]:
        del sentences[0]
    return one_line("".join(sentences), WIDTH)


def _start_of_fix(lesson: Lesson) -> str:
    read = _fix_in if len(lesson.body) < _REMEMBERED_CHARS else _fix_in.__wrapped__
    return read(lesson.title, lesson.body, header_text(lesson, "solution"))


@lru_cache(maxsize=500)
def _fix_in(title: str, body: str, in_header: str) -> str:
    """Remembered, as a server shows the same lessons again and again."""
    lines = (line.text.strip() for line in parse_sections(body) if line.role == FIX)
    return _joined(_readable(chain(lines, [in_header]), title))


def _readable(lines: Iterable[str], title: str) -> Iterator[str]:
    """The lines that say something, without their markup."""
    for line in lines:
        if line and not line.startswith((*FENCES, "#!", "---{")):
            text = one_line(_MARKUP.sub("", _cells(line[:2000])))
            is_title = line[0] == "#" and fold_case(text) == fold_case(title)
            if any(map(str.isalnum, text)) and not is_title:
                yield text


def _cells(line: str) -> str:
    """A table's row as a list of its cells. A pipe inside code is a shell's."""
    if line[0] != "|" or line.count("|") < 2:
        return line
    cells = re.findall(r"(?:`[^`]*`|\\\||[^|])+", line)
    return ", ".join(filter(None, (cell.strip().replace("\\|", "|") for cell in cells)))


def _terms_of(text: str) -> set[str]:
    return set(index_terms(" ".join(terms(text))))


def _from_match(line: str, wanted: set[str]) -> str:
    """A long line, from the sentence that best fits the query."""
    if len(line) <= WIDTH:
        return line
    sentences = re.split(_SENTENCE_END, line)
    fits = [len(wanted & _terms_of(sentence)) for sentence in sentences]
    return "".join(sentences[fits.index(max(fits)) :])


def _joined(lines: Iterable[str]) -> str:
    text = ""
    for line in lines:
        if len(text) > WIDTH:
            break
        text += line if not text else f" {line}" if text[-1] in ".:;,!?。：；，" else f" · {line}"
    return one_line(text, WIDTH)
