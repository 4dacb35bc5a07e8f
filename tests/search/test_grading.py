import pytest

from tests.search.samples import DOZEN, index_of, lesson, names, ranked, strong

TRACEBACK = '$ python job.py\nTraceback (most recent call last):\n  File "/opt/x/job.py", line 77\n'
SAME_FAILURES = {
    "locked": TRACEBACK + "sqlite3.OperationalError: database is locked",
    "port": "$ npm start\nError: listen EADDRINUSE: address already in use :::8081\n  at a (b:1:2)",
    "profile": TRACEBACK
    + "FileNotFoundError: [Errno 2] No such file or directory: '/etc/b/exporter_profile.toml'",
    "owner": "$ git log\nfatal: detected dubious ownership in repository at '/home/kim/blog'",
    "clock": "$ ./upload\n错误：容器时钟漂移导致签名过期 (code 17)",
    "spool": "$ mailer flush\n12:00:03 worker can't open spool /var/q/81",
}
OTHER_FAILURES = [
    TRACEBACK + "FileNotFoundError: [Errno 2] No such file or directory: '/etc/b/users.csv'",
    TRACEBACK + "KeyError: 'name'",
    TRACEBACK + "sqlite3.OperationalError: no such column: age",
    "$ cat x\ncat: x: No such file or directory",
    "$ make\nError: build failed",
    "$ git log\nfatal: not a git repository (or any of the parent directories): .git",
    "$ sqlite3 locked.db\n",
    "No such file or directory",
    "error",
    "how to bake bread in an oven",
    "qwzx vbnk plorf",
    "红烧肉怎么做",
]


TOOLS = ["git", "npm", "python", "docker", "make", "repository", "server", "worker", "database"]


def store(name, size):
    return index_of(*sorted(DOZEN, key=lambda each: each.slug != name)[:size])


@pytest.mark.parametrize("size", [1, 2, 12])
@pytest.mark.parametrize("name", SAME_FAILURES)
def test_a_lessons_own_error_is_strong_with_other_paths_and_numbers(name, size):
    index = store(name, size)
    assert names(index, SAME_FAILURES[name])[0] == name
    assert [match.strong for match in ranked(index, SAME_FAILURES[name])].count(True) == 1
    assert ranked(index, SAME_FAILURES[name])[0].strong


@pytest.mark.parametrize("size", [1, 2, 12])
def test_a_lessons_title_is_strong(size):
    for each in DOZEN:
        first = ranked(store(each.slug, size), each.title)[0]
        assert (first.path, first.strong) == (each.path, True)


@pytest.mark.parametrize("size", [1, 2, 12])
def test_failures_that_share_only_common_words_are_not_strong(size):
    for name in SAME_FAILURES:
        index = store(name, size)
        assert [query for query in OTHER_FAILURES if strong(index, query)] == []


def test_grades_hold_among_thousands_of_lessons():
    crowd = [
        lesson(
            f"n{n}", f"Job {n} failed", f"Error: {TOOLS[n % 9]} task{n} cannot open file p{n % 50}"
        )
        for n in range(3000)
    ]
    index = index_of(*DOZEN, *crowd)
    for name, failure in SAME_FAILURES.items():
        assert names(index, failure)[0] == name
        assert ranked(index, failure)[0].strong
    assert [query for query in OTHER_FAILURES if strong(index, query)] == []


def test_an_error_is_found_in_the_middle_of_a_huge_log():
    noise = "".join(f"step {n}: compiled widget_{n}.o\n" for n in range(40_000))
    first = ranked(index_of(*DOZEN), f"{noise}{SAME_FAILURES['locked']}\n{noise}")[0]
    assert (first.path, first.strong) == ("lessons/locked.md", True)


def test_an_error_quoted_once_in_a_long_lesson_is_strong():
    body = "Notes on the release train and its many stops.\n" * 200
    index = index_of(*DOZEN, lesson("it", "Releases", body + "error: manifest digest was revoked"))
    assert strong(index, "$ ship\nerror: manifest digest was revoked")
