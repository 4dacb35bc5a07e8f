"""Several stores' hits as one list: by grade, then by score."""

from collections.abc import Iterable
from itertools import chain

from misakanet.model.ids import short_id
from misakanet.search import weights
from misakanet.search.finder import Hit


def merged(answers: Iterable[list[Hit]], top: int) -> list[Hit]:
    """The user's own stores come first in `answers`, and stand for any copy of their lessons."""
    found = [hits for hits in answers if hits]
    if len(found) < 2:
        return found[0] if found else []
    store_of_rev: dict[str, str] = {}
    store_of_id: dict[str, str] = {}
    hits = []
    for hit in chain.from_iterable(found):
        if store_of_rev.setdefault(hit.lesson.rev, hit.store) == hit.store:
            first_store = store_of_id.setdefault(short_id(hit.lesson.id), hit.store)
            hit.is_shadowed = first_store != hit.store
            hits.append(hit)
    # A store's best hit may be strong only for want of a rival in that store.
    bar = weights.STRONG_SHARE * max(hit.factors["text"] for hit in hits)
    hits = [
        h.changed(strong=False) if h.strong and not h.why and h.factors["text"] < bar else h
        for h in hits
    ]
    return sorted(hits, key=lambda hit: (not hit.sure, not hit.strong, -hit.score))[:top]
