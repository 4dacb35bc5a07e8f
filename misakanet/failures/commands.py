"""Read a shell command well enough to know it again, and to tell whether it failed."""

import re
from typing import NamedTuple

from misakanet.model.text import digest

_LONGEST = 4000
_TOKEN = re.compile(
    r"""\d?[<>]&\d|&>>?|\d?[<>]+|&&|\|[|&]?|[;&\n]|(?:"[^"]*"|'[^']*'|[^\s;&|<>()])+"""
)
_REDIRECTION = re.compile(r"&>>?|\d?[<>]+")
_SKIPPED_WORD = re.compile(r"-.*|\d?[<>]&\d|[\d.]+[smh]?|\w+=(?!=).*", re.DOTALL)
_WRAPPERS = frozenset(("sudo", "env", "time", "timeout", "nice", "nohup", "exec", "command"))
_SETUP = frozenset(
    ("cd", "pushd", "popd", "export", "unset", "set", "source", ".", "echo", "printf", "sleep")
) | {"true", ":", "exit"}
# These print other text, so an error in their output is not their own.
_READERS = re.compile(
    r"(?:cat|bat|head|tail|less|more|[ef]?grep|rg|ag|sed|awk|jq|diff|nl|find|ls|journalctl|dmesg"
    r"|get-content|select-string|git (?:\S+ )?(?:log|show|diff|grep|blame)|gh \S+ view"
    r"|(?:docker|kubectl|podman) (?:\S+ )?logs)(?: |$)"
)
# Left uncompiled, as most hook calls never need it.
_FAILURE_LINES = (
    r"Traceback \(most recent call last\):|Exception in thread |panic: |thread '.{0,80}panicked at",
    r"npm (?:ERR!|error) |make(?:\[\d+\])?: \*\*\*|curl: \(\d+\)|Error response from |CONFLICT \(",
    r"(?:fatal|error|ERROR|Error|FATAL|E)(?: ?\[\w+\])?: |\[ERROR\] |Segmentation fault",
    r"(?:E +)?[\w.$]{1,100}(?:Error|Exception)(?: \[\w+\])?: ",
    r"FAILED |(?:--- )?FAIL\b|BUILD FAIL",
    r"\S{1,200}: (?:fatal )?error(?: \w+)?: |\S{1,200}\.go:\d+:\d+: ",
    r"(?!(?i:warn))\S{1,200}: .{0,200}(?:not found|Permission denied|No such file or directory)",
    r".{0,200}(?:错误[:：]|失败[:：] ?[^\d ]|未找到命令|权限不够|没有那个文件|不是内部或外部命令)",
)


class Command(NamedTuple):
    steps: tuple[tuple[str, ...], ...]
    """Each program that does real work, with its operands. Flags and filters are left out."""
    hides_status: bool
    """Whether the exit code may be that of a later step, as in `make | tail`."""
    asks_help: bool

    @property
    def program(self) -> str:
        return self.steps[-1][0] if self.steps else ""

    @property
    def is_ours(self) -> bool:
        return any(step[0] == "misaka" for step in self.steps)

    def fingerprint(self) -> list[list[str]]:
        """The steps as hashes, which can be stored: an operand may be a secret."""
        return [[digest(word, length=8) for word in step] for step in self.steps]

    def repeats(self, fingerprint: list[list[str]]) -> bool:
        """Whether this does all that an earlier command did. A fix often adds flags or steps."""
        own = self.fingerprint()
        return bool(fingerprint) and all(
            any(step[0] == earlier[0] and set(earlier) <= set(step) for step in own)
            for earlier in fingerprint
        )


def parse_command(line: str) -> Command:
    tokens = _TOKEN.findall(line[:_LONGEST].replace("\\\n", " ").strip())
    pipelines: list[list[list[str]]] = [[[]]]
    for before, token in zip(["", *tokens], tokens, strict=False):
        if token in ("|", "|&"):
            pipelines[-1].append([])
        elif token in ("&&", "||", ";", "&", "\n"):
            pipelines.append([[]])
        elif not _REDIRECTION.fullmatch(token) and not _REDIRECTION.fullmatch(before):
            pipelines[-1][-1].append(token.strip("\"'"))
    steps = []
    for pipeline in pipelines:
        stages = [step for words in pipeline if (step := _step(words))]
        workers = [step for step in stages if not _reads(step)]
        steps += (workers or stages)[:1]
    return Command(
        steps=tuple(steps),
        hides_status=any(token in ("|", "|&", "||", ";") for token in tokens),
        asks_help=any(token in ("--help", "--version", "--dry-run") for token in tokens),
    )


def looks_failed(command: Command, output: str) -> bool:
    """Whether the output ends in an error. For when the exit code is unknown or hidden."""
    if not command.steps or any(map(_reads, command.steps)):
        return False
    failure = re.compile("|".join(_FAILURE_LINES))
    return any(map(failure.match, output[-6000:].splitlines()[-40:]))


def program_name(path: str) -> str:
    """The same for a program on any system, wherever it is installed."""
    return re.split(r"[\\/]", path)[-1].lower().removesuffix(".exe")


def _step(words: list[str]) -> tuple[str, ...]:
    words = [word for word in words if word and not _SKIPPED_WORD.fullmatch(word)]
    while words and words[0] in _WRAPPERS:
        del words[0]
    if not words or words[0] in _SETUP:
        return ()
    # `.venv/bin/python3.12` is still `python`: changing the interpreter is a common fix.
    return (re.sub(r"^(python|pip)[\d.]+$", r"\1", program_name(words[0])), *words[1:])


def _reads(step: tuple[str, ...]) -> bool:
    return bool(_READERS.match(" ".join(step)))
