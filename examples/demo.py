"""The main job, with the real command: nodes and a local remote in a temporary folder."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

ERROR = "sqlite3.OperationalError: database is locked"
TITLE = "Upstream connections reset under load"


def misaka(node: str, *args: str, show: bool = True, stdin: str = "") -> str:
    """Run a command as `node`, which has a home and a clone of its own."""
    if show:
        print(f"\n{node}$ misaka {shlex.join(args)}")
    env = {name: value for name, value in os.environ.items() if not name.startswith("MISAKA")}
    env |= {"MISAKA_HOME": str(Path(f"{node}-home").absolute()), "MISAKANET_NODE_ID": node}
    done = subprocess.run(
        [sys.executable, "-m", "misakanet", *args],
        env=env,
        input=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if show else None,
        encoding="utf-8",
    )
    if show or done.returncode:
        print(done.stdout, end="")
    if done.returncode:
        sys.exit(f"The demo stopped: that command exited with {done.returncode}.")
    return done.stdout


def hook(node: str, session: str, name: str, **fields: object) -> str:
    """Send the hook an event as Claude Code would, and show what the agent is told."""
    event = {"hook_event_name": name, "session_id": session, "cwd": os.path.abspath("shop")}
    reply = json.loads(
        misaka(node, "hook", "claude", show=False, stdin=json.dumps(event | fields)) or "{}"
    )
    text = reply.get("reason") or reply.get("hookSpecificOutput", {}).get("additionalContext", "")
    print(textwrap.indent(text, "  | "), end="\n" * bool(text))
    return text


def agent_runs(node: str, session: str, **variables: str) -> str:
    """Really run the project's script, and report the result to the hook."""
    line = " ".join([*(f"{name}={value}" for name, value in variables.items()), "python report.py"])
    done = subprocess.run(
        [sys.executable, "report.py"],
        cwd="shop",
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    print(f"\n{node}, {session}$ {line}\n{(done.stderr or done.stdout).splitlines()[-1]}")
    call = {"tool_name": "Bash", "tool_input": {"command": line}}
    if done.returncode:
        return hook(node, session, "PostToolUseFailure", error=done.stderr, **call)
    return hook(node, session, "PostToolUse", tool_response={"stdout": done.stdout}, **call)


def expect_the_fix(told: str) -> str:
    if "PYTHONPATH=src" not in told:
        sys.exit("The demo stopped: the agent was not told the fix.")
    return told


def learn_and_share() -> None:
    Path("shop/src").mkdir(parents=True)
    Path("shop/src/ledger.py").write_text("TOTAL = 42\n")
    Path("shop/report.py").write_text("import ledger\nprint('Total:', ledger.TOTAL)\n")
    step("An agent's command fails, and it finds the fix. Nobody asks it to write that down")
    agent_runs("laptop", "Monday")
    agent_runs("laptop", "Monday", PYTHONPATH="src")

    step("The next session is told the fix, and as it ends is asked to share it")
    expect_the_fix(agent_runs("laptop", "Tuesday"))
    agent_runs("laptop", "Tuesday", PYTHONPATH="src")
    [fix] = re.findall(r"--fix (\w+)", expect_the_fix(hook("laptop", "Tuesday", "Stop")))
    misaka("laptop", "add", "--fix", fix, "The package is in src/, and is not installed.")

    step("A later session is briefed before it can fail")
    expect_the_fix(hook("laptop", "Wednesday", "SessionStart"))

    step("An agent on another machine gets the lesson, and the counts show that it helped")
    sync("server")
    expect_the_fix(agent_runs("server", "Thursday"))
    agent_runs("server", "Thursday", PYTHONPATH="src")
    misaka("server", "stats")


def expect(node: str, query: str, *authors: str) -> None:
    """Search, and stop the demo unless exactly these nodes' lessons come up."""
    misaka(node, "search", query)
    results = json.loads(misaka(node, "search", query, "--json", show=False))["results"]
    if {each["source"] for each in results} != set(authors):
        sys.exit(f"The demo stopped: expected lessons by {', '.join(authors)}.")


def step(text: str) -> None:
    print(f"\n\n== {text}")


def sync(*nodes: str) -> None:
    for node in nodes:
        misaka(node, "sync", show=False)
    print(f"\n({', '.join(nodes)}: misaka sync)")


def settle_for_laptop() -> None:
    [case] = json.loads(misaka("lead", "cases", "--json", show=False))
    misaka("lead", "cases", "show", case["id"])
    label = next(each["label"] for each in case["versions"] if each["source"] == "laptop")
    misaka("lead", "resolve", case["id"], label)
    sync("laptop", "server")


def main() -> None:
    subprocess.run(["git", "init", "--quiet", "--bare", "-b", "main", "team.git"], check=True)
    step("Two nodes join an empty git repo")
    for node in ("laptop", "server"):
        misaka(node, "join", "team.git", node)

    learn_and_share()

    step("One writes a lesson by hand, and the other finds it, in English or Chinese")
    fix = f"## Problem\n{ERROR}\n## Fix\nStop the orphaned worker, then set busy_timeout."
    misaka("laptop", "add", "-t", "SQLite stays locked after a crash", "-d", "database", fix)
    misaka("server", "sync")
    expect("server", ERROR, "laptop")
    expect("server", "数据库被锁", "laptop")
    misaka("server", "confirm", "sqlite-stays-locked-after-a-crash")

    step("Offline, they write opposite fixes")
    os.rename("team.git", "away.git")
    misaka("laptop", "add", "-t", TITLE, "-d", "nginx", "Turn keepalive on.")
    misaka("server", "add", "-t", TITLE, "-d", "nginx", "Turn keepalive off; raise the backlog.")
    os.rename("away.git", "team.git")
    sync("laptop", "server", "laptop")
    expect("laptop", "upstream reset", "laptop", "server")

    step("A third node decides, and the loser's words now find the winner")
    misaka("lead", "join", "team.git", "lead")
    settle_for_laptop()
    expect("server", "backlog", "laptop")

    step("The same goes for a skill")
    for node, how in (
        ("laptop", "Roll out to one canary first."),
        ("server", "Ship to the fleet."),
    ):
        skill = {"id": "ops/deploy", "name": "Deploy", "description": how}
        Path(f"{node}.json").write_text(json.dumps({"skills": [skill]}))
        misaka(node, "skill", "submit", f"{node}.json")
    sync("lead")
    settle_for_laptop()
    expect("server", "fleet", "laptop")
    print("\nThe demo is done. Its temporary folder is removed.")


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.chdir(folder)
        main()
