"""Host events, and a lesson with a real command that it fixes."""

import json
import subprocess
import sys

from tests.support import misaka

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
    if event["hook_event_name"][0].islower():
        return reply["additional_context"]
    assert reply["hookSpecificOutput"]["hookEventName"] == event["hook_event_name"]
    return reply["hookSpecificOutput"]["additionalContext"]
