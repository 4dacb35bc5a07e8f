"""How strongly one clean line says that something failed, and what failed."""

import re
from functools import lru_cache

from misakanet.model.patterns import lazy_pattern


def _signs(text: str) -> list[str]:
    """Plain substrings: they need no compiling, and `find` crosses megabytes in milliseconds."""
    return text.split("|")


SEVERE = _signs(
    "error|exception|fatal|panic|denied|refused|segmentation fault|err!|conflict|traceback|"
    "错误|异常|失败|拒绝|报错|权限不够"
)
TROUBLE = _signs(
    "fail|cannot|can't|can not|could not|couldn't|unable to|not found|no such|invalid|timed out|"
    "timeout|unexpected|undefined|unknown|unrecogni|unsupported|missing|not permitted|not allowed|"
    "not supported|forbidden|unauthorized|rejected|exceeded|too many|too large|too long|"
    "out of memory|killed|no space|already|abort|bad |broken|corrupt|expired|mismatch|deadlock|"
    "crash|overflow|illegal|is not|are not|was not|does not|did not|doesn't|n't be|unreachable|"
    "reset by|locked|violat|blocked|insufficient|must |no match|no module|no rule|there is no|"
    "is a directory|not a |file exists|read-only|ambiguous|inconsistent|incompatible|multiple def|"
    "curl: (|needed|required|unbound|***|"
    "无法|不能|找不到|未找到|不存在|超时|没有|不是|无效|不足|不支持|崩溃|未知|非法|不允许"
)
_FRAMES = ('File "', "at ", "from /", "goroutine ", "-->", "|", "^", "~", "...", "raise ", "throw ")
# These say that something failed, and leave it to another line to say what.
_FILLER = _signs(
    "traceback (most recent|during handling of the above|the above exception was|"
    "a complete log of|for more information|for more details|exit code|exit status|"
    "exited with|previous error|rust_backtrace|error generated|errors generated|build fail|"
    "compilation terminated|*** [|re-run maven|--stacktrace|[help 1]|task failed|"
    "short test summary|not a problem with|during collection|error collecting|"
    "see above|stack trace|stack backtrace|while importing test module|at setup of|"
    "failed to push some refs|final link failed|configuring incomplete|subprocess-exited-with|"
    "is not recoverable|child returned status|detailed explanation|# command-line-arguments|"
    "[setup failed]|[build failed]"
)
_QUIET = ("INFO", "DEBUG", "TRACE", "NOTICE", "hint:", "note:", "help:", "= note", "= help")
_NAMED = (
    r"\w(?:Error|Exception)\b[^:]{0,24}: *\S|(?i:\b(?:error|fatal|panic)\b[^:]{0,12}: *\S)"
    r"|\bE(?!RROR)[A-Z]{4,}\b|Caused by|错误[:：]|^E: |^abort: "
)
_TALLY = (
    r"\b\d+ (?:errors?|failed|passed|failures?)(?:$|[,.;]| in | so )"
    r"|(?:fail(?:ed|ures)?|errors|失败)[:：=]? ?0\b"
)
_MARKED = r"\S: line \d+: |(?:HTTP\S*|[Ss]tatus\D{0,8}|->) ?[45]\d\d\b|\.\w+:\d+:\d+: \w"
_SOURCE = r"\d+ [|~+-](?: |$)|(?i:usage): |-{1,2}\w[\w-]*[, ]"
_SPEAKER = r"-?(\(eval\)|[a-z\d./\\~_][!-9;-Z\\^-~]{0,200}?|Makefile)(?:\[\d+\])?(?::\d+)*(?:: |：)"
# Only a failure prints a line that begins in one of these three ways. The last two are slow, so
# `is_sure` first looks for a text that they need.
_SURE = lazy_pattern(
    r"Exception in thread |thread '.{0,80}panicked at|Segmentation fault|Killed$|CMake Error"
    r"|(?:npm|yarn|pnpm|mise|gyp) (?:ERR!|(?i:error)) |ERR_PNPM|Error response from |CONFLICT \("
    r"|error [A-Z`]|! \[(?:remote )?rej|FAILED |FAIL\b|--- FAIL\b|BUILD FAIL|\(fail\) "
)
_SURE_WITH_COLON = lazy_pattern(
    r"(?i:fatal|error|panic|abort|fatal error|critical|E)(?: ?\[[\w-]+\]| [A-Z]*\d+[ ()\w]*)?: "
    r"|[\w.$]{1,100}(?:Error|Exception)(?: \[\w+\])?: |curl: \(\d+\)"
    r"|\S{1,200}(?::| -) (?:fatal )?error(?: \w+)?: |\S{1,200}\.go:\d+:\d+: |\S{1,200}: \*\*\* "
)
_SURE_LATER = lazy_pattern(
    r".{0,200}(?:错误[:：]|失败[:：] ?[^\d ]|不是内部或外部命令|is not recognized as )"
)


@lru_cache(maxsize=1000)
def score(line: str) -> float:
    """Above zero for a sign of failure, below zero for noise."""
    lower = line.lower()
    if "re-run maven" in lower or re.fullmatch(r"(?:error: )?https?://\S+", lower):
        return -1
    if line.startswith(_FRAMES) or sum(map(str.isalpha, line)) < 3 or re.match(_SOURCE, line):
        return -1
    named = names_an_error(line)
    if _has(lower, _FILLER) or re.search(_TALLY, lower):
        # A long line may give the cause along with the exit code.
        gives_cause = named and line.count(" ") > 11
        return 1 if gives_cause or lower.endswith(("not permitted", "permission denied")) else -1
    severe = _has(lower, SEVERE)
    trouble = _has(lower, TROUBLE) or bool(re.search(_MARKED, line))
    total = 1.5 * severe + 1.5 * trouble + 2.0 * named
    if total and not named and speaker_of(line):
        total += 1.0
    if is_aside(line):
        return total / 3 or 0.25 * ("warn" in lower)
    if line.endswith((" ok", "PASSED", "%]")) or line.startswith(("✓", "✔", "--- PASS", "(pass)")):
        return -1
    return total / 2 if line.isascii() and line.count(" ") < 2 else total


def _has(text: str, signs: list[str]) -> bool:
    return any(map(text.__contains__, signs))


def is_aside(line: str) -> bool:
    """Whether it is a warning, a hint or a log of normal work."""
    return "warn" in line[:40].lower() or line.startswith(_QUIET)


def names_an_error(line: str) -> bool:
    return bool(re.search(_NAMED, line))


def speaker_of(line: str) -> str:
    """The program or file that a line such as `cat: illegal option` begins with."""
    found = re.match(_SPEAKER, line) if ": " in line or "：" in line else None
    return found[1] if found else ""


def is_sure(line: str) -> bool:
    """Whether the line shows a failure, even if the exit code says that there was none."""
    says_so = "is not recognized as " in line or (
        not line.isascii() and ("错误" in line or "失败" in line or "不是内部" in line)
    )
    found = (
        _SURE.match(line)
        or (": " in line and _SURE_WITH_COLON.match(line))
        or (says_so and _SURE_LATER.match(line))
    )
    return bool(found) and not is_aside(line)


def is_complaint(line: str) -> bool:
    """Whether some program reports trouble in this line."""
    return is_sure(line) or (bool(speaker_of(line)) and not is_aside(line) and score(line) > 1)


def shows_trouble(output: str) -> bool:
    """A quick first look, which nearly all output of a success fails."""
    lower = output.lower()
    return _has(lower, SEVERE + TROUBLE) or bool(re.search(_MARKED, output))


def is_mangled(command: str, output: str) -> bool:
    """Whether the host's shell has put a backslash before a `!` of the command."""
    return "\\!" in output and "!" in command and "\\!" not in command


def may_hide_a_failure(command: str, output: str, failed: bool | None) -> bool:
    """Whether a command that is not known to have failed deserves a closer look."""
    is_compound = any(sign in command for sign in "|;&\n(`!")
    return (failed is None or is_compound) and shows_trouble(output)
