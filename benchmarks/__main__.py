"""Run the benchmarks and print their tables as Markdown."""

import argparse
import compileall
import os
import platform
import tempfile
from pathlib import Path

import misakanet
from benchmarks import (
    hooks,
    indexing,
    learning,
    pages,
    pointers,
    quality,
    scanning,
    several_stores,
    speed,
    swarm,
    traffic,
    writing,
)
from benchmarks.stores import Generator

PARTS = (
    "quality",
    "pointers",
    "traffic",
    "learn",
    "stores",
    "search",
    "hooks",
    "server",
    "add",
    "aged",
    "mcp",
    "pull",
    "cold",
    "index",
    "growth",
    "pages",
    "scan",
    "swarm",
)


def _numbers(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "--corpus", type=Path, help="a folder of lessons; default: the starter ones"
    )
    parser.add_argument("--queries", type=Path, default=quality.DATA / "queries.jsonl")
    parser.add_argument("--sets", type=Path, help="further data: sets of errors, and traffic/")
    parser.add_argument(
        "--sizes", type=_numbers, default=[0, 10_000, 100_000], help="0 is the corpus"
    )
    parser.add_argument("--million", type=int, default=10**6, help="the size of that part's store")
    parser.add_argument("--nodes", type=_numbers, default=[8, 32, 64])
    parser.add_argument("--only", nargs="+", choices=(*PARTS, "million"), default=PARTS)
    parser.add_argument("--semantic", action="store_true", help="measure the model's quality too")
    parser.add_argument("--work", type=Path, help="keep the generated stores here, and reuse them")
    parser.add_argument("--baseline", type=Path, help="another release's checkout, to compare with")
    args = parser.parse_args()
    for path in filter(None, (args.corpus, args.queries, args.sets, args.baseline)):
        if not path.exists():
            parser.error(f"{path} does not exist")

    compileall.compile_dir(Path(misakanet.__file__).parent, quiet=1)
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        work = (args.work or Path(temporary)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        for name in [name for name in os.environ if name.startswith("MISAKA")]:
            del os.environ[name]
        os.environ["MISAKA_HOME"] = str(work / "home")
        _run(args, work)


def _run(args: argparse.Namespace, work: Path) -> None:
    rows = quality.read_rows(args.queries)
    if "quality" in args.only and not args.corpus:
        print("\nQuality is measured only with --corpus, the lessons that the queries are about.")
    elif "quality" in args.only:
        with quality.node_over(args.corpus) as node:
            engines = quality.engines(node, args.semantic)
            results = {name: quality.measure(node, rows, **how) for name, how in engines.items()}
        quality.print_table(args.queries.name, results, with_misses=False)

    if "pointers" in args.only:
        pointers.run(args.corpus, args.sets)

    if "stores" in args.only and args.corpus:
        several_stores.run(args.corpus, rows, work)

    sessions = traffic.sessions_in(args.sets) if args.sets else []
    if not sessions and {"traffic", "learn", "hooks"} & set(args.only):
        print("\nReal sessions are replayed only with --sets, a folder that holds traffic/*.jsonl.")
    if sessions and "traffic" in args.only:
        traffic.run(args.corpus, sessions)
    if sessions and "learn" in args.only:
        learning.run(sessions, work)

    queries = [row["query"] for row in rows]
    parts = {
        "search": lambda stores: speed.searching(stores, queries),
        "hooks": lambda stores: sessions and hooks.run(stores[0].root, sessions),
        "server": lambda stores: speed.serving(stores, queries),
        "add": lambda stores: writing.adding(stores, args.baseline),
        "pull": lambda stores: speed.pulling(stores, queries),
        "index": lambda stores: indexing.first_index(stores, work),
        "growth": lambda stores: speed.growing(stores, work),
    }
    generator = Generator(args.corpus or Path(__file__).parent.parent / "lessons")
    if chosen := [part for name, part in parts.items() if name in args.only]:
        stores = [speed.Store(work, generator, size) for size in args.sizes]
        for part in chosen:
            part(stores)
    if "cold" in args.only:
        indexing.cold_hooks(generator, work)
    if "million" in args.only:
        indexing.million(work, args.million)
    if "aged" in args.only:
        writing.joining_aged(generator, work)
    if "mcp" in args.only:
        writing.mcp_memory(generator, work)
    if "pages" in args.only:
        pages.run(generator, queries, work)
    if "scan" in args.only:
        scanning.run(generator, queries, work)
    if "swarm" in args.only:
        swarm.run(work, args.nodes)


main()
