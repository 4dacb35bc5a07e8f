import pytest

from misakanet import Node
from misakanet.search.engine import Match


@pytest.fixture
def node(tmp_path):
    return Node.init(tmp_path / "store", name="a")


def write(node, path, header, body):
    file = node.root / "lessons" / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"---\n{header}\n---\n{body}\n", encoding="utf-8")


class Given:
    """An engine with its answer given, since the finder is what is under test."""

    def __init__(self, *matches):
        self.matches = list(matches)

    def rank(self, query, limit, filters):
        return self.matches[:limit]


def test_translations_are_one_hit_in_the_language_that_matched_best(node):
    write(node, "zh/clock.md", "title: 时钟漂移", "容器时钟漂移导致签名过期。")
    write(node, "en/clock.md", "title: Clock drift", "The container's clock drifts.")
    write(node, "en/other.md", "title: Wall clock", "Not for measuring.")
    for query, first, folded in (("时钟漂移", "zh", "en"), ("clock drift", "en", "zh")):
        hit, other = node.search(query).hits
        assert (hit.lesson.language, [each.language for each in hit.translations]) == (
            first,
            [folded],
        )
        assert other.lesson.slug == "other"


def test_a_strong_draft_stays_ahead_of_a_close_weak_match(node):
    write(node, "draft.md", "title: One\nstatus: draft", "Text.")
    write(node, "other.md", "title: Two", "More text.")
    engine = Given(Match("lessons/draft.md", 10, strong=True), Match("lessons/other.md", 9.9))
    results = node.search("text", engine=engine)
    assert [hit.lesson.slug for hit in results.hits] == ["draft", "other"]
    assert results.match == "strong"


def test_retired_lessons_do_not_crowd_out_a_live_one(node):
    for n in range(70):
        write(node, f"old{n}.md", f"title: Zeppelin {n}\nstatus: deprecated", "Zeppelin.")
    write(node, "live.md", "title: Mooring", "Tie the zeppelin down.")
    assert [hit.lesson.slug for hit in node.search("zeppelin").hits] == ["live"]


def test_a_changed_team_glossary_applies_to_the_next_search(node):
    write(node, "live.md", "title: Mooring", "Tie the zeppelin down.")
    assert node.search("飞艇").match == "none"
    (node.root / "glossary.txt").write_text("zeppelin = 飞艇\n", encoding="utf-8")
    assert node.search("飞艇").hits[0].lesson.slug == "live"
