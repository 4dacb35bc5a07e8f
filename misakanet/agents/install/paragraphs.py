"""Add a paragraph to a text file so that cutting it out gives back the same bytes."""

import re


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def append(text: str, paragraph: str) -> str:
    newline = newline_of(text)
    paragraph = paragraph.replace("\n", newline)
    if not text:
        return paragraph + newline
    body = text.removesuffix(newline)
    return body + newline * 2 + paragraph + text[len(body) :]


def cut(text: str, start: int, end: int) -> str:
    """Remove the whole lines from `start` to `end`, with the blank line that set them apart."""
    before, after = text[:start], text[end:]
    if not before:
        return re.sub(r"\A(?:\r?\n){1,2}", "", after)
    for _ in range(2):
        if before.endswith("\n"):
            before = before[:-1].removesuffix("\r")
    return before + after
