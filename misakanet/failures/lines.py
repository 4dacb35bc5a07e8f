"""A command's output as clean lines: no colours, times, hosts, process ids or task prefixes."""

import re
from collections.abc import Iterator

from misakanet.failures.signs import SEVERE, TROUBLE
from misakanet.model.patterns import lazy_pattern
from misakanet.model.text import printable

LINE_CHARS = 400
_WHOLE_CHARS = 40_000
_LINES_PER_SIGN = 12
_MOST_PREFIXES = 8

_CLOCK = r"\d\d?:\d\d:\d\d(?:[.,:]\d+)?(?:Z|\ ?[+-]\d\d:?\d\d|\ (?:UTC|GMT|[A-Z]{1,2}[SD]T)\b)?"
_DAY = r"(?:\d{2,4}[-/.]\d\d[-/.]\d{2,4}[T ,_-]+|(?:[A-Z][a-z]{2}\ ){1,2}\d\d?\ )"
_LEVEL = r"ERROR|ERR|FATAL|CRITICAL|SEVERE|PANIC|WARN(?:ING)?|INFO|NOTICE|DEBUG|TRACE"
_LOGGER = r"[\w$@-]+(?:(?:\.|::)[\w$@-]+)+(?::\d+)?"
# These are compiled on first use, as a question in words needs none.
_PREFIX = lazy_pattern(rf"""(?x)
    [A-Z][a-z]{{2}}\ \d\d?\ \d\d:\d\d:\d\d\ [\w.-]+\ (?=\S+:\ )  # syslog
    | [\w./()-]+\[\d+\]:\ (?!\*\*\*)                            # a process and its id
    | [IWEF]\d{{4}}\ [\d:.]+\ \d+\ \S+\]                        # klog
    | \[?{_DAY}?{_CLOCK}(?:\ \d{{4}})?\]?:?                     # a time
    | (?:\d{{4}}-\d\d-\d\d|\d+)\ (?=(?:{_LEVEL})\b)             # a date or an id before the level
    | \[\ ?(?!(?i:errno|winerror|{_LEVEL}|emerg|crit|ssl|rejected|remote)\b)
      (?!\w+(?:Error|Exception)\])
      [^\]\ ]+(?:\ [^\]\ ]+){{0,5}}\ ?\](?::?\ |(?=\[))         # a task, thread or client
    | [a-zA-Z][\w.-]*[-_]\d+\ \|\ | [a-z][\w-]{{2,}}\ \|\       # docker compose
    | (?!\w+::)[@\w/-]+:[a-z][\w:-]*:\                         # turbo
    | [\w.@-]*[/.][\w./-]*\ (?:build|test|lint|postinstall):\   # pnpm
    | \#\d+\ \d+\.\d+\ | \#\d+\ (?=ERROR) | \d+\.\d{{3}}\       # docker build
    | [\dA-F]{{8,16}}:(?=error:)                                # OpenSSL's thread
    | E\ (?!\ ) | [×✗✖❌▸│╰─>]+\ | -\ (?=(?:{_LEVEL})\b)
    | {_LOGGER}\ (?:-\ )?(?=(?:{_LEVEL})\b)
    """)
_LOGGED = lazy_pattern(
    rf"(?:\[ ?(?P<boxed>(?i:{_LEVEL})) ?\]|(?P<bare>{_LEVEL})\b)"
    rf"(?::[\w.]+:(?! )|(?: \d+ ---| -"
    rf"| \[[^\]]{{1,80}}\]:?)*(?: {_LOGGER}(?<!Error)(?<!Exception) ?[:-] )?)"
)
_STRUCTURED = (
    r"""(?:^|[ ,{])"?(level|severity|msg|message|err|error)"?(?:="""
    r"""|": ?)(?:"((?:[^"\\]|\\.)*)"|(\w+))"""
)
_CARRIAGE_RETURN = r"\r(?=['’\"]?: )"
_HOSTED = r"[^\t]{1,80}\t[^\t]{1,80}\t\ufeff?(?=\d{4}-\d\d-\d\dT)"


def clean_lines(output: str) -> Iterator[str]:
    """The lines that hold anything. Of a huge output, its ends and those that show trouble."""
    text = output if len(output) <= _WHOLE_CHARS else _sample(output)
    quotes_source = False
    # JSON carries a message's line breaks as escapes.
    for raw in shown_line_ends(text).replace("\r", "\n").replace("\\n\\n", " ").split("\n"):
        # Python prints a frame's source under it, and that may well say "error".
        is_source, quotes_source = quotes_source and raw.startswith("    "), 'File "' in raw[:20]
        for piece in () if is_source and not quotes_source else _pieces(raw):
            if line := without_prefixes(piece):
                yield line


def shown_line_ends(text: str) -> str:
    """A shell that stumbles over a Windows line end may print it raw, at the end of a name."""
    return re.sub(_CARRIAGE_RETURN, r"\\r", text) if "\r" in text else text


def is_one_line(output: str) -> bool:
    """Whether `clean_lines` would have nothing to cut, and give only `without_prefixes` of it."""
    return len(output) <= LINE_CHARS and not ("\n" in output or "\r" in output or "\\n" in output)


def without_prefixes(raw: str) -> str:
    if "\t" in raw and (hosted := re.match(_HOSTED, raw)):
        raw = raw[hosted.end() :]
    line = " ".join(printable(raw).split()).replace("##[error]", "ERROR: ")
    for _ in range(_MOST_PREFIXES):
        if not (prefix := _PREFIX.match(line)):
            break
        line = line[prefix.end() :].lstrip()
    if (logged := _LOGGED.match(line)) and len(logged[0]) > len(logged["bare"] or ""):
        return (
            f"{(logged['boxed'] or logged['bare']).upper()}: {line[logged.end() :].lstrip(' :-')}"
        )
    if "level" in line or "severity" in line:
        fields = {key: quoted or bare for key, quoted, bare in re.findall(_STRUCTURED, line)}
        level = fields.pop("level", "") or fields.pop("severity", "")
        if level and fields:
            return ": ".join([level.upper(), *fields.values()]).replace('\\"', '"')
    return line


def _pieces(line: str) -> list[str]:
    """A line, or of an endless one, its two ends and the parts around signs of failure."""
    if len(line) <= LINE_CHARS:
        return [line]
    lower = _lowered(line)
    places = sorted(place for sign in SEVERE + TROUBLE if (place := lower.rfind(sign)) >= 0)
    starts = [0]
    for start in [*(place - 80 for place in places), len(line) - LINE_CHARS]:
        if start > starts[-1] + LINE_CHARS // 2:
            starts.append(start)
    return [line[start : start + LINE_CHARS] for start in starts]


def _sample(output: str) -> str:
    """Of a huge log: both ends, and the first and last lines that show each sign of failure."""
    lower = _lowered(output)
    starts = set()
    for sign in SEVERE + TROUBLE:
        first, last = -1, len(lower)
        for _ in range(_LINES_PER_SIGN if sign in SEVERE else 2):
            if (first := lower.find(sign, first + 1, last)) < 0:
                break
            last = lower.rfind(sign, first, last)
            for place in (first, last):
                reach = max(0, place - LINE_CHARS // 2)
                starts.add(output.rfind("\n", reach, place) + 1 or reach)
    found = (output[start : start + LINE_CHARS].split("\n")[:2] for start in sorted(starts))
    return "\n".join([output[:2000], *map("\n".join, found), output[-8000:]])


def _lowered(text: str) -> str:
    # The one letter whose lower case is longer, which would shift every position after it.
    return text.replace("İ", "i").lower()
