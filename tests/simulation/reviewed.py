"""A swarm in which all work goes through review, where a proposal may also be turned down."""

import random
from collections import Counter

from tests.simulation.agreement import check_privacy, private_bodies
from tests.simulation.ledger import paragraphs
from tests.simulation.machine import new_world, take_step
from tests.simulation.operations import (
    JUDGING,
    REVIEW,
    STORES,
    add,
    append,
    go_offline,
    go_online,
    pull,
    sync,
)
from tests.simulation.world import files
from tests.support import git

# Nothing here takes a text away, so every text that was written must be found in the end.
_STEPS = [add] * 5 + [append] * 3 + [sync] * 4 + [pull, go_offline, go_online, *JUDGING[:2]]


def simulate_review(seed, steps, closes=True):
    rng = random.Random(seed)
    choices = _STEPS + STORES + (REVIEW if closes else REVIEW[:-1]) * 2
    with new_world(3, seed) as world:
        take_step(world, "add", 0, "clear", 0)
        world.require_review()
        for number in range(steps):
            weather = rng.choice(["hold", "clear", "clear"])
            take_step(world, rng.choice(choices).__name__, rng.randrange(3), weather, seed + number)
            _check_unread(world)
        _settle_and_check(world, closes)
        return world.counts + Counter(swarms=1)


def _check_unread(world):
    """A node has another's events only once the main branch has."""
    merged = git(world.swarm.remote, "ls-tree", "-r", "--name-only", "main").split("\n")
    for node in world.nodes:
        foreign = [
            p for p in files(node, "events/**/*.json") if not p.startswith(f"events/{node.name}/")
        ]
        assert set(foreign) <= set(merged), f"{node.name} read what was not merged"


def _settle_and_check(world, closes):
    world.offline.clear()
    for node in world.nodes:
        with world.turn(node):
            node.sync()
        for branch in world.proposals():
            if branch.startswith(f"misaka/review/{node.name}-"):
                assert world.review(branch, "squash", deletes=True), f"{branch} cannot be merged"
    for node in world.nodes:
        with world.turn(node):
            report = node.sync()
        assert (report.problem, report.delivery.state) == ("", "shared")
        assert git(node.root, "status", "--porcelain") == ""
    assert len({git(node.root, "rev-parse", "HEAD") for node in world.nodes}) == 1
    assert world.proposals() == []
    check_privacy(world)

    team = world.join()
    lessons = team.lessons(include_all=True)
    bodies = [team.show(each.path).lesson.body for each in lessons]
    declined = (
        [body for node in world.nodes for body in private_bodies(world, node)] if closes else []
    )
    found = {text for body in bodies + declined for text in paragraphs(body)}
    assert not (lost := set(world.ledger.writes) - found), f"lost: {lost}"
    for texts in map(paragraphs, bodies):
        # Two nodes may each have appended the same words.
        doubled = {t for t in texts if texts.count(t) > len(world.ledger.writes[t])}
        assert doubled <= world.ledger.repeated, f"doubled: {texts}"
    assert len({each.id for each in lessons}) == len(lessons), "an id is repeated"
    assert world.events - world.declined <= set(files(team, "events/**/*.json")), "events were lost"
