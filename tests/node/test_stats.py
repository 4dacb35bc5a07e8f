from datetime import UTC, datetime, timedelta

from tests.support import misaka, misaka_json


def test_stats_counts_other_nodes_latest_votes_on_live_lessons(swarm):
    a = swarm.join("a")
    b, c = a.as_node("b"), a.as_node("c")
    now = a.clock
    a.clock = lambda: datetime.now(UTC) - timedelta(days=400)
    useful = a.add("Proxy breaks localhost", "Set NO_PROXY.", push=False).lesson.id
    forgotten = a.add("Old compiler", "Use gcc 9.", push=False).lesson.id
    a.clock = now
    wrong = b.add("Disk fills up", "Delete the logs.", push=False).lesson.id
    retired = b.add("Clock drifts", "Run ntpdate.", push=False).lesson.id
    for voter, lesson in ((a, useful), (b, useful), (c, useful), (c, wrong), (c, retired)):
        voter.confirm(lesson, push=False)
    c.flag(wrong, "incorrect", push=False)
    b.retire(retired, push=False)

    stats = misaka_json("stats", node=a)
    assert (stats["lessons"], stats["reuses"]) == (3, 2)
    assert [(each["id"], each["confirmed_by"]) for each in stats["reused"]] == [
        (useful, ["b", "c"])
    ]
    assert [each["flags"] for each in stats["flagged"]] == [[{"node": "c", "reason": "incorrect"}]]
    assert [each["id"] for each in stats["stale"]] == [forgotten]
    assert stats["contributors"] == [
        {"node": "a", "lessons": 2, "reuses": 2, "votes": 0},
        {"node": "b", "lessons": 1, "reuses": 0, "votes": 1},
        {"node": "c", "lessons": 0, "reuses": 0, "votes": 2},
    ]
    assert "worked for b, c" in misaka("stats", node=a).stdout

    b.edit(wrong, "Rotate the logs.", push=False)
    assert a.stats().flagged == []


def test_stats_works_before_any_repo_exists():
    assert misaka_json("stats")["lessons"] == 0
