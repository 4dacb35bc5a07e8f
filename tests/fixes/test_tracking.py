"""Each story is one agent's calls. `(command, output)` fails, a string works, and `edit` edits."""

import pytest

from misakanet.fixes.calls import Call, failure_of, observe
from misakanet.fixes.tracking import step
from misakanet.redaction.privacy import Identity
from tests.support import TOKEN

NO_MODULE = "Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'"
PEP_668 = "error: externally-managed-environment\n× This environment is externally managed"
NO_DAEMON = "Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is it running?"
NO_HOST = (
    "fatal: unable to access 'https://example.com/a.git/': Could not resolve host: example.com"
)
TEST_FAILED = "FAILED tests/test_a.py::test_sum - AssertionError: assert 3 == 4\n1 failed in 0.1s"
NO_SETTING = "Error: DATABASE_URL environment variable is not set"


def edit(path):
    return Call(edits=(path,))


def attempts_in(story):
    waiting, found = [], []
    for number, each in enumerate(story):
        if isinstance(each, str):
            each = Call(command=each, failed=False)
        elif not isinstance(each, Call):
            each = Call(command=each[0], output=each[1], failed=True)
        call = each._replace(id=str(number))
        waiting, attempts, *_ = step(waiting, observe(call, failure_of(call), Identity()))
        found += attempts
    return found


def fixes_in(*story):
    return [each.remedy.text for each in attempts_in(story) if each.worked and each.remedy]


CHANGED = {
    "python3 app.py": ("python app.py", "zsh: command not found: python"),
    "python3 -m pytest -q": ("pytest -q", "bash: line 1: pytest: command not found"),
    "uv run pytest tests/": ("pytest tests/", NO_MODULE),
    ".venv/bin/python app.py": ("python app.py", NO_MODULE),
    "PYTHONPATH=src pytest": ("pytest", NO_MODULE),
    "npx tsc --noEmit": ("tsc --noEmit", "sh: 1: tsc: not found"),
    "docker compose up -d": ("docker-compose up -d", "bash: docker-compose: command not found"),
    "pnpm test": ("npm test", 'npm error Unsupported URL Type "workspace:": workspace:*'),
    "./gradlew build": ("gradle build", "bash: gradle: command not found"),
    "gtimeout 5 ./app": ("timeout 5 ./app", "zsh: command not found: timeout"),
    "cargo test": ("timeout 60 cargo test", "(eval):1: command not found: timeout"),
    "grep -rn TODO src": ("rg -n TODO src", "bash: rg: command not found"),
    "grep -oE 'v[0-9]+' log": ("grep -oP 'v\\d+' log", "grep: invalid option -- P\nusage: grep"),
    "sed -i '' s/a/b/ src/x.py": (
        "sed -i s/a/b/ src/x.py",
        'sed: 1: "src/x.py": unterminated substitute pattern',
    ),
    "date -v-1d": ("date -d yesterday", "date: illegal option -- d\nusage: date [-jnRu]"),
    "npm install --legacy-peer-deps": (
        "npm install",
        "npm error code ERESOLVE\nnpm error ERESOLVE unable to resolve dependency tree",
    ),
    "pip install --break-system-packages rich": ("pip install rich", PEP_668),
    "uv pip install rich": ("pip install rich", PEP_668),
    "pip install 'rich[jupyter]'": (
        "pip install rich[jupyter]",
        "zsh: no matches found: rich[jupyter]",
    ),
    "grep -r --include='*.go' x .": (
        "grep -r --include=*.go x .",
        "zsh: no matches found: --include=*.go",
    ),
    "git diff > $TMPDIR/a.patch": (
        "git diff > /tmp/a.patch",
        "zsh: operation not permitted: /tmp/a.patch",
    ),
    "uv run --with pytest-cov pytest --cov=a": (
        "uv run pytest --cov=a",
        "pytest: error: unrecognized arguments: --cov=a",
    ),
    "GOCACHE=/tmp/go go test .": (
        "go test .",
        "pattern .: open /c/go-build/a-d: operation not permitted\nFAIL . [setup failed]",
    ),
    "sudo apt-get install -y jq": (
        "apt-get install -y jq",
        "E: Could not open lock file /var/lib/dpkg/lock-frontend - open (13: Permission denied)",
    ),
    "GOCACHE=/tmp/go go test ./pkg/...": (
        "go test ./...",
        "open /home/u/.cache/go-build/3f/3fa9-d: operation not permitted",
    ),
    "UV_CACHE_DIR=.cache uv run pytest -q": (
        "uv run pytest",
        "error: failed to open file `/home/u/.cache/uv/sdists-v9/.git`: Read-only file system",
    ),
    "git push -u origin topic": (
        "git push",
        "fatal: The current branch topic has no upstream branch.",
    ),
    "git -c commit.gpgsign=false commit -m x": (
        "git commit -m x",
        "error: gpg failed to sign the data\nfatal: failed to write commit object",
    ),
    "git add -f dist/a.js": (
        "git add dist/a.js",
        "The following paths are ignored by one of your .gitignore files:\ndist\n"
        "hint: Use -f if you really want to add them.",
    ),
    "npm run type-check": ("npm run typecheck", 'npm error Missing script: "typecheck"'),
    "bash scripts/ci.sh": ("./scripts/ci.sh", "bash: ./scripts/ci.sh: Permission denied"),
    "vite --port 3001": ("vite --port 3000", "Error: Port 3000 is already in use"),
    "bundle exec rspec": ("rspec", "bash: rspec: 未找到命令"),
    "cargo test --bin app parse": (
        "cargo test --lib parse",
        "error: no library targets found in package `app`",
    ),
    "gh pr view 7 --json title,state": (
        "gh pr view 7 --json title,merged",
        'Unknown JSON field: "merged"\nAvailable fields:\n  title',
    ),
    "npx vitest run src/a.test.ts --no-file-parallelism": (
        "npx vitest run src/a.test.ts --runInBand",
        "CACError: Unknown option `--runInBand`",
    ),
}
PREPARED = {
    "pip install pyyaml": ("python app.py", NO_MODULE),
    "python -m pip install pyyaml": ("python app.py", NO_MODULE),
    "source .venv/bin/activate": ("pytest", "bash: pytest: command not found"),
    "npm ci": ("npm test", "sh: 1: jest: not found"),
    "go env -w GOPROXY=https://goproxy.cn": (
        "go mod download",
        "go: dial tcp 1.2.3.4:443: i/o timeout",
    ),
    "colima start": ("docker ps", NO_DAEMON),
    "open -a Docker": ("docker build .", NO_DAEMON),
    "chmod +x run.sh": ("./run.sh", "bash: ./run.sh: Permission denied"),
    "export DATABASE_URL=sqlite://": ("make migrate", NO_SETTING),
    "docker compose up -d db": ("psql -c x", "psql: error: connection refused"),
    "./scripts/certs.sh": ("make serve", "error: failed to load certificate: bad header"),
    "nvm use 20": (
        "yarn build",
        'error app@1: The engine "node" is incompatible with this module.',
    ),
    "git config --global --add safe.directory /w": (
        "git status",
        "fatal: detected dubious ownership in repository at '/w'",
    ),
    "npx playwright install chromium": (
        "npx playwright test",
        "Error: browserType.launch: Executable doesn't exist at /c/ms-playwright/chromium-1/chrome"
        "\n  1 failed",
    ),
}


@pytest.mark.parametrize("works", CHANGED)
def test_a_changed_command_is_the_fix(works):
    [fix] = fixes_in(CHANGED[works], works)
    assert fix.endswith(f", as in `{works}`")


@pytest.mark.parametrize("set_up", PREPARED)
def test_so_is_a_step_before_the_same_command_on_its_line_or_apart(set_up):
    failed = PREPARED[set_up]
    looks = ["ls -la", "git log | head -3", "cat README.md"]
    assert fixes_in(failed, f"{set_up} && {failed[0]}") == [f"Run `{set_up}` first"]
    assert fixes_in(failed, *looks, set_up, failed[0]) == [f"Run `{set_up}` first"]


NO_FIX = {
    "own code": [("pytest", TEST_FAILED), edit("src/a.py"), "pytest"],
    "own import": [("python app.py", NO_MODULE), edit("app.py"), "python app.py"],
    "own edit by sed": [("python app.py", NO_MODULE), "sed -i 1d app.py", "python app.py"],
    "unseen edit": [("python app.py", NO_MODULE), "python app.py"],
    "formatter": [("ruff check .", "a.py:1:1: F401 unused\nFound 1 error."), "ruff check --fix ."],
    "mistyped path": [("cat src/a.py", "cat: src/a.py: No such file or directory"), "cat lib/a.py"],
    "mistyped script": [
        ("python tool/a.py", "python: can't open file '/w/tool/a.py': [Errno 2] No such file"),
        "python tools/a.py",
    ],
    "mistyped folder": [
        ("cd scr && make", "bash: line 1: cd: scr: No such file or directory"),
        "cd src && make",
    ],
    "mistyped program": [("gti status", "bash: gti: command not found"), "git status"],
    "mistyped flag": [("ls --colr", "ls: unrecognized option '--colr'"), "ls --color"],
    "wrong script": [("./bld.sh", "bash: ./bld.sh: No such file or directory"), "./make-all.sh"],
    "another job": [("docker ps", NO_DAEMON), "git status", "npm test"],
    "another verb": [("docker build .", NO_DAEMON), "docker --version", "docker context ls"],
    "another name": [
        ("gh pr view 7", "GraphQL: Could not resolve to a PullRequest"),
        "gh pr view 8",
    ],
    "another file": [("python a.py", NO_MODULE), "python b.py"],
    "an early step": [("npm ci && npm test", NO_DAEMON), "colima start", "npm ci"],
    "its name": [("make", NO_DAEMON), "colima start", "echo make"],
    "wrong folder": [
        ("git diff src/a.py", "fatal: bad path 'src/a.py'"),
        "cd /w && git diff src/a.py",
    ],
    "no such files": [("ls docs/*.md", "zsh: no matches found: docs/*.md"), "ls 'docs/*.md'"],
    "another subcommand": [("gh pr view 17 --json x", 'Unknown JSON field: "x"'), "gh pr diff 17"],
    "a dry run": [("kubectl apply -f a.yaml", NO_HOST), "kubectl apply -f a.yaml --dry-run=client"],
    "an unknown step": [("git fetch", NO_HOST), "vpnctl go", "git fetch"],
    "own settings": [
        ("docker compose up", "yaml: line 4: bad key"),
        edit("a.yml"),
        "docker compose up",
    ],
    "a look": [("jq . a.json", "bash: jq: command not found"), "which jq", "cat a.json"],
    "help": [("tool run --x", "error: unknown flag: --x"), "tool run --help"],
    "silenced": [("git fetch", NO_HOST), "git fetch 2>/dev/null"],
    "forgiven": [("git fetch", NO_HOST), Call("", "git fetch || true", NO_HOST, False)],
    "masked": [("pip install rich", PEP_668), ("pip install --usr rich", "no such option: --usr")],
    "broken quote": [('echo "a', 'zsh:1: unmatched "'), 'echo "a"'],
    "long ago": [("python app.py", NO_MODULE), *["ls"] * 31, "uv run python app.py"],
}


@pytest.mark.parametrize("story", NO_FIX)
def test_these_are_no_fixes(story):
    assert fixes_in(*NO_FIX[story]) == []


def test_the_job_may_still_fail_a_test():
    [fix] = fixes_in(("pytest", NO_MODULE), ("uv run pytest", TEST_FAILED))
    assert "`uv run pytest`" in fix


def test_a_bare_retry_is_a_finding_where_the_cause_can_pass():
    assert "again unchanged" in fixes_in(("git fetch", NO_HOST), "git fetch")[0]
    approved = Call(command="git fetch", failed=False, sandboxed=False)
    assert "outside the sandbox" in fixes_in(("git fetch", NO_HOST), approved)[0]


def test_an_edit_to_settings_is_a_fix():
    story = [("make migrate", NO_SETTING), edit("/w/.env"), "make migrate"]
    assert fixes_in(*story) == ["Edit `.env`, and run it again"]


def test_what_did_not_help_is_left_out_and_makes_the_fix_hard_won():
    failed = ("python app.py", NO_MODULE)
    vain, good = attempts_in([failed, "pip install yml", failed, "uv sync", "python app.py"])
    assert (vain.worked, vain.remedy.text) == (False, "Run `pip install yml` first")
    assert (good.remedy.text, good.was_hard, good.failure.call) == (
        "Run `uv sync` first",
        True,
        "0",
    )


def test_each_of_two_errors_in_a_row_gets_its_own_fix():
    story = [
        ("make run", NO_MODULE),
        "uv sync",
        ("make run", NO_DAEMON),
        "colima start",
        "make run",
    ]
    assert fixes_in(*story) == ["Run `uv sync` first", "Run `colima start` first"]


def test_no_secret_is_carried_along():
    story = [
        (f"deploy --token {TOKEN}", f"error: refused {TOKEN}"),
        f"T={TOKEN} deploy --token {TOKEN}",
    ]
    [attempt] = attempts_in(story)
    assert attempt.remedy and TOKEN not in repr(attempt)


@pytest.mark.parametrize(
    ("error", "step"),
    [
        ("error: refused", "poetry config http-basic.corp mia hunter"),
        ("error: refused", "git config user.name 'Mia hunter'"),
        ("npm error code E401", "npm config set //npm.corp.example/:_authToken hunter"),
        ("Authentication is required for gems.test.", "bundle config set gems.test mia:hunter"),
        ("error: returned 401", "export CORP=hunter"),
        ("error: returned 401", "CORP=hunter git pull -H 'X-Auth: hunter' --sid=hunter"),
    ],
)
def test_what_stands_where_a_login_would_is_masked(error, step):
    attempt, *_ = attempts_in([("git pull", error), step, "git pull"])
    assert "REDACTED" in attempt.remedy.text and "hunter" not in repr(attempt)


def test_what_was_for_one_occasion_is_not_repeated():
    busy = ("npm run dev", "Error: listen EADDRINUSE: address already in use :::3000")
    assert fixes_in(busy, "kill -9 48211", busy[0]) == ["Run `kill -9 PID` first"]
    line = "docker exec -it db psql -c 'truncate orders'"
    [fix] = fixes_in((line, "the input device is not a TTY"), line.replace(" -it", ""))
    assert fix == "Leave out `-it`, as in `docker exec db psql -c …`"


@pytest.mark.parametrize(
    "ending",
    [
        "error: could not commit staged changes.",
        "[ERROR] To see more, re-run Maven with the -e switch.",
    ],
)
def test_a_summary_that_many_faults_print_is_not_the_error(ending):
    cause = "error: Terminal is dumb, but EDITOR unset"
    [attempt] = attempts_in([("make", f"{cause}\n{ending}"), "EDITOR=true make"])
    assert attempt.failure.fault.message[0] == cause
