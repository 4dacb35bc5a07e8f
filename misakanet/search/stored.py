"""Lessons as the index has stored them, laid out for scoring and kept for the next search."""

from collections import Counter

import tantivy

from misakanet.search.document import Document

_KEPT_BYTES = 2_000_000
"""Of stored text, which is some 600 lessons. Laid out, it takes ten times as much."""


class Stored:
    __slots__ = ("counts", "document", "errors", "key", "whole")

    def __init__(self, key: str, document: Document, errors: bytes) -> None:
        self.key, self.document, self.errors = key, document, errors
        self.whole = "".join(document)
        self.counts = [Counter(zone.split()) for zone in document]
        """How often each zone has each word."""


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
