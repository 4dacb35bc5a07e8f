"""What each search weight is worth: switch it off, and count the tuning queries that change.

python -m benchmarks.weights CORPUS
"""

import argparse
from pathlib import Path
from unittest.mock import patch

from benchmarks.quality import TUNING, Outcome, node_over, outcome_of, read_rows
from misakanet.search import weights

# The value at which each weight has no effect. Those that only apply to drafts, other settings or
# `--semantic`, and the scales of the formulas, have none on these queries.
OFF = {
    **dict.fromkeys(("TITLE", "LABELS", "VERBATIM", "WEAK_MATCH"), 1.0),
    **dict.fromkeys(("TRANSLATION", "PART", "CHARACTER", "PACKAGE_NAME"), 1.0),
    **dict.fromkeys(("PARTICULAR", "NAMED_VALUE", "SHORT_NUMBER"), 1.0),
    **dict.fromkeys(("LATER_LINE", "COMMAND", "CONTEXT", "BOILERPLATE_NEED"), 1.0),
    **dict.fromkeys(("PROBLEM", "LENGTH_EFFECT", "SHORTEST", "PHRASE"), 0.0),
    "HALF_WORD": 0.001,
    **dict.fromkeys(("COMPOUND_DECAY", "GENERIC_SHARE", "ORDINARY_SHARE"), 0.0),
    **dict.fromkeys(("STRONG_SHARE", "LEAST_SPECIFIC", "QUOTED_WEIGHT"), 0.0),
    "JOINT": 1.0,
    "LOG_PHRASE": weights.PHRASE,
    "SYNONYM": 0.89,
    "WORST_MISS": 10.0,
    "QUOTED_SHARE": 2.0,
}


def _merit(outcome: Outcome) -> float:
    return outcome.reciprocal_rank + outcome.graded_well


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.weights", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of lessons")
    rows = [row for path in TUNING for row in read_rows(path)]
    with node_over(parser.parse_args().corpus) as node:
        usual = [_merit(outcome_of(node, row, {})) for row in rows]
        print("| Weight | Value | Off | Queries that get worse | Better |\n|---|---|---|---|---|")
        for name, off in OFF.items():
            with patch.object(weights, name, off):
                merits = [_merit(outcome_of(node, row, {})) for row in rows]
            changes = [new - old for new, old in zip(merits, usual, strict=True)]
            worse, better = sum(c < 0 for c in changes), sum(c > 0 for c in changes)
            print(f"| {name} | {getattr(weights, name)} | {off} | {worse} | {better} |", flush=True)


if __name__ == "__main__":
    main()
