"""Redo the fold over the lessons that bear on one another, and cache its result."""

import json

from misakanet.model.events import FOLDED_TYPES
from misakanet.model.lesson import fork_id, path_id
from misakanet.orchestrator.state import fold
from misakanet.storage.catalog.queries import Catalog


def refold(catalog: Catalog) -> None:
    """Needs a transaction."""
    events = catalog.events(*FOLDED_TYPES)
    lessons = [*catalog.where("linked"), *catalog.repeated("title_key")]
    names: set[str] = set()
    for lesson in lessons:
        names |= {lesson.alternative_of, lesson.superseded_by}
        names |= {path_id(lesson.superseded_by)} if lesson.superseded_by else set()
    for event in events:
        key = {"dispute": "lessons", "verdict": "versions", "announce": "versions"}.get(event.type)
        for named in event[key] if key else ():
            names |= {named["id"], named["rev"], fork_id(named["id"], named["rev"])}
    names.discard("")
    lessons += catalog.named(names) + catalog.among("rev", names) + catalog.among("path", names)

    state = fold(lessons, events)

    db = catalog.db
    for table in ("standings", "cases", "watched"):
        db.execute(f"DELETE FROM {table}")
    standings = ((path, *standing) for path, standing in state.standings.items())
    db.executemany("INSERT INTO standings VALUES (?, ?, ?, ?, ?)", standings)
    cases = ((case.id, json.dumps(case.to_json())) for case in state.cases.values())
    db.executemany("INSERT INTO cases VALUES (?, ?)", cases)
    db.executemany("INSERT INTO watched VALUES (?)", ((name,) for name in names))
    db.execute("REPLACE INTO meta VALUES ('records', ?)", (json.dumps(state.records),))
