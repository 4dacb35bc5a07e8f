import pytest

from misakanet.failures.commands import parse_command
from misakanet.failures.comparison import SAME, compare
from misakanet.failures.diagnosis import diagnose
from misakanet.failures.known_errors import known_errors
from tests.search.samples import lesson

# A lesson's title, its command, the error that it quotes, that fault again, and a neighbour.
FAULTS = [
    (
        "A dev server is still running",
        "npm start",
        "Error: listen EADDRINUSE: address already in use :::3000",
        "Error: listen EADDRINUSE: address already in use 127.0.0.1:8081",
        "Error: listen EACCES: permission denied 0.0.0.0:80",
    ),
    (
        "Postgres rejects the app's password",
        "psql app",
        'psql: error: connection to server at "db" (10.0.0.2), port 5432 failed: FATAL: '
        'password authentication failed for user "app"',
        'psql: error: connection to server at "pg" (10.1.1.9), port 6432 failed: FATAL: '
        'password authentication failed for user "etl"',
        'psql: error: connection to server at "db" (10.0.0.2), port 5432 failed: FATAL: '
        'Ident authentication failed for user "app"',
    ),
    (
        "Run the migrations first",
        "python app.py",
        "sqlite3.OperationalError: no such table: users",
        "2026-03-01 10:00:01,220 ERROR app.db: sqlite3.OperationalError: no such table: orders",
        "sqlite3.OperationalError: no such column: users",
    ),
    (
        "The token lacks a scope",
        "git push",
        "fatal: unable to access 'https://a.example/x.git/': The requested URL returned error: 403",
        "fatal: unable to access 'https://b.example/y.git/': The requested URL returned error: 403",
        "fatal: unable to access 'https://a.example/x.git/': The requested URL returned error: 502",
    ),
    (
        "The build runs out of memory",
        "npm run build",
        "Error: Next.js build worker was killed with signal: 9",
        "web:build: Error: Next.js build worker was killed with signal: SIGKILL",
        "Error: Next.js build worker was killed with signal: 11",
    ),
    (
        "jq is not in the base image",
        "./release.sh",
        "./release.sh: line 4: jq: command not found",
        "zsh: command not found: jq",
        "./release.sh: line 4: yq: command not found",
    ),
    (
        "没有安装 jq",
        "jq . a.json",
        "bash: jq: 未找到命令",
        "sh: 1: jq: not found",
        "bash: go: 未找到命令",
    ),
    (
        "BSD cat has no -A",
        "cat -A notes",
        "cat: illegal option -- A",
        "cat: invalid option -- 'A'",
        "grep: invalid option -- P",
    ),
    (
        "Quote globs in zsh",
        "ls *.log",
        "zsh: no matches found: requests[socks]",
        "(eval):1: no matches found: src/**/*.tsx",
        "zsh: no such file or directory: logs",
    ),
    (
        "Install the @babel/core peer",
        "npx jest",
        "Error: Cannot find module '@babel/core'",
        "api-1  | Error: Cannot find module '@babel/core'",
        "Error: Cannot find module '@prisma/client'",
    ),
    (
        "Add the user to the docker group",
        "docker ps",
        "permission denied while trying to connect to the Docker daemon socket at "
        "unix:///var/run/docker.sock: connect: permission denied",
        "docker: permission denied while trying to connect to the Docker daemon socket at "
        "unix:///run/docker.sock: connect: permission denied.",
        "Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is it running?",
    ),
    (
        "Rebase before pushing",
        "git push",
        " ! [rejected]  main -> main (non-fast-forward)\nerror: failed to push some refs to 'o'",
        " ! [rejected]  a/b -> a/b (non-fast-forward)\nerror: failed to push some refs to 'up'",
        " ! [rejected]  main -> main (stale info)\nerror: failed to push some refs to 'o'",
    ),
    (
        "Raise the inotify limit",
        "npm run dev",
        "Error: ENOSPC: System limit for number of file watchers reached, watch '/a/b'",
        "Error: ENOSPC: System limit for number of file watchers reached, watch '/srv/c.ts'",
        "Error: ENOSPC: no space left on device, write",
    ),
    (
        "The image is not in the registry yet",
        "./deploy",
        "Mar  3 10:02:11 web1 deployd[812]: error: manifest for shop:1.2 is not published",
        'time="2026-03-04T09:00:00Z" level=error msg="manifest for cart:7.0 is not published"',
        "Mar  3 10:02:11 web1 deployd[812]: error: manifest for shop:1.2 is not signed",
    ),
    (
        "证书过期",
        "./sync",
        "错误：连接 10.0.0.1 失败，服务器证书已过期",
        "[worker-2] 错误：连接 10.9.9.9 失败，服务器证书已过期",
        "错误：连接 10.0.0.1 失败，用户名或密码不正确",
    ),
    (
        "Start Postgres before the tests",
        "npm test",
        "Error: connect ECONNREFUSED 127.0.0.1:5432",
        "Error: connect ECONNREFUSED 10.0.0.3:5432",
        "Error: connect ECONNREFUSED 127.0.0.1:6379",
    ),
    (
        "zlib headers are missing",
        "make",
        "a.c:1:10: fatal error: zlib.h: No such file or directory",
        "io/gz.c:4:10: fatal error: zlib.h: No such file or directory\nmake: *** [a] Error 1",
        "a.c:1:10: fatal error: openssl/ssl.h: No such file or directory",
    ),
    (
        "Use a newer CMake",
        "cmake -B build",
        "CMake Error at CMakeLists.txt:1 (cmake_minimum_required):\n"
        "  CMake 3.30 or higher is required.  You are running version 3.22.1",
        "CMake Error at lib/CMakeLists.txt:3 (cmake_minimum_required):\n"
        "  CMake 4.0 or higher is required.  You are running version 3.25.1",
        "CMake Error at CMakeLists.txt:9 (add_executable):\n  Cannot find source file:\n\n  a.c",
    ),
    (
        "Use a virtual environment",
        "pip install rich",
        "error: externally-managed-environment",
        "#7 0.512 error: externally-managed-environment",
        "error: metadata-generation-failed",
    ),
    (
        "Commit before the first push",
        "git push origin develop",
        "error: src refspec master does not match any",
        "error: src refspec develop does not match any",
        "error: src refspec develop matches more than one",
    ),
    (
        "Wait for unattended upgrades",
        "apt-get install jq",
        "E: Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 22 (unattended)",
        "E: Could not get lock /var/lib/apt/lists/lock. It is held by process 910 (apt-get)",
        "E: Could not open lock file /var/lib/dpkg/lock-frontend - open (13: Permission denied)",
    ),
]


def is_same(title, command, quoted, output):
    body = f"## Problem\n```\n$ {command}\n{quoted}\n```\n## Fix\nAs the title says."
    failure = diagnose(parse_command(command), output, True)
    found = compare(failure, known_errors(lesson("it", title, body)))
    return found.level >= SAME, found.why


@pytest.mark.parametrize("fault", FAULTS, ids=[fault[0] for fault in FAULTS])
def test_a_fault_is_known_under_other_names_and_its_neighbour_is_not(fault):
    title, command, quoted, again, neighbour = fault
    for output, expected in ((quoted, True), (again, True), (neighbour, False)):
        same, why = is_same(title, command, quoted, output)
        assert same is expected, (output, why)


@pytest.mark.parametrize(
    ("known", "seen", "veto"),
    [
        ("ORA-00942", "ORA-01017", "code ORA-01017"),
        ("[Errno 13]", "[Errno 30]", "errno 30"),
        ("HTTP 401", "HTTP 429", "status 429"),
        ("exit code 137", "exit code 2", "exit 2"),
        ("error code 17", "error code 18", "code 18"),
        ("错误码 40013", "错误码 40001", "code 40001"),
        ("on 'db' (111)", "on 'db' (113)", "errno 113"),
        ("QuotaError", "LeaseError", "exception LeaseError"),
    ],
)
def test_another_code_is_a_veto_however_many_words_agree(known, seen, veto):
    message = "error: the nightly ledger export was abandoned halfway: {}"
    assert is_same("Export", "./x", message.format(known), message.format(known))[0]
    same, why = is_same("Export", "./x", message.format(known), message.format(seen))
    assert not same and veto in why


@pytest.mark.parametrize("advice", [". Please run", " (Please run", " (did you mean"])
def test_advice_after_a_message_is_no_part_of_it(advice):
    message = "error: ledger shard is sealed"
    seen = f"{message}{advice} ledgerctl unseal with an operator account first)"
    assert is_same("Export", "./x", message, seen)[0]


@pytest.mark.parametrize(
    ("body", "header"),
    [
        ("It says `ledger shard is sealed` at night.", {}),
        ('## Problem\nThe job ends with "error: ledger shard is sealed".', {}),
        ("## Problem\n    error: ledger shard is sealed", {}),
        ("~~~\nerror: ledger shard is sealed\n~~~", {}),
        ("```sh\n./close  \n# error: ledger shard is sealed\n```", {}),
        ("error: ledger shard is sealed. Reopen the period, and run it again.", {}),
        ("Closing ends with error: ledger shard is sealed. Reopen the period.", {}),
        ("月结时报 error: ledger shard is sealed，需要先重新打开会计期间。", {}),
        ("Reopen it.", {"symptoms": ["ledger shard is sealed"]}),
        ("Reopen it.", {"errors": ["error: ledger shard is sealed"]}),
        ("Reopen it.", {"errors": [{"message": "error: ledger shard is sealed"}, 7, None]}),
    ],
)
def test_an_error_counts_wherever_a_lesson_gives_it(body, header):
    known = known_errors(lesson("it", "Month end", body, **header))
    levels = [
        compare(diagnose(parse_command("./close"), f"error: ledger shard is {state}", True), known)
        for state in ("sealed", "corrupt")
    ]
    assert [each.level >= SAME for each in levels] == [True, False]
