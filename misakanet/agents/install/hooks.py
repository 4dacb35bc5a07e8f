"""Our entries in a host's hook file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from misakanet.agents.install import json_edit
from misakanet.agents.install.json_edit import KeyPath
from misakanet.agents.install.launcher import split_line, starts_misaka
from misakanet.errors import InvalidInput
from misakanet.model.host_json import json_object


@dataclass(frozen=True)
class Hooks:
    path: Path
    command: str
    matchers: Mapping[str, str]
    flat: bool
    fields: Mapping[str, Any]
    allows_comments: bool
    label: ClassVar[str] = "hooks"

    def add(self, text: str) -> str:
        data = json_edit.parse(text, self.allows_comments)
        if self.flat and "version" not in data:
            text = json_edit.put(text, ("version",), 1)
        for event, matcher in self.matchers.items():
            ours = [(path, line) for path, line in _ours(text) if path[1] == event]
            for path, line in ours:
                if line != self.command:
                    text = json_edit.put(text, (*path, "command"), self.command)
            for path, wider in _too_narrow(text, event, matcher):
                text = json_edit.put(text, (*path, "matcher"), wider)
            if not ours:
                groups = _events(text).get(event, [])
                if not isinstance(groups, list):
                    raise InvalidInput(f"its `hooks.{event}` is not a list")
                text = json_edit.put(text, ("hooks", event, len(groups)), self._group(matcher))
        return text

    def remove(self, text: str) -> str:
        original = text
        json_edit.parse(text, self.allows_comments)
        while found := next(_ours(text), None):
            path = found[0]
            group = _events(text)[str(path[1])][path[2]]
            shares_group = len(path) > 3 and len(group["hooks"]) > 1
            text = json_edit.remove(text, path if shares_group else path[:3])
        emptied = text != original and self.flat and json_edit.parse(text) == {"version": 1}
        return "" if emptied else text

    def commands(self, text: str) -> list[list[str]]:
        return [split_line(line) for _, line in _ours(text)]

    def fault(self, text: str) -> str:
        data = json_edit.parse(text, self.allows_comments)
        present = {path[1] for path, _ in _ours(text)}
        if absent := [event for event in self.matchers if event not in present]:
            return f"lack {', '.join(absent)}"
        if any(_too_narrow(text, event, matcher) for event, matcher in self.matchers.items()):
            return "do not see edits to files"
        if json_object(data.get("hooksConfig")).get("enabled") is False:
            return "are turned off by `hooksConfig.enabled`"
        disabled = data.get("disableAllHooks") is True
        return "are turned off by `disableAllHooks`" if disabled else ""

    def _group(self, matcher: str) -> dict[str, Any]:
        scope = {"matcher": matcher} if matcher else {}
        handler = {"command": self.command, **self.fields}
        return handler | scope if self.flat else scope | {"hooks": [{"type": "command"} | handler]}


def _events(text: str) -> dict[str, Any]:
    events = json_edit.parse(text, allows_comments=True).get("hooks", {})
    if not isinstance(events, dict):
        raise InvalidInput("its `hooks` does not map events to lists")
    return events


def _too_narrow(text: str, event: str, matcher: str) -> list[tuple[KeyPath, str]]:
    """Our own groups that an earlier release wrote for fewer tools, each with its new matcher."""
    wanted = matcher.split("|")
    found = []
    for path, _ in _ours(text):
        group = _events(text)[str(path[1])][path[2]]
        is_ours_alone = len(path) == 3 or len(group["hooks"]) == 1
        tools = set(str(group.get("matcher")).split("|"))
        if path[1] == event and is_ours_alone and tools < set(wanted):
            found.append((path[:3], matcher))
    return found


def _ours(text: str) -> Iterator[tuple[KeyPath, str]]:
    """The place and the command line of each handler that runs `misaka hook`."""
    for event, groups in _events(text).items():
        for place, group in enumerate(groups if isinstance(groups, list) else []):
            path: KeyPath = ("hooks", event, place)
            handlers = [(path, group)]
            if isinstance(group, dict) and isinstance(group.get("hooks"), list):
                handlers = [((*path, "hooks", n), item) for n, item in enumerate(group["hooks"])]
            for where, handler in handlers:
                line = handler.get("command") if isinstance(handler, dict) else None
                if isinstance(line, str) and starts_misaka(split_line(line), "hook"):
                    yield where, line
