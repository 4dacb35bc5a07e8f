import pytest

from misakanet.errors import InvalidInput, StaleLesson
from tests.support import git, misaka, misaka_json, report_usage


def test_each_count_is_what_choosing_that_value_would_give(node):
    node.add("One", "First.", domain="Net", tags="a, b")
    node.add("Two", "Second.", domain="net", tags="A", status="draft")
    node.as_node("other").add("Three", "Third.", domain="disk", tags="a")
    node.retire(node.add("Four", "Fourth.", domain="net", tags="a").lesson.id)
    node.submit_skills({"agent_id": "me", "skills": [{"id": "s", "domain": "net", "tags": ["a"]}]})

    chosen = {"domain": "NET", "tag": "a"}
    listing = node.browse(**chosen)
    assert {each.lesson.title for each in listing.entries} == {"One", "Two"}
    assert listing.counts["state"] == {"all": 3, "live": 2, "draft": 1, "retired": 1}
    assert listing.counts["kind"] == {"lesson": 2, "skill": 1}
    for facet, counts in listing.counts.items():
        for value, count in counts.items():
            assert len(node.browse(**chosen | {facet: value}).entries) == count, (facet, value)
    with pytest.raises(InvalidInput, match="is no state"):
        node.browse(state="gone")


def test_the_map_and_the_gains_count_as_their_lists_do(node):
    node.add("One", "First.", domain="Net")
    node.add("Two", "Second.", domain="net")
    node.submit_skills({"agent_id": "me", "skills": [{"id": "s", "domain": "NET"}]})
    report_usage(node, 0, node.show("s").lesson, shown=2)

    atlas = node.atlas()
    assert [(each.size, each.skills) for each in atlas.regions] == [(2, 1)]
    for name in ("Net", "net", "NET"):
        assert len(atlas.around(atlas.find(f"domain:{name}"))) == 3
    listing = node.browse(gain="shown")
    listed = sum(listing.gains[each.lesson.path].shown for each in listing.entries)
    assert listed == node.overview().gain.shown == 2


def test_a_history_says_that_the_lesson_was_replaced(node):
    old = node.add("Old", "First.").lesson
    node.add("New", "Second.", supersedes=old.id)
    assert [step.summary for step in node.history(old.id)] == ["Replaced by: New", "Add: Old"]


def test_an_edition_guards_the_fields_that_a_rev_does_not(node):
    lesson = node.add("One", "First.").lesson
    node.as_node("other").confirm(lesson.id, expected_rev=lesson.edition)
    assert node.edit(lesson.id, "Planned.", dry_run=True).lesson.body == "Planned."
    node.edit(lesson.id, tags="a", expected_rev=lesson.edition)
    for write in (node.edit, node.retire, node.restore, node.confirm):
        with pytest.raises(StaleLesson):
            write(lesson.id, expected_rev=lesson.edition)
    assert node.retire(lesson.id, expected_rev=lesson.rev).lesson.body == "First."


def test_a_history_has_each_vote_once_and_follows_later_commits_and_renames(node):
    (node.root / "lessons/note.md").write_text(
        "# Walrus\n\nA text that is long enough to follow.\n"
    )
    node.sync()
    node.as_node("other").confirm("note")
    assert [step.summary for step in node.history("note") if step.node == "other"] == [
        "Confirmed it"
    ]
    first = node.history("note")[-1].commit
    git(node.root, "mv", "lessons/note.md", "lessons/moved.md")
    git(node.root, "commit", "-m", "Move it")
    node.edit("moved", "Another text.")
    commits = [step.summary for step in node.history("moved") if step.commit]
    assert commits[:2] == ["Edit: Walrus", "Move it"] and len(commits) == 3
    assert "long enough" in node.lesson_at("moved", first).body


def test_the_atlas_has_the_edges_of_the_whole_graph(node):
    one = node.add("One", "See [[Two]].", domain="a").lesson
    two = node.add("Two", "Second.", domain="b").lesson
    three = node.add("Three", "Third.", domain="b", supersedes=two.id).lesson
    node.add("Alone", "Nothing links here.", domain="c")
    node.submit_skills({"agent_id": "me", "skills": [{"id": "s", "domain": "a"}]})
    node.graph_link("s", three.id, "depends")
    atlas, whole = node.atlas(), node.graph().data()
    for name in whole.nodes:
        ours = {(s.place.name, s.edge, s.is_outward) for s in atlas.around(atlas.find(name))}
        assert ours == {
            (whole.nodes[edge[edge.source == name]]["name"], edge.type, edge.source == name)
            for edge in whole.edges
            if name in edge[:2]
        }, name
    assert [region[:3] for region in atlas.regions] == [("a", 1, 1), ("b", 1, 0), ("c", 1, 0)]
    assert atlas.regions[0].neighbours == ("b",) and atlas.find(one.path).name == "One"
    node.as_node("other").confirm(one.id)
    assert node.atlas() is atlas
    node.graph_link(one.id, "alone")
    assert node.atlas().regions[0].neighbours == ("b", "c")


def test_the_commands_list_what_needs_a_person_and_answer_it(node):
    node.add("Freeze", "Do not deploy.", expires="2020-01-01")
    node.add("Disk", "Delete the logs.", expires="2999-01-01")
    node.as_node("other").flag("disk", "incorrect")
    lines = misaka("list", node=node).stdout.splitlines()
    assert [line.endswith("[expired]") for line in lines] == [False, True]
    assert "Disk · incorrect for other" in misaka("overview", node=node).stdout
    assert "Kept" in misaka("keep", "disk", node=node).stdout
    needs = misaka_json("overview", node=node)["needs"]
    assert (needs["flagged"], needs["expired"]) == (0, 1)
