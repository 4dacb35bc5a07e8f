import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from misakanet.errors import MisakaError, MissingExtra
from misakanet.search.embedding import load_model
from misakanet.search.semantic import SemanticEngine
from tests.search.samples import DOZEN, fixed, index_of, lesson, names, strong
from tests.support import missing

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PET = fixed("pet", "Kitten naps on laptop", "A cat sleeps there.", "Offer a warm basket.")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The real model. It is downloaded into a temp folder unless HF_HOME says where it is."""
    if not find_spec("sentence_transformers"):
        missing("sentence-transformers")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", os.environ.get("HF_HOME") or str(tmp_path_factory.mktemp("hf")))
        try:
            load_model(MODEL)
        except MisakaError:
            missing(MODEL)
    return MODEL


class Store:
    def __init__(self, model, cache, lessons):
        self.lessons = {each.path: each for each in lessons}
        self.read, self.progress, self.stop_at = [], [], None
        self.text = index_of(*lessons)
        self.engine = SemanticEngine(
            self.text,
            model,
            cache,
            self.lessons.values,
            self._read,
            lambda _, done, total: self.progress.append((done, total)),
        )

    def _read(self, path):
        if len(self.read) == self.stop_at:
            raise KeyboardInterrupt
        self.read.append(path)
        return self.lessons.get(path)


@pytest.mark.slow
def test_it_finds_a_lesson_that_shares_no_word_with_the_query(model, tmp_path, capfd):
    store = Store(model, tmp_path, [*DOZEN, PET])
    store.engine.refresh()
    query = "Katze schläft auf dem Rechner"
    assert names(store.text, query) == []
    assert names(store.engine, query)[0] == "pet"
    assert names(store.engine, query, domain="elsewhere") == []
    assert names(store.engine, "EADDRINUSE")[0] == "port"
    assert not strong(store.engine, "how to bake bread")
    assert not strong(store.engine, "qwzx vbnk plorf")
    assert store.progress[-1] == (13, 13)
    assert capfd.readouterr().out == ""


def test_meaning_makes_a_match_strong_only_where_some_words_agree(model, tmp_path):
    store = Store(model, tmp_path, [*DOZEN, PET])
    store.engine.refresh()
    partly_its_words = "a drowsy kitten keeps dozing upon my laptop"
    assert not strong(store.text, partly_its_words)
    assert strong(store.engine, partly_its_words)
    assert not strong(store.engine, "Katze schläft auf dem Rechner")


def test_only_new_revs_are_embedded_and_removed_lessons_go(model, tmp_path):
    Store(model, tmp_path, DOZEN).engine.refresh()
    store = Store(model, tmp_path, [*DOZEN, PET])
    store.engine.refresh()
    assert store.read == [PET.path]
    del store.lessons[PET.path]
    store.engine.refresh()
    assert store.read == [PET.path]
    assert "pet" not in names(store.engine, "Die Katze schläft")


def test_an_interrupted_refresh_resumes(model, tmp_path):
    lessons = [lesson(f"n{n}", f"Note {n}", "") for n in range(40)]
    first = Store(model, tmp_path, lessons)
    first.stop_at = 35
    with pytest.raises(KeyboardInterrupt):
        first.engine.refresh()
    second = Store(model, tmp_path, lessons)
    second.engine.refresh()
    assert len(second.read) == 8


def test_a_damaged_cache_is_built_again(model, tmp_path):
    Store(model, tmp_path / "cache", [PET]).engine.refresh()
    (path,) = (tmp_path / "cache").iterdir()
    path.write_bytes(b"rubbish" * 999)
    for expected in ([PET.path], []):
        store = Store(model, tmp_path / "cache", [PET])
        store.engine.refresh()
        assert store.read == expected
        assert names(store.engine, "Die Katze schläft") == ["pet"]


def test_it_works_with_no_place_for_a_cache_and_with_no_lessons(model, tmp_path):
    (tmp_path / "file").touch()
    for lessons, found in (([PET], ["pet"]), ([], [])):
        store = Store(model, tmp_path / "file" / "cache", lessons)
        store.engine.refresh()
        assert names(store.engine, "Die Katze schläft") == found


def test_a_folder_that_holds_no_model_is_refused(model, tmp_path):
    with pytest.raises(MisakaError, match="Cannot load the model"):
        Store(str(tmp_path), tmp_path, [])


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(MisakaError, match="no model folder"):
        Store(str(tmp_path / "absent"), tmp_path, [])


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(MissingExtra, match="semantic"):
        Store("some/model", Path(), [])
