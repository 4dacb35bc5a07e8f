import shutil
import threading
from contextlib import contextmanager

import pytest

from misakanet import MisakaError
from misakanet.sync.sync_scheduler import SyncScheduler
from tests.support import wait_for


@contextmanager
def watching(node, **options):
    seen, stop = [], threading.Event()
    options |= {"interval": 0.2, "stop": stop}
    thread = threading.Thread(target=node.watch, args=(seen.append,), kwargs=options)
    thread.start()

    def saw(kind, title=None):
        wait_for(
            lambda: any(n.kind == kind and (not title or n.lesson.title == title) for n in seen)
        )

    try:
        saw("ready")
        yield saw
    finally:
        stop.set()
        thread.join()


@pytest.mark.slow
def test_a_peers_lesson_arrives_also_after_an_outage(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    with watching(b) as saw:
        a.add("Before", "Text one.")
        saw("new", "Before")
        with swarm.offline():
            saw("problem")
        a.add("After", "Text two.")
        saw("new", "After")
        saw("recovered")


@pytest.mark.slow
@pytest.mark.parametrize("polling", [False, True])
def test_a_recreated_folder_is_still_watched(swarm, polling):
    a = swarm.join("a")
    with watching(a, polling=polling) as saw:
        shutil.rmtree(a.root / "lessons")
        (a.root / "lessons").mkdir()
        for title in ("First", "Second"):
            (a.root / f"lessons/{title}.md").write_text(f"# {title}\n\nText.\n")
            saw("new", title)


@pytest.mark.slow
def test_a_hand_edit_in_the_way_of_an_update_is_merged(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    lesson = a.add("Shared", "Text.").lesson
    b.sync()
    with (b.root / lesson.path).open("a") as file:
        file.write("\nBy hand.\n")
    a.add("Shared", "An update.")
    with watching(b) as saw:
        saw("changed", "Shared")
    body = b.show(lesson.id).lesson.body
    assert "By hand." in body and "An update." in body


def test_a_failing_job_is_retried_early_and_stops_no_other():
    runs = []

    def failing():
        runs.append("failing")
        raise MisakaError("no remote")

    jobs = SyncScheduler()
    assert jobs.interval_minutes == 30
    jobs.every(3600, "failing", failing, retry_attempts=2, retry_delay_seconds=0.01, at_once=True)
    jobs.every(0.01, "fine", lambda: runs.append("fine"))
    jobs.start()
    wait_for(lambda: runs.count("fine") > 8)
    jobs.stop()
    assert runs.count("failing") == 3
    assert (jobs.jobs["failing"].error, jobs.jobs["fine"].error) == ("no remote", "")
