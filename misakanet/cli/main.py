"""The `misaka` command: its table of subcommands, and the one error boundary."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from itertools import pairwise
from typing import NoReturn

import click

from misakanet import __version__
from misakanet.cli.output import Options, note
from misakanet.errors import MisakaError

# Each is imported only when it is run: name -> module:attribute, by heading.
SECTIONS: dict[str, dict[str, str]] = {
    "Lessons": {
        "search": "search:search",
        "add": "write:add",
        "show": "read:show",
        "list": "read:list_lessons",
        "history": "read:history",
        "edit": "write:edit",
        "retire": "write:retire",
        "restore": "write:restore",
        "import": "write:import_paths",
    },
    "Sharing": {
        "init": "repo:init",
        "join": "repo:join",
        "sync": "repo:sync",
        "watch": "repo:watch",
        "status": "repo:status",
        "doctor": "repo:doctor",
    },
    "Trust and cases": {
        "confirm": "votes:confirm",
        "flag": "votes:flag",
        "dispute": "cases:dispute",
        "cases": "cases:cases",
        "resolve": "cases:resolve",
    },
    "Skills and news": {
        "skill": "skills:skill",
        "feedback": "feedback:feedback",
        "graph": "graph:graph",
        "subscribe": "inbox:subscribe",
        "unsubscribe": "inbox:unsubscribe",
        "inbox": "inbox:inbox",
    },
    "Agents": {
        "install": "agents:install",
        "uninstall": "agents:uninstall",
        "mcp": "agents:mcp",
        "hook": "failures:hook",
        "run": "failures:run",
        "gaps": "failures:gaps",
        "stats": "stats:stats",
    },
    "Other": {"hub": "hub:hub", "completion": "completion:completion"},
}
_COMMANDS = {name: home for section in SECTIONS.values() for name, home in section.items()}
_HOOK_CALLS = (("hook", "claude"), ("hook", "codex"), ("hook", "cursor"))


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, _, attribute = _COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"misakanet.cli.{module}"), attribute)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in SECTIONS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(heading):
                formatter.write_dl([(n, c.get_short_help_str(80)) for n, c in commands if c])


@click.group("misaka", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--repo", metavar="PATH", help="The knowledge repo. Default: the last one set up.")
@click.option("--node", metavar="NAME", help="This node's name. Default: the host's.")
@click.version_option(__version__, prog_name="misaka")
@click.pass_context
def cli(ctx: click.Context, repo: str | None, node: str | None) -> None:
    """Shared memory for a swarm of coding agents, carried by git.

    Start with `misaka join URL`, or just `misaka add`. LESSON is an id, a unique id prefix, a
    slug or a path.
    """
    ctx.obj = Options(repo, node)


def run(command: click.Command, name: str, args: list[str] | None = None) -> NoReturn:
    """Run a command to its exit. A failure becomes one line on stderr, never a traceback."""
    if sys.getfilesystemencoding() != "utf-8":
        # In such a locale, Python could not name the Chinese files that other nodes write.
        again = (sys.executable, "-X", "utf8", *sys.orig_argv[1:])
        os.execv(sys.executable, [arg.encode("utf-8", "surrogateescape") for arg in again])
    # Collecting garbage among fresh imports, and again at exit, costs a search a tenth of its time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        try:
            command.main(args, prog_name=name, windows_expand_args=False)
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if os.environ.get("MISAKA_DEBUG"):
            raise
        note(f"Error: {' '.join(_explain(error).split())}")
    sys.exit(1)


def _explain(error: Exception) -> str:
    from misakanet.model.redact import redact

    if isinstance(error, MisakaError):
        message = str(error)
    elif isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        message = f"{error.strerror or error}{where}. Check the free space and the permissions."
    else:
        message = (
            f"misaka met a fault of its own ({type(error).__name__}: {error}). "
            "Run it again with MISAKA_DEBUG=1 and report what that prints."
        )
    return redact(message)[0]


def main() -> NoReturn:
    try:
        run(cli, "misaka")
    except SystemExit as stop:
        # To an agent host, a hook's exit code 2 is an order to block the agent.
        is_hook = any(pair in pairwise(sys.argv[1:]) for pair in _HOOK_CALLS)
        sys.exit(0 if is_hook and stop.code == 2 else stop.code)
