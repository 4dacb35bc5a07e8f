"""Large builds of the cache: in the background for a hook, in other processes, and in steps."""

import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from misakanet import Node
from misakanet.node import building, cache
from misakanet.node.building import Build
from misakanet.storage import workers
from misakanet.storage.catalog import intake, refresh
from tests.agents.support import BODY, TITLE, Agent, failure, hook
from tests.support import wait_for

MANY = refresh.SMALL_WORK + 1


def write_lessons(root, count=MANY):
    for number in range(count):
        (folder := root / f"lessons/area-{number % 3}/deep").mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.md").write_text(f"# Walrus {number}\n\nIt has tusk{number}.\n")
    (root / "lessons/locked.md").write_text(f"# {TITLE}\n\n{BODY}")


@pytest.fixture
def cold(tmp_path):
    write_lessons(tmp_path / "kb")
    return Node(tmp_path / "kb", "me")


@pytest.fixture
def starts(monkeypatch):
    """The background builds that were asked for. None of them runs."""
    asked = []
    monkeypatch.setattr(Build, "_detach", lambda build: asked.append(build._root))
    return asked


def found(node, query="walrus"):
    return len(node.building_in_background().search(query, top=3, wait=False).hits)


def test_hooks_alone_get_a_cold_cache_built(cold):
    assert hook(cold, failure()) == ""
    assert TITLE in wait_for(lambda: hook(cold, failure()))
    wait_for(lambda: not cold._cache._build.is_running())


def test_many_callers_start_one_build(cold, starts):
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda _: found(Node(cold.root)), range(12))) == {0}
    assert starts == [cold.root]


def test_a_build_that_never_finishes_is_started_ever_more_seldom(cold, starts, monkeypatch):
    times, start = [], time.time()
    for second in range(0, 120, 4):
        monkeypatch.setattr(building.time, "time", lambda second=second: start + second)
        found(cold)
        times += [second] * (len(starts) - len(times))
    assert times == [0, 8, 28, 108]


def test_during_a_build_a_hook_starts_none_and_recalls_a_fix(cold, starts):
    with Build(cold.root, cold.cache_dir).running():
        Agent(cold).fixes()
        assert "--quick" in Agent(cold).fails()
    assert not starts


def test_a_search_that_did_not_ask_for_the_background_builds_the_index_itself(cold, starts):
    assert len(cold.search("walrus", top=3, wait=False).hits) == 3 and not starts


def test_a_session_waits_for_no_store(node, cold, starts):
    write_lessons(node.in_store("private").root)
    Agent(cold).starts()
    assert starts == [cold.root]
    assert not Node().is_ready() and starts[1:] == [node.in_store("private").root]
    Node().search("walrus")
    assert Node().is_ready()


def test_a_small_change_is_answered_at_once_and_a_large_one_handed_over(node, starts):
    write_lessons(node.root, 5)
    assert found(node) == 3 and not starts
    write_lessons(node.root, MANY + 5)
    assert found(node) == 3 and starts == [node.root]
    assert node.search("tusk900").hits[0].lesson.title == "Walrus 900"


@pytest.mark.parametrize(
    "upgrade", ["PRAGMA user_version = 1", "UPDATE meta SET value = '0/x/1' WHERE key = 'index'"]
)
def test_a_cache_of_another_release_is_rebuilt_in_the_background(cold, starts, upgrade):
    cold.search("walrus")
    cold._cache._close()
    with closing(sqlite3.connect(cold.cache_dir / "catalog.db")) as db, db:
        db.execute(upgrade)
    assert not found(cold) and starts == [cold.root]
    cache.Cache(cold.root, cold.cache_dir).build()
    assert found(cold) == 3


def test_a_damaged_record_of_builds_is_replaced(cold, starts):
    cold.cache_dir.mkdir(parents=True)
    (cold.cache_dir / "build.db").write_text("This is no database. " * 20)
    assert not found(cold) and starts == [cold.root]


@pytest.mark.parametrize("label", ["Reading lessons", "Indexing"])
def test_a_build_that_is_ended_keeps_its_progress(cold, monkeypatch, label):
    monkeypatch.setattr(intake, "_SECONDS_PER_COMMIT", 0)
    monkeypatch.setattr(intake, "_READING_PER_FOLD", 0)
    monkeypatch.setattr(refresh, "SMALL_STORE", 0)
    monkeypatch.setattr(cache, "_BATCH", 400)
    # A file that was written this very moment is read again in any case.
    for file in cold.root.rglob("*.md"):
        os.utime(file, (1000.5, 1000.5))

    def interrupt(doing, done, _):
        if doing == label and done > 500:
            raise KeyboardInterrupt

    cold.on_progress(interrupt)
    with pytest.raises(KeyboardInterrupt):
        cold.search("walrus")
    again, totals = Node(cold.root), {}
    again.on_progress(lambda doing, _, total: totals.setdefault(doing, total))
    assert again.search("tusk900").hits[0].lesson.title == "Walrus 900"
    assert totals[label] == MANY + 1 - 400 and len(again.lessons()) == MANY + 1


def test_a_script_without_a_main_guard_runs_once(cold, tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import sys\nfrom misakanet import Node\nopen('runs', 'a').write('x')\n"
        "print(Node(sys.argv[1]).search('tusk900').hits[0].lesson.title)"
    )
    done = subprocess.run([sys.executable, script, cold.root], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("Walrus 900\n", "")
    assert (tmp_path / "runs").read_text() == "x"


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)


def test_workers_keep_the_order_and_the_parent_stands_in_for_dead_ones(two_cores):
    with workers.Workers() as pool:
        assert os.getpid() not in set(pool.map(eval, ["__import__('os').getpid()"] * 4))
        assert list(pool.map(abs, range(0, -50, -1))) == list(range(50))
        with pytest.raises(ValueError, match="walrus"):
            list(pool.map(int, ["1", "walrus"]))
        for process in pool._processes:
            process.kill()
        assert list(pool.map(abs, range(0, -50, -1))) == list(range(50))


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the locale does not spell names.")
def test_other_processes_spell_file_names_as_their_parent_does():
    code = (
        "import operator, sys\nfrom misakanet.storage import workers as w\n"
        "w.usable_cores = lambda: 2\n"
        "with w.Workers() as pool:\n"
        "    print(*pool.map(operator.call, [sys.getfilesystemencoding]))"
    )
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", code], env=env, capture_output=True)
    assert done.stdout == b"utf-8\n"


def test_workers_end_with_a_parent_that_is_killed():
    # The workers are given the parent's stdout, so it stays open for as long as any of them lives.
    code = (
        "import os, time\nfrom misakanet.storage import workers as w\n"
        "w.usable_cores, start, kept = lambda: 2, w.start_module, os.dup(1)\n"
        "w.start_module = lambda *a, **k: start(*a, pass_fds=[kept], **k)\n"
        "with w.Workers() as pool:\n"
        "    print(*pool.map(abs, [-1, -2]), len(pool._processes), flush=True)\n"
        "    time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"1 2 2\n"
        parent.kill()
        assert parent.communicate(timeout=30)[0] == b""
