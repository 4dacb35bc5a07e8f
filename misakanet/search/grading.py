"""Whether a lesson very likely answers a query, or only shares words with it."""

from misakanet.search.query import Query
from misakanet.search.ranking import Fit


def is_strong(query: Query, fit: Fit) -> bool:
    for line in query.lines:
        concepts = [query.concepts[term] for term in set(line) if term in query.concepts]
        asked = sum(c.weight for c in concepts if c.essential or c.term in fit.held)
        met = sum(c.weight * fit.held.get(c.term, 0) for c in concepts)
        if met >= 0.65 * asked and met > (8 if query.is_log else 3):
            return True
    return False
