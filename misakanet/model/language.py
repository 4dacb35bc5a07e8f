"""The language of a body, as far as is needed to tell a translation from a rival."""

import re

from misakanet.model.patterns import lazy_pattern

_SAMPLE_CHARS = 3000
# Each choice begins with a plain character, which lets the search skip ahead.
_CODE = lazy_pattern(r"```.*?(?:```|\Z)|`[^`\n]*`|#(?<![^\n]#)[^\n]*", re.DOTALL)
_ASCII = bytes(range(128))
_MAY_BE_LETTER = "[^\x80-\u03ff\u2000-\u27ff]"
_LETTERS_AS_A = (b" " * 65 + b"a" * 26 + b" " * 6 + b"a" * 26).ljust(256)
# Language, its letters, and how many of them per Latin word make it the body's language.
# Kana come before Han characters, which Japanese shares with Chinese.
_SCRIPTS = (
    ("ja", "[\u3040-\u30ff]", 0.3),
    ("ko", "[\uac00-\ud7af]", 0.5),
    ("zh", "[\u4e00-\u9fff]", 0.5),
    ("ru", "[\u0400-\u04ff]", 2.0),
    ("ar", "[\u0600-\u06ff]", 2.0),
    ("hi", "[\u0900-\u097f]", 2.0),
    ("th", "[\u0e00-\u0e7f]", 2.0),
)


def language_of(body: str, declared: str = "") -> str:
    """Judge by the script of the prose. Among Latin-script languages, trust the header."""
    sample = body[:_SAMPLE_CHARS]
    if not sample.isascii() and re.search(_MAY_BE_LETTER, _beyond_ascii(sample)):
        prose = _CODE.sub(" ", sample)
        words, foreign = _latin_words(prose), _beyond_ascii(prose)
        for language, letters, ratio in _SCRIPTS:
            if len("".join(re.findall(f"{letters}+", foreign))) >= max(2, ratio * words):
                return language
    code = declared.lower().replace("_", "-").partition("-")[0]
    is_latin = len(code) == 2 and all(code != language for language, _, _ in _SCRIPTS)
    return code if is_latin else "en"


def _latin_words(text: str) -> int:
    """How many runs of two or more ASCII letters it has."""
    return f" {text}".encode("utf-8", "replace").translate(_LETTERS_AS_A).count(b" aa")


def _beyond_ascii(text: str) -> str:
    return text.encode("utf-8", "replace").translate(None, _ASCII).decode()
