"""Which files each host reads, and what goes into them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from misakanet.agents.install.hooks import Hooks
from misakanet.agents.install.launcher import find_launcher
from misakanet.agents.install.rules import Rules
from misakanet.agents.install.servers import Server

HOSTS = {"claude": "Claude Code", "codex": "Codex", "cursor": "Cursor"}

_CLAUDE_SHELLS = "Bash|PowerShell"
_MATCHERS = {
    "claude": {
        "SessionStart": "",
        "PostToolUse": _CLAUDE_SHELLS,
        "PostToolUseFailure": _CLAUDE_SHELLS,
    },
    "codex": {"SessionStart": "", "PostToolUse": "Bash"},
    "cursor": {"sessionStart": "", "postToolUse": "Shell", "postToolUseFailure": "Shell"},
}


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
    launcher = find_launcher(options, portable=project is not None)
    server, hooks, rules = _FILES[host](project)
    # The flag lets the hook notice that both scopes are installed and report the same call.
    command = launcher.shell_line("hook", host, *(["--project"] if project else []))
    parts: list[Part] = [
        Server(server, launcher),
        Hooks(hooks, command, _MATCHERS[host], flat=host == "cursor"),
    ]
    return [*parts, Rules(rules, project is not None)] if rules else parts


def project_root(folder: Path) -> Path:
    """The top of the git work tree that holds `folder`, else `folder` itself."""
    inside_home = (place for place in (folder, *folder.parents) if place != Path.home())
    return next((place for place in inside_home if (place / ".git").exists()), folder)


def _moved(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None


def _claude(project: Path | None) -> tuple[Path, Path, Path | None]:
    if project:
        return project / ".mcp.json", project / ".claude/settings.json", project / "CLAUDE.md"
    moved = _moved("CLAUDE_CONFIG_DIR")
    folder = moved or Path.home() / ".claude"
    return (moved or Path.home()) / ".claude.json", folder / "settings.json", folder / "CLAUDE.md"


def _codex(project: Path | None) -> tuple[Path, Path, Path | None]:
    folder = project / ".codex" if project else _moved("CODEX_HOME") or Path.home() / ".codex"
    return folder / "config.toml", folder / "hooks.json", (project or folder) / "AGENTS.md"


def _cursor(project: Path | None) -> tuple[Path, Path, Path | None]:
    folder = (project or Path.home()) / ".cursor"
    # Cursor keeps a user's rules in its own settings, not in a file.
    return folder / "mcp.json", folder / "hooks.json", project / "AGENTS.md" if project else None


_FILES = {"claude": _claude, "codex": _codex, "cursor": _cursor}
