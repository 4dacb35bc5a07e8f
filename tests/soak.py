"""Run the swarm simulation at length: `python -m tests.soak`, or `make soak`."""

import tempfile
import time
from collections import Counter
from pathlib import Path

import click

from tests.compatibility.old_release import OldRelease
from tests.simulation.machine import OPERATIONS, simulate
from tests.simulation.mixed import simulate_mixed
from tests.simulation.reviewed import simulate_review

# The rows of the tables in docs/guarantees.md, each with its name among a world's counts.
_EVERY = {"Swarms": "swarms", "Operations": "operations"}
_CLAIMS = {"Claims of `shared`, checked against the remote at once": "claims of shared checked"}
_PLAIN = _CLAIMS | {
    "Races for a push that were lost": "races lost",
    "Connections cut before or after a push": "connections cut",
    "Merge commits": "merge commits",
}
_REVIEW = {
    "Proposals merged": "reviews that ended in a merge",
    "Proposals rebased": "reviews that ended in a rebase",
    "Proposals squashed": "reviews that ended in a squash",
    "Proposals closed": "proposals closed",
}
_MIXED = _CLAIMS | {
    "Commands that release 1.0.1 ran": "commands of the old release",
    "Events of later types that it skipped": "events that the old release skipped",
}


@click.command(context_settings={"show_default": True})
@click.option("--operations", default=10_000, help="Stop once this many have run.")
@click.option("--seed", default=1, help="The first seed. Each further swarm takes the next.")
@click.option("--steps", default=120, type=click.IntRange(1), help="The most steps of one swarm.")
@click.option("--review", is_flag=True, help="Swarms in which all work goes through review.")
@click.option("--old-release", is_flag=True, help="Swarms in which one node is on release 1.0.1.")
def soak(operations, seed, steps, review, old_release):
    """Simulate swarms until one breaks a guarantee. It is fastest with TMPDIR on a RAM disk."""
    if review and old_release:
        raise click.UsageError("Release 1.0.1 cannot work under review. Choose one of the two.")
    totals, start = Counter(), time.monotonic()
    with tempfile.TemporaryDirectory(prefix="old-release-") as folder:
        release = old_release and OldRelease(Path(folder))
        while totals["operations"] < operations:
            if release:
                totals += simulate_mixed(release, seed, steps)
            else:
                totals += (
                    simulate_review(seed, steps, seed % 2) if review else simulate(seed, steps)
                )
            done = totals["operations"] = sum(totals[name] for name in OPERATIONS)
            took = time.monotonic() - start
            click.echo(f"seed {seed}: {done} operations, {took:.0f} s", err=True)
            seed += 1
    click.echo(", ".join(f"{name} {totals[name]}" for name in OPERATIONS), err=True)
    rows = _EVERY | (_MIXED if old_release else _REVIEW if review else _PLAIN)
    for label, name in rows.items():
        click.echo(f"| {label} | {totals[name]:,} |")


if __name__ == "__main__":
    soak()
