"""Which tool failed. The output shows that as often as the command: a script may fail in pip."""

import re
from collections.abc import Iterable

from misakanet.failures.commands import Command, program_name
from misakanet.failures.signs import speaker_of
from misakanet.model.patterns import lazy_pattern

SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "fish", "(eval)", "pwsh", "powershell"))
HOSTS = SHELLS | {"python", "node", "java", "ruby", "perl", "php", "deno", "env", "shell"}
"""These run any code, so that two errors come from one of them says little."""

# What these start is the tool, as in `uv run pytest` and `python -m pip`.
_LAUNCHERS = lazy_pattern(
    r"(?:npx|bunx|uvx|python|(?:uv|poetry|pipenv|pdm|conda|pipx) run|(?:bundle|pnpm|npm|mise) exec)"
    r" ([a-z][\w-]*)(?: |$)"
)
_LABELS = frozenset(
    ("error", "fatal", "warning", "hint", "note", "help", "panic", "abort", "remote", "usage", "e")
) | {"info", "debug", "warn", "critical", "code", "reason", "message", "status", "detail"}
_TRACES = {
    "python": r'^File ".*\.py"|^Traceback \(',
    "node": r"^at .*\.[cm]?[jt]s:\d|^Node\.js v",
    "java": r"^at .*\.java:\d|\bjava\.\w+\.",
    "go": r"^goroutine \d|\.go:\d",
    "rust": r"\.rs:\d",
    "npm": r"^npm (?:ERR!|error)",
    "make": r": \*\*\* ",
    "cmake": r"^CMake Error",
    "docker": r"^Error response from daemon",
    "pytest": r"short test summary|during collection",
}
_LIBRARY = lazy_pattern(
    r"(?:-packages|node_modules)[/\\](?:@[\w-]+[/\\])?([a-zA-Z][\w-]+)"
    r"|^([a-z]\w+)\.[\w.]*[A-Z]\w+: "
)
_FAMILIES = ("apt-", "docker-", "git-", "redis-", "ansible-", "ssh-", "nix-")
# The other names that a lesson may call a tool by.
_NAMES = {
    "cargo": "rust",
    "rustc": "rust",
    "psql": "postgres postgresql",
    "sqlite3": "sqlite",
    "kubectl": "kubernetes k8s",
    "javac": "java jdk",
    "mvn": "maven java",
    "gradlew": "gradle java",
    "gh": "github",
    "go": "golang",
    "tsc": "typescript",
    "ld": "linker gcc",
    "cc": "gcc",
    "make": "makefile",
    "brew": "homebrew",
    "systemctl": "systemd",
    "scp": "ssh",
}


def failing_tools(command: Command, message: Iterable[str], lines: Iterable[str]) -> frozenset[str]:
    """The names of what ran and of what complained. `lines` is the whole clean output."""
    steps = command.workers or command.steps
    found = {step[0] for step in steps} or set(command.programs)
    found |= {each[1] for step in steps if (each := _LAUNCHERS.match(" ".join(step[:3])))}
    speakers = (program_name(speaker_of(line)) for line in message)
    found |= {name for name in speakers if name and "." not in name} - _LABELS
    text = "\n".join(lines)
    found |= {name for name, trace in _TRACES.items() if re.search(trace, text, re.MULTILINE)}
    for line in text.split("\n"):
        found |= {(a or b).lower() for a, b in _LIBRARY.findall(line)}
    found |= {name.partition("-")[0] for name in found if name.startswith(_FAMILIES)}
    if not found.isdisjoint(SHELLS):
        found = found - {"(eval)"} | {"shell"}
    return frozenset(found | {other for name in found for other in _NAMES.get(name, "").split()})
