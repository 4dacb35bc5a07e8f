"""A text as its reader will see it, with the way back to each position in the original."""

from bisect import bisect_right
from collections.abc import Iterable

from misakanet.redaction.randomness import pattern
from misakanet.redaction.values import Span

# Colour codes and links, also as logs and JSON spell them, and characters that print as nothing.
_UNSEEN = (
    r"(?:\x1b|\\{1,2}(?:u001[bB]|x1[bB]|033|e)|\^\[|␛)"
    r"(?:\[[0-?]{0,64}[ -/]{0,8}?[@-Z`-~]|\(B)|\x1b\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)"
    r"|\x1b\[[0-?]{0,64}[ -/]{0,8}[@-~]"
    r"|\[(?:0|[0-9]{1,2}(?:;[0-9]{1,3}){1,5}|[349][0-9]|[12]{1,2})m"
    r"|\r(?=\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200b-\u200f\u202a-\u202e\u2066-\u2069"
    r"\ufeff]"
)
_ESCAPE = r"\\(?:u00[0-7][0-9a-fA-F]|[nrt\"'/\\])"
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
# No rule reads across this, so that one string is never the context of the next.
_BETWEEN_STRINGS = "\n¦\n"


class View:
    def __init__(self, pieces: Iterable[tuple[str, int, int]]) -> None:
        """Each piece is some text, and the start and end in the original of what it stands for."""
        self._pieces = [piece for piece in pieces if piece[0]]
        self._offsets = [0]
        for text, _, _ in self._pieces:
            self._offsets.append(self._offsets[-1] + len(text))
        self.text = "".join(text for text, _, _ in self._pieces)

    def original(self, span: Span) -> Span:
        first = bisect_right(self._offsets, span.start) - 1
        last = bisect_right(self._offsets, span.end - 1) - 1
        start = self._pieces[first][1] + span.start - self._offsets[first]
        end = self._pieces[last][2] - (self._offsets[last + 1] - span.end)
        return span._replace(start=start, end=end)


def as_printed(text: str) -> View | None:
    """The text without escape codes. None if it has none."""
    if text.replace("\n", "").isprintable() and not any(each in text for each in "\\[␛"):
        return None
    pieces, position = [], 0
    for found in pattern(_UNSEEN).finditer(text):
        pieces.append((text[position : found.start()], position, found.start()))
        position = found.end()
    return View([*pieces, (text[position:], position, len(text))]) if pieces else None


def without_entities(text: str) -> View:
    """The text with a quote for each `&quot;`, as when a web page holds JSON."""
    pieces, position = [], 0
    for part in text.split("&quot;"):
        end = position + len(part)
        pieces += [(part, position, end), ('"', end, end + len("&quot;"))]
        position = end + len("&quot;")
    return View(pieces[:-1])


def unescaped(text: str, strings: Iterable[tuple[int, int]]) -> View | None:
    """What the strings that hold lines or quotes of their own say. None if there is none."""
    pieces = []
    for position, end in strings:
        if end - position < 16 or not pattern(r'\\[n"u/]').search(text, position, end):
            continue
        for found in pattern(_ESCAPE).finditer(text, position, end):
            code = found[0][1:]
            meant = chr(int(code[1:], 16)) if code[0] == "u" else _ESCAPED.get(code, code)
            pieces += [(text[position : found.start()], position, found.start())]
            pieces += [(meant, *found.span())]
            position = found.end()
        pieces += [(text[position:end], position, end), (_BETWEEN_STRINGS, end, end)]
    return View(pieces) if pieces else None
