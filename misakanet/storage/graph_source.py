"""The graph from the catalog: whole, or a part of it. Neither reads a lesson's file."""

import json
from collections import defaultdict
from collections.abc import Iterable

from misakanet.model.case import Case
from misakanet.model.events import Event
from misakanet.model.graph import GraphData
from misakanet.model.lesson import LessonInfo, fork_id
from misakanet.model.links import Link, link_key
from misakanet.orchestrator.graph_builder import GRAPH_EVENTS, build_graph
from misakanet.orchestrator.link_targets import LinkTargets, spellings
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
    # A lesson has the edges of every lesson that was merged with it.
    centre = [lesson, *_named(catalog, {lesson.id, *_ends(events, "merge")})]
    paths = [each.path for each in centre]
    names = (name for e in centre for name in (e.slug, e.id, e.title, *e.aliases))
    keys = json.dumps([*{link_key(name) for name in names}])
    links = _links(catalog, f"path {AMONG} OR key {AMONG}", json.dumps(paths), keys)
    rows = catalog.db.execute(
        f"SELECT path, leads_to FROM standings WHERE path {AMONG} OR leads_to {AMONG}",
        (json.dumps(paths),) * 2,
    )
    cases = [c for c in catalog.cases() if any(v.path in paths for v in c.versions)]
    return _part(catalog, {*paths, *(path for row in rows for path in row)}, links, events, cases)


def linked_graph(catalog: Catalog) -> GraphData:
    """The graph without the lessons whose only edges lead to their domain and their authors."""
    events = catalog.events(*GRAPH_EVENTS)
    paths = {end for path, each in catalog.standings().items() for end in (path, each.leads_to)}
    merged = _named(catalog, _ends(events, "merge"))
    paths.update(each.path for each in (*catalog.skill_versions(), *merged))
    return _part(catalog, paths, _links(catalog, "1"), events, catalog.cases())


def link_targets(catalog: Catalog, path: str, targets: Iterable[str]) -> dict[str, LessonInfo]:
    """The lesson that each of these links in the file at `path` means."""
    links = [Link("link", target, link_key(target)) for target in targets]
    finder, own = LinkTargets(_candidates(catalog, {path: links})), catalog.at(path)
    found = {
        link.target: own if spellings(path, link)[0] == ("path", path) else finder.find(path, link)
        for link in links
    }
    return {target: lesson for target, lesson in found.items() if lesson}


def _part(
    catalog: Catalog,
    paths: set[str],
    links: dict[str, list[Link]],
    events: list[Event],
    cases: list[Case],
) -> GraphData:
    """The graph of the lessons at `paths`, and of those that the links, events and cases name."""
    rivals = (version.path for case in cases for version in case.versions)
    lessons = catalog.among("path", {*paths, *links, *rivals})
    lessons += _named(catalog, _ends(events, "link")) + _candidates(catalog, links)
    # Which of two lessons with one id goes by that id depends on both.
    lessons += catalog.named({each.id for each in lessons})
    return build_graph(lessons, links, events, _state(catalog, cases))


def _ends(events: Iterable[Event], kind: str) -> set[str]:
    """Every id and rev by which the `link` or `merge` events may mean a lesson."""
    names = set()
    for event in events:
        for end in ("source", "target") if event.type == kind else ():
            rev = event.text(f"{end}_rev")
            names |= {event[end], rev, fork_id(event[end], rev)} if rev else {event[end]}
    return names


def _candidates(catalog: Catalog, links: dict[str, list[Link]]) -> list[LessonInfo]:
    """The lessons that these links may mean."""
    wanted: dict[str, set[str]] = defaultdict(set)
    for path, found in links.items():
        for field, value in (each for link in found for each in spellings(path, link)):
            wanted[field].add(value)
    lessons = _named(catalog, wanted.pop("id", set()))
    return lessons + [e for field, values in wanted.items() for e in catalog.among(field, values)]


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
