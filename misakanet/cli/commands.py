"""The `misaka` command: its table of subcommands, and the one error boundary."""

import atexit
import errno
import gc
import io
import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from misakanet import __version__
from misakanet.cli.main import is_our_variable
from misakanet.cli.output import Options, note
from misakanet.errors import MisakaError, write_advice

# Each is imported only when it is run: name -> module:attribute, by heading.
SECTIONS: dict[str, dict[str, str]] = {
    "Start here": {
        "join": "repo:join",
        "install": "agents:install",
        "learn": "fixes:learn",
        "search": "search:search",
        "add": "write:add",
    },
    "Lessons": {
        "show": "read:show",
        "list": "read:list_lessons",
        "history": "read:history",
        "edit": "write:edit",
        "retire": "write:retire",
        "restore": "write:restore",
        "publish": "stores:publish",
        "import": "imports:import_paths",
    },
    "Sharing": {
        "init": "repo:init",
        "stores": "stores:stores",
        "follow": "stores:follow",
        "unfollow": "stores:unfollow",
        "sync": "repo:sync",
        "watch": "repo:watch",
        "status": "repo:status",
        "doctor": "repo:doctor",
    },
    "Trust and cases": {
        "overview": "overview:overview",
        "confirm": "votes:confirm",
        "flag": "votes:flag",
        "keep": "votes:keep",
        "dispute": "cases:dispute",
        "cases": "cases:cases",
        "resolve": "cases:resolve",
        "mute": "moderating:mute",
        "unmute": "moderating:unmute",
        "undo": "moderating:undo",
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
        "uninstall": "agents:uninstall",
        "mcp": "agents:mcp",
        "hook": "failures:hook",
        "run": "failures:run",
        "fixes": "fixes:fixes",
        "gaps": "failures:gaps",
        "stats": "stats:stats",
    },
    "Other": {"hub": "hub:hub", "completion": "completion:completion"},
}
_COMMANDS = {name: home for section in SECTIONS.values() for name, home in section.items()}
_INTERRUPTED = 130
_MISPLACED = {
    "--repo": "--repo goes before the command: misaka --repo PATH COMMAND",
    "--node": "--node goes before the command: misaka --node NAME COMMAND",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, _, attribute = _COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"misakanet.cli.{module}"), attribute)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args[:1] == ["help"]:
            args = [*args[1:], "--help"]
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if error.option_name != "--json":
                raise
            raise click.UsageError("--json goes after the command.", ctx) from None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        # Click looks for a near name only among the commands that are loaded.
        if args[0] not in _COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if near := get_close_matches(args[0], _COMMANDS, 1, 0.7):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {near[0]!r}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except click.NoSuchOption as error:
            if error.option_name not in _MISPLACED:
                raise
            raise click.UsageError(_MISPLACED[error.option_name], error.ctx) from None

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The commands come first, since a newcomer needs none of the options."""
        self.format_commands(ctx, formatter)
        click.Command.format_options(self, ctx, formatter)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in SECTIONS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(heading):
                formatter.write_dl([(n, c.get_short_help_str(80)) for n, c in commands if c])


@click.group(
    "misaka",
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="`misaka COMMAND --help` explains a command. Where one takes a LESSON, give its id, "
    "the start of its id, its slug or its path.",
)
@click.option(
    "--repo",
    metavar="PATH",
    help="One knowledge repo, alone. Default: the last set up, with the other stores.",
)
@click.option(
    "--node",
    metavar="NAME",
    help="This node's name. Default: the one it joined with, else the host's.",
)
# For the hooks that `install` writes on Windows.
@click.option("--env", nargs=2, multiple=True, metavar="NAME VALUE", hidden=True)
@click.version_option(__version__, prog_name="misaka")
@click.pass_context
def cli(
    ctx: click.Context, repo: str | None, node: str | None, env: tuple[tuple[str, str], ...] = ()
) -> None:
    """Shared memory for a swarm of coding agents, carried by git.

    Run `misaka join URL` to share with a team, or skip that to work alone. Then `misaka install`
    connects your agents, and `misaka learn` finds the fixes in their past sessions.
    """
    for name, value in env:
        if not is_our_variable(name):
            raise click.UsageError("--env takes the name of a MISAKA variable, and then its value.")
        os.environ[name] = value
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
            code = command.main(args, name, standalone_mode=False, windows_expand_args=False)
        finally:
            if sys.stdout:
                sys.stdout.flush()
        sys.exit(code or 0)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        note("Interrupted.")
        sys.exit(_INTERRUPTED)
    except Exception as error:
        if _reader_has_left(error):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        elif os.environ.get("MISAKA_DEBUG"):
            raise
        else:
            note(f"Error: {' '.join(_explain(error).split())}")
    sys.exit(1)


def _reader_has_left(error: Exception) -> bool:
    """As after `| head`. Windows calls a write to a closed pipe an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return not (error.filename or error.winerror)
    return isinstance(error, BrokenPipeError)


def _explain(error: Exception) -> str:
    from misakanet.redaction.redact import redact

    if isinstance(error, MisakaError):
        message = str(error)
    elif isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        message = f"{error.strerror or error}{where}. {write_advice(error)}"
    else:
        message = (
            f"misaka met a fault of its own ({type(error).__name__}: {error}). "
            "Run it again with MISAKA_DEBUG=1 and report what that prints."
        )
    return redact(message)[0]
