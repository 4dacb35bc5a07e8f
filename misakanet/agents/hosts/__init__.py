"""The agent hosts. To add one, write a file that defines its `HOST`, and list its name here."""

import sys
from typing import TYPE_CHECKING

from misakanet.agents.hosts.host import Host

NAMES = ("claude", "codex", "cursor", "opencode", "copilot", "gemini", "qwen", "hermes")


def host_named(name: str) -> Host:
    """Loads only this one, as a hook needs no other."""
    __import__(module := f"{__name__}.{name}")
    host: Host = sys.modules[module].HOST
    return host


if TYPE_CHECKING:
    HOSTS: dict[str, Host]
else:

    def __getattr__(name):
        if name != "HOSTS":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, {each: host_named(each) for each in NAMES})
