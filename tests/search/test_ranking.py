import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.search.samples import DOZEN, LOCKED, fixed, index_of, lesson, names, ranked, strong


@pytest.fixture(scope="module")
def index():
    return index_of(*DOZEN)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("时钟", "clock"),
        ("时钟漂移怎么解决", "clock"),
        ("飞书", "card"),
        ("钟", "clock"),
        ("can't open spool", "spool"),
        ("cannot open spool", "spool"),
        ("NOT (spool", "spool"),
        ("C++", "cpp"),
        ("c# link error", "csharp"),
        ("crashing workers", "locked"),
        ("OperationalError", "locked"),
        ("operational", "locked"),
        ("register hooks", "node"),
        ("registerhooks", "node"),
        ("zloader", "node"),
        ("18.19.1", "node"),
        ("v18.19", "node"),
        ("busy_timeout", "locked"),
        ("ＳＱＬｉｔｅ", "locked"),
        ("local host", "proxy"),
        ("certifcate", "oven"),
        ("loopbakc", "proxy"),
        ("证书", "oven"),
        ("container clock drift", "clock"),
    ],
)
def test_the_right_lesson_is_first(index, query, first):
    assert names(index, query)[0] == first


@pytest.mark.parametrize(
    ("body", "query"),
    [
        ("ビルドが途中で止まります", "ビルド"),
        ("빌드가 중간에 멈춥니다", "빌드"),
        ("Сборка зависает навсегда", "сборка"),
        ("La compilación falló", "compilacion"),
        ("कनेक्शन टूट गया", "कनेक्शन"),
        ("การเชื่อมต่อล้มเหลว", "ล้มเหลว"),
        ("🔥🔥", "🔥"),
        ("to be or not to be", "to be"),
    ],
)
def test_text_in_any_script_is_found(body, query):
    assert names(index_of(LOCKED, lesson("it", "Note", body)), query) == ["it"]


@pytest.mark.parametrize("query", ['"', "a:b*", "", "\n\n", "\ud800", "\0", "[a TO b]", "$ "])
def test_a_query_is_never_syntax(index, query):
    assert not strong(index, query)


@pytest.mark.slow
@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(text=st.text() | st.text("ab1.-_' \n:/$é钟İßǅ#+ำ\u0301"))
def test_any_text_can_be_indexed_and_searched(text):
    one = lesson("any", text, text, tags=[text])
    index = index_of(one)
    assert all(match.score > 0 for match in ranked(index, text))
    assert index.similar(one, 3) == []


def test_a_store_of_one_or_two_returns_only_what_matches():
    for index in (index_of(LOCKED), index_of(LOCKED, DOZEN[4])):
        assert names(index, "orphaned") == ["locked"]
        assert ranked(index, "orphaned")[0].score > 0
        assert names(index, "bread") == []


def test_the_title_and_the_problem_outweigh_a_passing_mention():
    index = index_of(
        fixed("a", "Uploads stall", "Nothing moves.", "It is not the zeppelin."),
        fixed("b", "Uploads stall", "The zeppelin stops.", "It is not the cable."),
        fixed("c", "Zeppelin stalls", "Nothing moves.", "It is not the cable."),
    )
    assert names(index, "zeppelin") == ["c", "b", "a"]


def test_words_in_the_same_order_outweigh_scattered_ones():
    index = index_of(
        lesson("a", "One", "pool red size blue"), lesson("b", "Two", "red pool size blue")
    )
    assert names(index, "pool size") == ["b", "a"]


@pytest.mark.parametrize(
    "key", ["alt_title", "problem", "root_cause", "solution", "triggers", "subdomain"]
)
def test_text_kept_in_the_header_is_searched(key):
    index = index_of(LOCKED, lesson("it", "Note", "", **{key: {"any": ["zeppelin"]}}))
    assert names(index, "zeppelin") == ["it"]


def test_the_end_of_a_huge_lesson_is_searched():
    index = index_of(LOCKED, lesson("it", "Note", "filler text " * 80_000 + "zeppelin"))
    assert names(index, "zeppelin") == ["it"]


def test_filters_apply_before_the_limit():
    crowd = [lesson(f"n{n}", "Zeppelin", "zeppelin") for n in range(60)]
    header = {"domain": "Air Ships", "tags": ["Gas", "old"], "scope": "broad"}
    index = index_of(*crowd, lesson("it", "Note", "A zeppelin.", "reference", **header))
    assert names(index, "zeppelin", domain="air ships") == ["it"]
    assert names(index, "zeppelin", tags=("gas", "OLD")) == ["it"]
    assert names(index, "zeppelin", tags=("gas", "new")) == []
    assert names(index, "zeppelin", kinds=("reference", "skill")) == ["it"]
    assert names(index, "zeppelin", scope="broad") == ["it"]
    assert names(index, "bread", scope="broad") == []


def test_similar_lists_the_nearest_other_lessons(index):
    rival = lesson("new", "Database is locked", "A crashed worker still holds the SQLite file.")
    assert index.similar(rival, 3)[0].path == LOCKED.path
    assert LOCKED.path not in [match.path for match in index.similar(LOCKED, 3)]
