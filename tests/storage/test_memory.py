"""fixes.db is the user's data: it survives upgrades, parallel hooks, kills and damage."""

import json
import random
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from misakanet.storage.memory import database
from misakanet.storage.memory.database import damaged_copy, memory_file
from tests.agents.support import BROKEN, MENDED, REFUSAL, Agent, failure, hook, success
from tests.support import PROJECT, misaka, misaka_json

FOREVER = """
from misakanet import Node
from tests.agents.support import Agent
node = Node()
while True:
    Agent(node).fixes()
    print(flush=True)
"""


def run_sql(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def restore(name):
    """A state file as a release wrote it, and as if that had been today."""
    script = (PROJECT / f"tests/fixtures/state/{name}.sql").read_text("utf-8")
    path = memory_file().with_name(f"{name.partition('-')[0]}.db")
    run_sql(path, f"{script} UPDATE gaps SET last = {time.time()};")
    run_sql(path, f"UPDATE sessions SET seen = {time.time()}")
    return path


def test_the_gaps_of_failures_db_are_taken_over(node):
    earlier = restore("failures")
    [gap] = misaka_json("gaps", node=node)
    assert (gap["count"], gap["program"]) == (2, "cargo") and not earlier.exists()
    Agent(node, session="s1").fails("cargo build", gap["error"])
    assert node.gaps()[0].times == 3


def test_version_1_opens_whole(node):
    restore("fixes-1")
    [fix] = node.fixes()
    assert (fix.seen, fix.worked, fix.command) == (2, 2, BROKEN)
    assert fix.short_id in Agent(node).fails() and node.stats().helped.fixes.fixed == 1
    Agent(node, session="open").runs("brew install jq && jq . a")
    assert len(node.fixes(include_all=True)) == 2


def test_a_later_version_is_left_alone(node):
    Agent(node).fixes()
    run_sql(memory_file(), "PRAGMA user_version = 99")
    before = memory_file().read_bytes()
    assert hook(node, failure(BROKEN, REFUSAL)) == ""
    assert "Upgrade" in misaka("fixes", expect=1).stderr and memory_file().read_bytes() == before


def test_a_damaged_file_is_kept_and_doctor_says_so(node):
    Agent(node).fixes()
    memory_file().write_bytes(damaged := b"?" * 100 + memory_file().read_bytes()[100:])
    Agent(node).fixes()
    assert len(node.fixes(include_all=True)) == 1 and damaged_copy().read_bytes() == damaged
    assert any("misaka learn" in each.message for each in node.doctor())


@pytest.mark.slow
def test_parallel_hooks_lose_no_count(node):
    def one_session(number):
        hook(node, failure(BROKEN, REFUSAL, session_id=str(number)))
        hook(node, success(MENDED, session_id=str(number)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(one_session, range(8)))
    assert [(fix.seen, fix.worked) for fix in node.fixes()] == [(8, 8)]


@pytest.mark.slow
def test_a_kill_loses_nothing_that_was_done(node):
    done, chance = 0, random.Random(1)
    for _ in range(5):
        command = [sys.executable, "-c", FOREVER]
        with subprocess.Popen(command, cwd=PROJECT, stdout=subprocess.PIPE) as process:
            done += len(process.stdout.readline())
            time.sleep(chance.random() / 20)
            process.kill()
            done += len(process.stdout.read())
    [fix] = node.fixes()
    assert done <= fix.worked <= done + 5 and not damaged_copy().exists()


def test_the_tables_are_bounded_and_fixes_outlast_unfixed_faults(node, monkeypatch):
    small = {name: (20, order) for name, (_, order) in database.BOUNDS.items()}
    monkeypatch.setattr(database, "BOUNDS", small)
    Agent(node).fixes()
    for number in range(60):
        Agent(node).fails(f"tool{number} --x{number}", f"error: unknown flag: --x{number}")
    with database.transaction(write=False) as connection:
        sizes = [connection.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for t in small]
    assert max(sizes) <= 20 and MENDED in json.dumps(node.fixes(include_all=True)[0].to_json())
