"""Run the real command in a process group of its own, and kill it at a chosen moment.

Each run is forked from a server that has already imported the package, so every moment falls in
the command's work. An audit hook reports each step (a file opened or renamed, a program started).
A moment is a step and a delay after it, which aims well even on a busy machine.
"""

import multiprocessing
import os
import runpy
import signal
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

_PRELOADED = [
    *(f"misakanet.cli.{name}" for name in ("commands", "write", "repo", "search", "read", "hub")),
    *(
        f"misakanet.node.{name}"
        for name in ("plans.adding", "plans.importing", "clone.setup", "clone.health")
    ),
    *("git", "filelock", "yaml", "tantivy"),
]
_PRELOADED_FOR_HUB = [
    *("misakanet.cli.hub_run", "misakanet.hub.hermes", "misakanet.config.secret_store"),
    *("misakanet.master.server", "misakanet.agents.mcp.server"),
]
_STEPS = {"open", "os.rename", "os.remove", "os.link", "subprocess.Popen", "sqlite3.connect"}
_PLUMBING = {
    "repo",
    "program",
    "files",
    "objects",
    "dead_locks",
    "lesson_files",
    "queries",
    "database",
}
_LONGEST_DELAY = 0.05
_PATIENCE = 300


def preload_hub():
    """Call before the first run. It only saves time."""
    _PRELOADED.extend(_PRELOADED_FOR_HUB)


@dataclass(frozen=True)
class Moment:
    step: int
    delay: float
    everything: bool
    """Also kill the git children that have sessions of their own, as a power cut would."""


@dataclass
class Run:
    code: int = 0
    output: str = ""
    stage: str = ""
    """The module that took the last step."""
    times: list[float] = field(default_factory=list)

    @property
    def killed(self):
        return self.code == -signal.SIGKILL


def choose_moment(random, whole_run, everything):
    """Half are spread evenly over the steps of a run like this one, and half over its time."""
    times = sorted(whole_run.times)  # Threads may report out of order.
    gaps = [later - sooner for sooner, later in zip(times, [*times[1:], times[-1]], strict=True)]
    (step,) = random.choices(range(len(gaps)), gaps if random.random() < 0.5 else None)
    return Moment(step, random.uniform(0, min(gaps[step], _LONGEST_DELAY)), everything)


def run(args, log, moment=None, alongside=None, stdin=""):
    """`alongside` is started with the process's id, and gives a function that waits for it.

    `args` are those of `misaka`, or `-m` with a module and its own.
    """
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    steps, report = context.Pipe(duplex=False)
    log.write_text("")
    log.with_suffix(".in").write_text(stdin)
    arguments = (list(map(str, args)), dict(os.environ), str(log), report)
    process = context.Process(target=_be_the_command, args=arguments)
    process.start()
    report.close()
    finish = alongside(process) if alongside else None
    result = Run()
    try:
        with suppress(EOFError, OSError):
            while steps.poll(_PATIENCE):
                at, result.stage = steps.recv()
                result.times.append(at)
                if moment and len(result.times) == moment.step + 1:
                    time.sleep(moment.delay)
                    if process.is_alive():
                        kill(process.pid, moment.everything)
        process.join(_PATIENCE)
        assert process.exitcode is not None, f"{args} hangs:\n{log.read_text('utf-8')}"
    finally:
        if process.is_alive():
            kill(process.pid, everything=True)
        steps.close()
        if finish:
            finish()
    result.code, result.output = process.exitcode, log.read_text("utf-8", "replace")
    return result


def kill(leader, everything):
    """kill -9 a process group that we started and, if asked, the groups that it started."""
    with suppress(ProcessLookupError):
        if everything:
            os.killpg(leader, signal.SIGSTOP)  # So that it starts and reaps no child meanwhile.
            for child in detached_children(leader):
                with suppress(ProcessLookupError):
                    os.killpg(child, signal.SIGKILL)
        os.killpg(leader, signal.SIGKILL)


def detached_children(parent):
    """Its children that lead a process group. Where there is no /proc, none are found."""
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            _, its_parent, group = file.read_text().rpartition(")")[2].split()[:3]
            if int(its_parent) == parent and group == file.parent.name:
                yield int(group)


def _be_the_command(args, environment, log, report):
    from misakanet.cli.commands import cli
    from misakanet.cli.commands import run as run_command

    os.setsid()
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(os.path.dirname(log))
    with open(log, "ab") as stream:
        os.dup2(stream.fileno(), 1)
        os.dup2(stream.fileno(), 2)
    with Path(log).with_suffix(".in").open("rb") as stream:
        os.dup2(stream.fileno(), 0)
    sys.stdin = os.fdopen(0)

    def on_event(event, _):
        if event in _STEPS and (stage := _stage(sys._getframe(1))):
            report.send((time.monotonic(), stage))

    sys.addaudithook(on_event)
    if args[0] == "-m":
        sys.argv = args[1:]
        runpy.run_module(args[1], run_name="__main__")
    else:
        run_command(cli, "misaka", args)


def _stage(frame):
    while frame:
        module = frame.f_globals.get("__name__", "")
        if module.startswith("importlib"):
            return ""
        if module.startswith("misakanet.") and module.rpartition(".")[2] not in _PLUMBING:
            return module.removeprefix("misakanet.")
        frame = frame.f_back
    return ""
