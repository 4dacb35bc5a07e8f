"""Fit the coefficients of the grader in search/weights.py, by logistic regression.

python -m benchmarks.fit_grader CORPUS

It ranks each tuning query in stores of several sizes, and learns whether the first hit is right.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from random import Random

from sklearn.linear_model import LogisticRegression

from benchmarks.quality import TUNING, Row, node_over, read_rows
from misakanet.model.lesson import Lesson
from misakanet.search import weights
from misakanet.search.engine import Filters
from misakanet.search.grading import evidence
from misakanet.search.index import TextIndex

SIZES = (1, 10, 50, 150)
STORES_OF_EACH_SIZE = 4

Sample = tuple[tuple[float, ...], bool]


def samples(lessons: list[Lesson], rows: list[Row]) -> dict[bool, list[Sample]]:
    """The features of each first hit and whether it is right, for logs and for questions."""
    found: dict[bool, list[Sample]] = {False: [], True: []}
    for store in _stores(lessons):
        index, slugs = TextIndex(None), {lesson.path: lesson.slug for lesson in store}
        index.update(store, ())
        for row in rows:
            query, fits = index.fits(row["query"], 1, Filters())
            for path, fit in fits:
                if not fit.verbatim and isinstance(features := evidence(query, fit), tuple):
                    found[query.is_log].append((features, slugs[path] in row["relevant"]))
    return found


def _stores(lessons: list[Lesson]) -> Iterator[list[Lesson]]:
    random = Random(1)
    for size in SIZES:
        for _ in range(STORES_OF_EACH_SIZE):
            yield random.sample(lessons, min(size, len(lessons)))
    # The whole corpus counts as often as each smaller size does.
    yield from [lessons] * STORES_OF_EACH_SIZE


def fit(found: list[Sample]) -> tuple[tuple[float, ...], float]:
    """The coefficients, and the sum above which a hit is more likely right than wrong."""
    model = LogisticRegression(C=100).fit(*zip(*found, strict=True))
    return tuple(round(float(each), 1) for each in model.coef_[0]), round(
        -float(model.intercept_[0]), 1
    )


def errors(found: list[Sample], coefficients: tuple[float, ...], bar: float) -> str:
    graded = [
        (sum(c * x for c, x in zip(coefficients, features, strict=True)) > bar, right)
        for features, right in found
    ]
    false, missed = graded.count((True, False)), graded.count((False, True))
    return f"{false} false and {missed} missed of {len(found)}"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.fit_grader", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of lessons")
    with node_over(parser.parse_args().corpus) as node:
        lessons = [node.show(each.path).lesson for each in node.lessons()]
    found = samples(lessons, [row for path in TUNING for row in read_rows(path)])
    for name, is_log in (("QUESTION", False), ("LOG", True)):
        shipped = getattr(weights, f"{name}_COEFFICIENTS"), getattr(weights, f"{name}_BAR")
        for label, formula in (("in use", shipped), ("fitted", fit(found[is_log]))):
            print(
                f"{name}, {label}: {formula[0]} > {formula[1]}: {errors(found[is_log], *formula)}"
            )


if __name__ == "__main__":
    main()
