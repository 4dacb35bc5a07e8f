"""A swarm in which one node is still on release 1.0.1, and the others use every later write."""

import random
from collections import Counter

from tests.simulation import operations as ops
from tests.simulation.agent_work import AGENTS
from tests.simulation.agreement import check_clone, settle_and_check
from tests.simulation.curating import CURATING
from tests.simulation.machine import new_world, take_step
from tests.simulation.old_node import OldNode
from tests.simulation.operations import BY_HAND, JUDGING, OTHERS, STORES, WRITES

OLD = 2
"""The old node's place among the nodes."""
_OF_THE_OLD = [
    *(each for each in WRITES if each is not ops.rescope),
    *BY_HAND,
    *[ops.vote, ops.resolve, ops.search] * 2,
    *[ops.sync] * 8,
]
# Release 1.0.1 walks history by date, so a run of commits that are years off can hold it up.
_NETWORK = [each for each in ops.NETWORK if each is not ops.wrong_clock]
_OF_THE_NEW = (AGENTS + CURATING) * 2 + WRITES + JUDGING + OTHERS + STORES + _NETWORK
_LATER_EVENTS = ("error_match", "keep", "usage", "notice")


def simulate_mixed(release, seed, steps):
    rng, chosen = random.Random(seed), [("add", 0, "clear", 0), ("sync", OLD, "clear", 0)]
    for number in range(steps):
        who = rng.choice([0, 1, 0, 1, OLD])
        name = rng.choice(_OF_THE_OLD if who == OLD else _OF_THE_NEW).__name__
        # Only a push in this process can be made to lose a race, or to meet the old node's.
        races = ["inbox", "overtaken", "unanswered"] * (who != OLD)
        chosen.append((name, who, rng.choice(["hold", "clear", "clear", *races]), seed + number))
    try:
        return play_mixed(release, seed, chosen)
    except Exception as fault:
        fault.add_note(f"To repeat: play_mixed(release, {seed}, {chosen})")
        raise


def play_mixed(release, seed, steps):
    with new_world(OLD, seed) as world:
        world.nodes.append(old := OldNode(world, release))
        for step in steps:
            take_step(world, *step)
        world.offline.clear()
        _sync(world, world.nodes.pop())
        settle_and_check(world)
        _sync(world, old)
        check_clone(world, old)
        _compare(world, old, world.nodes[0])
        return world.counts + Counter(swarms=1)


def _sync(world, old):
    with world.turn(old):
        report = old.sync()
    assert (report.problem, report.delivery.state, report.held) == ("", "shared", ())


def _compare(world, old, new):
    """It has the same lessons and cases, and all that it cannot read is the later events."""
    world.machine(new.name)
    lessons, cases = _lessons(new), _cases(new)
    later = {event.path for event in new.events(*_LATER_EVENTS)}
    world.counts["events that the old release skipped"] += len(later)
    world.machine(old.name)
    assert _lessons(old) == lessons
    assert _cases(old) == cases
    for finding in old.ask("doctor")["findings"]:
        is_skipped = any(path in finding["message"] for path in later)
        assert finding["level"] == "ok" or is_skipped, finding


def _lessons(node):
    return sorted((e.path, e.id, e.rev, e.status) for e in node.lessons(include_all=True))


def _cases(node):
    return sorted((c.id, c.status, [v.rev for v in c.versions]) for c in node.cases(True))
