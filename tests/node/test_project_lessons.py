from datetime import UTC, datetime

import pytest

from tests.agents.support import BODY, ERROR, TITLE, Agent, project
from tests.support import git, misaka, misaka_json


@pytest.fixture
def shop(tmp_path):
    folder = project(tmp_path / "shop", "git@example.com:team/shop.git")
    (folder / "scripts").mkdir()
    (folder / "scripts/unlock.sh").touch()
    git(folder, "add", ".")
    git(folder, "commit", "-m", "First")
    return folder


def told(node, folder):
    return Agent(node, folder).fails("python app.py", ERROR)


def test_it_is_pointed_to_in_any_clone_or_worktree_of_its_project_and_nowhere_else(
    node, shop, tmp_path
):
    name = misaka_json("add", "--project", "-t", TITLE, BODY, cwd=shop / "scripts")["id"]
    git(shop, "worktree", "add", tmp_path / "tree")
    over_https = project(tmp_path / "renamed", "https://example.com/Team/shop")
    (tmp_path / "other").mkdir()
    namesake = project(tmp_path / "other/shop", "git@example.com:rival/shop.git")
    pointed = [
        name[:8] in told(node, each)
        for each in (shop, tmp_path / "tree", over_https, namesake, tmp_path)
    ]
    assert pointed == [True, True, True, False, False]
    found = misaka_json("search", ERROR, cwd=namesake)
    assert found["match"] == "weak" and "example.com/team/shop" in found["results"][0]["caveat"]

    misaka(
        "--node", "peer", "add", "--project", "-t", TITLE, "Never stop the worker.", cwd=namesake
    )
    assert len(node.lessons()) == 2 and node.cases() == []


def test_a_project_with_no_shared_remote_is_known_by_its_first_commit(node, shop, tmp_path):
    git(shop, "remote", "remove", "origin")
    git(tmp_path, "clone", shop, "copy")
    name = misaka_json("add", "--project", "-t", TITLE, BODY, cwd=tmp_path / "copy")["id"]
    assert name[:8] in told(node, shop) and str(tmp_path) not in str(node.show(name).lesson.header)
    assert "git repo" in misaka("add", "--project", "-t", "T", "Text.", expect=1).stderr


def test_it_is_possibly_stale_once_a_file_that_it_cites_is_gone(node, shop):
    text = f"{BODY}Run ./scripts/unlock.sh, and not made-up/other.py."
    name = misaka_json("add", "--project", "-t", TITLE, text, cwd=shop)["id"]
    assert "stale" not in told(node, shop)
    (shop / "scripts/unlock.sh").unlink()
    for said in (
        told(node, shop),
        *(misaka(c, q, cwd=shop).stdout for c, q in (("show", name), ("search", ERROR))),
    ):
        assert "possibly stale: scripts/unlock.sh is gone" in said
    node.edit(name, BODY)
    assert "stale" not in told(node, shop)


def test_a_lesson_is_not_pointed_to_after_its_last_day(node):
    name = misaka_json("add", "-t", TITLE, BODY, "--expires", "2031-05-06")["id"]
    node.clock = lambda: datetime(2031, 5, 6, 23, tzinfo=UTC)
    assert name[:8] in told(node, "")
    node.clock = lambda: datetime(2031, 5, 7, tzinfo=UTC)
    assert told(node, "") == "" and node.search(ERROR).hits[0].caveat == "expired on 2031-05-06"
    assert [each.id for each in node.stats().stale] == [name]
    misaka("edit", name, "--expires", "")
    assert name[:8] in told(node, "")
    assert "2030-12-31" in misaka("edit", name, "--expires", "soon", expect=1).stderr
