"""Release 1.0.1, as real processes beside this one. `tests.soak --old-release` runs at length."""

import json

import pytest

from misakanet import Node
from tests.agents.support import BODY, ERROR, TITLE, Agent, failure
from tests.compatibility.old_release import OldRelease
from tests.simulation.agent_work import AGENTS
from tests.simulation.curating import CURATING
from tests.simulation.mixed import OLD, play_mixed
from tests.support import git, settle

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return OldRelease(tmp_path_factory.mktemp("old-release"))


def test_an_old_node_keeps_in_step_with_nodes_that_use_every_later_write(release):
    later = [each.__name__ for each in dict.fromkeys(AGENTS + CURATING)]
    steps = [
        ("add", OLD, "clear"),
        ("pull", 0, "clear"),
        ("edit", OLD, "hold"),
        *((name, 0, "hold") for name in (*later, "rescope")),
        ("sync", 0, "inbox"),
        ("sync", OLD, "clear"),
        ("append", OLD, "clear"),
    ]
    counts = play_mixed(release, 1, [(*step, seed) for seed, step in enumerate(steps)])
    assert [name for name in later if not counts[name]] == []
    assert counts["usage events"] and counts["events that the old release skipped"] >= 4


def test_two_releases_take_turns_in_one_clone(release, swarm):
    swarm.join("a").add(TITLE, BODY, error=ERROR, push=False)
    assert release.json("add", "-t", "From the old", "Its text.")["delivery"] == "shared"
    assert TITLE in release.run("hook", "claude", stdin=json.dumps(failure())).stdout

    node = Node()
    assert TITLE in Agent(node).fails("python app.py", ERROR)
    node.edit("From the old", error="error: the shard is sealed", expires="2099-01-01", push=False)
    assert release.json("edit", "From the old", "--tags", "old")["delivery"] == "shared"

    shown = Node().show("From the old")
    assert (shown.lesson.tags, len(shown.errors)) == (("old",), 1)
    assert shown.lesson.header["expires"] == "2099-01-01"
    settle(node, other := swarm.join("b"))
    assert len(other.lessons()) == 2 and git(node.root, "fsck", "--strict", "--no-dangling") == ""
