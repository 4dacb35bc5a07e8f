import subprocess
import sys

import pytest

from misakanet.search import index as module
from misakanet.search.index import IndexDamaged, TextIndex
from tests.search.samples import DOZEN, LOCKED, index_of, lesson, names, ranked
from tests.support import PROJECT


@pytest.fixture
def folder(tmp_path):
    TextIndex(tmp_path / "index").update(DOZEN, [])
    return tmp_path / "index"


def test_an_update_replaces_and_removes_by_path(folder):
    TextIndex(folder).update([lesson("locked", "Zeppelin", "New text.")], ["lessons/spool.md"])
    index = TextIndex(folder)
    assert index.count() == len(DOZEN) - 1
    assert names(index, "zeppelin") == ["locked"]
    assert names(index, "sqlite") == names(index, "spool") == []


def test_results_do_not_depend_on_the_history_of_edits():
    lessons = [*DOZEN, *(lesson(f"n{n}", f"Worker {n}", "It is locked.") for n in range(50))]
    edited = index_of(*reversed(lessons), lesson("gone", "Zeppelin sqlitf 时钟漂", "worker"))
    for _ in range(3):
        edited.update(lessons[:20], ["lessons/gone.md"])
    for query in ("worker locked", "sqlitf zeppelin", "时钟漂移"):
        assert ranked(edited, query) == ranked(index_of(*lessons), query) != []


def test_any_file_name_comes_back_as_it_went_in(folder):
    index = TextIndex(folder)
    index.update([lesson("飞书 \udcff", "Zeppelin", "")], [])
    assert names(index, "zeppelin") == ["飞书 \udcff"]


def test_a_reader_sees_another_writers_commit_after_a_reload(folder):
    reader = TextIndex(folder)
    for n in range(12):
        TextIndex(folder).update([lesson("new", "Zeppelin", str(n))], [])
        assert names(reader, "sqlite") == ["locked"]
    reader.reload()
    assert names(reader, "zeppelin") == ["new"]


def test_a_failed_update_changes_nothing_and_blocks_no_later_one(folder):
    def broken():
        yield lesson("new", "Zeppelin", "")
        raise ValueError("not the index's fault")

    index = TextIndex(folder)
    with pytest.raises(ValueError, match="not the index's fault"):
        index.update(broken(), [LOCKED.path])
    index.update([lesson("later", "Blimp", "")], [])
    assert names(index, "zeppelin") == []
    assert sorted(names(index, "blimp sqlite")) == ["later", "locked"]


def test_an_update_works_after_a_writer_was_killed(folder):
    script = (
        "import sys, time, pathlib\n"
        "from tests.search.samples import TextIndex, lesson\n"
        "def endless():\n"
        "    yield lesson('locked', 'Zeppelin', '')\n"
        "    print(flush=True)\n"
        "    time.sleep(600)\n"
        "TextIndex(pathlib.Path(sys.argv[1])).update(endless(), [])"
    )
    command = [sys.executable, "-c", script, str(folder)]
    with subprocess.Popen(command, cwd=PROJECT, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline()
        writer.kill()
    index = TextIndex(folder)
    index.update([lesson("new", "Blimp", "")], [])
    assert sorted(names(index, "blimp sqlite zeppelin")) == ["locked", "new"]


def test_an_update_can_be_repeated_after_a_kill_just_before_its_commit(folder):
    before = {path: path.read_bytes() for path in folder.iterdir() if path.name[0] != "."}
    TextIndex(folder).update([], [LOCKED.path])
    for path, data in before.items():
        path.unlink(missing_ok=True)
        path.write_bytes(data)
    index = TextIndex(folder)
    assert names(index, "sqlite") == ["locked"]
    index.update([], [LOCKED.path])
    assert names(index, "sqlite") == []


@pytest.mark.parametrize("pattern", ["meta.json", "*.idx", "*.term", "*.store", "*.fieldnorm"])
@pytest.mark.parametrize("harm", ["empty", "halve", "delete", "scramble"])
def test_damage_is_reported_as_damage(folder, pattern, harm):
    (path,) = folder.glob(pattern)
    data = path.read_bytes()
    path.unlink()
    if harm != "delete":
        spoiled = {"empty": b"", "halve": data[: len(data) // 2], "scramble": data[::-1]}
        path.write_bytes(spoiled[harm])
    with pytest.raises(IndexDamaged):
        names(TextIndex(folder), "sqlite")


@pytest.mark.parametrize("pattern", ["*.idx", "*.term", "*.store"])
def test_damage_inside_a_file_raises_nothing_else(folder, pattern):
    (path,) = folder.glob(pattern)
    data = path.read_bytes()
    noticed = 0
    for start in range(0, len(data) - 200, 97):
        path.unlink()
        path.write_bytes(data[:start] + b"\xff" * 40 + data[start + 40 :])
        try:
            for each in DOZEN:
                names(TextIndex(folder), each.body)
        except IndexDamaged:
            noticed += 1
    assert noticed


def test_an_index_of_another_version_is_refused(folder, monkeypatch):
    monkeypatch.setattr(module, "VERSION", "other")
    with pytest.raises(IndexDamaged):
        TextIndex(folder)


def test_a_folder_that_cannot_be_made_is_an_os_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(NotADirectoryError):
        TextIndex(tmp_path / "file" / "index")


def test_a_search_in_chinese_loads_no_dictionary(folder):
    script = (
        "import sys, pathlib\n"
        "from tests.search.samples import TextIndex, names\n"
        "assert names(TextIndex(pathlib.Path(sys.argv[1])), '时钟漂移怎么解决')[0] == 'clock'\n"
        "assert not {'rjieba', 'jieba', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, str(folder)], cwd=PROJECT, check=True)
