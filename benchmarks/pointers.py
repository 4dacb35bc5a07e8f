"""How often the hook points to the right lesson, and how often to a wrong one.

python -m benchmarks.pointers [--corpus FOLDER] [--sets FOLDER]

Each failure goes to the hook as Claude Code's event, in a session of its own. `--sets` holds
further data: folders with a `docs.jsonl` and a `queries.jsonl`. Every fourth row of a set is held
out: no rule is written with those rows in view.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from benchmarks.quality import DATA, node_over, read_rows
from misakanet import Node
from misakanet.agents.hook import respond
from misakanet.agents.hook.events import parse_event
from misakanet.model.ids import short_id

FAULTS, MORE_FAULTS = DATA / "faults.jsonl", DATA / "faults-more.jsonl"

Tally = Counter[str]


def reply(node: Node, command: str, output: str, code: int | None = 1, session: str = "") -> str:
    event = {"session_id": session or uuid4().hex, "tool_name": "Bash"}
    if code:
        ending = {"hook_event_name": "PostToolUseFailure", "error": f"Exit code {code}\n{output}"}
    else:
        ending = {"hook_event_name": "PostToolUse", "tool_response": {"stdout": output}}
    raw = json.dumps({**event, **ending, "tool_input": {"command": command}}).encode()
    parsed = parse_event("claude", raw)
    return respond(parsed, lambda: node, "claude") if parsed else ""


def pointed(text: str) -> list[str]:
    """The ids in a message that points to lessons. A request for a vote is none."""
    return re.findall(r"^- (\S+) ", text, re.MULTILINE) if "lessons for this error" in text else []


@contextmanager
def store(corpus: Path | None = None) -> Iterator[Node]:
    with TemporaryDirectory() as empty, node_over(corpus or Path(empty)) as node:
        yield node


def measure_faults(corpus: Path | None, recorded: bool, file: Path = FAULTS) -> Tally:
    """With `recorded`, each lesson is added with the failure that led to it."""
    rows, tally = read_rows(file), Tally()
    with store(corpus) as node:
        ids = []
        for row in rows:
            first = {"error": row["first"]["output"], "command": row["first"]["command"]}
            ids.append(short_id(node.add(**row["lesson"], **first if recorded else {}).lesson.id))
        for at, (row, lesson) in enumerate(zip(rows, ids, strict=True)):
            same, other = (pointed(reply(node, **row[key])) for key in ("same", "different"))
            _count(tally, at, answerable=1, right=lesson in same, unanswerable=1, false=bool(other))
    return tally


def measure_set(folder: Path) -> Tally:
    """The first pointer counts. A query with no `relevant` lesson should get none."""
    tally = Tally()
    with store() as node:
        for doc in read_rows(folder / "docs.jsonl"):
            header = json.dumps({"id": doc["id"], "title": doc["title"]})
            text = f"---\n{header}\n---\n{doc['body']}"
            (node.root / "lessons" / f"{doc['id']}.md").write_text(text, encoding="utf-8")
        for at, row in enumerate(read_rows(folder / "queries.jsonl")):
            first = pointed(reply(node, row["command"], row["query"]))[:1]
            right = bool(set(first) & set(map(short_id, row["relevant"])))
            if row["relevant"]:
                _count(tally, at, answerable=1, right=right, wrong=bool(first) and not right)
            else:
                _count(tally, at, unanswerable=1, false=bool(first))
    return tally


def _count(tally: Tally, row: int, **counts: int) -> None:
    tally.update(counts)
    if row % 4 == 3:
        tally.update({f"held {name}": count for name, count in counts.items()})


def run(corpus: Path | None, sets: Path | None) -> None:
    tallies = {
        f"{file.name}, {how}": measure_faults(corpus, recorded, file)
        for file in (FAULTS, MORE_FAULTS)
        for recorded, how in ((False, "as written"), (True, "each with its error"))
    }
    for docs in sorted(sets.glob("*/docs.jsonl")) if sets else ():
        tallies[docs.parent.name] = measure_set(docs.parent)
    print("\n| Pointers | Right | Wrong | False | Held out: right | false |\n" + "|---" * 6 + "|")
    for name, n in tallies.items():
        print(
            f"| {name} | {n['right']} of {n['answerable']} | {n['wrong']} "
            f"| {n['false']} of {n['unanswerable']} | {n['held right']} of {n['held answerable']} "
            f"| {n['held false']} of {n['held unanswerable']} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.pointers", description=__doc__)
    parser.add_argument("--corpus", type=Path, help="lessons to load beside those of the faults")
    parser.add_argument("--sets", type=Path, help="a folder of further sets")
    args = parser.parse_args()
    for path in filter(None, (args.corpus, args.sets)):
        if not path.is_dir():
            parser.error(f"{path} is not a folder")
    run(args.corpus, args.sets)


if __name__ == "__main__":
    main()
