"""Search quality and duplicate detection, measured through the Python API.

python benchmarks/quality.py CORPUS [QUERIES ...] [--semantic] [--pairs FILE] [--misses] [--json]
"""

import argparse
import json
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

from misakanet import Node
from misakanet.model.lesson import Lesson
from misakanet.search.plain import PlainEngine

DATA = Path(__file__).parent / "data"
TUNING = (DATA / "queries.jsonl", DATA / "queries-tuning.jsonl")
DEPTH = 10

Row = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    id: str
    kind: str
    answerable: bool
    reciprocal_rank: float
    strong: bool
    first: str

    @property
    def graded_well(self) -> bool:
        return self.strong and self.reciprocal_rank == 1 if self.answerable else not self.strong


@dataclass(frozen=True)
class Quality:
    """A share is None when the queries have no row of its kind."""

    mrr: float | None
    mrr_by_kind: dict[str, float | None]
    unanswerable_not_strong: float | None
    same_language_strong_and_right: float | None
    pastes_strong_and_right: float | None
    misses: list[str]


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]


@contextmanager
def node_over(corpus: Path) -> Iterator[Node]:
    """A node on a throwaway copy of the corpus, with a throwaway home."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temp:
        source = corpus / "lessons" if (corpus / "lessons").is_dir() else corpus
        with patch.dict(os.environ, MISAKA_HOME=f"{temp}/home"):
            os.environ.pop("MISAKA_CONFIG", None)
            for file in source.rglob("*.md"):
                copy = Path(temp, "store/lessons", file.relative_to(source))
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
            yield Node.init(f"{temp}/store", name="benchmark")


def measure(node: Node, queries: Iterable[Row], **options: Any) -> Quality:
    """`options` go to `Node.search`."""
    outcomes = [outcome_of(node, row, options) for row in queries]
    answerable = [each for each in outcomes if each.answerable]
    kinds = sorted({each.kind for each in answerable})
    return Quality(
        _mean(each.reciprocal_rank for each in answerable),
        {k: _mean(each.reciprocal_rank for each in answerable if each.kind == k) for k in kinds},
        _mean(each.graded_well for each in outcomes if not each.answerable),
        _mean(each.graded_well for each in answerable if each.kind != "cross"),
        _mean(each.graded_well for each in answerable if each.kind == "paste"),
        [
            f"{each.id}: strong={each.strong} rr={each.reciprocal_rank:.2f} {each.first}"
            for each in outcomes
            if not each.graded_well
        ],
    )


def outcome_of(node: Node, row: Row, options: Row) -> Outcome:
    results = node.search(row["query"], top=2 * DEPTH, **options)
    if options.get("semantic") and any("BM25" in note for note in results.notes):
        raise SystemExit(" ".join(results.notes))
    # Translations share a file stem, and count as one result.
    stems = list(dict.fromkeys(hit.lesson.slug for hit in results.hits))[:DEPTH]
    rank = next((at for at, stem in enumerate(stems, 1) if stem in row["relevant"]), 0)
    return Outcome(
        row["id"],
        row["kind"],
        bool(row["relevant"]),
        1 / rank if rank else 0.0,
        results.match == "strong",
        stems[0] if stems else "nothing",
    )


def _mean(values: Iterable[float]) -> float | None:
    found = list(values)
    return round(fmean(found), 3) if found else None


def engines(node: Node, semantic: bool) -> dict[str, Row]:
    """The search options for each engine. The plain one is built once, not for each query."""
    lessons: list[Lesson] = [node.show(each.path).lesson for each in node.lessons(include_all=True)]
    found: dict[str, Row] = {"plain": {"engine": PlainEngine(lessons)}, "index": {}}
    return found | ({"semantic": {"semantic": True}} if semantic else {})


def measure_pairs(node: Node, pairs: Iterable[Row]) -> dict[str, dict[str, int]]:
    """Add each pair from two nodes, then scan. For each label: how many were listed and opened.

    A pair with one title is a case without any detector, so its second title is replaced.
    """
    counts: dict[str, Counter[str]] = {}
    added = []
    for pair in pairs:
        first, second = pair["a"], pair["b"]
        title = second["title"] if second["title"] != first["title"] else f"Notes, {pair['id']}"
        a = node.as_node("a").add(first["title"], first["body"], domain=first["domain"])
        b = node.as_node("b").add(title, second["body"], domain=second["domain"])
        count = counts.setdefault(pair["label"], Counter(pairs=0, listed=0, opened=0))
        count.update(pairs=1, listed=int(a.lesson.id in [each.id for each in b.similar]))
        added.append((count, {a.lesson.id, b.lesson.id}))
    node.scan()
    cases = [{version.id for version in case.versions} for case in node.cases()]
    for count, ids in added:
        count.update(opened=int(any(ids <= case for case in cases)))
    others = sum(not any(ids <= case for _, ids in added) for case in cases)
    return {label: dict(count) for label, count in counts.items()} | {"other": {"opened": others}}


def print_table(name: str, results: dict[str, Quality], with_misses: bool) -> None:
    kinds = list(next(iter(results.values())).mrr_by_kind)
    heads = [name, "MRR@10", *kinds, "none not strong", "strong and right", "of pastes"]
    print("\n| " + " | ".join(heads) + " |\n" + "|---" * len(heads) + "|")
    for engine, each in results.items():
        grades = each.unanswerable_not_strong, each.same_language_strong_and_right
        shares = [each.mrr, *each.mrr_by_kind.values(), *grades, each.pastes_strong_and_right]
        print(f"| {engine} | " + " | ".join("" if x is None else f"{x:.3f}" for x in shares) + " |")
    if with_misses:
        print(*results["index"].misses, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure search quality on a corpus.")
    parser.add_argument("corpus", type=Path, help="a folder of lessons")
    parser.add_argument("queries", type=Path, nargs="*", default=sorted(DATA.glob("queries*")))
    parser.add_argument("--semantic", action="store_true", help="measure the model too")
    parser.add_argument("--pairs", type=Path, help="measure the detector on these pairs")
    parser.add_argument("--misses", action="store_true", help="list the queries graded wrongly")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    for path in (args.corpus, *args.queries, *filter(None, [args.pairs])):
        if not path.exists():
            parser.error(f"{path} does not exist")
    report: Row = {}
    with node_over(args.corpus) as node:
        options = engines(node, args.semantic)
        for path in args.queries:
            results = {name: measure(node, read_rows(path), **how) for name, how in options.items()}
            report[path.name] = {name: asdict(each) for name, each in results.items()}
            if not args.json:
                print_table(path.name, results, args.misses)
        if args.pairs:
            report["pairs"] = measure_pairs(node, read_rows(args.pairs))
    if args.json:
        print(json.dumps(report, indent=1))
    elif args.pairs:
        print("", *(f"{label}: {counts}" for label, counts in report["pairs"].items()), sep="\n")


if __name__ == "__main__":
    main()
