"""The graph from the catalog: whole, or just around one lesson. Neither reads a lesson's file."""

import json
from collections import defaultdict
from collections.abc import Iterable

from misakanet.model.case import Case
from misakanet.model.graph import GraphData
from misakanet.model.lesson import LessonInfo, fork_id
from misakanet.model.links import Link, link_key
from misakanet.orchestrator.graph_builder import GRAPH_EVENTS, build_graph
from misakanet.orchestrator.link_targets import spellings
from misakanet.orchestrator.state import State
from misakanet.storage.catalog.queries import AMONG, Catalog


def whole_graph(catalog: Catalog) -> GraphData:
    state = _state(catalog, catalog.cases())
    return build_graph(
        catalog.lessons(), _links(catalog, "1"), catalog.events(*GRAPH_EVENTS), state
    )


def skill_graph(catalog: Catalog) -> GraphData:
    """The graph without its lessons."""
    skills = catalog.skill_versions()
    return build_graph(skills, {}, catalog.events(*GRAPH_EVENTS), _state(catalog, ()))


def graph_around(catalog: Catalog, lesson: LessonInfo) -> GraphData:
    """A part of the graph with this lesson's edges to other lessons and to submitted skills."""
    events = catalog.events("link", "merge")
    named: dict[str, set[str]] = {"link": set(), "merge": set()}
    for event in events:
        for end in ("source", "target"):
            rev = event.text(f"{end}_rev")
            named[event.type] |= (
                {event[end], rev, fork_id(event[end], rev)} if rev else {event[end]}
            )
    # A lesson has the edges of every lesson that was merged with it.
    centre = [lesson, *_named(catalog, {lesson.id, *named["merge"]})]
    paths = [each.path for each in centre]
    names = (name for e in centre for name in (e.slug, e.id, e.title, *e.aliases))
    keys = json.dumps([*{link_key(name) for name in names}])
    links = _links(catalog, f"path {AMONG} OR key {AMONG}", json.dumps(paths), keys)

    wanted: dict[str, set[str]] = defaultdict(set, path={*paths, *links}, id=named["link"])
    for path, found in links.items():
        for field, value in (each for link in found for each in spellings(path, link)):
            wanted[field].add(value)
    rows = catalog.db.execute(
        f"SELECT path, leads_to FROM standings WHERE path {AMONG} OR leads_to {AMONG}",
        (json.dumps(paths),) * 2,
    )
    wanted["path"].update(path for row in rows for path in row)
    cases = [c for c in catalog.cases() if any(v.path in paths for v in c.versions)]
    wanted["path"].update(version.path for case in cases for version in case.versions)

    lessons = _named(catalog, wanted.pop("id"))
    lessons += (each for field, values in wanted.items() for each in catalog.among(field, values))
    # Which of two lessons with one id goes by that id depends on both.
    lessons += catalog.named({each.id for each in lessons})
    return build_graph(lessons, links, events, _state(catalog, cases))


def _named(catalog: Catalog, names: set[str]) -> list[LessonInfo]:
    return catalog.named(names) + catalog.among("rev", names)


def _links(catalog: Catalog, condition: str, *values: str) -> dict[str, list[Link]]:
    links = defaultdict(list)
    query = f"SELECT path, reason, target, key FROM links WHERE {condition}"
    for path, *link in catalog.db.execute(query, values):
        links[path].append(Link(*link))
    return links


def _state(catalog: Catalog, cases: Iterable[Case]) -> State:
    return State(catalog.standings(), {case.id: case for case in cases}, {})
