"""An operation looks at the files once, and the Python API has the CLI's rules."""

import pytest

from misakanet.config import Config
from misakanet.doctor import diagnose
from misakanet.errors import InvalidInput, StaleVerdict
from misakanet.storage.catalog.refresh import Refresher


@pytest.fixture
def case(node):
    node.add("Resets", "Turn keepalive on.")
    node.as_node("peer").add("Resets", "Turn keepalive off.")
    return node.cases()[0]


@pytest.fixture
def refreshes(case, monkeypatch):
    calls, refresh = [], Refresher.refresh
    monkeypatch.setattr(Refresher, "refresh", lambda *args: calls.append(1) or refresh(*args))
    return calls


def test_a_read_takes_one_snapshot(node, case, refreshes):
    path = case.versions[0].path
    node.show(path), node.history(path), node.compare(case.id), node.graph_related(path)
    assert len(refreshes) == 4


def test_a_write_takes_one_to_plan_and_one_to_report(node, case, refreshes):
    node.resolve(case.id, "v1")
    node.add("Another", "Text.", supersedes=case.versions[0].path)
    assert len(refreshes) == 4


def test_a_plan_that_runs_again_after_a_repair_writes_nothing_twice(node, case, monkeypatch):
    faults = [OSError("the cache has gone")]

    def last_seq(catalog):
        if faults:
            raise faults.pop()
        return 100

    monkeypatch.setattr("misakanet.storage.catalog.Catalog.last_seq", last_seq)
    node.as_node("third").confirm(case.versions[0].path)
    assert not faults and len(node.events("vote")) == 1


def test_a_verdict_on_texts_that_the_judge_did_not_see_has_its_own_error(node, case):
    with pytest.raises(StaleVerdict, match="has changed since it was shown"):
        node.resolve(case.id, "v1", seen=[case.versions[0].rev])
    assert (
        node.resolve(case.id, "v1", seen=[each.rev for each in case.versions]).case.winner == "v1"
    )


def test_feedback_goes_by_git_unless_it_is_asked_to_follow_the_config(node):
    node.config = Config({"issues.repo": "team/knowledge"})
    assert node.feedback("pdf", "success", "Fine").issues is None
    queued = node.feedback("pdf", "failure", "Broke", via="auto", push=False)
    assert (queued.delivery.state, queued.issues.waiting) == ("queued", 1)
    assert len(node.events("feedback")) == 1
    with pytest.raises(InvalidInput, match="git, issues, auto"):
        node.feedback("pdf", "success", via="mail")


def test_diagnose_adds_the_hosts_to_the_nodes_own_checks(node):
    assert {each.check for each in diagnose(node)} - {each.check for each in node.doctor()} == {
        "agents"
    }
