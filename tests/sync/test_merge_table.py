"""What two nodes end up with when both change the same thing."""

import pytest

from tests.support import git, settle


@pytest.fixture
def pair(swarm):
    """Two nodes that both hold one lesson."""
    a, b = swarm.join("a"), swarm.join("b")
    lesson = a.add("Upstream resets", "Line one.\nLine two.", tags="net").lesson
    b.sync()
    return a, b, lesson


def bodies(node):
    return sorted(node.show(each.path).lesson.body for each in node.lessons(include_all=True))


def test_nodes_that_search_and_add_without_pulling_both_get_both(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    for node, word in ((a, "walrus"), (b, "narwhal")):
        node.search(word)
        node.add(f"About the {word}", f"Feed the {word}.", push=False)
    settle(a, b)
    for node in (a, b):
        assert bodies(node) == ["Feed the narwhal.", "Feed the walrus."]
        index = (node.root / "lessons/index.md").read_text("utf-8")
        assert "walrus" in index and "narwhal" in index


def test_metadata_merges_by_field_and_tags_unite(pair):
    a, b, lesson = pair
    a.edit(lesson.id, tags="net,nginx", status="draft", domain="web")
    b.edit(lesson.id, "A better fix.", tags="net,proxy", domain="ops", push=False)
    settle(b, a)
    [merged] = a.lessons()
    assert merged.tags == ("net", "nginx", "proxy")
    assert (merged.status, merged.domain) == ("draft", "web")
    assert bodies(a) == ["A better fix."]


def test_equal_text_at_one_path_is_one_lesson_with_both_ids(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    first = a.add("Same", "The same text.").lesson
    second = b.add("Same", "The same text.", push=False).lesson
    settle(b, a)
    assert [each.id for each in a.lessons(include_all=True)] == [first.id]
    assert a.show(second.id).lesson.id == first.id
    assert a.show(first.id).trust.cross == 0.95


def test_two_appended_updates_are_both_kept(pair):
    a, b, lesson = pair
    a.add(lesson.title, "From a.")
    b.edit(lesson.id, lesson.body + "\n\nFrom b.", push=False)
    settle(b, a)
    [body] = bodies(a)
    assert body.startswith(lesson.body) and body.endswith("From a.\n\nFrom b.")
    assert a.cases() == []


def test_edits_to_different_lines_stay_two_whole_fixes(pair):
    a, b, lesson = pair
    a.edit(lesson.id, "Line 1 by a.\nLine two.")
    saved = b.edit(lesson.id, "Line one.\nLine 2 by b.")
    settle(b, a)
    assert saved.delivery.state == "shared"
    assert (saved.lesson.alternative_of, saved.lesson.source) == (lesson.id, "b")
    for node in (a, b):
        assert node.show(lesson.path).lesson.body == "Line 1 by a.\nLine two."
        assert bodies(node) == ["Line 1 by a.\nLine two.", "Line one.\nLine 2 by b."]
        [case] = node.cases()
        assert (case.kind, [v.source for v in case.versions]) == ("fork", ["a", "b"])


def test_a_vote_follows_its_text_to_the_sibling(pair, swarm):
    a, b, lesson = pair
    a.edit(lesson.id, "Fix by a.")
    b.edit(lesson.id, "Fix by b.", push=False)
    b.as_node("c").confirm(lesson.id, push=False)
    settle(b, a)
    votes = {a.show(e.path).lesson.body: a.show(e.path).trust.worked_for for e in a.lessons()}
    assert votes == {"Fix by a.": 0, "Fix by b.": 1}


def test_titles_that_only_share_a_slug_are_no_case(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    a.add("C++ link error", "Order the libraries.")
    saved = b.add("C# link error", "Restore the packages.")
    settle(a, b)
    assert a.show(saved.lesson.path).lesson.title == "C# link error"
    assert len(a.lessons()) == 2 and a.cases() == []


@pytest.mark.parametrize("deleter_first", [True, False])
def test_an_edit_outlives_a_deletion(pair, deleter_first):
    a, b, lesson = pair
    (a.root / lesson.path).unlink()
    b.edit(lesson.id, "Still needed.", push=False)
    settle(*((a, b) if deleter_first else (b, a)))
    assert bodies(a) == bodies(b) == ["Still needed."]


@pytest.mark.parametrize("mover_first", [True, False])
def test_an_edit_follows_a_move(pair, mover_first):
    a, b, lesson = pair
    (a.root / lesson.path).rename(a.root / "lessons/moved.md")
    b.edit(lesson.id, "Edited meanwhile.", push=False)
    settle(*((a, b) if mover_first else (b, a)))
    assert [each.path for each in b.lessons(include_all=True)] == ["lessons/moved.md"]
    assert bodies(b) == ["Edited meanwhile."]


def test_two_glossaries_unite(pair):
    a, b, _ = pair
    (a.root / "glossary.txt").write_text("海象, walrus\n", "utf-8")
    (b.root / "glossary.txt").write_text("独角鲸, narwhal\n", "utf-8")
    settle(a, b)
    assert git(a.root, "show", "HEAD:glossary.txt") == "海象, walrus\n独角鲸, narwhal"
