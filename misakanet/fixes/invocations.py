"""The programs that a command line starts, word for word, and what each is for."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from misakanet.failures.commands import (
    DEEPEST,
    only_prints,
    program_name,
    script_of,
    unwrapped,
    walk,
)
from misakanet.model.patterns import lazy_pattern
from misakanet.model.text import digest, one_line

if TYPE_CHECKING:
    from tree_sitter import Node

_MOST_INVOCATIONS = 30
_MOST_WORDS = 60
_WORD_CHARS = 200
# Each later call is compared with every open failure, which asks the same questions again.
_remembered = lru_cache(maxsize=500)
_PLAIN = lazy_pattern(r"[a-z][a-z:_-]*")


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SHELL_STATE = _names("cd pushd export unset source . ulimit umask")
_IDLE = _names("echo printf sleep true false : exit read wait test [ break continue set popd")
_LOOKERS = _IDLE | _names(
    "pwd whoami id uname date printenv env ps pgrep lsof ss netstat df du stat file od xxd hexdump"
    " readlink realpath basename dirname whereis where man ping dig nslookup cmp hostname free"
    " md5 md5sum shasum sha256sum"
)
_LOOKING_VERBS = _names(
    "status list ls show view version help info log logs diff doctor inspect ps get describe search"
    " doc docs tasks env which where why outdated freeze rev-parse checks whoami capture"
    " capture-pane"
)
_NOT_FOR_REAL = _names("--help --version --dry-run --collect-only --listTests --list --no-run")
_CHECKING_VERBS = lazy_pattern(r"test|lint|check|fmt|format|vet|spec|mypy|ruff|tsc|clippy|jest")
_FILE_AND_PROCESS_TOOLS = _names(
    "rm rmdir mkdir chmod chown ln cp mv touch kill pkill killall fuser dos2unix ssh-add kinit"
    " xattr createdb virtualenv ldconfig"
)
_SET_UP_VERBS = (
    r"(?:^|[:_-])(?:(?:re|un)?install|tidy|vendor|(?:re)?build|generate|migrate|trust|allow|login"
    r"|(?:re)?start|up|clean|prune|purge|setup|bootstrap|unlock|activate|venv|deps|submodule|lfs)"
    r"(?:$|[:._-])"
)
# Any tool may have these, so they set something up only in a tool that manages the environment.
_MANAGING_VERBS = _names(
    "i ci add get sync download refresh init down stop rm kill pull fetch rebase stash clear update"
    " upgrade use switch enable set set-url config lock approve-builds reshim remove default"
)
_MANAGERS = _names(
    "npm pnpm yarn bun pip uv poetry pipenv conda go cargo rustup gem bundle composer brew apt"
    " apt-get dnf yum apk nvm fnm mise asdf pyenv rbenv corepack docker docker-compose podman"
    " systemctl service terraform helm dotnet mix flutter pod"
)


class Invocation(NamedTuple):
    prefix: tuple[str, ...]
    """Variables and wrappers, as in `CI=1 sudo`."""
    words: tuple[str, ...]
    """The program and its arguments, with their quotes."""
    target: str = ""
    """The file that its output is written to."""
    hides_errors: bool = False
    is_filter: bool = False
    """Whether it reads from a pipe."""

    @property
    @_remembered
    def program(self) -> str:
        return program_name(unquoted(self.words[0]))

    @property
    @_remembered
    def operands(self) -> tuple[str, ...]:
        return tuple(unquoted(word) for word in self.words[1:] if not word.startswith("-"))

    @property
    @_remembered
    def verbs(self) -> tuple[str, ...]:
        """The subcommand, such as `pr diff`. The second word may be a name."""
        if only_prints((self.program,)):
            return ()
        words = self.words[1:]
        at = next((at for at, word in enumerate(words) if _PLAIN.fullmatch(word)), len(words))
        return tuple(word for word in words[at : at + 2] if _PLAIN.fullmatch(word))

    @property
    def is_idle(self) -> bool:
        return self.program in _IDLE and not self.target

    @property
    def changes_shell(self) -> bool:
        return self.words[0] in _SHELL_STATE

    @property
    @_remembered
    def asks_help(self) -> bool:
        """Whether it only says what it is, or what it would do."""
        return any(word.partition("=")[0] in _NOT_FOR_REAL for word in self.words)

    @property
    @_remembered
    def written(self) -> str:
        """The file that it edits, if it is one of the ways in which an agent writes text."""
        if self.program in ("sed", "perl") and any(re.match(r"-\w*i", w) for w in self.words):
            return "".join(self.operands[-1:])
        if self.program == "tee":
            return "".join(self.operands[-1:])
        return self.target if self.program in ("cat", "echo", "printf") else ""

    @property
    @_remembered
    def only_looks(self) -> bool:
        """Whether it changes nothing, and builds or tests nothing."""
        if (
            self.written
            or not {"-X", "--method"}.isdisjoint(self.words)
            or self.words[1:3] == ("env", "-w")
        ):
            return False
        if self.program in _LOOKERS or only_prints((self.program, *self.operands)):
            return True
        if self.asks_help or self.words[1:] in (("-v",), ("-V",), ("-h",)):
            return True
        if self.verbs[:1] in (("config",), ("remote",)):
            return len(self.operands) < 3 or self.verbs[-1].startswith("get")
        looks = any(verb in _LOOKING_VERBS or verb.startswith("list-") for verb in self.verbs)
        return looks and self.words[:2] != ("go", "get")

    @property
    def only_checks(self) -> bool:
        return bool(_CHECKING_VERBS.search(" ".join((self.program, *self.verbs))))

    @property
    @_remembered
    def prepares(self) -> bool:
        """Whether it is a well-known way to set something up."""
        if self.changes_shell or self.program in _FILE_AND_PROCESS_TOOLS:
            return True
        # In `python -m pip install`, the verb comes third.
        words = (self.program, *self.verbs, *self.operands[1:3] * (self.program == "python"))
        is_set_up = any(re.search(_SET_UP_VERBS, word) for word in words) and not self.only_looks
        return is_set_up or (self.program in _MANAGERS and self.manages)

    @property
    def manages(self) -> bool:
        """Whether it changes the state of its own tool, as `git pull` does."""
        if self.only_looks or self.words[:2] == ("git", "add"):
            return False
        return not _MANAGING_VERBS.isdisjoint(self.verbs) or self.verbs == ("env",)


def unquoted(word: str) -> str:
    return word.strip("\"'")


def is_flag(word: str) -> bool:
    return bool(re.fullmatch(r"--?(?:[A-Za-z][\w.:-]*(?:=.*)?)?", word, re.DOTALL))


def invocations_of(line: str, depth: int = 0) -> tuple[Invocation, ...]:
    """In reading order. What runs inside `$(...)` stays part of its word."""
    found: list[Invocation] = []
    pipelines: set[int] = set()
    end = 0
    for node, pipeline in walk(line):
        is_command = node.type in ("command", "declaration_command", "unset_command")
        if not is_command or node.start_byte < end or len(found) >= _MOST_INVOCATIONS:
            continue
        end = node.end_byte
        whole = [
            text
            for child in node.children
            if "redirect" not in child.type and (text := _text(child))
        ]
        variables = sum(c.type == "variable_assignment" for c in node.children) * (
            node.type == "command"
        )
        _, words = unwrapped(whole[variables:])
        script = script_of([unquoted(word) for word in words]) if depth < DEEPEST else ""
        if script:
            found += invocations_of(script, depth + 1)
        elif words:
            prefix = whole[: len(whole) - len(words)] if words[0] in whole else []
            target, hides_errors = _redirects(node)
            found.append(
                Invocation(_cut(prefix), _cut(words), target, hides_errors, pipeline in pipelines)
            )
        pipelines.add(pipeline)
    return tuple(found)


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace").strip()


def _cut(words: list[str]) -> tuple[str, ...]:
    """A long word keeps a hash of its end, so that two of them still differ."""
    return tuple(
        word
        if len(word) <= _WORD_CHARS
        else f"{one_line(word, _WORD_CHARS)}{digest(word, length=4)}"
        for word in words[:_MOST_WORDS]
    )


def _redirects(command: "Node") -> tuple[str, bool]:
    node = command
    # The parser hangs the redirect of `a && b > f` on the whole list.
    while node.parent and node.parent.type in ("list", "pipeline") and not node.next_sibling:
        node = node.parent
    statement = node.parent if node.parent and node.parent.type == "redirected_statement" else node
    heads = (
        _text(each).partition("\n")[0] for each in statement.children if "redirect" in each.type
    )
    text = " ".join(heads)[:_WORD_CHARS]
    target = re.search(r"(?<![2&>])>>? ?(?!/dev/)([^\s&>]+)", text)
    hides_errors = bool(re.search(r"[2&]> ?/dev/null|/dev/null 2>&1", text))
    return unquoted(target[1]) if target else "", hides_errors
