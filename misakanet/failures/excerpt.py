"""The few lines of a command's output that say what went wrong."""

import re
from collections.abc import Iterator

from misakanet.model.text import printable

_SHORT_CHARS = 400
_PROSE_CHARS = 1200
_LINE_CHARS = 400
_MOST_LINES = 6
_WHOLE_CHARS = 40_000
_LINES_PER_SIGN = 12


def _signs(text: str) -> list[str]:
    """Plain substrings: they need no compiling, and `find` crosses megabytes in milliseconds."""
    return text.split("|")


_SEVERE = _signs(
    "error|exception|fatal|panic|denied|refused|segmentation fault|err!|conflict|traceback|"
    "错误|异常|失败|拒绝|报错"
)
_TROUBLE = _signs(
    "fail|cannot|can't|could not|couldn't|unable to|not found|no such|invalid|timed out|timeout|"
    "unexpected|undefined|unknown|unrecognized|unsupported|missing|not permitted|not allowed|"
    "forbidden|unauthorized|rejected|exceeded|too many|too large|too long|out of memory|killed|"
    "no space|already|abort|bad |broken|corrupt|expired|mismatch|deadlock|crash|overflow|illegal|"
    "is not|was not|does not|did not|doesn't|n't be|unreachable|reset by|locked|violat|blocked|"
    "insufficient|must |无法|不能|找不到|未找到|不存在|超时|没有|不是|无效|不足|不支持|崩溃"
)
_FRAMES = ('File "', "at ", "from /", "goroutine ", "-->", "|", "^", "~", "...", "raise ", "throw ")
_FILLER = _signs(
    "traceback (most recent|during handling of the above|the above exception was|"
    "a complete log of|for more information|for more details|exit code|exit status|"
    "exited with|previous error|rust_backtrace|error generated|errors generated|build fail|"
    "compilation terminated|make: ***|]: ***|re-run maven|--stacktrace|[help 1]|"
    "short test summary|not a problem with|during collection|error collecting|"
    "see above|stack trace|stack backtrace|"
    "# command-line-arguments"
)
_NAMED = re.compile(
    r"\w(?:Error|Exception)\b[^:]{0,24}: *\S|(?i:\b(?:error|fatal|panic)\b[^:]{0,12}: *\S)"
    r"|\bE[A-Z]{4,}\b|Caused by|错误[:：]"
)
_TALLY = re.compile(r"\b\d+ (?:errors?|failed|passed|failures?)(?:$|[,.;]| in | so )")
_MARKED = re.compile(r"(?:HTTP\S*|[Ss]tatus\D{0,8}|->) ?[45]\d\d\b|\.\w+:\d+:\d+: \w")
_STAMP = re.compile(r"\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d[.,\d]*(?:Z| UTC)?\]? *")
_PROMPT = re.compile(r"(?:\(\S+\) )?(?:\S+@\S+ ?[$#%]|[$%❯]|>>>|PS \S+>|[A-Z]:\\\S*>) +(\S.*)")
_DIGITS = str.maketrans("", "", "0123456789")


def telling_lines(output: str) -> list[str]:
    """The lines that name the failure, best first. With no sign of one, the last lines."""
    lines = [line for line in _lines(output) if not command_in(line)]
    scored: dict[str, tuple[float, str]] = {}
    lead = 0.0
    for place, line in enumerate(lines):
        score = _score(line)
        if score >= 0 and lead:
            score = max(score, lead)
        # "panicked at src/main.rs:4:5:" and its like leave the message to the next line.
        lead = score if score > 1 and line.endswith(":") else 0.0
        if score > 0:
            # Of equals, the later one: Python and Java print the cause last.
            scored[line.translate(_DIGITS)] = (score - bool(lead) + place / len(lines) / 2, line)
    best = [line for _, line in sorted(scored.values(), reverse=True)]
    if not best:
        plain = [line for line in reversed(lines) if _score(line) == 0]
        best = list(dict.fromkeys(plain or reversed(lines)))[:3]
    return best[:_MOST_LINES]


def focus(query: str) -> str:
    """A short query as it is. Of a log, the command and the telling lines."""
    if len(query) <= _SHORT_CHARS and query.count("\n") < 3:
        return query
    if len(query) <= _PROSE_CHARS and not is_log(query):
        return query
    return "\n".join([*(f"$ {line}" for line in commands(query)[:1]), *telling_lines(query)])


def is_log(query: str) -> bool:
    """Whether a query is a program's output, and not a person's question."""
    text = query.strip()
    return "\n" in text or len(text) > _PROSE_CHARS or bool(_NAMED.search(text) or command_in(text))


def commands(output: str) -> list[str]:
    """The commands behind the prompts near the start of a pasted session."""
    lines = printable(output[:4000]).split("\n")
    return [found[:_LINE_CHARS] for line in lines if (found := command_in(line.strip()))]


def command_in(line: str) -> str:
    found = _PROMPT.match(line[:_LINE_CHARS])
    return found[1] if found else ""


def context_lines(output: str) -> list[str]:
    """The last lines of the output that hold words and are no stack frames."""
    lines = (line for line in _lines(output[-3000:]) if not command_in(line))
    return list(dict.fromkeys(line for line in lines if _score(line) >= 0))[-8:]


def _score(line: str) -> float:
    """Above zero for a sign of failure, below zero for noise."""
    lower = line.lower()
    if line.startswith(_FRAMES) or sum(map(str.isalpha, line)) < 3:
        return -1
    named = bool(_NAMED.search(line))
    if any(sign in lower for sign in _FILLER) or _TALLY.search(lower):
        # A long line may give the cause along with the exit code.
        return 1 if named and line.count(" ") > 11 else -1
    severe = any(sign in lower for sign in _SEVERE)
    trouble = any(sign in lower for sign in _TROUBLE) or bool(_MARKED.search(line))
    score = 1.5 * severe + 1.5 * trouble + 2.0 * named
    if "warn" in lower[:40] or line.startswith(("INFO", "DEBUG", "hint:", "note:", "[INFO")):
        return score / 3 or 0.25 * ("warn" in lower)
    if line.endswith((" ok", "PASSED", "%]")):
        return -1
    return score / 2 if line.isascii() and line.count(" ") < 2 else score


def _lines(output: str) -> Iterator[str]:
    text = output if len(output) <= _WHOLE_CHARS else _sample(output)
    # JSON carries a message's line breaks as escapes.
    for raw in text.replace("\r", "\n").replace("\\n\\n", " ").split("\n"):
        for piece in _pieces(raw):
            line = " ".join(printable(piece).split())
            if stamp := _STAMP.match(line):
                line = line[stamp.end() :]
            if line:
                yield line


def _pieces(line: str) -> list[str]:
    """A line, or of an endless one, its two ends and the parts around signs of failure."""
    if len(line) <= _LINE_CHARS:
        return [line]
    lower = _lowered(line)
    places = sorted(place for sign in _SEVERE + _TROUBLE if (place := lower.rfind(sign)) >= 0)
    starts = [0]
    for start in [*(place - 80 for place in places), len(line) - _LINE_CHARS]:
        if start > starts[-1] + _LINE_CHARS // 2:
            starts.append(start)
    return [line[start : start + _LINE_CHARS] for start in starts]


def _sample(output: str) -> str:
    """Of a huge log: both ends, and the first and last lines that show each sign of failure."""
    lower = _lowered(output)
    starts = set()
    for sign in _SEVERE + _TROUBLE:
        first, last = -1, len(lower)
        for _ in range(_LINES_PER_SIGN if sign in _SEVERE else 2):
            if (first := lower.find(sign, first + 1, last)) < 0:
                break
            last = lower.rfind(sign, first, last)
            for place in (first, last):
                reach = max(0, place - _LINE_CHARS // 2)
                starts.add(output.rfind("\n", reach, place) + 1 or reach)
    found = (output[start : start + _LINE_CHARS].split("\n")[:2] for start in sorted(starts))
    return "\n".join([output[:2000], *map("\n".join, found), output[-8000:]])


def _lowered(text: str) -> str:
    # The one letter whose lower case is longer, which would shift every position after it.
    return text.replace("İ", "i").lower()
