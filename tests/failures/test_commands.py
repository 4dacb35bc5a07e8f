import pytest

from misakanet.failures.commands import parse_command


@pytest.mark.parametrize(
    ("line", "steps", "hides_status"),
    [
        ("make all # then | tail", [("make", "all")], False),
        ("sudo -u postgres psql shop", [("psql", "shop")], False),
        ("env -u A B=1 timeout -s KILL 5 nice -n 3 ./bin/job x", [("job", "x")], False),
        ("python - <<'EOF'\nrm -rf x | y; z\nEOF", [("python",)], False),
        ('git commit -m "a | b; c"', [("git", "commit", "a | b; c")], False),
        ("for f in *.c; do gcc -c $f; done", [("gcc", "$f")], True),
        ("cd web && npm ci \\\n && npm test", [("npm", "ci"), ("npm", "test")], False),
        ("cd web && make 2>&1 | tail -5", [("make",)], True),
        ("bash -lc 'cargo build || true'", [("cargo", "build")], True),
        ("cmake -B out\nctest", [("cmake", "out"), ("ctest",)], True),
        ("command -v jq", [("which", "jq")], False),
        ("", [], False),
    ],
)
def test_the_steps_of_a_command_are_found(line, steps, hides_status):
    command = parse_command(line)
    assert (list(command.steps), command.hides_status) == (steps, hides_status)
