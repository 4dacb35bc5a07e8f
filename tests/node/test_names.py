"""A node keeps its name, and is told when another machine has it too."""

import json
import re
import shlex

import pytest

from misakanet import Node
from misakanet.config import Config, state_dir
from tests.support import Swarm, git, misaka, misaka_json


@pytest.fixture
def machine(swarm, tmp_path, monkeypatch):
    """Switches to the named machine, and gives its node called dev."""

    def switch(name, clone="", config=None):
        monkeypatch.setenv("MISAKA_HOME", str(tmp_path / name))
        root = swarm.folder / (clone or name)
        if root.exists():
            return Node(root, config=config)
        return Node.join(str(swarm.remote), root, name="dev", config=config)

    return switch


@pytest.mark.slow
def test_both_machines_are_warned_and_the_advice_ends_it(machine):
    lesson = machine("one").add("Shared name", "Text.")
    assert lesson.delivery.cautions == ()
    two = machine("two")
    assert "also writes as dev" in two.setup_report.delivery.cautions[0]
    two.add("From two", "Other text.")
    one = machine("one")
    one.pull()  # As a hook does, with nobody to read the answer.
    assert any(finding.check == "name" for finding in one.doctor())
    for command in (["sync"], ["confirm", lesson.lesson.id], ["add", "-t", "Again", "More."]):
        said = misaka("--repo", one.root, *command).stderr
        assert said.count("Warning: Another machine also writes as dev") == 1
    advice = re.search(r"`misaka (.*?)`", said)[1].replace("NEW-NAME", "dev-laptop")
    assert "Warning" not in misaka(*shlex.split(advice)).stderr
    saved = misaka_json("add", "-t", "Renamed", "Last text.")
    assert "cautions" not in saved and machine("one").name == "dev-laptop"


def test_a_second_clone_on_one_machine_is_no_other_machine(machine):
    machine("one").add("First", "Text.")
    assert machine("one", "again").add("Second", "More.").delivery.cautions == ()
    assert machine("one").sync().delivery.cautions == ()


def test_a_hub_that_writes_for_a_node_is_no_namesake(swarm, machine, monkeypatch, tmp_path):
    machine("one")
    monkeypatch.setenv("MISAKA_HOME", str(tmp_path / "hub"))
    swarm.join("hub").as_node("dev").add("Through the hub", "Text.")
    report = machine("one").sync()
    assert report.arrived and report.delivery.cautions == ()


def test_a_name_can_be_shared_on_purpose(machine):
    machine("one").add("First", "Text.")
    assert machine("two").sync().delivery.cautions
    two = machine("two", config=Config.from_mapping({"node": {"shared_name": True}}))
    assert two.add("Second", "More.").delivery.cautions == ()
    assert not any(finding.check == "name" for finding in two.doctor())


def test_no_two_commits_of_a_machine_have_one_mark(swarm, machine):
    for title in "ABC":
        machine("one").add(title, f"Text {title}.")
    marks = git(swarm.remote, "log", "--format=%(trailers:key=Mark,valueonly)").split()
    assert len(set(marks)) == len(marks) == 4


@pytest.mark.slow
def test_a_name_is_kept_for_later_joins(swarm, tmp_path):
    in_use, other = Node.init(tmp_path / "in-use"), Swarm(tmp_path / "other")
    misaka("--node", "bob", "join", swarm.remote)
    assert Node.init(in_use.root).name == in_use.name != "bob"
    assert misaka_json("join", other.remote)["node"] == "bob"
    assert Node.init(tmp_path / "third", name="carol").name == "carol"
    assert misaka_json("join", other.remote)["node"] == "bob"
    assert misaka_json("init", "fourth", env={"MISAKANET_NODE_ID": "ci"})["node"] == "ci"


def test_a_name_that_an_earlier_release_remembered_is_kept(swarm):
    state_dir().mkdir(parents=True)
    memory = {"last": "/old", "names": {"/old": "bob", "/damaged": 7}}
    (state_dir() / "repos.json").write_text(json.dumps(memory))
    assert Node.join(str(swarm.remote)).name == "bob"
