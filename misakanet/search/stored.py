"""Lessons as the index has stored them, laid out for scoring and kept for the next search."""

from collections import Counter
from collections.abc import Set

import tantivy

from misakanet.search.document import Document

_KEPT_BYTES = 2_000_000
"""Of stored text, which is some 600 lessons. Laid out, it takes ten times as much."""


class Stored:
    __slots__ = ("_counts", "_is_new", "document", "errors", "key", "whole")

    def __init__(self, key: str, document: Document, errors: bytes) -> None:
        self.key, self.document, self.errors = key, document, errors
        self.whole = "".join(document)
        self._counts: list[Counter[str]] = []
        self._is_new = True

    def counts(self, words: Set[str]) -> list[Counter[str]]:
        """How often each zone has each of these words. Counting all pays from the second use."""
        if self._is_new:
            self._is_new = False
            return [Counter(filter(words.__contains__, zone.split())) for zone in self.document]
        self._counts = self._counts or [Counter(zone.split()) for zone in self.document]
        return self._counts


class StoredLessons:
    """Those of one snapshot of the index."""

    def __init__(self, searcher: tantivy.Searcher) -> None:
        self._searcher = searcher
        self._kept: dict[tuple[int, int], Stored] = {}
        self._bytes = 0

    def at(self, address: tantivy.DocAddress) -> Stored:
        place = (address.segment_ord, address.doc)
        if found := self._kept.get(place):
            return found
        if self._bytes > _KEPT_BYTES:
            self._kept, self._bytes = {}, 0
        entry = self._searcher.doc(address)
        zones, errors = entry["zones"][0], entry["errors"][0]
        self._bytes += len(zones) + len(errors)
        found = self._kept[place] = Stored(entry["path"][0], Document.from_bytes(zones), errors)
        return found
