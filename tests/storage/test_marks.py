import os

from misakanet.config import state_dir
from misakanet.storage.memory.database import transaction
from misakanet.storage.memory.marks import MET_FAULT, OPEN_FAILURE, is_marked, mark, unmark
from misakanet.storage.memory.sessions import editing


def test_a_mark_is_for_one_kind_and_one_session_whatever_its_name():
    name = "../会话/" * 100
    mark(OPEN_FAILURE, name)
    assert is_marked(OPEN_FAILURE, name)
    assert not is_marked(MET_FAULT, name) and not is_marked(OPEN_FAILURE, "other")
    unmark(OPEN_FAILURE, name)
    assert not is_marked(OPEN_FAILURE, name)


def test_the_marks_of_sessions_that_are_over_go_and_one_in_use_stays():
    for name in ("over", "in use"):
        mark(OPEN_FAILURE, name)
    for file in (state_dir() / "marks").iterdir():
        os.utime(file, (0, 0))
    mark(OPEN_FAILURE, "in use")
    with transaction() as database:
        database.execute("INSERT INTO sessions VALUES ('over', 0, '{}')")
        with editing(database, "new") as session:
            session.waiting = ["a failure"]
    assert [is_marked(OPEN_FAILURE, n) for n in ("over", "in use", "new")] == [False, True, True]
