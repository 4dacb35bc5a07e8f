"""Replay real sessions through the hook: which repeats it answers, and what else it says.

python -m benchmarks.traffic SETS [--corpus FOLDER] [--read]

`SETS/traffic/*.jsonl` has a session on each line. Every third fault, by name, is held out: no rule
is written with its calls in view, and `--read` leaves them out unless `--held-out` is given.
"""

import argparse
import json
import os
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.pointers import store
from benchmarks.quality import Row, read_rows
from misakanet import Node
from misakanet.agents.hook import respond
from misakanet.agents.hook.events import parse_event


@dataclass
class Replay:
    calls: int = 0
    repeats: list[tuple[str, bool]] = field(default_factory=list)
    """Each fault that came after a session which fixed it, and whether it was answered."""
    stray: list[tuple[Row, str]] = field(default_factory=list)
    """Replies to calls with no label, and requests at the end of a turn."""
    briefings: list[str] = field(default_factory=list)
    fixes: list[Row] = field(default_factory=list)


def sessions_in(sets: Path) -> list[Row]:
    rows = (row for file in sorted(sets.glob("traffic/*.jsonl")) for row in read_rows(file))
    return sorted(rows, key=lambda row: row["started"])


def event_for(call: Row) -> Row:
    """As Claude Code would report it."""
    event = {"hook_event_name": "PostToolUse", "tool_use_id": call["id"], "agent_id": call["agent"]}
    if "edit" in call:
        return event | {"tool_name": "Edit", "tool_input": {"file_path": call["edit"]}}
    event |= {"tool_name": "Bash", "tool_input": {"command": call["command"]}}
    if not call["exit"]:
        return event | {"tool_response": {"stdout": call["output"]}}
    error = f"Exit code {call['exit']}\n{call['output']}"
    return event | {"hook_event_name": "PostToolUseFailure", "error": error}


def replay(node: Node, sessions: list[Row], work: Path) -> Replay:
    labels = {call["id"]: call.get("fault") for each in sessions for call in each["calls"]}
    result, fixed = Replay(), set()

    def say(event: Row) -> str:
        parsed = parse_event("claude", json.dumps(common | event).encode())
        return respond(parsed, lambda: node, "claude") if parsed else ""

    def faults_named(text: str) -> set[str]:
        names = re.findall(r"\b[0-9a-f]{8}\b", text)
        fixes = node.fixes(include_all=True) if names else []
        return {labels[fix.best.call] for fix in fixes if fix.short_id in names}

    for number, session in enumerate(sessions):
        common = {"session_id": str(number), "cwd": str(clone_of(session["project"], work))}
        result.briefings.append(say({"hook_event_name": "SessionStart"}))
        answered = faults_named(result.briefings[-1])
        for call in session["calls"]:
            result.calls += "command" in call
            text = say(event_for(call))
            if "fault" in call:
                answered |= faults_named(text) & {call["fault"]}
            elif text:
                result.stray.append((call, text))
        if text := say({"hook_event_name": "Stop"}):
            result.stray.append(({}, text))
        met = {call["fault"] for call in session["calls"] if "fault" in call}
        result.repeats += [(fault, fault in answered) for fault in sorted(met & fixed)]
        fixed |= {call["fault"] for call in session["calls"] if call.get("fixed_by")}
    found = (fix.to_json() for fix in node.fixes(include_all=True))
    result.fixes = [fix | {"fault": labels[fix["call"]]} for fix in found]
    return result


def clone_of(project: str, work: Path) -> Path:
    folder = work / project
    if not folder.exists():
        subprocess.run(["git", "init", "--quiet", folder], check=True)
        url = f"https://example.com/{project}.git"
        subprocess.run(["git", "-C", folder, "remote", "add", "origin", url], check=True)
    return folder


def run(corpus: Path | None, sessions: list[Row], read: bool = False, held: bool = False) -> None:
    calls = [call for session in sessions for call in session["calls"] if "fault" in call]
    counts = Counter(call["fault"] for call in calls)
    commonest = counts.most_common(1)[0][0]
    held_out = set(sorted(counts)[2::3]) - {commonest}
    with (
        TemporaryDirectory() as work,
        store(corpus) as node,
        patch.dict(os.environ, MISAKA_HOME=f"{work}/home"),
        # The store has no remote, and those processes would outlive its folder.
        patch("misakanet.agents.hook.session_start._pull_in_background"),
    ):
        result = replay(node, sessions, Path(work))
    fixed = {call["fault"] for call in calls if call.get("fixed_by")}
    captured = [(fault, any(fix["fault"] == fault for fix in result.fixes)) for fault in fixed]
    rows = {
        "Repeats answered": result.repeats,
        "Of those, not the commonest fault": [r for r in result.repeats if r[0] != commonest],
        f"Fixed faults captured, among {len(result.fixes)} fixes": captured,
    }
    print("\n| Traffic | All | Held out |\n|---|---|---|")
    for name, found in rows.items():
        parts = (found, [each for each in found if each[0] in held_out])
        print(f"| {name} | {' | '.join(f'{sum(ok for _, ok in p)} of {len(p)}' for p in parts)} |")
    asks = sum(not call for call, _ in result.stray)
    print(
        f"\nStray messages: {len(result.stray)} in {result.calls:,} calls, "
        f"{1000 * len(result.stray) / result.calls:.1f} in 1,000. {asks} ask to share a fix."
    )
    if read:
        _print_all(result, set() if held else held_out)


def _print_all(result: Replay, hidden: set[str]) -> None:
    missed = Counter(fault for fault, ok in result.repeats if not ok and fault not in hidden)
    print(f"\nNot answered: {dict(missed)}")
    for fix in (each for each in result.fixes if each["fault"] not in hidden):
        print(f"\n[{fix['fault']}] seen {fix['seen']}, worked {fix['worked']}: $ {fix['command']}")
        print(f"{fix['error'][:200]}\n{fix['fix']}")
    secret = [fix["id"][:8] for fix in result.fixes if fix["fault"] in hidden]
    for call, text in [*result.stray, ({}, result.briefings[-1])]:
        if not any(name in text for name in secret):
            print(f"\n$ {call.get('command', '')[:150]}\n{text}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.traffic", description=__doc__)
    parser.add_argument("sets", type=Path, help="a folder that holds traffic/")
    parser.add_argument("--corpus", type=Path, help="the lessons that the node has")
    parser.add_argument("--read", action="store_true", help="print each fix and stray message")
    parser.add_argument("--held-out", action="store_true", help="print the held-out faults too")
    args = parser.parse_args()
    if not (sessions := sessions_in(args.sets)):
        parser.error(f"{args.sets} holds no traffic/*.jsonl")
    run(args.corpus, sessions, args.read, args.held_out)


if __name__ == "__main__":
    main()
