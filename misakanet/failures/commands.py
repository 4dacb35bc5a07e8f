"""What a shell command runs: enough to tell whose output is whose."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from misakanet.model.patterns import lazy_pattern
from misakanet.model.text import encodable

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

# The parser's time grows with the square of the length on some broken input.
_LONGEST = 4000
DEEPEST = 3

# Each program that runs another, with its flags that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "timeout": "-s -k --signal --kill-after",
    "xargs": "-I -n -P -L -d -a -E -s",
    "nice": "-n",
    "stdbuf": "-i -o -e",
    "time": "-f -o",
    "exec": "-a",
    "nohup": "",
    "command": "",
}
_SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh"))
_SETUP = frozenset(
    ("cd", "pushd", "popd", "export", "unset", "set", "source", ".", "echo", "printf", "sleep")
) | {"true", "false", ":", "exit", "read", "wait", "test", "[", "break", "continue", "pwd"}
_SKIPPED_WORD = lazy_pattern(r"-.*|[\d.]+[smh]?|\w+=(?!=).*", re.DOTALL)
# These print other text, so an error in their output need not be their own.
_READERS = lazy_pattern(
    r"(?:cat|bat|head|tail|less|more|[efz]?grep|rg|ag|sed|awk|jq|yq|diff|nl|find|fd|ls|tree|tee"
    r"|sort|uniq|cut|tr|wc|column|strings|zcat|which|type|journalctl|dmesg|get-content|select-string"
    r"|git (?:\S+ )?(?:log|show|diff|grep|blame|status|branch|ls-tree|ls-files|cat-file|reflog)"
    r"|gh (?:\S+ )?(?:view|diff|list|checks|api)|(?:docker|kubectl|podman) (?:\S+ )?logs)(?: |$)"
)


class Command(NamedTuple):
    steps: tuple[tuple[str, ...], ...]
    """Each program that does real work, with its operands. Flags and filters are left out."""
    hides_status: bool
    """Whether the exit code may be that of a later step, as in `make | tail`."""
    programs: tuple[str, ...] = ()
    """All that it starts, also wrappers, filters and `cd`."""
    arguments: tuple[str, ...] = ()

    @property
    def program(self) -> str:
        return self.steps[-1][0] if self.steps else ""

    @property
    def workers(self) -> tuple[tuple[str, ...], ...]:
        """The steps whose output is their own."""
        return tuple(step for step in self.steps if not only_prints(step))

    @property
    def is_ours(self) -> bool:
        return any(step[0] == "misaka" for step in self.steps)


def parse_command(line: str) -> Command:
    return _parse(line, 0) if line.strip() else Command((), False)


@lru_cache(maxsize=1000)
def program_name(path: str) -> str:
    """The same for a program on any system, wherever it is installed."""
    name = re.split(r"[\\/]", path)[-1].lower().removesuffix(".exe")
    # `.venv/bin/python3.12` is still `python`: changing the interpreter is a common fix.
    return re.sub(r"^(python|pip)[\d.]+$", r"\1", name)


def _parse(line: str, depth: int) -> Command:
    pipelines: dict[int, list[tuple[str, ...]]] = {}
    programs: list[str] = []
    arguments: list[str] = []
    hides_status = False
    for node, pipeline in walk(line):
        hides_status = hides_status or _hides_status(node)
        if node.type != "command" or not (words := _words(node)):
            continue
        wrappers, words = unwrapped(words)
        programs += [*wrappers, *map(program_name, words[:1])]
        inner = (
            _parse(script, depth + 1) if depth < DEEPEST and (script := script_of(words)) else None
        )
        if inner and inner.steps:
            pipelines |= {-len(pipelines) - at - 1: [step] for at, step in enumerate(inner.steps)}
            programs += inner.programs
            arguments += inner.arguments
            hides_status = hides_status or inner.hides_status
        else:
            arguments += words[1:]
            pipelines.setdefault(pipeline, []).extend(filter(None, [_step(words)]))
    steps = [
        next((step for step in stages if not only_prints(step)), stages[0])
        for stages in pipelines.values()
        if stages
    ]
    return Command(tuple(steps), hides_status, tuple(programs), tuple(arguments))


@cache
def _parser() -> "Parser":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


def walk(line: str) -> Iterator[tuple["Node", int]]:
    """Each syntax node in reading order, with an id that the stages of one pipeline share."""
    stack = [(_parser().parse(encodable(line[:_LONGEST]).strip().encode()).root_node, 0)]
    while stack:
        node, pipeline = stack.pop()
        yield node, pipeline or node.id
        if node.type == "pipeline":
            pipeline = pipeline or node.id
        elif node.type not in ("redirected_statement", "negated_command", "list"):
            pipeline = 0
        for place, child in enumerate(reversed(node.children)):
            # The parser reads `a && b 2>&1 | c` as a list that is piped, where only `b` is.
            stack.append((child, 0 if node.type == "list" and place else pipeline))


def _hides_status(node: "Node") -> bool:
    if node.type in ("program", "subshell", "compound_statement"):
        return sum(child.type != "comment" for child in node.named_children) > 1
    return node.type in ("|", "|&", "||", "&", "!", "$(", "`", "do_group", "if_statement")


def _words(command: "Node") -> list[str]:
    parts = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
    texts = ((part.text or b"").decode(errors="replace") for part in parts)
    return [word for text in texts if (word := text.strip().strip("\"'"))]


def unwrapped(words: list[str]) -> tuple[list[str], list[str]]:
    """The wrappers, and the command that they run. `command -v x` only looks for one."""
    wrappers: list[str] = []
    at = 0
    while at < len(words) and (name := program_name(words[at])) in _WRAPPERS:
        if name == "command" and words[at + 1 : at + 2] in (["-v"], ["-V"]):
            return wrappers, ["which", *words[at + 2 :]]
        wrappers.append(name)
        at += 1
        while at < len(words) and _SKIPPED_WORD.fullmatch(words[at]):
            at += 2 if words[at] in _WRAPPERS[name].split() else 1
    return wrappers, words[at:]


def script_of(words: list[str]) -> str:
    """What `bash -lc SCRIPT` runs."""
    if not words or program_name(words[0]) not in _SHELLS:
        return ""
    return next((script for flag, script in pairwise(words) if re.fullmatch(r"-[a-z]*c", flag)), "")


def _step(words: list[str]) -> tuple[str, ...]:
    if not words or words[0] in _SETUP:
        return ()
    return (program_name(words[0]), *(w for w in words[1:] if not _SKIPPED_WORD.fullmatch(w)))


def only_prints(step: tuple[str, ...]) -> bool:
    return bool(_READERS.match(" ".join(step[:4])))
