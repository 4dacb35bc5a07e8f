"""What the hook costs on real sessions, as whole processes with the usual per-user folders."""

import json
import random
from collections import defaultdict
from pathlib import Path
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory

from benchmarks.processes import BARE_PYTHON, FLOOR, MISAKA, measure, table
from benchmarks.quality import Row
from benchmarks.traffic import clone_of, event_for

_SESSIONS, _CALLS_OF_EACH = 25, 40


def run(root: Path, sessions: list[Row]) -> None:
    """The first calls of some sessions. A success is a call that the host reports as one."""
    times: dict[str, list[tuple[float, float]]] = defaultdict(list)
    with TemporaryDirectory() as home:
        env = {"MISAKA_HOME": "", "HOME": home, "MISAKA_REPO": str(root)}
        env |= {f"XDG_{kind}_HOME": "" for kind in ("CONFIG", "CACHE", "STATE", "DATA")}
        measure([MISAKA, "search", "builds the index"], env=env)
        for number, session in enumerate(random.Random(0).sample(sessions, _SESSIONS)):
            folder = clone_of(session["project"], Path(home))
            for call in session["calls"][:_CALLS_OF_EACH]:
                event = {"session_id": str(number), "cwd": str(folder)} | event_for(call)
                cost = measure([MISAKA, "hook", "claude"], json.dumps(event), env)
                kind, baseline = (
                    ("Failure", FLOOR) if "error" in event else ("Success", BARE_PYTHON)
                )
                times[kind].append((cost.seconds * 1000, cost.seconds / measure(baseline).seconds))
    heads = ["Real calls", "Count", "Median ms", "Mean ms", "Median, to the baseline", "9 in 10"]
    table(heads, (_row(kind, found) for kind, found in times.items()))


def _row(kind: str, found: list[tuple[float, float]]) -> list[object]:
    costs, ratios = zip(*found, strict=True)
    spread = (f"{each:.1f}x" for each in (median(ratios), quantiles(ratios, n=10)[-1]))
    return [kind, len(found), f"{median(costs):.0f}", f"{mean(costs):.0f}", *spread]
