"""What `install` puts into each of a host's files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from misakanet.agents.hosts import HOSTS
from misakanet.agents.install.hooks import Hooks
from misakanet.agents.install.launcher import find_launcher
from misakanet.agents.install.rules import Rules
from misakanet.agents.install.servers import Server


class Part(Protocol):
    """Our share of one file. Methods raise InvalidInput with the reason if they cannot read it."""

    @property
    def path(self) -> Path: ...

    @property
    def label(self) -> str: ...

    def add(self, text: str) -> str:
        """The text with our share in it, up to date."""

    def remove(self, text: str) -> str:
        """The text without our share. Empty if it held nothing else."""

    def commands(self, text: str) -> list[list[str]]:
        """The command lines that our share makes the host run."""

    def fault(self, text: str) -> str:
        """What is wrong with our share, as the end of a sentence. Empty if nothing is."""


def parts_of(host: str, project: Path | None, options: Sequence[str] = ()) -> list[Part]:
    """What `install` adds for a host: for one project or, with None, for the user."""
    chosen, launcher = HOSTS[host], find_launcher(options, portable=project is not None)
    server, hooks, rules = chosen.files(project)
    # The flag lets the hook notice that both scopes are installed and report the same call.
    command = launcher.shell_line("hook", host, *(["--project"] if project else []))
    parts: list[Part] = [
        Server(server, launcher, chosen.servers_key, chosen.server_defaults),
        Hooks(hooks, command, chosen.hook_events, chosen.flat_hooks),
    ]
    return [*parts, Rules(rules, project is not None)] if rules else parts


def project_root(folder: Path) -> Path:
    """The top of the git work tree that holds `folder`, else `folder` itself."""
    inside_home = (place for place in (folder, *folder.parents) if place != Path.home())
    return next((place for place in inside_home if (place / ".git").exists()), folder)
