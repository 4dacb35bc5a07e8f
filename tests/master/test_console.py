import pytest

from tests.support import misaka, misaka_json


def console(node, *lines, expect=0):
    return misaka("hub", "console", node=node, stdin="\n".join(lines) + "\n", expect=expect)


@pytest.mark.slow
def test_the_console_manages_agents_skills_and_sync(swarm):
    admin, other = swarm.join("admin"), swarm.join("other")
    other.submit_skills({"skills": [{"id": "db/migrate", "name": "Run migrations"}]})
    shown = console(
        admin,
        "/sync trigger",
        "/skill list",
        "/skill remove db/migrate",
        '/agent add "build 1"',
        "/agent remove other",
        "/agent list",
        "/sync status",
        "/exit",
        "/agent add too-late",
    ).stdout
    assert "Run migrations" in shown and "build 1 (since" in shown
    assert "Undelivered commits: 0" in shown
    other.sync()
    assert other.skills() == []
    assert [agent["agent_id"] for agent in other.agents()] == ["build 1"]
    actions = [entry["action"] for entry in misaka_json("hub", "audit")]
    assert actions == ["sync.trigger", "skill.remove", "agent.register", "agent.unregister"]


def test_the_console_settles_a_case_and_admits_that_it_is_queued(swarm):
    node = swarm.join("a")
    node.add("One title", "Turn it on.")
    node.as_node("b").add("One title", "Turn it off.")
    (case,) = node.cases()
    with swarm.offline():
        shown = console(node, "/case list", f"/case resolve {case.id} v2", "/case list").stdout
    assert "v1 by" in shown and "Queued:" in shown and "No case is open" in shown


def test_a_bad_console_line_is_explained_and_the_next_one_runs(swarm):
    lines = ("/agent", "/agent add", '/agent add "x', "/skill remove nope", "dance", "", "/help")
    done = console(swarm.join("a"), *lines, expect=1)
    assert done.stderr.count("Error:") == 5 and "Usage: /agent add NAME" in done.stderr
    assert "/sync trigger" in done.stdout
