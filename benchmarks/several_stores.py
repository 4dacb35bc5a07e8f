"""What a search loses, in time and in quality, when it asks three stores and not one."""

import os
import shutil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks import quality
from benchmarks.processes import MISAKA, measure, table
from misakanet import Node

# How many of every 20 lessons are the team's and how many private. The rest are followed.
SPLITS = {"One store": (20, 0), "Three, 25:5:70": (5, 1), "Three, 35:30:35": (7, 6)}
_TIMED_QUERIES = 40


def _node(source: Path, home: Path, team: int, private: int) -> Node:
    for at, file in enumerate(sorted(source.rglob("*.md"))):
        store = "team" if at % 20 < team else "private" if at % 20 < team + private else "public"
        copy = home / store / "lessons" / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    Node.init(home / "team", name="benchmark")
    node = Node()
    if private:
        node.follow(str(home / "public"))
    node.search("warm every index")
    return node


def run(corpus: Path, rows: list[quality.Row], work: Path) -> None:
    source = corpus / "lessons" if (corpus / "lessons").is_dir() else corpus
    found = {}
    with TemporaryDirectory(dir=work) as temporary:
        homes = {name: Path(temporary, str(at)) for at, name in enumerate(SPLITS)}
        for name, home in homes.items():
            with patch.dict(os.environ, MISAKA_HOME=str(home)):
                found[name] = quality.measure(_node(source, home, *SPLITS[name]), rows)
        times: dict[str, list[float]] = {name: [] for name in homes}
        for row in rows[:: max(1, len(rows) // _TIMED_QUERIES)]:
            for name, home in homes.items():
                cost = measure([MISAKA, "search", "-"], row["query"], {"MISAKA_HOME": str(home)})
                times[name].append(cost.seconds)
    one = median(times["One store"])
    table(
        ("The corpus in", "Time of a search", "MRR@10", "Unanswerable, and not strong"),
        (
            (
                name,
                f"{median(times[name]) / one:.2f}x",
                f"{each.mrr:.3f}",
                f"{each.unanswerable_not_strong:.2f}",
            )
            for name, each in found.items()
        ),
    )
