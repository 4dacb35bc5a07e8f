"""The command line by which a host starts misaka, and how to recognise one."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from misakanet.agents.hosts.host import SETTINGS
from misakanet.agents.install import windows_line
from misakanet.failures.commands import program_name

# `-P` keeps the user's project, which is the host's working folder, off the import path.
AS_MODULE = (sys.executable, "-P", "-m", "misakanet")

_ASSIGNMENT = re.compile(r"\w+=")


@dataclass(frozen=True)
class Launcher:
    words: tuple[str, ...]
    env: dict[str, str] = field(default_factory=dict)

    def shell_line(self, *arguments: str) -> str:
        if os.name == "nt":
            # Its shells share no way to set a variable, so misaka sets them itself.
            options = [word for pair in self.env.items() for word in ("--env", *pair)]
            return windows_line.join([*self.words, *options, *arguments])
        words = [*self.words, *arguments]
        settings = [f"{name}={value}" for name, value in self.env.items()]
        return shlex.join(["env", *settings, *words] if settings else words)


def find_launcher(options: Sequence[str] = (), *, portable: bool = False) -> Launcher:
    """How to start this very installation. `options` are global ones, such as `--repo`.

    A project's files are shared with other machines, so a `portable` launcher is plain `misaka`
    when that is on PATH. Otherwise the path is absolute, as a desktop app has a short PATH.
    """
    script = shutil.which("misaka", path=sysconfig.get_path("scripts"))
    on_path = shutil.which("misaka")
    if portable and script and on_path and os.path.samefile(script, on_path):
        return Launcher(("misaka", *options))
    env = {
        name: str(Path(os.environ[name]).expanduser().absolute())
        for name in SETTINGS
        if os.environ.get(name)
    }
    return Launcher((*((script,) if script else AS_MODULE), *options), env)


def split_line(line: str) -> list[str]:
    """The words of a hook's command, from the program on. Empty if it cannot be split."""
    try:
        words = windows_line.split(line) or shlex.split(line)
    except ValueError:
        return []
    while words and (words[0] == "env" or _ASSIGNMENT.match(words[0])):
        del words[0]
    return words


def starts_misaka(words: Sequence[str], command: str) -> bool:
    """Whether these words run `misaka COMMAND` and nothing more, from any installation."""
    if command not in words or any(word in ("&&", "||", "|", ";") for word in words):
        return False
    return program_name(words[0]) == "misaka" or tuple(words[1:4]) == AS_MODULE[1:]
