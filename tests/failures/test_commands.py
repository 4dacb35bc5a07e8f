import pytest

from misakanet.failures.commands import looks_failed, parse_command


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
    "line",
    [
        "ModuleNotFoundError: No module named 'yaml'",
        "Error [ERR_REQUIRE_ESM]: require() of ES Module",
        "npm error code ERESOLVE",
        "./main.go:7:2: undefined: foo",
        "error[E0382]: borrow of moved value",
        'Exception in thread "main" java.lang.NullPointerException',
        "main.c:3:10: fatal error: zlib.h: No such file or directory",
        "src/a.ts(3,1): error TS2304: Cannot find name",
        "bash: line 1: cargo: command not found",
        "bash: cargo: 未找到命令",
    ],
)
def test_an_error_behind_a_pipe_is_noticed_unless_the_command_only_prints_it(line):
    output = f"working\n{line}\n"
    assert looks_failed(parse_command("./build 2>&1 | tail"), output)
    for reader in ("cat build.log | tail", "git log -p | head", "cd x; docker compose logs web"):
        assert not looks_failed(parse_command(reader), output)


@pytest.mark.parametrize(
    "output",
    ["12 passed, 0 errors", "warning: config not found", "test_error: ok", "成功: 3, 失败: 0", ""],
)
def test_ordinary_output_is_no_failure(output):
    assert not looks_failed(parse_command("./build | tail"), output)
