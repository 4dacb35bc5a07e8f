"""Bytes to text, and untrusted text to something safe to show."""

import codecs
import re
from collections.abc import Sequence

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# These are compiled on first use, and most hooks need neither.
_ESCAPES = r"\x1b(?:\[[0-?]{0,64}[ -/]{0,8}[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\))"
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def decode(data: bytes) -> str:
    """Read a file as people save it (UTF-8, UTF-16, GBK, Windows-1252), with `\\n` line ends."""
    return unix_lines(_decode(data).lstrip("\ufeff"))


def _decode(data: bytes) -> str:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return data.decode(encoding, "replace")
    if data.count(0) * 10 <= len(data):
        # GB2312 is the core of GBK, and strict enough that other text doesn't pass as it.
        # It is tried first because detection is unreliable on a line or two of Chinese.
        for probe, encoding in (("utf-8", "utf-8"), ("gb2312", "gb18030")):
            try:
                text = data.decode(probe)
            except UnicodeDecodeError:
                continue
            return text if probe == encoding else data.decode(encoding)
        # A file that was cut inside a character, or has a stray byte, is still UTF-8.
        repaired = data.decode("utf-8", "replace")
        if len(repaired) - len(data.decode("ascii", "ignore")) > 4 * repaired.count("\ufffd"):
            return repaired
    from charset_normalizer import from_bytes

    guess = from_bytes(data, cp_isolation=["gb18030", "cp1252", "utf_16_le", "utf_16_be"]).best()
    return data.decode("cp1252", "replace") if guess is None else str(guess)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def encodable(text: str) -> str:
    """Replace lone surrogates, which JSON and argv can carry but UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def printable(text: str) -> str:
    """Drop terminal escapes, control characters and bidi overrides. Keeps newlines and tabs."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_CONTROLS, "", re.sub(_ESCAPES, "", text) if "\x1b" in text else text)


def json_safe(encoded: str) -> str:
    """JSON text with the characters that `printable` drops written as escapes."""
    return re.sub(_CONTROLS, lambda found: f"\\u{ord(found[0]):04x}", encoded)


def one_line(text: str, limit: int | None = None) -> str:
    """Printable text on one line, cut with an ellipsis at `limit` characters."""
    line = " ".join(printable(text).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def quoted(text: str, limit: int) -> str:
    """Untrusted text in quotes. A closing quote or tag of its own would end them."""
    plain = text.replace("“", '"').replace("”", '"').replace("</", "< /")
    return f"“{one_line(plain, limit)}”"


def either(choices: Sequence[str]) -> str:
    """Such as `a, b or c`."""
    return " or ".join(filter(None, (", ".join(choices[:-1]), choices[-1])))


def compatible_form(text: str) -> str:
    """Unicode's NFKC. In two steps it is several times quicker on Chinese, which needs only one."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text))


def fold_case(text: str) -> str:
    """The form in which two titles or labels count as the same."""
    return " ".join(compatible_form(text).casefold().split())


class Spellings(dict[str, str]):
    """Maps names that differ only in case to the first of them that was looked up."""

    def __missing__(self, name: str) -> str:
        self[name] = self.setdefault(fold_case(name), name)
        return self[name]


def digest(*parts: str, length: int = 16) -> str:
    """A short, stable hash of some strings."""
    import hashlib

    return hashlib.sha256("\0".join(parts).encode("utf-8", "replace")).hexdigest()[:length]


def shared_length(first: Sequence[str], second: Sequence[str]) -> int:
    """How many characters, or lines, the two begin with alike."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(first), len(second)))
