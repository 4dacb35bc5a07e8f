"""What two nodes end up with when both change the same thing."""

import pytest

from misakanet.model.limits import LESSON_BYTES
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


def test_a_line_taken_out_of_the_glossary_stays_out(pair):
    a, b, _ = pair
    (a.root / "glossary.txt").write_text("wrong, pair\n")
    settle(a, b)
    (a.root / "glossary.txt").write_text("right, pair\n")
    (b.root / "glossary.txt").write_text("wrong, pair\nother, pair\n")
    settle(a, b)
    assert (b.root / "glossary.txt").read_text() == "right, pair\nother, pair\n"


def test_a_text_that_forks_again_after_its_sibling_was_edited_is_kept(pair):
    a, b, lesson = pair
    a.edit(lesson.id, "By a.")
    sibling = b.edit(lesson.id, "By b.").lesson
    b.edit(sibling.id, "By b, revised.")
    a.sync()
    a.edit(lesson.id, "By a, revised.")
    assert b.edit(lesson.id, "By b.").delivery.state == "shared"
    assert bodies(b) == ["By a, revised.", "By b, revised.", "By b."]
    assert len({each.id for each in b.lessons()}) == 3


def test_a_text_that_two_nodes_fork_is_one_sibling_even_if_it_was_moved(pair, swarm):
    a, b, lesson = pair
    c = swarm.join("c")
    a.edit(lesson.id, "By a.")
    sibling = b.edit(lesson.id, "By both.").lesson
    (b.root / sibling.path).rename(b.root / "lessons/moved.md")
    b.sync()
    c.edit(lesson.id, "By both.")
    assert bodies(c) == ["By a.", "By both."]


@pytest.mark.parametrize("mover_first", [True, False])
def test_edits_follow_lessons_that_swapped_paths(pair, mover_first):
    a, b, lesson = pair
    other = a.add("Other", "Other text.").lesson
    b.sync()
    first, second, spare = a.root / lesson.path, a.root / other.path, a.root / "spare"
    for source, target in ((first, spare), (second, first), (spare, second)):
        source.rename(target)
    b.edit(lesson.id, "Edited meanwhile.", push=False)
    settle(*((a, b) if mover_first else (b, a)))
    assert bodies(a) == ["Edited meanwhile.", "Other text."]
    assert (a.show(lesson.id).lesson.path, a.cases()) == (other.path, [])


def test_an_edit_follows_a_move_to_a_path_that_the_other_side_filled(pair):
    a, b, lesson = pair
    (a.root / lesson.path).rename(a.root / "lessons/general/other.md")
    b.edit(lesson.id, "Edited meanwhile.", push=False)
    b.add("Other", "Other text.")
    settle(a, b)
    assert bodies(a) == ["Edited meanwhile.", "Other text."]
    assert a.show(lesson.id).lesson.body == "Edited meanwhile."


def test_an_edit_follows_the_move_of_a_file_without_an_id(pair):
    a, b, _ = pair
    (a.root / "lessons/plain.md").write_text("# Plain\n\nOld text.\n")
    settle(a, b)
    (a.root / "lessons/plain.md").rename(a.root / "lessons/moved.md")
    edited = b.edit("plain", "# Plain\n\nNew text.").lesson
    settle(a, b)
    assert a.show(edited.id).lesson.path == "lessons/moved.md"
    assert "# Plain\n\nOld text." not in bodies(a)


@pytest.mark.parametrize("file_first", [True, False])
def test_a_file_and_a_folder_of_one_name_both_survive(pair, file_first):
    a, b, lesson = pair
    (a.root / "lessons/x.md").write_text("In the file.\n")
    (b.root / "lessons/x.md").mkdir()
    (b.root / "lessons/x.md/y.md").write_text("In the folder.\n")
    settle(*((a, b) if file_first else (b, a)))
    assert bodies(a) == bodies(b) == ["In the file.", "In the folder.", lesson.body]


@pytest.mark.slow
def test_a_rival_edit_at_the_size_limit_stays_readable(pair):
    a, b, lesson = pair
    file = b.root / lesson.path
    text = file.read_bytes().replace(b"Line one.", b"Line 1.")
    file.write_bytes(text.ljust(LESSON_BYTES - 1, b".") + b"\n")
    a.edit(lesson.id, "Short.")
    settle(b, a)
    assert [body[:7] for body in bodies(a)] == ["Line 1.", "Short."]


def test_a_lesson_that_both_sides_brought_back_keeps_one_id(pair):
    a, b, lesson = pair
    text = (a.root / lesson.path).read_text()
    (a.root / lesson.path).unlink()
    settle(a, b)
    for node in (a, b):
        (node.root / f"lessons/{node.name}.md").write_text(text.replace("two", node.name))
    settle(a, b)
    assert bodies(a) == ["Line one.\nLine a.", "Line one.\nLine b."]
    assert a.show(lesson.id).lesson.path == "lessons/a.md"


@pytest.mark.parametrize("at_old_path", [True, False])
def test_a_write_at_one_end_of_a_hand_move_shares_the_whole_move(pair, at_old_path):
    a, b, lesson = pair
    (a.root / lesson.path).rename(a.root / "lessons/moved.md")
    (a.root / "lessons/unrelated.md").write_text("Not ready.\n")
    if at_old_path:
        assert a.add(lesson.title.replace(" ", "-"), "Another.").lesson.path == lesson.path
    else:
        a.edit(lesson.id, tags="moved")
    b.sync()
    assert b.show(lesson.id).lesson.path == "lessons/moved.md"
    assert "Not ready." not in bodies(b)


def test_a_pull_does_not_put_back_a_lesson_that_was_moved_by_hand(pair):
    a, b, lesson = pair
    (a.root / lesson.path).rename(a.root / "lessons/moved.md")
    b.edit(lesson.id, "Edited meanwhile.")
    assert "misaka sync" in a.pull().problem
    settle(a, b)
    assert bodies(b) == ["Edited meanwhile."]
    assert b.show(lesson.id).lesson.path == "lessons/moved.md"
