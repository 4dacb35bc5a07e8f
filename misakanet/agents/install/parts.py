"""What `install` puts into each of a host's files."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from misakanet.agents.hosts import HOSTS
from misakanet.agents.hosts.host import Host, HostFiles
from misakanet.agents.install.hooks import Hooks
from misakanet.agents.install.host_file import read_host_file
from misakanet.agents.install.launcher import Launcher, find_launcher
from misakanet.agents.install.plugins import PluginFile, PluginSwitch
from misakanet.agents.install.rules import START, Rules
from misakanet.agents.install.servers import Server
from misakanet.errors import InvalidInput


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


def parts_of(
    host: str, project: Path | None, options: Sequence[str] = (), planned: Collection[Path] = ()
) -> list[Part]:
    """What `install` adds for a host: for one project or, with None, for the user.

    `planned` has the files that a dry run would have written by now.
    """
    chosen, launcher = HOSTS[host], find_launcher(options, portable=project is not None)
    if project and not chosen.has_project_files:
        return []
    files = chosen.files(project)
    override = files.server_override
    server = override if override and override.exists() else files.server
    # The flag lets the hook notice that both scopes are installed and report the same call.
    arguments = ["hook", host, *(["--project"] if project else [])]
    parts = [_server(chosen, server, launcher), *_hooks(chosen, files, launcher, arguments)]
    rules = _rules_file(files, planned)
    return [*parts, Rules(rules, project is not None)] if rules else parts


def earlier_parts(host: str, project: Path | None) -> list[Part]:
    """Where an install may have written while the host read other files than it does now."""
    if not (current := {part.path for part in parts_of(host, project)}):
        return []
    files = HOSTS[host].files(project)
    rules = (files.rules, files.rules_override, files.rules_fallback, *files.also_read)
    every = [_server(HOSTS[host], files.server, find_launcher())]
    every += [Rules(path) for path in rules if path and START in _text(path)]
    return [part for part in every if part.path not in current]


def project_root(folder: Path) -> Path:
    """The top of the git work tree that holds `folder`, else `folder` itself."""
    inside_home = (place for place in (folder, *folder.parents) if place != Path.home())
    return next((place for place in inside_home if (place / ".git").exists()), folder)


def _server(host: Host, path: Path, launcher: Launcher) -> Part:
    form = (host.servers_key, host.server_defaults, host.lists_command, host.allows_comments)
    return Server(path, launcher, *form)


def _hooks(host: Host, files: HostFiles, launcher: Launcher, arguments: list[str]) -> list[Part]:
    if not host.plugin:
        form = (host.hook_events, host.flat_hooks, host.hook_fields, host.allows_comments)
        return [Hooks(files.hooks, launcher.shell_line(*arguments), *form)]
    words = [*launcher.words, *arguments]
    parts: list[Part] = [
        PluginFile(files.hooks.with_name(name), source, words, launcher.env)
        for name, source in host.plugin.items()
    ]
    return [*parts, PluginSwitch(files.server, host.plugin_list)] if host.plugin_list else parts


def _rules_file(files: HostFiles, planned: Collection[Path]) -> Path | None:
    """The one in which the host will see the block, once, with none of the user's rules hidden."""
    if files.rules_override and _text(files.rules_override).strip():
        return files.rules_override
    for path in filter(None, (files.rules, *files.also_read)):
        if path in planned or START in _text(path):
            return path
    fallback = files.rules_fallback
    if fallback and files.rules and not os.path.lexists(files.rules):
        return fallback if fallback in planned or fallback.exists() else files.rules
    return files.rules


def _text(path: Path) -> str:
    with suppress(InvalidInput, OSError):
        return read_host_file(path).text
    return ""
