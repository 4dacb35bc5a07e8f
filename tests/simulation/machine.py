"""Hypothesis chooses the steps. A failure prints them in a form that `play` repeats exactly."""

import random
import tempfile
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from tests.simulation import operations
from tests.simulation.agent_work import AGENTS
from tests.simulation.agreement import settle_and_check
from tests.simulation.curating import CURATING
from tests.simulation.operations import (
    BY_HAND,
    JUDGING,
    NETWORK,
    OTHERS,
    REVIEW,
    STORES,
    WRITES,
    Idle,
    Turn,
)
from tests.simulation.world import World, files

_THEMES = (WRITES, BY_HAND, JUDGING, AGENTS, CURATING, OTHERS, STORES, REVIEW, NETWORK)
_BY_NAME = {each.__name__: each for theme in _THEMES for each in theme}
OPERATIONS = sorted(_BY_NAME)

# What happens to an operation's first pushes. With `hold`, a write is only committed.
WEATHER = {
    "hold": [],
    "clear": [],
    "inbox": ["lose", "lose"],
    "inbox, then cut": ["lose", "lose", "cut before"],
    "unanswered": ["cut after"],
    "overtaken": [operations.sync],
    "busy": [operations.edit],
}


def take_step(world, name, who, weather, seed):
    """Do one operation, and check at once whatever it claims."""
    node, rng = world.nodes[who % len(world.nodes)], random.Random(seed)
    mishaps = WEATHER[weather]
    if weather in ("overtaken", "busy"):
        # Between the fetch and the push, another node syncs or another process writes here.
        other = who + (weather == "overtaken")
        mishaps = [partial(take_step, world, mishaps[0].__name__, other, "hold", seed + 1)]
    own_events = partial(files, node, f"events/{node.name}/*/*.json")
    with world.turn(node, mishaps):
        begun = world.step
        try:
            result, texts = _BY_NAME[name](Turn(world, node, rng, weather != "hold"))
        except Idle:
            return
    world.counts[name] += 1
    world.events.update(own_events())
    if (
        result
        and weather == "clear"
        and node.name not in world.offline
        and not result.delivery.proposal
    ):
        assert result.delivery.state == "shared", f"queued for no reason: {result.delivery.reason}"
    if result and result.delivery.state == "shared":
        owed = world.ledger.owed(node.name, begun)
        world.require_on_remote(owed.intersection(texts), own_events())
        if texts == () and getattr(result, "outcome", "") in ("edited", "retired", "restored"):
            world.require_commit_on_remote(node, begun)


@contextmanager
def new_world(size, seed):
    with (
        tempfile.TemporaryDirectory(prefix="swarm-", ignore_cleanup_errors=True) as folder,
        closing(World(Path(folder).resolve(), size, seed)) as world,
    ):
        yield world


def play(size, seed, steps):
    with new_world(size, seed) as world:
        for step in steps:
            take_step(world, *step)
        settle_and_check(world)


def _theme(members):
    @rule(
        name=st.sampled_from([each.__name__ for each in members + NETWORK]),
        who=st.integers(0, 59),
        weather=st.sampled_from(["hold"] * 5 + ["clear", "inbox", "inbox", *WEATHER]),
        seed=st.integers(0, 999),
    )
    def step(self, name, who, weather, seed):
        self.take(name, who, weather, seed)

    return step


class SwarmMachine(RuleBasedStateMachine):
    def __init__(self, totals, faults):
        super().__init__()
        self.totals, self.steps, self.stack = totals, [], ExitStack()
        self.world, self.faults = None, faults

    @initialize(size=st.integers(3, 5), seed=st.integers(0, 2**32))
    def begin(self, size, seed):
        hypothesis.assume(seed)  # Hypothesis first tries all zeros: one node that only adds.
        self.setup = size, seed
        self.world = self.stack.enter_context(new_world(size, seed))
        # All start with something to quarrel over.
        self.take("add", 0, "clear", 0)
        for who in range(1, size):
            self.take("pull", who, "clear", 0)

    # Hypothesis turns some rules off in each run. Any one of these alone still makes clashes.
    write = _theme(WRITES * 2)
    by_hand = _theme(BY_HAND * 2 + WRITES)
    judge = _theme(JUDGING * 2 + WRITES)
    agents = _theme(AGENTS * 2 + WRITES)
    curate = _theme(CURATING * 2 + JUDGING[:2] * 2 + WRITES)
    anything = _theme(OTHERS * 2 + STORES + JUDGING + BY_HAND)

    def take(self, name, who, weather, seed):
        # Hypothesis repeats values, which would make a node say the same thing over and over.
        self.steps.append((name, who, weather, seed + 1000 * len(self.steps)))
        self._attempt(take_step, *self.steps[-1])

    def teardown(self):
        with self.stack:
            if self.world:
                self._attempt(settle_and_check)
                self.totals.update(self.world.counts + Counter(swarms=1))

    def _attempt(self, task, *args):
        """A fault is kept from Hypothesis, which would spend hours of git on shrinking it."""
        try:
            if not self.faults:
                task(self.world, *args)
        except Exception as fault:
            fault.add_note(f"To repeat: play({self.setup[0]}, {self.setup[1]}, {self.steps})")
            self.faults.append(fault)


def simulate(seed, steps):
    """Run one swarm for up to `steps` steps. Gives the counts of what happened."""
    totals, faults = Counter(), []
    settings = hypothesis.settings(
        max_examples=1,  # Further ones would be near copies of the first.
        stateful_step_count=steps,
        deadline=None,
        database=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    machine = hypothesis.seed(seed)(lambda: SwarmMachine(totals, faults))
    run_state_machine_as_test(machine, settings=settings)
    if faults:
        raise faults[0]
    return totals
