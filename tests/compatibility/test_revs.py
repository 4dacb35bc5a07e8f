"""Reading a title or a header better never changes what a vote or a verdict refers to.

Release 1.0.1 wrote the fixture, from files that it misread. The JSON is what it said of them.
"""

import json
import shutil

import pytest

from misakanet import Node
from misakanet.storage.manifests import read_manifest
from tests.support import PROJECT

FIXTURE = PROJECT / "tests/fixtures/format-1-misread"
RELEASED = json.loads(FIXTURE.with_suffix(".json").read_text("utf-8"))
FILES = [path for path in RELEASED if path.startswith("lessons/")]
UNTOUCHED = [path for path in FILES if "/untouched/" in path]


@pytest.fixture
def node(tmp_path):
    return Node(shutil.copytree(FIXTURE, tmp_path / "repo"), "reader")


def facts(node, path):
    lesson, standing, trust, _ = node.show(path)
    return {"id": lesson.id, "rev": lesson.rev, "state": standing.state, "support": trust.support}


def test_ids_revs_votes_and_verdicts_are_as_they_were(node):
    assert {path: facts(node, path) for path in RELEASED} == RELEASED
    assert [node.show(path).lesson.title for path in UNTOUCHED] == [
        *("Disk fills up", "fence", "Crash after PR #412 breaks uploads Again"),
        *("Use pnpm Again", "Clock drifts Again", "warning"),
    ]


def test_a_title_that_was_guessed_and_written_down_is_guessed_anew(node):
    titles = [node.show(f"lessons/voted/{name}.md").lesson.title for name in ("fence", "memory")]
    assert titles == ["fence", "Use pnpm"]


def test_a_new_vote_names_the_id_and_rev_that_the_earlier_release_computes(node):
    for path in UNTOUCHED:
        node.confirm(path)
    named = [(vote["id"], vote["rev"]) for vote in node.events("vote") if vote.node == "reader"]
    assert named == [(RELEASED[path]["id"], RELEASED[path]["rev"]) for path in UNTOUCHED]
    assert named == [(facts(node, path)["id"], facts(node, path)["rev"]) for path in UNTOUCHED]


@pytest.mark.slow
def test_rewriting_a_header_keeps_the_weight_of_votes_and_verdicts(node):
    titles = [node.show(path).lesson.title for path in FILES]
    for tags in ("one", "two"):
        for path in FILES:
            node.edit(path, tags=tags)
    assert [node.show(path).lesson.title for path in FILES] == titles
    for path in FILES:
        assert facts(node, path) | {"rev": ""} == RELEASED[path] | {"rev": ""}
    assert not any(each.changed for case in node.cases(True) for each in case.versions)


def test_a_new_text_after_that_is_still_a_new_text(node):
    node.edit("pnpm", tags="one")
    assert node.show("pnpm").trust.support == 1
    node.edit("pnpm", "Run npm after all.")
    assert node.show("pnpm").trust.support == 0


def test_a_skill_that_was_cut_is_shown_whole_and_is_no_new_version(node, tmp_path):
    (tmp_path / "undo").mkdir()
    (tmp_path / "undo/SKILL.md").write_text(node.events("skill")[0]["body"])
    node.submit_skills(read_manifest(tmp_path / "undo/SKILL.md"))
    assert {event["rev"] for event in node.events("skill")} == {node.show("undo").lesson.rev}
    assert node.show("undo").lesson.header["description"] == "Undo PR #412 safely"
