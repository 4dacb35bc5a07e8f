"""Several stores' hits as one list: by grade, then by score."""

from collections.abc import Iterable

from misakanet.search import weights
from misakanet.search.finder import Hit


def merged(answers: Iterable[list[Hit]], top: int) -> list[Hit]:
    """The user's own stores come first in `answers`, and stand for any copy of their lessons."""
    by_rev: dict[str, Hit] = {}
    owners: dict[str, str] = {}
    found = [hits for hits in answers if hits]
    if len(found) < 2:
        return found[0] if found else []
    for hit in (hit for hits in found for hit in hits):
        if by_rev.setdefault(hit.lesson.rev, hit).store == hit.store:
            by_rev[f"{hit.store} {hit.lesson.path}"] = hit
            hit.is_shadowed = owners.setdefault(hit.lesson.id, hit.store) != hit.store
    hits = list({id(hit): hit for hit in by_rev.values()}.values())
    # A store's best hit may be strong only for want of a rival in that store.
    bar = weights.STRONG_SHARE * max(hit.factors["text"] for hit in hits)
    hits = [
        h.changed(strong=False) if h.strong and not h.why and h.factors["text"] < bar else h
        for h in hits
    ]
    return sorted(hits, key=lambda hit: (not hit.sure, not hit.strong, -hit.score))[:top]
