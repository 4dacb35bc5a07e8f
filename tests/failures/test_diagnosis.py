import pytest

from misakanet.failures.commands import parse_command
from misakanet.failures.diagnosis import ENVIRONMENT, NO_ERROR, OWN_WORK, diagnose
from misakanet.failures.tokens import signature


def diagnosed(line, output, failed):
    return diagnose(parse_command(line), output, failed)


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
        "./env.sh: line 1: cargo: command not found",
        "./env.sh: cargo: 未找到命令",
        "curl: (47) Maximum (50) redirects followed",
        "a.sh: line 1: 08: value too great for base",
        'Load key "k": error in libcrypto',
        "Makefile:2: *** missing separator.  Stop.",
        "make: *** No rule to make target 'all'.  Stop.",
        "CMake Error at CMakeLists.txt:3 (find_package):",
        "2026-01-02T03:04:05Z ERROR app.db: pool is exhausted",
    ],
)
def test_an_error_behind_a_pipe_is_noticed_unless_the_command_only_prints_it(line):
    output = f"working\n{line}\n"
    for hidden in ("./build 2>&1 | tail", "./build || true", "./build; echo done"):
        assert diagnosed(hidden, output, False).is_error
    assert not diagnosed("./build", output, False).is_error
    for reader in ("cat build.log | tail", "git log -p | head", "cd x; docker compose logs web"):
        assert not diagnosed(reader, output, False).is_error


@pytest.mark.parametrize(
    ("line", "output", "failed"),
    [
        ("./build | tail", "12 passed, 0 errors", False),
        ("./build | tail", "warning: config not found", False),
        ("./build | tail", "test_error: ok", False),
        ("./build | tail", "成功: 3, 失败: 0", False),
        ("./build | tail", "", False),
        ("pytest -s | tail", "ERROR: connection refused\n===== 4 passed in 0.2s =====", False),
        ("go test -v ./... | tail", "Error: no such host\n--- PASS: TestA\nPASS\nok a/b 1s", False),
        ("npm test | tail", "TypeError: boom\nTests: 9 passed, 9 total", False),
        ("ctest | tail", "Error: boom\n100% tests passed, 0 tests failed out of 3", False),
        ("mvn test | tail", "[ERROR] boom: no\n[INFO] BUILD SUCCESS", False),
        ("node --test | tail", "Error: boom\nℹ pass 3\nℹ fail 0", False),
        ("grep -c Error: app.log", "0", True),
        ("diff a.log b.log", "< Error: disk is full", True),
        ("./deploy", "The user doesn't want to proceed with this tool use.", True),
    ],
)
def test_what_is_no_failure(line, output, failed):
    assert diagnosed(line, output, failed).kind == NO_ERROR


@pytest.mark.parametrize(
    ("line", "output", "kind"),
    [
        ("cat -A a | head", "cat: illegal option -- A\nusage: cat [-benv] [file ...]", ENVIRONMENT),
        ("ls *.log; pwd", "zsh: no matches found: *.log\n/srv", ENVIRONMENT),
        ("grep x *.md | wc -l", "(eval):1: no matches found: *.md\n0", ENVIRONMENT),
        ("pytest | tail; lint", "3 passed in 1s\nbash: lint: command not found", ENVIRONMENT),
        ("git log x | head", "fatal: bad object x", ENVIRONMENT),
        ("pytest | tail", "E   ImportError: No module named 'a'\n1 error in 0.1s", ENVIRONMENT),
        ("pytest | tail", "E   assert 1 == 2\nFAILED t.py::a - assert 1\n1 failed in 1s", OWN_WORK),
        ("go test | tail", "a_test.go:9: error: got 3\n--- FAIL: TestA\nFAIL", OWN_WORK),
        ("ruff check | tail", "a.py:3:8: F401 `os` imported but unused\nFound 1 error.", OWN_WORK),
        ("tsc | head", "a.ts(1,2): error TS2322: Type 'a' is not assignable", OWN_WORK),
        ("git merge x; true", "CONFLICT (content): Merge conflict in a.py", OWN_WORK),
        ("cat src/mian.py | head", "cat: src/mian.py: No such file or directory", OWN_WORK),
    ],
)
@pytest.mark.parametrize("failed", [True, False, None])
def test_whose_fault_a_failure_is(line, output, kind, failed):
    assert diagnosed(line, output, failed).kind == kind


@pytest.mark.parametrize(
    "prefix",
    [
        "2026-01-02 03:04:05,678 ",
        "[2026-01-02T03:04:05.1Z] [worker-3] ",
        "Jan  2 03:04:05 web1 shop[4412]: ",
        "api-1  | 03:04:05 ",
        "@shop/web:build: ",
        "[lint:go] ",
        "#12 3.456 ",
        "build\tRun tests\t2026-01-02T03:04:05.1234567Z ",
        "E0102 03:04:05.000001 77 main.go:12] ",
        "\x1b[31m",
    ],
)
def test_the_message_has_no_prefix(prefix):
    found = diagnosed("./job", f"{prefix}starting\n{prefix}fatal: the pool is empty", True)
    assert found.message == ("fatal: the pool is empty",)


@pytest.mark.parametrize(
    "line",
    [
        "ERROR shop.db.pool: the pool is empty",
        "ERROR:shop.db:the pool is empty",
        "[ERROR] [main] c.shop.Pool - the pool is empty",
        'time="03:04" level=error msg="the pool is empty" pid=7',
        '{"level":"error","ts":17.5,"msg":"the pool is empty"}',
    ],
)
def test_the_message_has_no_logger(line):
    assert diagnosed("./job", line, True).message == ("ERROR: the pool is empty",)


def test_the_tool_that_failed_is_read_from_the_output_too():
    output = 'File "/v/site-packages/pip/_internal/x.py", line 3\nOSError: [Errno 28] No space'
    assert {"pip", "python"} <= diagnosed("./build.sh", output, True).tools


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Cannot find module '@babel/core'", "Cannot find module '@prisma/client'", False),
        ("worker was killed by signal 9", "worker was killed by signal 11", False),
        ("request failed with status 403", "request failed with status 404", False),
        ("go: command not found", "jq: command not found", False),
        ("zsh: command not found: jq", "bash: line 3: jq: command not found", True),
        ("cannot open /a/1/x.db after 3 s (pid 77)", "cannot open /b/y.db after 9 s (pid 8)", True),
        ("unable to read e53647ba1f1e", "unable to read 0a9b8c7d6e5f", True),
    ],
)
def test_a_signature_parts_errors_and_joins_occurrences(one, other, same):
    assert (signature(one) == signature(other)) is same
