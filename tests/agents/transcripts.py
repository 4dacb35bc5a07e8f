"""One failure and its fix, in each format of transcript that the hosts have written."""

import json

from benchmarks.learning import claude_lines
from tests.agents.support import BROKEN, MENDED, REFUSAL

CALLS = [("c1", BROKEN, REFUSAL, 2), ("c2", MENDED, "built", 0)]
HOOK_WORDS = "misaka: an earlier record.\nError: not from this command"
TIME = "2024-01-02T03:04:05.678Z"


def claude(session="s", calls=CALLS, agents=("", "")):
    rows = [
        {"id": name, "command": command, "output": output, "exit": code, "agent": agent}
        for (name, command, output, code), agent in zip(calls, agents, strict=False)
    ]
    return list(claude_lines(session, "/gone/shop", TIME, rows))


def in_progress_lines(agents=("a", "a")):
    return [
        {key: line[key] for key in ("cwd", "sessionId", "timestamp")}
        | {"type": "progress", "data": {"agentId": line["agentId"], "message": line}}
        for line in claude(agents=agents)
    ]


def in_chains(parents=(None, "0", "1", "2")):
    lines = [{k: v for k, v in line.items() if k != "agentId"} for line in claude(agents="aa")]
    return [
        line | {"uuid": str(at), "parentUuid": parent}
        for at, (line, parent) in enumerate(zip(lines, parents, strict=True))
    ]


def codex(items_of):
    meta = {"type": "session_meta", "payload": {"id": "s", "cwd": "/gone/shop"}}
    items = (item for call in CALLS for item in items_of(*call))
    return [meta, *({"timestamp": TIME, "type": "response_item", "payload": i} for i in items)]


def exchange(name, tool, arguments, output):
    asked = {"type": "function_call", "name": tool, "arguments": json.dumps(arguments)}
    return [
        asked | {"call_id": name},
        {"type": "function_call_output", "call_id": name, "output": output},
    ]


def as_json(name, command, output, code):
    reply = json.dumps({"output": output, "metadata": {"exit_code": code}})
    return exchange(
        name, "shell", {"command": ["bash", "-lc", command], "workdir": "/gone/shop"}, reply
    )


def as_text(name, command, output, code):
    reply = f"Exit code: {code}\nWall time: 1 seconds\nOutput:\n{output}"
    return exchange(name, "shell_command", {"command": command}, reply)


def as_process(name, command, output, code):
    running = f"Chunk ID: 1\nProcess running with session ID 7\nOutput:\n{output}"
    ended = f"Chunk ID: 2\nProcess exited with code {code}\nOutput:\n"
    started = exchange(name, "exec_command", {"cmd": command}, running)
    return [*started, *exchange(f"poll-{name}", "write_stdin", {"session_id": 7}, ended)]


def as_item(name, command, output, code):
    item = {"type": "CommandExecution", "id": name, "command": ["/bin/zsh", "-lc", command]}
    item |= {"cwd": "file:///gone/shop", "exit_code": code, "aggregated_output": output}
    asked, reply = as_text(name, command, output, code)
    return [asked, {"type": "item_completed", "item": item}, reply]


def gemini_text(output, code):
    status = f"\nExit Code: {code}" * bool(code)
    text = f"Output: {output or '(empty)'}{status}\nProcess Group PGID: 7"
    return f"<untrusted_context>\n{text}\n</untrusted_context>"


def qwen_text(command, output, code):
    return (
        f"Command: {command}\nDirectory: (root)\nOutput: {output or '(empty)'}\nError: (none)\n"
        f"Exit Code: {code}\nSignal: (none)\nProcess Group PGID: (none)"
    )


def copilot_text(output, code):
    return f"{output}\n<shellId: 0 completed with exit code {code}>"


def gemini():
    """Its folder is in a file beside the transcript's."""
    lines = [{"sessionId": "s", "projectHash": "1f"}]
    for name, command, output, code in CALLS:
        asked = {"id": name, "name": "run_shell_command", "args": {"command": command}}
        said = f"{gemini_text(output, code)}\n\n<hook_context>{HOOK_WORDS}</hook_context>"
        result = [{"functionResponse": {"id": name, "response": {"output": said}}}]
        for call in (asked, asked | {"timestamp": TIME, "result": result}):
            lines += [{"type": "gemini", "toolCalls": [call]}, {"$set": {"lastUpdated": TIME}}]
    return lines


def qwen():
    parts = []
    for name, command, output, code in CALLS:
        said = {"error" if code else "output": f"{qwen_text(command, output, code)}\n{HOOK_WORDS}"}
        asked = {"id": name, "name": "run_shell_command", "args": {"command": command}}
        parts += [{"functionCall": asked}, {"functionResponse": {"id": name, "response": said}}]
    envelope = {"sessionId": "s", "cwd": "/gone/shop", "timestamp": TIME}
    return [envelope | {"message": {"parts": [part]}} for part in parts]


def copilot():
    events = [("session.start", {"sessionId": "s", "context": {"cwd": "/gone/shop"}})]
    for name, command, output, code in CALLS:
        asked = {"toolCallId": name, "toolName": "bash", "arguments": {"command": command}}
        result = {"content": f"{copilot_text(output, code)}\n\n{HOOK_WORDS}"}
        events += [
            ("tool.execution_start", asked),
            ("tool.execution_complete", {"toolCallId": name, "success": True, "result": result}),
        ]
    return [{"type": kind, "data": data, "timestamp": TIME} for kind, data in events]


FORMATS = {
    "claude": claude(),
    "claude, subagent in progress lines": in_progress_lines(),
    "claude, subagent in a chain": in_chains(),
    "codex, no envelope": [
        {"id": "s", "timestamp": TIME, "instructions": None},
        *(line["payload"] for line in codex(as_json)[1:]),
    ],
    "codex, json reply": codex(as_json),
    "codex, text reply": codex(as_text),
    "codex, long command": codex(as_process),
    "codex, items": codex(as_item),
    "copilot": copilot(),
    "gemini": gemini(),
    "qwen": qwen(),
}


def text_of(lines):
    return "".join(f"{json.dumps(line)}\n" for line in lines)
