"""The hub against a real Gitea, over HTTP."""

import base64
import json

import pytest

from misakanet import Node
from misakanet.config import Config
from misakanet.sync.issues.form import FORM
from misakanet.sync.issues.tracker import Tracker
from misakanet.sync.lease import REF
from tests.hub.support import disagree, pulled
from tests.support import git, misaka, wait_for

pytestmark = pytest.mark.slow

ISSUES = 120


class Site:
    def __init__(self, server, folder, name):
        self.server, self.folder = server, folder
        self.repo = server.create_repo(name)
        self.issues = {"api_url": server.api_url, "repo": self.repo, "token": server.token}

    def api(self, method, path, body=None, **options):
        return self.server.api(method, f"/repos/{self.repo}{path}", body, **options)

    def join(self, name):
        return Node.join(self.server.clone_url(self.repo), self.folder / name, name=name)

    def all(self, path, **query):
        pages = (self.api("GET", path, limit=50, page=page, **query) for page in range(1, 6))
        return [item for page in pages for item in page]


@pytest.fixture
def site(gitea_server, tmp_path):
    return Site(gitea_server, tmp_path, tmp_path.name)


def test_120_issues_are_each_processed_once_across_two_kills(site, launch):
    node, reader = site.join("hub"), site.join("reader")
    label = site.api("POST", "/labels", {"name": "unprocessed", "color": "#ededed"})["id"]
    for n in range(ISSUES):
        body = {
            "node_id": f"n{n % 3}",
            "skill": f"s{n % 7}",
            "result": "success",
            "scenario": f"{n}",
        }
        site.api(
            "POST", "/issues", {"title": "feedback: s", "body": json.dumps(body), "labels": [label]}
        )

    sections = {"issues": site.issues, "hub": {"poll_seconds": 15}}

    recording = launch(node, **sections)
    wait_for(lambda: len(list(node.root.glob("events/*/*/*.json"))) >= 20, 600)
    recording.kill()
    closing = launch(node, **sections)
    wait_for(lambda: site.api("GET", "/issues/10")["state"] == "closed", 600)
    closing.kill()
    assert site.api("GET", "/issues", state="open")
    launch(node, **sections)
    wait_for(lambda: not site.api("GET", "/issues", state="open", limit=1), 600)

    scenarios = sorted(int(event["scenario"]) for event in pulled(reader, "feedback"))
    assert scenarios == list(range(ISSUES))
    done = site.all("/issues", state="closed")
    assert len(done) == ISSUES
    assert {(i["comments"], *(x["name"] for x in i["labels"])) for i in done} == {(1, "processed")}


def test_a_web_edit_arrives_and_the_lease_changes_hands(site, start, launch):
    writer = site.join("writer")
    lesson = writer.add("Proxy breaks localhost calls", "Set NO_PROXY.").lesson
    first = launch(site.join("hub-a"), hub={"lease_seconds": 8, "name": "first"}).says("Active.")
    second = start(site.join("hub-b"), hub={"lease_seconds": 8})
    assert not second.active and second.health()["detail"].startswith("first on ")

    first.kill()
    wait_for(lambda: second.active)
    page = site.api("GET", f"/contents/{lesson.path}")
    text = base64.b64decode(page["content"]) + b"\nAlso unset the zanzibar variable.\n"
    edit = {"sha": page["sha"], "content": base64.b64encode(text).decode()}
    site.api("PUT", f"/contents/{lesson.path}", edit)

    wait_for(lambda: second.hub.node.search("zanzibar").hits)
    case = disagree(writer)
    assert wait_for(lambda: pulled(writer, "announce"))[0]["case"] == case.id
    assert git(writer.root, "ls-remote", "origin", REF)
    assert [branch["name"] for branch in site.api("GET", "/branches")] == ["main"]


def test_members_outsiders_and_the_form_with_a_hub_that_is_no_admin(site, settings, once, tmp_path):
    tokens = {name: site.server.create_user(name) for name in ("bot", "member", "visitor")}
    for name in ("bot", "member"):
        site.api("PUT", f"/collaborators/{name}", {"permission": "write"})
    node = site.join("hub")
    for name in ("member", "visitor"):
        config = tmp_path / f"{name}.yaml"
        config.write_text(json.dumps(settings(issues=site.issues | {"token": tokens[name]})))
        env = {"MISAKA_CONFIG": str(config)}
        misaka("feedback", "deploy", "partial", f"by {name}", node=node, env=env)
    assert [len(issue["labels"]) for issue in site.api("GET", "/issues")] == [0, 4]

    once(node, issues=site.issues | {"token": tokens["bot"]})

    assert [event["scenario"] for event in node.events("feedback")] == ["by member"]
    (left,) = site.api("GET", "/issues", state="open")
    assert (left["user"]["login"], left["comments"]) == ("visitor", 1)

    Node.init(node.root, name="hub", issue_form=True)
    (form,) = site.api("GET", "/issue_templates")
    assert len(form["body"]) == FORM.count("  - type:")


def test_intake_goes_on_after_the_repo_is_renamed(site, once):
    node = site.join("hub")
    body = json.dumps({"node_id": "n1", "skill": "deploy", "result": "success"})
    site.api("PATCH", "", {"name": "renamed"})
    Tracker(Config.from_mapping({"issues": site.issues})).create("feedback: s", body, ["feedback"])

    assert once(node, issues=site.issues)["ok"]

    site.repo = f"{site.repo.partition('/')[0]}/renamed"
    assert [issue["state"] for issue in site.api("GET", "/issues", state="all")] == ["closed"]
