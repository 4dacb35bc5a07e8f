"""One command line that PowerShell, cmd and Git Bash all read alike. A host may use any of them."""

import os
import re
import shlex
import sys
from collections.abc import Sequence

_NEEDS_QUOTES = re.compile(r"[^\w/:.~-]+")
_DRIVE = re.compile(r"""(?:^|\s)"?[A-Za-z]:/""")
_LONGEST_PATH = 32768


def join(words: Sequence[str]) -> str:
    program, *arguments = words
    return " ".join(map(_quoted, (_without_spaces(program), *arguments)))


def _quoted(word: str) -> str:
    """PowerShell takes a line that opens with a quote for text, so the quotes go inside the word.

    They close straight after a `$`, which then names no variable.
    """
    word = word.replace("\\", "/")  # Git Bash eats backslashes.
    if not word or _NEEDS_QUOTES.match(word):
        return f'"{word}"'
    return _NEEDS_QUOTES.sub(r'"\g<0>"', word)


def _without_spaces(program: str) -> str:
    """With the short name of its folder, if the disk keeps those.

    Under cmd, the `misaka.exe` that pip makes takes the first space for the end of its own name,
    unless the line opens with a quote.
    """
    folder, name = os.path.split(program)
    if sys.platform == "win32" and " " in folder:
        import ctypes

        short = ctypes.create_unicode_buffer(_LONGEST_PATH)
        if ctypes.windll.kernel32.GetShortPathNameW(folder, short, len(short)):
            return os.path.join(short.value, name)
    return program


def split(line: str) -> list[str] | None:
    """The words of a line with a Windows path in it, or None for any other line.

    Earlier releases left apostrophes unquoted, so here they are plain letters.
    """
    if line.startswith(("env ", "'")) or not _DRIVE.search(line):
        return None
    lexer = shlex.shlex(line.removeprefix("& "), posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.quotes = True, "", '"'
    return list(lexer)
