import sys

import pytest

from misakanet.errors import MissingExtra
from misakanet.search import plain
from misakanet.search.plain import PlainEngine
from tests.search.samples import DOZEN, LOCKED, lesson, names, ranked, strong


def test_it_finds_english_and_chinese_quietly(capfd):
    engine = PlainEngine(DOZEN)
    assert names(engine, "can't open spool")[0] == "spool"
    assert names(engine, "时钟漂移怎么解决")[0] == "clock"
    assert names(engine, "飞书")[0] == "card"
    assert names(engine, "spool", domain="elsewhere") == []
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("store", [[LOCKED], DOZEN[:2]])
def test_a_match_in_a_tiny_store_scores_above_zero(store):
    (match,) = ranked(PlainEngine(store), "orphaned")
    assert (match.path, match.score > 0) == (LOCKED.path, True)


def test_only_a_real_match_is_strong():
    engine = PlainEngine(DOZEN)
    assert strong(engine, LOCKED.title)
    assert not strong(engine, "the worker bakes sourdough bread")
    assert not strong(engine, "error")


@pytest.mark.parametrize("store", [[], [lesson("a", "???", "")]])
def test_a_store_without_words_finds_nothing(store):
    assert names(PlainEngine(store), "anything") == []


def test_a_missing_extra_is_named(monkeypatch):
    plain._libraries.cache_clear()
    monkeypatch.setitem(sys.modules, "rank_bm25", None)
    with pytest.raises(MissingExtra, match="plain"):
        PlainEngine([])
