import shutil

import pytest

from misakanet import MisakaError, Node
from misakanet.config import Config
from misakanet.errors import CaseClosed, NotFound
from misakanet.orchestrator.strategies import Decision
from tests.support import settle

TITLE = "Upstream connections reset"
ON, OFF = "Turn keepalive on; the walrus agrees.", "Turn keepalive off; the narwhal insists."


def found(node, query=TITLE):
    return sorted(node.show(hit.lesson.path).lesson.body for hit in node.search(query).hits)


def label_of(case, source):
    return next(version.label for version in case.versions if version.source == source)


@pytest.fixture
def case(node):
    node.as_node("a").add(TITLE, ON)
    node.as_node("b").add(TITLE, OFF)
    [case] = node.cases()
    return case


@pytest.mark.slow
def test_opposite_fixes_written_offline_are_settled_for_everyone_by_a_third(swarm):
    a, b, judge = (swarm.join(name) for name in ("a", "b", "judge"))
    with swarm.offline():
        winner, loser = a.add(TITLE, ON).lesson, b.add(TITLE, OFF).lesson
    settle(a, b, judge)
    for node in (a, b):
        hits = node.search(TITLE).hits
        assert sorted((h.lesson.source, h.disputed) for h in hits) == [("a", True), ("b", True)]
    [case] = judge.cases()
    judge.resolve(case.id, winner.id, "Measured.")
    settle(a, b)
    for node in (a, b, judge):
        assert found(node) == found(node, "narwhal") == [ON]
        assert not node.search(TITLE).hits[0].disputed and node.cases() == []
        assert node.show(loser.id).lesson.body == OFF
    assert (a.show(winner.id).trust.authority, a.show(loser.id).trust.authority) == (0.6, 0.45)


@pytest.mark.parametrize(
    ("choice", "left"), [("both", 2), ("duplicate", 1), ("neither", 0), ("V2", 1)]
)
def test_each_verdict_acts_on_search_and_can_be_undone(node, case, choice, left):
    node.resolve(case.id, choice)
    assert len(found(node)) == left and node.cases() == []
    with pytest.raises(CaseClosed):
        node.resolve(case.id, "v1")
    node.reopen(case.id[4:10])
    [again] = node.cases(include_resolved=True)
    assert (again.id, again.versions, again.reopened) == (case.id, case.versions, True)
    assert node.resolve(case.id, "v1").case.winner == "v1"


def test_an_unknown_case_or_winner_writes_nothing(node, case):
    for name, choice in (("ARB-nope", "v1"), (case.id, "v3"), (case.id, "")):
        with pytest.raises(MisakaError):
            node.resolve(name, choice)
    with pytest.raises(MisakaError, match="changed since"):
        node.resolve(case.id, "v1", seen=[case.versions[0].rev])
    assert node.events() == []


def test_edits_neither_undo_a_verdict_nor_revive_a_loser(node, case):
    node.resolve(case.id, label_of(case, "a"))
    for version in case.versions:
        node.edit(version.id, f"Keepalive, as {version.source} now puts it.")
    assert found(node) == ["Keepalive, as a now puts it."]
    assert [version.changed for version in node.case(case.id).versions] == [True, True]


def test_a_later_rival_joins_the_open_case_and_announced_labels_hold(node, case):
    node.announce(case, "test")
    (node.root / "lessons/0.md").write_text(
        f"---\ntitle: {TITLE}\ncreated: 2001-01-01\n---\nReboot."
    )
    [grown] = node.cases()
    assert grown.id == case.id
    assert [(v.label, v.id) for v in grown.versions[:2]] == [(v.label, v.id) for v in case.versions]
    assert (grown.versions[2].label, grown.versions[2].path) == ("v3", "lessons/0.md")


def test_a_rival_that_the_judge_never_saw_starts_a_new_round(node, case):
    node.resolve(case.id, label_of(case, "a"))
    node.as_node("c").add(TITLE, "Reboot the proxy.")
    [second] = node.cases()
    assert second.id != case.id and {v.source for v in second.versions} == {"a", "c"}
    node.resolve(second.id, label_of(second, "c"))
    assert found(node, "narwhal") == found(node, "walrus") == ["Reboot the proxy."]


@pytest.mark.slow
@pytest.mark.parametrize("second_choice", ["v1", "v2"])
def test_two_judges_at_once(swarm, second_choice):
    a, b = swarm.join("a"), swarm.join("b")
    a.add(TITLE, ON)
    b.add(TITLE, OFF)
    a.sync()
    [case] = a.cases()
    a.resolve(case.id, "v1")
    b.resolve(case.id, second_choice)
    a.sync()
    if second_choice == "v2":
        assert [each.id for each in a.cases()] == [case.id] and len(found(a)) == 2
        a.resolve(case.id, "v1")
    assert a.cases() == [] and found(a) == [ON]
    assert a.search(TITLE).hits[0].trust.authority == 0.6


def test_translations_and_copies_are_no_case(node):
    lesson = node.as_node("a").add(TITLE, ON).lesson
    node.as_node("b").add(TITLE, "打开长连接，上游就不会再重置连接。")
    (node.root / "lessons/copy.md").write_text(
        f"---\ntitle: {TITLE}\nsource: c\ncreated: 2999-01-01\n---\n{ON}"
    )
    assert node.cases() == []
    assert (len(node.lessons()), len(node.lessons(include_all=True))) == (2, 3)
    assert node.show(lesson.id).trust.cross == 0.95


def test_disputes_gather_in_one_case(node):
    one = node.add("Pin everything", "Use == always.").lesson
    two = node.add("Ranges are better", "Use ~= instead.", disputes=one.id).lesson
    [case] = node.cases()
    assert node.dispute(two.id, one.id).events == 0
    three = node.add("Vendor it", "Copy the code in.").lesson
    node.dispute(one.id, three.id)
    assert len(node.cases()) == 1 and len(node.case(case.id).versions) == 3
    node.resolve(case.id, "both")
    with pytest.raises(MisakaError, match="reopen"):
        node.dispute(one.id, two.id)


def test_retiring_a_version_ends_the_case(node, case):
    node.retire(case.versions[0].id)
    assert node.cases(include_resolved=True) == []


def test_a_verdict_holds_when_a_file_without_an_id_is_moved(node):
    for name, body in (("x", ON), ("y", OFF)):
        (node.root / f"lessons/{name}.md").write_text(f"---\ntitle: {TITLE}\n---\n{body}")
    node.resolve(node.cases()[0].id, "lessons/x.md")
    (node.root / "lessons/y.md").rename(node.root / "lessons/z.md")
    node.edit("lessons/z.md", "The narwhal, reworded.")
    assert found(node, "narwhal") == [ON]


def test_the_detector_finds_one_problem_with_two_fixes_on_scan(node):
    problem = "## Problem\nnginx: `upstream prematurely closed connection` under load.\n## Fix\n"
    for name, fix in (("nginx drops upstreams", ON), ("502 from the gateway", OFF)):
        (node.root / f"lessons/{name}.md").write_text(f"---\ntitle: {name}\n---\n{problem}{fix}")
    assert [case.kind for case in node.scan().cases] == ["conflict"]
    assert node.events("dispute")[0]["detector"]
    assert node.scan().cases == [] and len(node.events()) == 1


def test_deleting_the_cache_changes_nothing(node, case):
    node.resolve(case.id, "v2")
    before = node.cases(include_resolved=True), found(node)
    shutil.rmtree(node.cache_dir)
    assert (node.cases(include_resolved=True), found(node)) == before


def test_damaged_edited_and_unknown_events_are_skipped_and_reported(node, case):
    node.resolve(case.id, "v1")
    [file] = node.root.glob("events/*/*/*.json")
    file.write_text(file.read_text().replace('"winner": "v1"', '"winner": "v2"'))
    (file.parent / "cut.json").write_text('{"type": "vo')
    (file.parent / "new.json").write_text('{"type": "dance", "node": "n", "seq": 1, "at": ""}')
    assert len(found(node)) == 2
    messages = " ".join(finding.message for finding in node.doctor() if finding.check == "events")
    assert all(word in messages for word in ("cut.json", "was edited", "'dance' is unknown"))


def always_both(case, trust):
    return Decision("both", "they are all fine")


class TestStrategies:
    def deciding(self, node, strategy):
        return Node(node.root, "hub", Config.from_mapping({"arbitration": {"strategy": strategy}}))

    def test_votes_settle_only_a_clear_independent_lead_and_never_twice(self, node, case):
        hub, favourite = self.deciding(node, "votes"), case.versions[1]
        for voter in ("a", "b", "x", "y"):
            node.as_node(voter).confirm(favourite.id)
        assert hub.decide() == [] and node.compare(case.id).recommendation == "v2"
        node.as_node("z").confirm(favourite.id)
        assert node.decide() == []
        [settled] = hub.decide()
        assert (settled.case.winner, settled.case.judge) == ("v2", "strategy:votes")
        node.reopen(case.id)
        assert hub.decide() == []

    def test_a_function_of_your_own(self, node, case):
        [settled] = self.deciding(node, f"{__name__}:always_both").decide()
        assert settled.case.outcome == "both"
        with pytest.raises(MisakaError, match="was not found"):
            self.deciding(node, "dice").decide()


class TestVotes:
    def test_one_for_each_node_and_never_the_authors(self, node):
        lesson = node.add("Walrus", "Text.").lesson
        peer = node.as_node("peer")
        assert node.show(lesson.id).trust.confidence == 0.4
        assert [n.confirm(lesson.id).events for n in (node, peer, peer)] == [0, 1, 0]
        confirmed = node.search("walrus").hits[0]
        assert confirmed.worked_for == 1 and confirmed.confidence > 0.4
        node.edit(lesson.id, "Other text.")
        assert 0.4 < node.show(lesson.id).trust.confidence < confirmed.confidence
        peer.flag(lesson.id, "incorrect")
        trust = node.show(lesson.id).trust
        assert (trust.worked_for, trust.flags) == (0, (("peer", "incorrect"),))

    def test_a_vote_for_nothing_is_an_error_and_no_event(self, node):
        with pytest.raises(NotFound):
            node.confirm("0123456789abcdef")
        assert not (node.root / "events").exists()

    def test_votes_order_equals_but_do_not_bury_a_better_match(self, node):
        exact = node.add("Walrus tusk cracks in frost", "Warm the tusk slowly.").lesson
        node.add("Walrus naps", "Let it sleep.")
        loved = node.add("Walrus swims", "Let it paddle.").lesson
        for voter in "wxyz":
            node.as_node(voter).confirm(loved.id)
            node.as_node(voter).flag(exact.id, "stale")
        assert node.search("walrus").hits[0].lesson.id == loved.id
        assert node.search("walrus tusk cracks").hits[0].lesson.id == exact.id
