"""Secrets in a table's column: CSV, Markdown, SQL, or what a command prints."""

from collections.abc import Iterator
from functools import lru_cache

from misakanet.redaction.names import Label, label_of
from misakanet.redaction.randomness import pattern
from misakanet.redaction.values import Place, Span, is_secret

_HEADING = r"""(?m)^[\w \t()#/|│,;"*`-]{4,400}+(?=\n)"""
_DELIMITERS = (r"[|│]", r"\t+", ",", ";", r" {2,}")
_INSERT = r"(?i)\(([\w\s,`\"\[\]]{1,400}+)\)\s{0,40}values"
_VALUES = r",?\s{0,40}\(((?:'[^'\n]{0,400}+'|[^'()]|\(\)){1,400}+)\)"
_FIELD = r"\s*+((?:'[^']*+'|[^',])++),?"
_RULE = r"[-+=|: ─┼├┤]+"


def columns(text: str) -> Iterator[Span]:
    if "VALUES" in text or "values" in text:
        yield from _inserted(text)
    position = 0
    while heading := pattern(_HEADING).search(text, position):
        position = heading.end()
        if not (table := _table(heading[0].strip())):
            continue
        delimiter, labels = table
        while row := pattern(r"\n[ ]*+([^\n]*[^\s])[ \t]*").match(text, position):
            cells = _cells(text, *row.span(1), delimiter)
            if len(cells) == len(labels):
                yield from _secrets(text, cells, labels)
            elif not pattern(_RULE).fullmatch(row[1]):
                break
            position = row.end()


def _inserted(text: str) -> Iterator[Span]:
    for insert in pattern(_INSERT).finditer(text):
        labels = [_label(title.strip(' \n"`[]')) for title in insert[1].split(",")]
        position = insert.end()
        while row := pattern(_VALUES).match(text, position):
            cells = [cell.span(1) for cell in pattern(_FIELD).finditer(text, *row.span(1))]
            if len(cells) == len(labels):
                yield from _secrets(text, cells, labels, "'")
            position = row.end()


@lru_cache(maxsize=64)
def _table(heading: str) -> tuple[str, list[Label | None]] | None:
    """The delimiter and each column's label, if the line heads a table that has secrets."""
    if not pattern(r"pass|pw|secret|token|key|cred|密码|密钥").search(heading.lower()):
        return None
    for delimiter in _DELIMITERS:
        titles = [cell.strip(' "*`') for cell in pattern(delimiter).split(heading)]
        if len(titles) > 1:
            labels = [_label(title) for title in titles]
            is_table = any(labels) and sum(map(bool, titles)) > 1
            return (delimiter, labels) if is_table else None
    return None


def _label(title: str) -> Label | None:
    name = title.replace("密码", "password").replace("密钥", "secret").replace(" ", "_")
    label = label_of(name) if title.count(" ") < 4 and name.lower() != "pass" else None
    if not label or label.most == Place.DOUBTFUL:
        return None
    return label._replace(most=min(label.most, Place.BESIDE))


def _cells(text: str, start: int, end: int, delimiter: str) -> list[tuple[int, int]]:
    cells = []
    for gap in pattern(rf'"[^"\n]*"|({delimiter})').finditer(text, start, end):
        if gap[1]:
            cells.append((start, gap.start()))
            start = gap.end()
    return [*cells, (start, end)]


def _secrets(
    text: str, cells: list[tuple[int, int]], labels: list[Label | None], quote: str = '["`]?'
) -> Iterator[Span]:
    for bounds, label in zip(cells, labels, strict=True):
        cell = label and pattern(rf"[ ]*+{quote}([!-~]{{8,}}?){quote}[ ]*").fullmatch(text, *bounds)
        if label and cell and is_secret(cell[1], label.most):
            yield Span(*cell.span(1), label.kind)
