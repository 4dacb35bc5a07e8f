"""Whether a command failed, whose fault that is, and what its message was."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from misakanet.failures.commands import Command, parse_command, program_name
from misakanet.failures.excerpt import commands, output_lines, ranked_lines
from misakanet.failures.lines import LINE_CHARS
from misakanet.failures.signs import is_aside, is_complaint, is_sure, score, speaker_of
from misakanet.failures.tools import SHELLS, failing_tools
from misakanet.model.text import one_line

NO_ERROR, OWN_WORK, ENVIRONMENT = "no error", "own work", "environment"
WRONG_PATH = "a path in the command is wrong"

_NEAR_BEST = 0.4
"""A line with less than this share of the best score is no part of the message."""
_LINES_AT_EACH_END = 60
# For these, exit code 1 is the answer "no".
_ASKERS = frozenset(("grep", "egrep", "fgrep", "rg", "ag", "diff", "cmp", "test", "[", "which")) | {
    "pgrep",
    "lsof",
    "type",
}
_REFUSED = (
    r"(?i)user (?:doesn't|does not) want to"
    r"|(?:rejected|denied|interrupted|aborted) by (?:the )?user"
    r"|permission to use \w+ .{0,200}denied|tool use was rejected|^KeyboardInterrupt"
)
_TESTS_PASSED = (
    r"^=* ?\d+ passed|^ok \S+ (?:[\d.]+s|\(cached\))|^PASS$|^OK(?: \(.*\))?$|^test result: ok"
    r"|^Tests:? .*\d+ passed|^\d+ pass(?:ing)?\b|^(?:INFO: )?BUILD SUCCESS"
    r"|^\d+ examples, 0 failures"
    r"|^100% tests passed|^[ℹ#] fail 0$|^Result: PASS|^Passed! |^All tests? (?:passed|successful)"
    r"|\b0 failures, 0 errors|Failures: 0, Errors: 0"
)
_TESTS_FAILED = (
    r"^(?:--- )?FAIL(?!URE: Build|.*\[setup failed)|^\d+ tests completed, "
    r"|^\(fail\)|^not ok |^test result: FAILED|^\d+ examples, [1-9]|^[ℹ#] fail [1-9]"
    r"|^Result: FAIL|^\d+% tests passed, [1-9]|Tests run: \d+, Failures: [1-9]"
    r"|^(?:=+ |Tests:? )?(?:\d+ \w+, )*[1-9]\d* (?:fail(?:ed|ing)?|errors? in)\b"
)
_CHECKS_FAILED = (
    r"^\d+ issues?:|^\d+ problems? \(|^Found \d+ (?:errors?|warnings?)|^Checked \d+ files"
    r"|[Ww]ould reformat|^Code style issues|^Automatic merge failed"
)
_OWN_MISTAKE = (
    r"AssertionError|\bassert |(?i:assertion).{0,30}failed|\bexpect\(|^CONFLICT \(|could not apply"
    r"|^\S+\.\w{1,5}(?::\d+(?::\d+)?|\(\d+,\d+\))(?::| -) |^error\[E\d+\]|\berror TS\d+"
    r"|^(?:Syntax|Indentation|Name|Type|Key|Index|Attribute|Value|Reference|Range|ZeroDivision)Error\b"
    r"|^panic: runtime error|pathspec .* did not match|nothing (?:added )?to commit"
)
# These come from outside the code, even when a test or a compiler reports them.
_OUTSIDE = (
    r"(?i)no module named|cannot find (?:module|package)|command not found"
    r"|executable (?:file not found|doesn't exist)"
    r"|permission denied|not permitted|connection refused|no space left|read-only file"
    r"|out of memory"
    r"|certificate|address already in use|could not resolve|\.h(?:pp)?: no such file|shared librar"
    r"|no required module|missing go\.sum|(?-i:\bE(?:ACCES|PERM|CONN\w+|ADDRINUSE|MFILE|NOSPC)\b)"
    r"|not supported in|requires? (?:go|python|node)|too many open files|is locked"
    r"|unmappable character|不可映射字符|export.* module '[^']*/(?:dist|build|node_modules)/"
)
_NO_SUCH_PATH = r"(?i)no such file|cannot access|(?:directory|file) not found|没有那个文件"


class Failure(NamedTuple):
    kind: str
    """`NO_ERROR`, `OWN_WORK` (a test, lint, a merge, a mistyped path) or `ENVIRONMENT`."""
    reason: str
    command: Command
    message: tuple[str, ...] = ()
    """The lines that say what went wrong, best first."""
    tools: frozenset[str] = frozenset()
    lines: tuple[str, ...] = ()
    """The rest of what was printed with it, without stack frames."""

    @property
    def is_error(self) -> bool:
        return self.kind != NO_ERROR

    def as_log(self) -> str:
        """The command, and the lines that a search by words should see."""
        ran = " && ".join(" ".join(step) for step in self.command.steps)[:LINE_CHARS]
        lines = [*self.lines[-8:], *reversed(self.message)]
        return "\n".join([f"$ {one_line(ran) or ':'}", *lines])

    def to_json(self) -> dict[str, Any]:
        found = {"message": list(self.message), "tools": sorted(self.tools)}
        return {"kind": self.kind, "reason": self.reason} | found

    def explain(self) -> list[str]:
        said = [f"{self.kind}: {self.reason}", *(f"message: {line}" for line in self.message)]
        return [*said, f"tools: {', '.join(sorted(self.tools))}"] if self.tools else said


def diagnose(command: Command, output: str, failed: bool | None) -> Failure:
    """`failed` is what the exit code says, or None if that is not known."""
    if failed is False and not command.hides_status:
        return Failure(NO_ERROR, "the command succeeded", command)
    lines = output_lines(output)
    if not lines:
        return Failure(NO_ERROR, "nothing was printed", command)
    if _any(_REFUSED, lines[:2] + lines[-1:]):
        return Failure(NO_ERROR, "the user stopped it", command)
    own, doubt = _own_lines(command, lines, bool(failed))
    if not own:
        return Failure(NO_ERROR, doubt, command)
    return _described(command, own, lines)


def diagnose_paste(text: str, command_line: str = "") -> Failure:
    """For output that somebody offers as an error. Commands may stand behind prompts in it."""
    command = parse_command(command_line or "\n".join(commands(text)[:5]))
    lines = output_lines(text)
    if not lines:
        return Failure(NO_ERROR, "nothing was printed", command)
    return _described(command, lines, lines)


def _own_lines(command: Command, lines: list[str], failed: bool) -> tuple[list[str], str]:
    """The lines among which the error is. If there are none, the reason."""
    ends = lines[:_LINES_AT_EACH_END] + lines[_LINES_AT_EACH_END:][-_LINES_AT_EACH_END:]
    reported = [line for line in ends if _is_reported(line, command)]
    only_reads = bool(command.programs) and not command.workers
    if _is_usage_error(lines):
        return lines, ""
    if only_reads and (reported or not failed):
        return reported, "the command only prints text from elsewhere"
    if failed:
        is_answer = command.programs[-1:] and command.programs[-1] in _ASKERS
        if not is_answer:
            return lines, ""
        if only_reads:
            return [], f"{command.programs[-1]} found nothing"
    if _any(_TESTS_FAILED, ends) or _any(_CHECKS_FAILED, ends):
        return lines, ""
    if _any(_TESTS_PASSED, ends):
        return reported, "the tests passed"
    if len(command.workers) < len(command.steps) and not _any("^Traceback", ends):
        # A reader's text is mixed in, and its last lines are likelier to be a worker's.
        return reported or [
            line for line in lines[-3:] if is_sure(line)
        ], "no step reports an error"
    if any(map(is_complaint, ends)) or any(map(_shows_failure, lines[-3:])):
        return lines, ""
    return reported, "no line reports an error"


def _is_usage_error(lines: Sequence[str]) -> bool:
    """A complaint and a usage line, in any name: an alias or a proxy may have run the command."""
    return is_sure(lines[0]) and any(line.lower().startswith("usage: ") for line in lines[1:4])


def _is_reported(line: str, command: Command) -> bool:
    """Whether the shell, or a program of this command, complains here in its own name."""
    if "git" in command.programs and line.startswith(("fatal: ", "error: ")):
        return True
    if "gh" in command.programs and line.startswith(("unknown ", "accepts ", "GraphQL", "HTTP 4")):
        return True
    speaker = program_name(speaker_of(line))
    return (speaker in SHELLS or speaker in command.programs) and is_complaint(line)


def _shows_failure(line: str) -> bool:
    return score(line) >= 1.5 and not is_aside(line)


def _described(command: Command, own: Sequence[str], lines: Sequence[str]) -> Failure:
    ranked = ranked_lines(own)
    message = tuple(line for worth, line in ranked if worth >= _NEAR_BEST * ranked[0][0])
    kind, reason = _blame(command, message[0], lines)
    if kind == OWN_WORK and _any(_TESTS_FAILED, lines):
        # Tests print errors on purpose, so only the plainest line stands for the run.
        message = message[:1]
    ends = [*own[:_LINES_AT_EACH_END], *own[_LINES_AT_EACH_END:][-_LINES_AT_EACH_END:]]
    rest = tuple(dict.fromkeys(line for line in ends if line not in message and score(line) >= 0))
    return Failure(kind, reason, command, message, failing_tools(command, message, ends), rest)


def _blame(command: Command, line: str, lines: Sequence[str]) -> tuple[str, str]:
    if re.search(_OUTSIDE, line):
        return ENVIRONMENT, "the cause is outside the code"
    if re.search(_OWN_MISTAKE, line) and "***" not in line:
        return OWN_WORK, "a mistake in the code, or a conflict in it"
    if re.search(_NO_SUCH_PATH, line) and _names_an_operand(line, command):
        return OWN_WORK, WRONG_PATH
    if _any(_TESTS_FAILED, lines) or _any(_CHECKS_FAILED, lines):
        return OWN_WORK, "a test or a check failed"
    return ENVIRONMENT, "a tool reports an error"


def _names_an_operand(line: str, command: Command) -> bool:
    paths = (word.strip("./") for word in command.arguments if not word.startswith("-"))
    return any(len(path) > 1 and path in line.partition(" ")[2] for path in paths)


def _any(pattern: str, lines: Sequence[str]) -> bool:
    return any(map(re.compile(pattern).search, lines))
