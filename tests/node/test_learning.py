"""`misaka learn`, on each format that the hosts have written. test_real_hosts.py has today's."""

import json
import os

import pytest

from misakanet.storage.transcripts.files import LINE_BYTES, zstd
from tests.agents.support import BROKEN, MENDED, REFUSAL, Agent, failure, success
from tests.agents.transcripts import (
    FORMATS,
    as_text,
    claude,
    codex,
    in_chains,
    in_progress_lines,
    text_of,
)
from tests.support import git, misaka, misaka_json


@pytest.fixture
def file(tmp_path):
    return tmp_path / "transcript"


def records(node):
    return [(fix.seen, fix.worked) for fix in node.fixes(include_all=True)]


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_same_fix_however_it_is_cut(node, file, name):
    text = text_of(FORMATS[name])
    file.with_name(".project_root").write_text("/gone/shop")
    calls = 0
    # No host writes chains any more, so such a file does not grow.
    cuts = () if "chain" in name else range(len(text_of(FORMATS[name][:1])), len(text), 150)
    for end in (*cuts, len(text)):
        file.write_text(text[:end])
        learnt = node.learn([file])
        calls += learnt.calls
        assert learnt.damaged_lines == 0
    [fix] = (each.to_json() for each in node.fixes(include_all=True))
    assert (calls, fix["seen"], fix["worked"], fix["project"]) == (2, 1, 1, "/gone/shop")
    assert fix["call"].startswith("c1") and MENDED in fix["fix"] and fix["error"] == REFUSAL
    assert (node.learn([file]).calls, node.learn([file]).unchanged) == (0, 1)


@pytest.mark.parametrize(
    "lines",
    [claude(agents=("", "a")), in_progress_lines("ab"), in_chains((None, "0", None, "2"))],
)
def test_subagents_are_not_paired(node, file, lines):
    file.write_text(text_of(lines))
    assert node.learn([file]).calls == 2 and records(node) == []


def test_the_hosts_folders_are_read_and_nothing_is_published(swarm, home):
    node = swarm.join("a")
    assert "Found no transcript" in misaka("learn").stderr
    files = {
        ".claude/projects/-gone-shop/one.jsonl": text_of(claude("one")).encode(),
        ".claude/projects/-gone-shop/memory/notes.md": b"# Not a transcript\n",
        ".codex/archived_sessions/old.jsonl.zst": zstd.compress(text_of(codex(as_text)).encode()),
    }
    for name, data in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(data)
    head = git(node.root, "rev-parse", "HEAD")
    said = misaka("learn").stdout
    assert all(part in said for part in ("4 commands in 2", REFUSAL, MENDED, "2 sessions"))
    assert git(node.root, "rev-parse", "HEAD") == head
    assert Agent(node, "/gone/shop").starts() == ""
    assert MENDED in Agent(node, "/gone/shop").fails()


def test_what_a_hook_saw_or_a_fork_copied_counts_once(node, tmp_path):
    agent = Agent(node, session="s")
    agent.send(failure(BROKEN, REFUSAL, tool_use_id="c1-s"))
    agent.send(success(MENDED, tool_use_id="c2-s"))
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/a").write_text(text_of(claude()))
    (tmp_path / "logs/b").write_text(text_of(line | {"sessionId": "fork"} for line in claude()))
    assert node.learn([tmp_path / "logs"]).calls == 4 and records(node) == [(1, 1)]


def test_a_forgotten_fix_does_not_come_back_and_a_replaced_file_is_read_anew(node, file):
    file.write_text(text_of(claude()))
    node.learn([file])
    node.forget_fix(node.fixes(include_all=True)[0].id)
    node.learn([file.rename(file.with_name("moved"))])
    assert records(node) == []
    file.with_name("moved").write_text(text_of(claude("t")))
    assert node.learn([file.with_name("moved")]).calls == 2 and records(node) == [(2, 1)]


def test_damaged_odd_and_huge_lines_are_skipped(node, file):
    good = [json.dumps(line).encode() for line in claude()]
    odd = [{"type": "user", "message": value} for value in (1, [], {"content": [1, {"type": []}]})]
    odd += [
        {"payload": {"type": t, "name": [], "item": 3}} for t in ("function_call", "item_completed")
    ]
    damaged = [b'{"cut', b"\xff\x00", b"[" * 100_000]
    lines = [b"\xef\xbb\xbf" + good[0], *damaged, b"x" * (LINE_BYTES + 5), *good[1:]]
    file.write_bytes(b"\r\n".join([*lines, *(json.dumps(each).encode() for each in odd)]))
    assert misaka_json("learn", file)["damaged_lines"] == 3 and records(node) == [(1, 1)]


def test_a_path_that_is_no_transcript_is_named(tmp_path, file):
    file.write_text(text_of(claude()), "utf-16")
    os.mkfifo(tmp_path / "pipe")
    for name, cause in (("transcript", "UTF-8"), ("absent", "There is no"), ("pipe", "regular")):
        assert cause in misaka("learn", name, expect=1).stderr


def test_many_files_are_read_by_several_processes_with_the_same_result(node, tmp_path):
    (tmp_path / "logs").mkdir()
    padding = [{"type": "summary", "leafUuid": "x" * 10**6}]
    for name in "abcdefghij":
        (tmp_path / "logs" / name).write_text(text_of(padding + claude(name)))
    assert misaka_json("learn", "logs")["calls"] == 20 and records(node) == [(10, 10)]
