import os
from pathlib import Path

import pytest

from misakanet.search import glossary
from misakanet.search.analyzer import terms
from misakanet.search.glossary import TEAM_FILE_BYTES, load_glossary
from tests.search.samples import DOZEN, index_of, lesson, names


def test_a_teams_terms_work_both_ways_without_a_new_index(tmp_path):
    index = index_of(*DOZEN, lesson("en", "Sky Barges", ""), lesson("zh", "鲲鹏", ""))
    assert names(index, "鲲鹏") == ["zh"]
    path = tmp_path / "glossary.txt"
    path.write_text("# ours\n\nalone\n Sky  Barge ，blimp = 鲲鹏\r\n= , =\n", encoding="gbk")
    index.glossary = load_glossary(path)
    assert names(index, "鲲鹏") == ["zh", "en"]
    assert names(index, "sky barges") == ["en", "zh"]
    assert sorted(names(index, "blimp")) == ["en", "zh"]
    assert names(index, "证书") == ["oven"]


@pytest.mark.parametrize("fault", ["absent", "symlink", "folder", "pipe", "huge"])
def test_an_unfit_team_file_is_left_out(tmp_path, fault):
    path, line = tmp_path / "glossary.txt", "blimp = zeppelin\n"
    if fault == "symlink":
        (tmp_path / "elsewhere").write_text(line)
        path.symlink_to(tmp_path / "elsewhere")
    elif fault == "folder":
        path.mkdir()
    elif fault == "pipe":
        os.mkfifo(path)
    elif fault == "huge":
        path.write_text(line + "#" * TEAM_FILE_BYTES)
    assert load_glossary(path).equals("blimp") == ()
    assert "超时" in load_glossary(path).equals("timeout")


def test_every_built_in_term_can_be_looked_up():
    loaded = load_glossary(None)
    lines = Path(glossary.__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    entries = {entry for line in lines for entry in line.replace("=", ",").split(",")}
    assert len(entries) > 4000
    assert [entry for entry in entries if not loaded.equals(" ".join(terms(entry)))] == []
