"""Host events, and a lesson with a real command that it fixes."""

import json
import subprocess
import sys
from unittest.mock import patch
from uuid import uuid4

from misakanet.agents.hook import respond
from misakanet.agents.hook.events import parse_event
from tests.support import git, misaka

TITLE = "SQLite says the database is locked after a worker crashed"
BODY = """\
## Problem
    sqlite3.OperationalError: database is locked
## Fix
Stop the orphaned worker, then set busy_timeout before the first write.
"""
ERROR = """\
Traceback (most recent call last):
  File "/srv/shop/store.py", line 88, in save
sqlite3.OperationalError: database is locked"""
UNKNOWN = "error: linker `zld` exploded while reticulating splines"
BROKEN, MENDED = "shipit build --fast", "shipit build --quick"
REFUSAL = "Error: unknown flag: --fast"

LOCKING_SCRIPT = """\
import sqlite3, sys
first, second = (sqlite3.connect("shop.db", timeout=0) for _ in range(2))
if "--alone" not in sys.argv:
    first.execute("BEGIN EXCLUSIVE")
second.execute("CREATE TABLE IF NOT EXISTS orders (id)")
"""


def failure(command="python app.py", error=ERROR, **fields):
    """Claude Code's event for a failed command."""
    return {
        "session_id": "s1",
        "hook_event_name": "PostToolUseFailure",
        "tool_name": "Bash",
        "tool_input": {"command": command},
        "error": f"Exit code 1\n{error}",
        "is_interrupt": False,
    } | fields


def success(command="python app.py", output="ok", **fields):
    return {
        "session_id": "s1",
        "hook_event_name": "PostToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": command},
        "tool_response": {"stdout": output, "stderr": "", "interrupted": False},
    } | fields


class Agent:
    """One session, whose events go to the hook in this process. Each method gives the reply."""

    def __init__(self, node, folder="", session=None, **fields):
        self.node = node
        self.fields = {"session_id": session or uuid4().hex, "cwd": str(folder)} | fields

    def send(self, event):
        raw = json.dumps({"tool_use_id": uuid4().hex} | event | self.fields).encode()
        parsed = parse_event("claude", raw)
        return respond(parsed, lambda: self.node, "claude") if parsed else ""

    def starts(self, source="startup"):
        with patch("misakanet.agents.hook.session_start._pull_in_background"):
            return self.send({"hook_event_name": "SessionStart", "source": source})

    def fails(self, command=BROKEN, error=REFUSAL):
        return self.send(failure(command, error))

    def runs(self, command=MENDED):
        return self.send(success(command))

    def edits(self, path):
        return self.send(success(tool_name="Edit", tool_input={"file_path": path}))

    def stops(self, **fields):
        return self.send({"hook_event_name": "Stop"} | fields)

    def fixes(self, command=BROKEN, error=REFUSAL, works=MENDED):
        self.fails(command, error)
        self.runs(works)
        return self


def project(folder, url):
    folder.mkdir()
    git(folder, "init")
    git(folder, "remote", "add", "origin", url)
    return folder


def really_run(script, *arguments):
    """Run a Python script, and give the event that Claude Code would send for it."""
    words = [sys.executable, str(script), *arguments]
    done = subprocess.run(words, cwd=script.parent, capture_output=True, text=True)
    line = " ".join(words)
    return failure(line, done.stderr) if done.returncode else success(line, done.stdout)


def hook(node, event, *arguments, env=None):
    """What the real `misaka hook` tells the agent."""
    done = misaka("hook", *(arguments or ["claude"]), node=node, stdin=json.dumps(event), env=env)
    assert done.stderr == ""
    if not done.stdout:
        return ""
    reply = json.loads(done.stdout)
    if event["hook_event_name"] == "Stop":
        assert reply["decision"] == "block"
        return reply["reason"]
    if event["hook_event_name"][0].islower():
        return reply["additional_context"]
    assert reply["hookSpecificOutput"]["hookEventName"] == event["hook_event_name"]
    return reply["hookSpecificOutput"]["additionalContext"]
