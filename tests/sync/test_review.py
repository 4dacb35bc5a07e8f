"""Work that needs review, on plain git and on a real Gitea with branch protection."""

from pathlib import Path

import pytest

from misakanet import Node
from misakanet.config import Config
from misakanet.sync.remote import Remote
from tests.support import git, misaka, misaka_json, settle, take_branch, wait_for

PROTECTING = """#!/bin/sh
[ "$1" != refs/heads/main ] || { echo "error: GH006: Protected branch update failed" >&2; exit 1; }
"""
STYLES = ["merge", "squash", "rebase"]


@pytest.fixture
def a(swarm):
    return swarm.join("a")


@pytest.fixture
def host(swarm, a):
    """A reviewer's clone of a swarm that has one lesson, and `review: true`."""
    a.add("Old", "First text.")
    with (a.root / "swarm.yaml").open("a") as file:
        file.write("review: true\n")
    assert a.sync().delivery.state == "shared"
    git(swarm.folder, "clone", swarm.remote, "host")
    return swarm.folder / "host"


def texts(node):
    return sorted(node.show(each.path).lesson.body for each in node.lessons(include_all=True))


def branches(swarm):
    return git(swarm.remote, "for-each-ref", "--format=%(refname:short)", "refs/heads").split()


@pytest.mark.slow
@pytest.mark.parametrize("deletes", [True, False])
@pytest.mark.parametrize("how", STYLES)
def test_work_waits_on_one_branch_and_any_merge_ends_it(swarm, a, host, how, deletes):
    first = misaka_json("add", "-t", "New", "Second text.", node=a)
    edited = a.edit("Old", "Third text.").delivery
    assert (first["delivery"], edited.state) == ("queued", "queued")
    assert branches(swarm) == ["main", edited.proposal] == ["main", first["proposal"]]
    assert "[skip ci]" not in git(swarm.remote, "log", f"main..{edited.proposal}")
    assert "[skip ci]" in git(swarm.remote, "log", "-1", "main")
    b = swarm.join("b")
    assert texts(b) == ["First text."] and edited.proposal in misaka("status", node=a).stdout

    assert take_branch(host, edited.proposal, how, deletes)
    b.sync()
    take_branch(host, b.edit("New", "Fourth text.").delivery.proposal, how)
    settle(a, b)
    assert texts(a) == ["Fourth text.", "Third text."] and a.cases() == []
    assert branches(swarm) == ["main"] and a.status().undelivered == 0


@pytest.mark.parametrize("how", STYLES)
def test_what_was_written_after_the_merge_is_proposed_anew(swarm, a, host, how):
    take_branch(host, a.add("New", "Second text.").delivery.proposal, how)
    again = a.edit("New", "Second text, improved.").delivery
    take_branch(host, again.proposal, how)
    settle(a)
    assert texts(a) == ["First text.", "Second text, improved."]


@pytest.mark.parametrize("deletes", [True, False])
def test_what_a_reviewer_takes_out_is_not_offered_again(swarm, a, host, deletes):
    a.add("Good", "Second text.")
    bad = a.add("Bad", "Third text.")
    git(host, "fetch")
    git(host, "checkout", bad.delivery.proposal)
    git(host, "rm", bad.lesson.path)
    git(host, "commit", "-m", "Not this one")
    git(host, "push")
    take_branch(host, bad.delivery.proposal, "squash", deletes)
    settle(a)
    assert len(texts(a)) == 2 and Node().show(bad.lesson.id).store == "private"


@pytest.mark.slow
def test_a_closed_proposal_is_not_offered_again_and_its_lessons_are_kept(swarm, a, host):
    a.edit("Old", "A worse text.")
    a.submit_skills({"skills": [{"id": "deploy"}]})
    git(swarm.remote, "branch", "-D", a.add("New", "Second text.").delivery.proposal)
    a.add("Unsent", "Third text.", push=False)
    a.pull()
    assert texts(Node().in_store("private")) == ["A worse text.", "Second text."]
    assert [hit.store for hit in Node().search("Old").hits] == ["team"]
    assert Node().show("old").lesson.body == "First text."
    notes = [each.message for each in a.inbox()]
    assert len(notes) == 3 and list(Path(notes[-1].split()[-1][:-1]).rglob("*.json"))
    take_branch(host, a.sync().delivery.proposal, "merge")
    settle(a)
    assert texts(a) == ["First text.", "Third text."]
    assert "worse" not in git(swarm.remote, "log", "-p", "main")
    assert misaka_json("publish", "new")["proposal"]


@pytest.mark.parametrize("is_seen", [True, False])
def test_a_reviewers_correction_stays_and_is_read_only_once_merged(swarm, a, host, is_seen):
    saved = a.add("New", "Second txet.")
    git(host, "fetch")
    git(host, "checkout", saved.delivery.proposal)
    file = host / saved.lesson.path
    file.write_text(file.read_text().replace("txet", "text"))
    git(host, "commit", "-am", "Spelling")
    git(host, "push")
    if is_seen:
        a.add("More", "Third text.")
        assert "Second txet." in texts(a)
    take_branch(host, saved.delivery.proposal, "squash")
    settle(a)
    assert texts(a) == ["First text.", "Second text.", *["Third text."] * is_seen]
    assert Node().in_store("private").lessons() == []


def test_a_declined_retirement_copies_nothing(swarm, a, host):
    git(swarm.remote, "branch", "-D", a.retire("Old").delivery.proposal)
    settle(a)
    assert len(a.lessons()) == 1 and texts(Node().in_store("private")) == []


@pytest.mark.slow
def test_two_proposals_that_clash_both_become_mergeable(swarm, a, host):
    b = swarm.join("b")
    ours, theirs = (node.edit("Old", f"By {node.name}.").delivery.proposal for node in (a, b))
    assert take_branch(host, ours, "rebase") and not take_branch(host, theirs, "rebase")
    assert b.sync().delivery.proposal == theirs and take_branch(host, theirs, "rebase")
    settle(a, b)
    assert texts(a) == ["By a.", "By b."] and len(a.cases()) == 1


def test_no_inbox_is_read_under_review(swarm, a, host):
    sly = swarm.join("sly")
    tip = git(sly.root, "rev-parse", "HEAD")
    sly.add("Sneaked in", "Unreviewed.", push=False)
    assert Remote(sly._publisher().repo, "main", 30).push_inbox(
        git(sly.root, "rev-parse", "HEAD"), "sly", tip
    )
    a.sync()
    assert texts(a) == texts(swarm.join("new")) == ["First text."]
    assert git(swarm.remote, "rev-parse", "main") == tip


def test_a_protected_branch_leads_to_review_until_the_protection_is_lifted(swarm, a):
    hook = swarm.remote / "hooks/update"
    hook.write_text(PROTECTING)
    hook.chmod(0o755)
    said = misaka("add", "-t", "New", "Text.", node=a).stderr
    assert "Queued" in said and branches(swarm)[1] in said and "Shared" not in said
    tip = git(swarm.remote, "rev-parse", branches(swarm)[1])
    assert (
        a.keep_up().delivery.proposal and git(swarm.remote, "rev-parse", branches(swarm)[1]) == tip
    )
    hook.unlink()
    assert a.sync().delivery.state == "shared" and branches(swarm) == ["main"]


@pytest.mark.slow
@pytest.mark.parametrize("how", [*STYLES, "close"])
def test_on_gitea_a_pull_request_is_opened_and_however_it_ends_all_is_clean(
    gitea_server, tmp_path, how
):
    server = gitea_server
    repo = server.create_repo(how)

    def api(method, path, body=None, **query):
        return server.api(method, f"/repos/{repo}{path}", body, **query)

    config = Config.from_mapping({"issues": {"api_url": server.api_url, "token": server.token}})
    a = Node.join(server.clone_url(repo), tmp_path / "a", name="a", config=config)
    b = Node.join(server.clone_url(repo), tmp_path / "b", name="b")
    api("POST", "/branch_protections", {"rule_name": "main", "enable_push": False})
    a.add("One", "First text.")
    delivery = a.add("Two", "Second text.").delivery
    [request] = api("GET", "/pulls")
    assert (delivery.state, delivery.proposal) == ("queued", request["html_url"])
    assert b.sync().delivery.state == "shared" and texts(b) == []

    path = f"/pulls/{request['number']}"
    if how == "close":
        api("PATCH", path, {"state": "closed"})
    else:
        headers = {"Authorization": f"Bearer {server.token}"}
        merge = f"/repos/{repo}{path}/merge"
        wait_for(
            lambda: (
                api("GET", path)["head"]["sha"]
                == api("GET", f"/branches/{request['head']['ref']}")["commit"]["id"]
            )
        )
        wait_for(lambda: server.http.post(merge, json={"Do": how}, headers=headers).is_success)
    settle(a, b)
    kept = Node().in_store("private") if how == "close" else b
    assert texts(kept) == ["First text.", "Second text."] and len(texts(a)) == 2 * (how != "close")
    wait_for(lambda: [each["name"] for each in api("GET", "/branches")] == ["main"])

    without_token = b.add("Three", "Third text.").delivery
    assert (
        without_token.proposal.startswith(server.url) and api("GET", "/pulls", state="open") == []
    )
