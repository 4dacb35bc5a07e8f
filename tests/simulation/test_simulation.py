"""A short run of the swarm simulation, and proof that it notices broken rules."""

import re

import pytest
from click.testing import CliRunner

from misakanet.node import sharing
from misakanet.node.plans import undoing
from misakanet.node.store_set import StoreSet
from misakanet.storage.git import work_tree
from misakanet.storage.git.ancestry import Commit
from misakanet.storage.git.authorship import reversals
from misakanet.sync import declined, lesson_merge, lesson_tree_merge, replicate
from misakanet.sync.remote import Remote
from tests.simulation.machine import play, simulate
from tests.simulation.reviewed import simulate_review
from tests.soak import soak

pytestmark = pytest.mark.slow

# Two nodes hold one lesson. The last number of a step seeds its choices.
START = [("add", 0, "clear", 0), ("pull", 1, "clear", 0)]
EDITS_TO_DIFFERENT_LINES = [*START, ("edit", 0, "clear", 1), ("edit", 1, "hold", 12)]
EDIT_AND_DELETION = [*START, ("hand_delete", 0, "hold", 0), ("edit", 1, "hold", 12)]
LOST_RACES = [("add", 0, "inbox", 0)]
CLOCK_BEHIND = [*START, ("wrong_clock", 1, "clear", 1), ("add", 0, "clear", 0)]
TWO_ERRORS = [*START, ("record_error", 0, "clear", 0), ("record_error", 1, "hold", 0)]
POINTER = [*START, ("meet_error", 1, "hold", 0)]
MENDED_THEN_UNDONE = [
    *START,
    *(("edit", 1, "clear", 1), ("pull", 0, "clear", 0), ("edit", 0, "hold", 12)),
    ("undo", 0, "hold", 0),
]
IGNORED_FOLDER = [("hand_write", 0, "hold", seed) for seed in range(4)]


@pytest.mark.parametrize("seed", [1, 2])
def test_a_short_soak_keeps_every_guarantee(seed):
    run = CliRunner().invoke(
        soak, f"--operations 40 --seed {seed}00 --steps 60", catch_exceptions=False
    )
    counts = {name: int(n) for name, n in re.findall(r"\| (.+) \| (\d+) \|", run.stdout)}
    assert counts["Operations"] >= 40 and counts["Merge commits"]
    assert counts["Claims of `shared`, checked against the remote at once"]


@pytest.mark.parametrize(("seed", "closes"), [(1, False), (2, True)])
def test_review_loses_and_doubles_nothing(seed, closes):
    counts = simulate_review(seed, 40, closes)
    assert counts["take_proposal"] and bool(counts["proposals closed"]) == closes


def test_the_ledger_notices_a_declined_lesson_that_is_not_kept(monkeypatch):
    monkeypatch.setattr(declined, "keep", lambda *args: None)
    with pytest.raises(AssertionError, match="lost: "):
        for seed in range(2, 8):
            simulate_review(seed, 25)


def test_the_ledger_notices_a_private_lesson_that_goes_to_the_team(monkeypatch):
    steps = [("vote_on_followed", 0, "clear", 0)]
    play(2, 1, [("add_private", 0, "clear", 0), *steps])
    real = StoreSet.in_store
    monkeypatch.setattr(
        StoreSet, "in_store", lambda node, name: real(node, name.replace("private", "team"))
    )
    with pytest.raises(AssertionError, match="something private is on the remote"):
        play(2, 1, steps)


def test_random_steps_catch_a_merge_that_lets_the_remote_win(monkeypatch):
    monkeypatch.setattr(lesson_merge, "_merge_bodies", lambda base, ours, theirs: theirs)
    with pytest.raises(AssertionError, match=r"lost: |not on the remote") as caught:
        for seed in range(1, 20):
            simulate(seed, steps=30)
    assert any("To repeat: play(" in note for note in caught.value.__notes__)


def merge_by_line(monkeypatch):
    def merged(*bodies):
        lines = zip(*(body.split("\n") for body in bodies), strict=True)
        return "\n".join(our if their == old else their for old, our, their in lines)

    monkeypatch.setattr(lesson_merge, "_merge_bodies", merged)


def let_deletions_win(monkeypatch):
    real = lesson_tree_merge._merged

    def merged(strand):
        return ("", None, None) if strand.base and None in strand else real(strand)

    monkeypatch.setattr(lesson_tree_merge, "_merged", merged)


def only_pretend_to_push(monkeypatch):
    monkeypatch.setattr(Remote, "push_inbox", lambda *args: True)


def walk_by_date(monkeypatch):
    def listed(repo, head, others):
        ids = repo.run("rev-list", head, "--not", *filter(None, others)) if head else ""
        return [Commit(id, [], "") for id in ids.split()]

    monkeypatch.setattr(replicate, "commits_beyond", listed)


def obey_the_global_ignore_file(monkeypatch):
    monkeypatch.setattr(work_tree, "_STATUS", work_tree._STATUS[2:])


def merge_only_the_remotes_errors(monkeypatch):
    real = lesson_merge._merge_fields

    def merged(base, ours, theirs):
        return real(base, ours, theirs) | {"errors": theirs["errors"]}

    monkeypatch.setattr(lesson_merge, "_merge_fields", merged)


def send_no_counts(monkeypatch):
    monkeypatch.setattr(sharing.Sharing, "_usage_event", lambda *args: [])


def undo_what_was_built_on(monkeypatch):
    def every(*args):
        return [each._replace(is_built_on=False) for each in reversals(*args)]

    monkeypatch.setattr(undoing, "reversals", every)


@pytest.mark.parametrize(
    ("sabotage", "steps", "complaint"),
    [
        (merge_by_line, EDITS_TO_DIFFERENT_LINES, "nobody wrote"),
        (let_deletions_win, EDIT_AND_DELETION, "lost: "),
        (only_pretend_to_push, LOST_RACES, "not on the remote"),
        (walk_by_date, CLOCK_BEHIND, "queued for no reason: .* changes README.md"),
        (obey_the_global_ignore_file, IGNORED_FOLDER, "lost: |not on the remote"),
        (merge_only_the_remotes_errors, TWO_ERRORS, "errors were lost"),
        (send_no_counts, POINTER, "reported"),
        (undo_what_was_built_on, MENDED_THEN_UNDONE, "took away"),
    ],
)
def test_steps_that_pass_fail_once_a_rule_is_broken(monkeypatch, sabotage, steps, complaint):
    play(2, 1, steps)
    sabotage(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        play(2, 1, steps)
