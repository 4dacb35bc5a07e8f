"""Where `misaka` starts. A hook runs after every command, so it is answered without click."""

import os
import sys
from typing import TYPE_CHECKING, NoReturn

from misakanet.lazy import lazy_names

if TYPE_CHECKING:
    from misakanet.cli.commands import SECTIONS as SECTIONS
    from misakanet.cli.commands import cli as cli
    from misakanet.cli.commands import run as run
else:
    _NAMES = ("SECTIONS", "cli", "run")
    __getattr__ = lazy_names(__name__, dict.fromkeys(_NAMES, "misakanet.cli.commands"))


def main() -> NoReturn:
    if sys.getfilesystemencoding() == "utf-8":
        _answer_if_hook(sys.argv[1:])
    from misakanet.cli.commands import cli, run

    try:
        run(cli, "misaka")
    except SystemExit as stop:
        # To an agent host, a hook's exit code 2 is an order to block the agent.
        sys.exit(0 if stop.code == 2 and _is_hook_call() else stop.code)


def _answer_if_hook(words: list[str]) -> None:
    """Takes only a line as `install` writes it. Any other is left to click, which explains it."""
    options: dict[str, str] = {}
    env: dict[str, str] = {}
    while True:
        match words:
            case ["--repo" | "--node" as option, value, *words]:
                options[option] = value
            case ["--env", name, value, *words] if is_our_variable(name):
                env[name] = value
            case ["hook", *arguments] if arguments and all(map(str.isalpha, arguments)):
                from misakanet.agents.hook.serve import NodeOpener, serve_hook

                os.environ.update(env)
                serve_hook(arguments, NodeOpener(options.get("--repo"), options.get("--node")))
            case _:
                return


def is_our_variable(name: str) -> bool:
    return name.startswith("MISAKA") and name.isidentifier()


def _is_hook_call() -> bool:
    from itertools import pairwise

    from misakanet.agents.hosts import NAMES

    return any(word == "hook" and host in NAMES for word, host in pairwise(sys.argv[1:]))
