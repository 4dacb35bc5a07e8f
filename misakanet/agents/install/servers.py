"""The MCP server's entry in a host's JSON, TOML or YAML config."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from misakanet.agents.install import json_edit, toml_edit, yaml_edit
from misakanet.agents.install.launcher import Launcher, starts_misaka
from misakanet.errors import InvalidInput

NAME = "misaka"


@dataclass(frozen=True)
class Server:
    path: Path
    launcher: Launcher
    section: str = "mcpServers"
    defaults: Mapping[str, Any] = field(default_factory=dict)
    lists_command: bool = False
    allows_comments: bool = False
    label: ClassVar[str] = "MCP server"

    def add(self, text: str) -> str:
        entry = self._entry(text)
        if entry is not None and not _command(entry):
            raise InvalidInput(f"it already has an MCP server named {NAME} that is not this one")
        wanted = self._updated(entry or dict(self.defaults))
        if wanted == entry:
            return text
        if self.path.suffix == ".toml":
            changed = {key: new for key, new in wanted.items() if (entry or {}).get(key) != new}
            return toml_edit.put(text, self.section, NAME, changed)
        if self.path.suffix == ".yaml":
            return yaml_edit.add(self.remove(text), (self.section,), {NAME: wanted})
        return json_edit.put(text, (self.section, NAME), wanted)

    def remove(self, text: str) -> str:
        if not self.commands(text):
            return text
        if self.path.suffix == ".toml":
            return toml_edit.remove(text, self.section, NAME)
        if self.path.suffix == ".yaml":
            return yaml_edit.remove(text, (self.section,), NAME)
        return json_edit.remove(text, (self.section, NAME))

    def commands(self, text: str) -> list[list[str]]:
        words = _command(self._entry(text))
        return [words] if words else []

    def fault(self, text: str) -> str:
        if not self.commands(text):
            return "is missing"
        return "is turned off" if self._entry(text).get("enabled") is False else ""

    def _updated(self, entry: dict[str, Any]) -> dict[str, Any]:
        words = [*self.launcher.words, "mcp"]
        ours: dict[str, Any] = {"command": words[0], "args": words[1:]}
        if self.lists_command:
            ours = {"command": words}
        if self.launcher.env:
            key = "environment" if self.lists_command else "env"
            theirs = entry.get(key)
            ours[key] = (theirs if isinstance(theirs, dict) else {}) | self.launcher.env
        return entry | ours if "command" in entry else ours | entry | ours

    def _entry(self, text: str) -> Any:
        if self.path.suffix == ".yaml":
            return yaml_edit.value_at(text, (self.section, NAME))
        if self.path.suffix == ".toml":
            data = toml_edit.parse(text)
        else:
            data = json_edit.parse(text, self.allows_comments)
        servers = data.get(self.section, {})
        if not isinstance(servers, dict):
            raise InvalidInput(f"its `{self.section}` does not map names to servers")
        return servers.get(NAME)


def _command(entry: Any) -> list[str]:
    """The entry's command line, if it starts our server."""
    if not isinstance(entry, dict):
        return []
    program, arguments = entry.get("command"), entry.get("args")
    listed = [program, *arguments] if isinstance(arguments, list) else program
    words = [str(word) for word in listed] if isinstance(listed, list) else []
    return words if starts_misaka(words, "mcp") else []
