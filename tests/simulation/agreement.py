"""What must hold after the last syncs."""

from collections import Counter

from misakanet.model.lesson import path_id
from tests.simulation.agent_work import own_events
from tests.simulation.curating import NOTES
from tests.simulation.operations import PLACES, TITLES, WORDS
from tests.simulation.world import START, errors_in, files
from tests.support import git

_UNFINISHED = ("*.lock", "refs/**/*.lock", "MERGE_HEAD", "rebase-*", "misaka/checkout.json")


def settle_and_check(world):
    world.offline.clear()
    _sync_each(world, world.nodes)
    if world.pointers:
        # Counts go out once a day, and only for the lessons that the node has by then.
        _sync_each(world, world.nodes[:-1])
        world.days_later.update(node.name for node in world.nodes)
        _sync_each(world, world.nodes)
    _sync_each(world, world.nodes[:-1])
    refs = git(world.swarm.remote, "for-each-ref", "--format=%(objectname) %(refname)").split()
    assert refs[1:] == ["refs/heads/main"], f"inboxes were left: {refs}"

    newcomer = world.join()
    expected = _view(newcomer)
    check_privacy(world)
    for node in (newcomer, *world.nodes):
        world.machine(node.name)
        check_clone(world, node)
        view = _view(node)
        # Every line of a body is accounted for, so this also rules out conflict markers.
        world.ledger.check([each["body"] for each in view["lessons"] if each["kind"] != "skill"])
        assert node.file_warnings() == []
        for part, value in view.items():
            assert value == expected[part], f"{node.name} and a newcomer disagree on {part}"
    world.machine(newcomer.name)
    _check_sense(newcomer)
    _check_counts(world, newcomer)
    _count_merges(world, newcomer)


def _sync_each(world, nodes):
    for node in nodes:
        with world.turn(node):
            report = node.sync()
        world.events.update(files(node, f"events/{node.name}/*/*.json"))
        assert (report.problem, report.delivery.state, report.held) == ("", "shared", ())


def check_clone(world, node):
    """What its files show, whichever release wrote them."""
    assert git(node.root, "rev-parse", "HEAD") == git(world.swarm.remote, "rev-parse", "main")
    assert git(node.root, "-c", "core.excludesFile=", "status", "--porcelain") == ""
    assert not [file for each in _UNFINISHED for file in (node.root / ".git").glob(each)]
    found = set(files(node, "events/**/*.json"))
    assert world.events - world.withdrawn <= found, "events were lost"
    gone = world.withdrawn - world.put_back  # An undo can itself be undone.
    assert found <= world.events - gone, "events came back, or from nowhere"
    errors = {error for path in files(node, "lessons/**/*.md") for error in errors_in(node, path)}
    assert not (lost := world.errors.owed() - errors), f"errors were lost: {lost}"


def _check_counts(world, newcomer):
    """What each node has reported is what its hook said, for each lesson that is still there."""
    ids = {each.id for each in newcomer.lessons(include_all=True)}
    for node in world.nodes:
        events, totals = own_events(node, "usage"), Counter()
        rows = sorted((r["shown"], r["id"], r["rev"]) for e in events for r in e["lessons"])
        for (name, _), shown in {(name, rev): shown for shown, name, rev in rows}.items():
            totals[name] += shown
        told = {name: n for (who, name), n in world.pointers.items() if who == node.name}
        assert all(totals[name] == told.get(name, 0) for name in ids), (
            f"reported {totals} for {told}"
        )
        world.counts["usage events"] += len(events)


def private_bodies(world, node):
    world.machine(node.name)
    store = node.in_store("private")
    return [store.show(each.path).lesson.body for each in store.lessons(include_all=True)]


def check_privacy(world):
    """Nothing private is in any object of a shared remote, and all of it is still where it was."""
    objects = git(world.swarm.remote, "cat-file", "--batch-all-objects", "--batch")
    assert "Hush" not in objects, "something private is on the remote"
    for node in world.nodes:
        kept = "\n".join(private_bodies(world, node))
        lost = [text for name, text in world.private if name == node.name and text not in kept]
        assert not lost, f"lost: {lost}"
    if world.public:
        assert git(world.public, "rev-list", "--all", "--count") == "1", (
            "a followed store was written"
        )


def _view(node):
    """All that a user can see in the team's store, at one agreed time."""
    node.clock = lambda: START
    everything = node.lessons(include_all=True, kinds=())
    graph = node.graph().to_json()
    return {
        "lessons": [node.show(each.path).to_json() for each in everything],
        "cases": [case.to_json() for case in node.cases(include_resolved=True)],
        "flagged": [(e.lesson.path, [flag.id for flag in e.flags]) for e in node.flagged()],
        "errors": [node.error_matches(each.path) for each in everything if each.kind != "skill"],
        "graph": (graph["nodes"], graph["edges"]),
        "ranking": [node.search(query, top=100).to_json() for query in (*TITLES, *WORDS)],
    }


def _check_sense(node):
    """Nodes could also agree on nonsense."""
    lessons = node.lessons(include_all=True)
    index = (node.root / "lessons/index.md").read_text("utf-8") if lessons else ""
    assert index.count("\n- [") >= len(node.lessons())
    # Files written at one path at different times share the id that the path implies.
    implied = {path_id(f"lessons/{place}.md") for place in (*PLACES, *NOTES)}
    ids = Counter(each.id for each in lessons if each.id not in implied)
    assert max(ids.values(), default=1) == 1, f"an id is repeated: {ids.most_common(1)}"
    cases = [{each.path for each in case.versions} for case in node.cases()]
    assert all(len(paths) > 1 for paths in cases)
    for lesson in node.lessons():
        found = [hit.lesson.path for hit in node.search(lesson.title, top=100).hits]
        assert lesson.path in found, f"search does not find {lesson.path}"


def _count_merges(world, node):
    merges = git(node.root, "log", "--merges", "--format=%P").splitlines()
    world.counts["merge commits"] += len(merges)
    world.counts["siblings at the end"] += sum(
        bool(each.alternative_of) for each in node.lessons(include_all=True)
    )
