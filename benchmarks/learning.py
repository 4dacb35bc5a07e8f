"""How long `misaka learn` takes on 100 MB of transcripts, beside only parsing their JSON.

The transcripts are the traffic's calls in each host's format, over and over under new ids. They
hold nothing but calls, so they are several times denser than those that a host writes.
"""

import json
import os
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import MISAKA, measure, table
from benchmarks.quality import Row

MEGABYTES = 100
_PARSE = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    for line in path.open("rb"):
        json.loads(line)
"""


def claude_lines(name: str, folder: str, started: str, calls: list[Row]) -> Iterator[Row]:
    for call in calls:
        line = {"cwd": folder, "sessionId": name, "timestamp": started, "version": "2.1.47"}
        line |= {"isSidechain": bool(call["agent"]), "agentId": call["agent"]}
        line |= dict.fromkeys(("uuid", "parentUuid", "requestId"), "0" * 36)
        tool, given = (
            ("Edit", {"file_path": call["edit"]})
            if "edit" in call
            else ("Bash", {"command": call["command"]})
        )
        use = {"type": "tool_use", "id": f"{call['id']}-{name}", "name": tool, "input": given}
        yield line | {"type": "assistant", "message": {"role": "assistant", "content": [use]}}
        code, output = call.get("exit"), call.get("output", "")
        text = f"Exit code {code}\n{output}" if code else output
        result = {"type": "tool_result", "tool_use_id": use["id"], "content": text}
        message = {"role": "user", "content": [result | {"is_error": bool(code)}]}
        beside = f"Error: {text}" if code else {"stdout": output, "stderr": ""}
        yield line | {"type": "user", "message": message, "toolUseResult": beside}


def codex_lines(name: str, folder: str, started: str, calls: list[Row]) -> Iterator[Row]:
    yield {"timestamp": started, "type": "session_meta", "payload": {"id": name, "cwd": folder}}
    for call in (each for each in calls if "command" in each):
        line, call_id = {"timestamp": started, "type": "response_item"}, f"{call['id']}-{name}"
        given = json.dumps({"cmd": call["command"], "workdir": folder, "yield_time_ms": 30000})
        asked = {"type": "function_call", "name": "exec_command", "arguments": given}
        yield line | {"payload": asked | {"call_id": call_id}}
        head = (
            f"Chunk ID: 0\nWall time: 1 seconds\nProcess exited with code {call['exit']}\nOutput:\n"
        )
        reply = {"type": "function_call_output", "output": head + call["output"]}
        yield line | {"payload": reply | {"call_id": call_id}}


def write_transcripts(sessions: list[Row], folder: Path) -> None:
    size = 0
    for number in count():
        if size >= MEGABYTES * 10**6:
            return
        session = sessions[number % len(sessions)]
        write = claude_lines if session["host"] == "claude" else codex_lines
        lines = write(str(number), f"/{session['project']}", session["started"], session["calls"])
        text = "".join(f"{json.dumps(line)}\n" for line in lines)
        size += (folder / f"{number}.jsonl").write_text(text, "utf-8")


def run(sessions: list[Row], work: Path) -> None:
    with TemporaryDirectory(dir=work) as temporary:
        folder = Path(temporary, "transcripts")
        folder.mkdir()
        write_transcripts(sessions, folder)
        floor = measure([sys.executable, "-c", _PARSE, str(folder)])
        env = {"MISAKA_HOME": os.path.join(temporary, "home")}
        runs = [measure([MISAKA, "learn", str(folder), "--json"], env=env) for _ in range(2)]
    rows = (
        (
            name,
            f"{json.loads(cost.output)['calls']:,}",
            f"{cost.seconds:.1f} s",
            f"{cost.seconds / floor.seconds:.1f}x",
            f"{cost.megabytes:.0f} MB",
        )
        for name, cost in zip(("First run", "Second run"), runs, strict=True)
    )
    table((f"learn, {MEGABYTES} MB", "Commands", "Time", "Of parsing alone", "Memory"), rows)
