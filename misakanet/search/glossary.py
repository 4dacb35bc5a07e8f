"""Terms that mean the same, within a language or across two.

A line is one group: `timeout, time out = 超时`. The text is searched in place, since parsing
thousands of lines would cost more than the search that needs five of them.
"""

import os
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from misakanet.errors import InvalidInput
from misakanet.files import read_text
from misakanet.model.text import fold_case
from misakanet.search.analyzer import is_unspaced, terms

TEAM_FILE_BYTES = 256 * 1024
_TERM_CHARS = 60
_GROUP_TERMS = 24
_MOST_ENTRIES = 400


class Glossary:
    """Groups of equal terms. All terms are given and returned as the analyzer spells them."""

    def __init__(self, groups: str = "") -> None:
        """`groups` is in lower case, with no space around its commas and equals signs."""
        self._text = "\n," + groups.replace("=", ",").replace("\n", ",\n,") + ",\n"
        self.starting = lru_cache(maxsize=4096)(self._starting)
        self.equals = lru_cache(maxsize=4096)(self._equals)

    def _starting(self, first: str) -> dict[str, list[int]]:
        """The entries that begin with this stem or character, and where each stands."""
        found: dict[str, list[int]] = {}
        unspaced = is_unspaced(first)
        # A stem can end in a letter that its word lacks: "retri" for "retry".
        prefix = first[:-1] if first[-1] in "ie" and len(first) > 3 else first
        for place in self._places(prefix):
            entry = self._text[place : self._text.index(",", place)]
            key = entry if unspaced else " ".join(terms(entry))
            if unspaced or key.partition(" ")[0] == first:
                found.setdefault(key, []).append(place)
        return found

    def _places(self, prefix: str) -> Iterator[int]:
        needles = [f",{prefix}"] if len(prefix) > 2 or is_unspaced(prefix) else []
        for needle in needles or [f",{prefix},", f",{prefix}s,", f",{prefix} "]:
            place = len(self._text)
            # From the end, where the team's own entries are.
            for _ in range(_MOST_ENTRIES):
                if (place := self._text.rfind(needle, 0, place)) < 0:
                    break
                yield place + 1

    def _equals(self, term: str) -> tuple[str, ...]:
        """The other terms of every group that holds this one."""
        first = term[0] if is_unspaced(term) else term.partition(" ")[0]
        found = []
        for place in self.starting(first).get(term, ())[:6]:
            line = self._text[self._text.rindex("\n", 0, place) : self._text.index("\n", place)]
            found += [" ".join(terms(entry)) for entry in line.split(",")]
        return tuple(other for other in dict.fromkeys(found) if other and other != term)


def load_glossary(team_file: Path | None) -> Glossary:
    """The built-in glossary and the team's. A team file that is unfit to read is left out."""
    if team_file is None or team_file.is_symlink() or not os.path.isfile(team_file):
        return _built_in_glossary()
    try:
        text = read_text(team_file, TEAM_FILE_BYTES)
    except InvalidInput:
        return _built_in_glossary()
    return Glossary("\n".join([_built_in_groups(), *filter(None, map(_group, text.split("\n")))]))


def _group(line: str) -> str:
    """A line that a person wrote, in the strict form."""
    if line.lstrip().startswith("#"):
        return ""
    entries = (entry.strip() for entry in re.split("[,=、;]", fold_case(line)))
    kept = [entry for entry in entries if 0 < len(entry) <= _TERM_CHARS][:_GROUP_TERMS]
    return ",".join(kept) if kept[1:] else ""


@cache
def _built_in_groups() -> str:
    return Path(__file__).with_name("glossary.txt").read_text(encoding="utf-8")


@cache
def _built_in_glossary() -> Glossary:
    return Glossary(_built_in_groups())
