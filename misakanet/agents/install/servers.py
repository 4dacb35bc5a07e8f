"""The MCP server's entry in a host's JSON or TOML config."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from misakanet.agents.install import json_edit, toml_edit
from misakanet.agents.install.launcher import Launcher, starts_misaka
from misakanet.errors import InvalidInput

NAME = "misaka"


@dataclass(frozen=True)
class Server:
    path: Path
    launcher: Launcher
    section: str
    defaults: Mapping[str, Any]
    label: ClassVar[str] = "MCP server"

    @property
    def _is_toml(self) -> bool:
        return self.path.suffix == ".toml"

    def add(self, text: str) -> str:
        entry = self._entry(text)
        if entry is not None and not _command(entry):
            raise InvalidInput(f"it already has an MCP server named {NAME} that is not this one")
        entry = entry or {}
        program, *arguments = self.launcher.words
        wanted: dict[str, Any] = {"command": program, "args": [*arguments, "mcp"]}
        if self.launcher.env:
            theirs = entry.get("env")
            wanted["env"] = (theirs if isinstance(theirs, dict) else {}) | self.launcher.env
        if not entry:
            wanted |= self.defaults
        changed = {key: value for key, value in wanted.items() if entry.get(key) != value}
        if not changed:
            return text
        if self._is_toml:
            return toml_edit.put(text, self.section, NAME, changed)
        return json_edit.put(text, (self.section, NAME), entry | changed)

    def remove(self, text: str) -> str:
        if not self.commands(text):
            return text
        if self._is_toml:
            return toml_edit.remove(text, self.section, NAME)
        return json_edit.remove(text, (self.section, NAME))

    def commands(self, text: str) -> list[list[str]]:
        words = _command(self._entry(text))
        return [words] if words else []

    def fault(self, text: str) -> str:
        if not self.commands(text):
            return "is missing"
        return "is turned off" if self._entry(text).get("enabled") is False else ""

    def _entry(self, text: str) -> Any:
        data = toml_edit.parse(text) if self._is_toml else json_edit.parse(text)
        servers = data.get(self.section, {})
        if not isinstance(servers, dict):
            raise InvalidInput(f"its `{self.section}` does not map names to servers")
        return servers.get(NAME)


def _command(entry: Any) -> list[str]:
    """The entry's command line, if it starts our server."""
    if not isinstance(entry, dict) or not isinstance(entry.get("args"), list):
        return []
    words = [str(word) for word in (entry.get("command"), *entry["args"])]
    return words if starts_misaka(words, "mcp") else []
