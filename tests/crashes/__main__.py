"""The full counts: `python -m tests.crashes`, or for instance `python -m tests.crashes add=20`."""

import argparse
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.crashes import victim
from tests.crashes.trials import SCENES, survive

KILLS = dict.fromkeys(SCENES, 20) | {"add": 60, "sync": 60, "index": 40}
_IN_ONE_SWARM = 20


def isolate(home):
    for name in list(os.environ):
        if name.startswith(("MISAKA", "GIT_", "XDG_", "FEISHU_", "GITHUB_")):
            del os.environ[name]
    home.mkdir()
    os.environ.update(HOME=str(home), MISAKA_HOME=str(home / "misaka"), GIT_CONFIG_NOSYSTEM="1")
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", metavar="KIND=KILLS", help=", ".join(KILLS))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    asked = (each.partition("=") for each in options.counts)
    plan = {kind: int(kills or KILLS[kind]) for kind, _, kills in asked} or KILLS
    if "hub" in plan:
        victim.preload_hub()
    for kind, kills in plan.items():
        stages = Counter()
        while left := kills - stages.total():
            folder = Path(tempfile.mkdtemp(prefix="misaka-crashes-")).resolve()
            isolate(folder / "home")
            stages += survive(kind, min(left, _IN_ONE_SWARM), folder, f"{options.seed}-{left}")
            shutil.rmtree(folder, ignore_errors=True)
        spread = ", ".join(f"{stage} {count}" for stage, count in stages.most_common())
        print(f"{kind}: the kills fell in {spread}", file=sys.stderr)
        print(f"| `{kind}` | {SCENES[kind].killed} | {stages.total()} |", flush=True)


if __name__ == "__main__":
    main()
