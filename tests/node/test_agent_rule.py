import pytest

from misakanet.errors import Forbidden
from tests.support import settle

TITLE = "Upstream connections reset"
ON, OFF = "Turn keepalive on; the walrus agrees.", "Turn keepalive off; the narwhal insists."
CHINESE = "把长连接打开，然后重新启动代理服务，问题就不再出现。"


@pytest.fixture
def agent(node):
    return node.as_node("a").as_agent()


@pytest.fixture
def sides(node, agent):
    """The agent's lesson and its rival."""
    return agent.add(TITLE, ON).lesson.id, node.as_node("b").add(TITLE, OFF).lesson.id


def submit(node, description, parents=()):
    skill = {"id": "deploy", "description": description, "parents": list(parents)}
    return node.submit_skills({"skills": [skill]})


ESCAPES = {
    "rewrite the rival": lambda agent, own, rival: agent.edit(rival, ON),
    "restrict the rival": lambda agent, own, rival: agent.edit(rival, applies=["windows"]),
    "retire the rival": lambda agent, own, rival: agent.retire(rival, by=own),
    "supersede the rival": lambda agent, own, rival: agent.add("New", "Text.", supersedes=rival),
    "retitle its own": lambda agent, own, rival: agent.edit(own, title="Resets upstream"),
    "translate its own": lambda agent, own, rival: agent.edit(own, CHINESE),
    "repost its own": lambda agent, own, rival: agent.add("Resets", ON, supersedes=own),
    "judge": lambda agent, own, rival: agent.resolve(agent.cases()[0].id, own),
}


@pytest.mark.parametrize("way", ESCAPES)
def test_an_agent_cannot_get_round_an_open_case_but_a_person_can(node, agent, sides, way):
    before = node.stamp
    with pytest.raises(Forbidden, match="verdict"):
        ESCAPES[way](agent, *sides)
    assert node.stamp == before
    ESCAPES[way](node.as_node("a"), *sides)
    assert node.stamp != before


def test_an_agent_may_improve_its_side_vote_on_the_rival_and_concede(agent, sides):
    own, rival = sides
    assert agent.edit(own, f"{ON} Then restart the proxy.").standing.disputed
    assert agent.add(TITLE, "It also holds behind a load balancer.").outcome == "appended"
    assert agent.flag(rival, "incorrect").events == 1
    agent.retire(own, by=rival)
    assert agent.cases() == []
    assert agent.edit(rival, f"{OFF} Then restart.").outcome == "edited"


def test_an_agent_can_vote_on_a_hand_written_rival_that_has_no_id_yet(node, agent):
    agent.add(TITLE, ON)
    text = f"---\ndate: 2024-01-02\n---\n# {TITLE}\n\n{OFF}\n"
    (node.root / "lessons/by-hand.md").write_text(text)
    node.sync()
    assert node.show("by-hand").standing.disputed
    assert agent.confirm("by-hand").events == 1
    assert node.show("by-hand").lesson.header["id"]


def test_retiring_a_copy_does_not_take_the_rival_along(node, agent, sides):
    own, rival = sides
    copy = agent.add(TITLE, OFF, disputes=rival).lesson
    # The rival must stay the senior of the two, whatever the clock's resolution.
    file = node.root / copy.path
    file.write_text(file.read_text().replace(copy.created, "2999-01-01"))
    assert node.show(copy.id).standing.state == "copy"
    with pytest.raises(Forbidden, match=rival[:8]):
        agent.retire(copy.id, by=own)


@pytest.mark.slow
def test_each_side_of_a_fork_is_its_editors(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    lesson = a.add(TITLE, "Restart the proxy and hope.").lesson
    b.sync()
    with swarm.offline():
        a.edit(lesson.id, ON)
        b.edit(lesson.id, OFF)
    settle(a, b)
    ids = {version.source: version.id for version in a.cases()[0].versions}
    with pytest.raises(Forbidden, match="another node's"):
        a.as_agent().retire(ids["b"], by=ids["a"])
    assert a.as_agent().add(TITLE, "Measured again.").lesson.id == ids["a"]
    b.as_agent().retire(ids["b"], by=ids["a"])
    assert b.cases() == []


def test_a_manifest_cannot_replace_a_rival_skill_by_naming_it_as_a_parent(node, agent):
    submit(node.as_node("b"), "Deploys on Fridays")
    submit(agent, "Never deploys on Fridays")
    revs = [version.rev for version in node.cases()[0].versions]
    with pytest.raises(Forbidden, match="another node's"):
        submit(agent, "Deploys on Mondays", parents=revs)
    with pytest.raises(Forbidden, match="another node's"):
        agent.remove_skill("deploy")
    assert submit(agent, "Deploys on Mondays").report.conflicts == 1
    submit(node.as_node("a"), "Deploys daily", [v.rev for v in node.cases()[0].versions])
    assert node.cases() == []


def test_an_agent_may_upgrade_a_peers_skill_that_nobody_disputes(node, agent):
    submit(node.as_node("b"), "Deploys on Fridays")
    report = submit(agent, "Deploys on Mondays", [node.skill("deploy").lesson.rev]).report
    assert (report.upgraded, node.cases()) == (1, [])
