"""Our plugin, for a host that has no hook file: its files, and its name in the host's config."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from misakanet.agents.install import yaml_edit
from misakanet.agents.install.servers import NAME
from misakanet.errors import InvalidInput
from misakanet.model.host_json import json_object

_SOURCES = Path(__file__).parents[1] / "plugins"
_MARK = "Written by `misaka install`"
_LAUNCHER = "const LAUNCHER = "


@dataclass(frozen=True)
class PluginFile:
    path: Path
    source: str
    command: Sequence[str]
    env: Mapping[str, str]
    label: ClassVar[str] = "plugin"

    def add(self, text: str) -> str:
        if self.remove(text).strip():
            raise InvalidInput("it is not a file that misaka wrote")
        launcher = json.dumps({"command": self.command, "env": self.env})
        wanted = self._source().replace(f"{_LAUNCHER}{{}}", _LAUNCHER + launcher)
        # Git may have checked a project's copy out with other line ends.
        return text if text.replace("\r\n", "\n") == wanted else wanted

    def remove(self, text: str) -> str:
        return "" if _MARK in text.partition("\n")[0] else text

    def commands(self, text: str) -> list[list[str]]:
        line = text.partition(_LAUNCHER)[2].partition("\n")[0]
        words = json_object(line).get("command")
        return [[str(word) for word in words]] if words and isinstance(words, list) else []

    def fault(self, text: str) -> str:
        if self.remove(text) == text:
            return "is missing"
        is_current = _code(text) == _code(self._source())
        return "" if is_current else "is from another version, or was edited"

    def _source(self) -> str:
        return (_SOURCES / self.source).read_text(encoding="utf-8")


@dataclass(frozen=True)
class PluginSwitch:
    path: Path
    keys: tuple[str, ...]
    label: ClassVar[str] = "plugin list"

    def add(self, text: str) -> str:
        return text if self._lists_us(text, self.keys) else yaml_edit.add(text, self.keys, [NAME])

    def remove(self, text: str) -> str:
        return yaml_edit.remove(text, self.keys, NAME) if self._lists_us(text, self.keys) else text

    def commands(self, text: str) -> list[list[str]]:
        return []

    def fault(self, text: str) -> str:
        if self._lists_us(text, (*self.keys[:-1], "disabled")):
            return f"has {NAME} turned off"
        return "" if self._lists_us(text, self.keys) else f"lacks {NAME}"

    def _lists_us(self, text: str, keys: tuple[str, ...]) -> bool:
        names = yaml_edit.value_at(text, keys)
        return isinstance(names, list) and NAME in names


def _code(text: str) -> list[str]:
    return [line for line in text.splitlines() if not line.startswith(_LAUNCHER)]
