"""Run and time whole processes. POSIX only."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

MISAKA = str(Path(sys.executable).with_name("misaka"))
FLOOR = (sys.executable, "-c", "import click, json, sqlite3")
BARE_PYTHON = (sys.executable, "-c", "pass")

# A child inherits its parent's peak memory, so a small process in between does the measuring.
_MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
seconds = time.perf_counter() - start
with open(sys.argv[1], "w") as report:
    print(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=report)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def measure(command: Sequence[str], stdin: str = "", env: dict[str, str] | None = None) -> Cost:
    """Wall time or, with BENCH_CPU set for a busy machine, processor time."""
    with tempfile.NamedTemporaryFile("r") as report:
        wrapper = [sys.executable, "-S", "-E", "-c", _MEASURE, report.name]
        done = subprocess.run(
            [*wrapper, *command],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
        )
        if done.returncode:
            raise SystemExit(f"{' '.join(command)} failed: {done.stderr}")
        wall, processor, peak = map(float, report.read().split())
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(processor if os.environ.get("BENCH_CPU") else wall, megabytes, done.stdout)


def misaka(repo: Path, *args: str | Path) -> list[str]:
    return [MISAKA, "--repo", str(repo), "--node", repo.name, *map(str, args)]


def git(folder: Path, *args: str | Path) -> str:
    identity = ("-c", "user.name=bench", "-c", "user.email=bench@example.invalid")
    command = ["git", "-C", str(folder), *identity, *map(str, args)]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("\n| " + " | ".join(heads) + " |\n" + "|---" * len(heads) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
