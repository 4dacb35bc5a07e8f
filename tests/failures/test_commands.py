import pytest

from misakanet.failures.commands import parse_command


@pytest.mark.parametrize(
    ("failed", "later", "same"),
    [
        ("pip install torch", "pip3 install --timeout 120 torch", True),
        ("npm test", "cd web && NODE_OPTIONS=--x npm test 2>&1 | tail -n 5", True),
        ("sudo make all > build.log", "make clean; make all", True),
        ("python a.py", ".venv/bin/python3.12 a.py", True),
        ("cat in.txt | ./convert", "./convert < in.txt", True),
        ("python a.py", "python b.py", False),
        ("git push", "git status", False),
        ("npm ci && npm test", "npm ci", False),
        ("make", "echo make", False),
        ("sh -c 'exit 3'", "sh -c 'echo fine'", False),
        ("cd nowhere", "ls", False),
    ],
)
def test_a_command_is_known_again_after_a_fix(failed, later, same):
    assert parse_command(later).repeats(parse_command(failed).fingerprint()) is same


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
