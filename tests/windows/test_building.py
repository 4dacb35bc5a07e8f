"""The background build and its workers on Windows."""

import json

import pytest

from tests.agents.support import TITLE, failure
from tests.node.test_building import write_lessons
from tests.support import wait_for
from tests.windows.wine import on_drive


@pytest.mark.slow
def test_hooks_alone_get_a_cold_cache_built(windows, tmp_path):
    def hook():
        event = json.dumps(failure()).encode()
        return windows.misaka("--repo", on_drive(tmp_path / "kb"), "hook", "claude", stdin=event)

    write_lessons(tmp_path / "kb")
    assert hook() == ""
    assert TITLE in wait_for(hook, 240)


def test_workers_answer_through_their_pipes(windows):
    def ask():
        import os

        from misakanet.storage import workers

        workers.usable_cores = lambda: 2
        with workers.Workers() as pool:
            pids = set(pool.map(eval, ["__import__('os').getpid()"] * 4))
            return [os.getpid() in pids, list(pool.map(str, ["\r\n\x1a", "\n"]))]

    assert windows.call(ask) == [False, ["\r\n\x1a", "\n"]]
