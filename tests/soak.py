"""Run the swarm simulation at length: `python -m tests.soak`, or `make soak`."""

import time
from collections import Counter

import click

from tests.simulation.machine import OPERATIONS, simulate
from tests.simulation.reviewed import simulate_review


@click.command(context_settings={"show_default": True})
@click.option("--operations", default=10_000, help="Stop once this many have run.")
@click.option("--seed", default=1, help="The first seed. Each further swarm takes the next.")
@click.option("--steps", default=120, type=click.IntRange(1), help="The most steps of one swarm.")
@click.option("--review", is_flag=True, help="Swarms in which all work goes through review.")
def soak(operations, seed, steps, review):
    """Simulate swarms until one breaks a guarantee. It is fastest with TMPDIR on a RAM disk."""
    totals, done, start = Counter(), 0, time.monotonic()
    while done < operations:
        totals += simulate_review(seed, steps, seed % 2) if review else simulate(seed, steps)
        done = sum(totals[name] for name in OPERATIONS)
        click.echo(f"seed {seed}: {done} operations, {time.monotonic() - start:.0f} s", err=True)
        seed += 1
    for name in (*OPERATIONS, *sorted(totals.keys() - set(OPERATIONS))):
        click.echo(f"{totals[name]:7}  {name}")
    click.echo(f"{done:7}  operations in all, and every guarantee held")


if __name__ == "__main__":
    soak()
