"""A line of an error as its parts: the words that stay, and the names and numbers that vary."""

import errno
import re
from functools import cache, lru_cache
from typing import NamedTuple

from misakanet.failures import common_words
from misakanet.failures.wordings import in_one_wording
from misakanet.model.patterns import lazy_pattern
from misakanet.model.text import digest

WORD, NAME, PATH, NUMBER, CODE = "word", "name", "path", "number", "code"

VARIES = lazy_pattern(
    r"[/\\].*[/\\.]|^\W*[/~]|@|\d[.:]\d|\b(?:0x|(?=[a-fA-F]*\d)[0-9a-fA-F]{7})|\.\w{1,4}[:(]\d"
)
"""What differs between two runs of one failure: paths, addresses, times, hashes and amounts."""

UNSPACED = "\u2e80"
_MOST_TOKENS = 80
_STATUS_TEXT = (
    "Bad|Unauthorized|Forbidden|Not|Method|Conflict|Unprocessable|Too|Request|Payload|Internal"
    "|Service|Gateway|Client|Server|Proxy"
)
_TOKEN = rf"""
    (?i:errno|winerror|os\ error)[:=]?\ ?-?(?P<errno>\d+)
    | (?i:exit(?:ed)?(?:\ with)?\ (?:code|status)|exitcode)[:=]?\ ?(?P<exit>\d+)
    | (?i:signal)[:=]?\ ?(?P<signal>\d+) | \b(?P<signal_name>SIG[A-Z]{{3,4}})\b
    | (?i:http\S{{0,4}}(?:\ error)?|status(?:[ _]?code)?|error|returned|response|code)
      ['"]?[:=]?\ ?['"]?(?P<status>[45]\d\d)\b['"]?
    | \b(?P<status_first>[45]\d\d)(?=:?\ \(?(?:{_STATUS_TEXT}))
    | (?i:error|(?:err)?code|sqlstate)['"]?[:=]?\ ?[\['"(]?
      (?P<numbered>\d[\dA-Z]{{2,8}})\b(?![.:]\d)['"]?
    | (?i:\bcode)['"]?\ ?[:=：]?\ ?(?P<short>-?\d+)(?![\w.:]\d|[A-Za-z])
    | (?<=\S\ )\((?P<trailing>\d{{1,3}})\)["']?\)?$
    | (?<=^curl:\ )\((?P<curl>\d+)\) | (?<=code\ )(?P<npm>E[A-Z\d]{{3,}})\b
    | ['"]?\b(?P<code>ERR_[A-Z_\d]+|(?!SHA|RFC|ISO|CP|X5|[RHE]S\d{{3}}\b)[A-Z]{{1,5}}-?\d{{3,5}})
      \b(?![./-]\w)['"]?
    | \b(?:[a-z_]\w*\.)*(?P<exception>[A-Z]\w*(?:Error|Exception))\b(?![./]\w)
    | (?<![A-Za-z\d])(?P<quoted>'[^']{{0,200}}'|"[^"]{{0,200}}"
      |`[^`']{{0,200}}[`']|‘[^’]{{0,200}}’|“[^”]{{0,200}}”)
    | (?P<chunk>[\w@~$%./\\+-]+(?:(?:::?|[?=&\#*])[\w@~%./\\+-]+)*)
    | (?<=\ )(?P<operator>[|&*<>^])(?=:)
    | (?P<pause>[:;,()\[\]：；，。（）!?])
"""
_NUMBER = (
    r"(?!--?[a-zA-Z])[v#]?[\d.,:+-]+(?:[a-zA-Z%]{1,3})?|0x[\da-fA-F]+|(?=.*\d)[\da-fA-F-]{7,}"
    r"|\d{4}-\d\d-\d\dT\S+"
)
_SIGNALS = {"SIGINT": "2", "SIGILL": "4", "SIGABRT": "6", "SIGKILL": "9", "SIGSEGV": "11"} | {
    "SIGPIPE": "13",
    "SIGTERM": "15",
}
# macOS and Windows number these errors otherwise than Linux does.
_ERRNOS = {"48": "98", "61": "111", "60": "110", "54": "104", "10048": "98", "10061": "111"}
_FAMILIES = {"status_first": "status", "numbered": "code", "trailing": "errno"} | dict.fromkeys(
    ("short", "curl", "npm"), "code"
)
# A newer version of a language may raise a subclass for the same fault.
_EXCEPTIONS = {"ModuleNotFoundError": "ImportError", "IOError": "OSError"} | dict.fromkeys(
    ("EnvironmentError", "PermissionError", "FileNotFoundError", "FileExistsError"), "OSError"
)
_SKIPPED = frozenset(
    ("a", "an", "the", "error", "err", "fatal", "e", "warning", "line", "uncaught")
)
_BEFORE_A_NAME = frozenset(common_words.BEFORE_A_NAME.split())
_NEVER_A_NAME = frozenset(common_words.NEVER_A_NAME.split())


class Token(NamedTuple):
    kind: str
    text: str
    """In lower case. Of a code, its family and its value, as in `status 403`."""
    opens: bool = False
    """Whether a clause begins here."""
    may_be_name: bool = False
    """For a bare word that stands where a name could."""
    is_typed: bool = False
    """For a bare word that is an operand of the command."""

    @property
    def is_name(self) -> bool:
        return self.kind in (NAME, PATH)

    @property
    def is_telling(self) -> bool:
        if self.kind == CODE:
            family, _, value = self.text.partition(" ")
            return family not in ("exit", "errno", "status") and not is_common(value.lower())
        return self.kind == WORD and not is_common(self.text)


@lru_cache(maxsize=2000)
def tokens_of(line: str, operands: frozenset[str] = frozenset()) -> tuple[Token, ...]:
    """`operands` are the words of the command, which are names when the message repeats them."""
    line = in_one_wording(line)
    if not line.isascii():
        # Each character of a script without spaces counts as a word.
        line = "".join(
            f" {char} " if char >= UNSPACED and char.isalpha() else char for char in line
        )
    found = _scan(line)[:_MOST_TOKENS]
    for at, token in enumerate(found):
        if token.kind == WORD and token.text.isascii() and token.text not in _NEVER_A_NAME:
            alone = token.opens and (at + 1 == len(found) or found[at + 1].opens)
            named = at > 0 and found[at - 1].text in _BEFORE_A_NAME
            if alone or named or token.text in operands:
                found[at] = token._replace(may_be_name=True, is_typed=token.text in operands)
    return tuple(found)


def signature(line: str) -> str:
    """Equal for two occurrences of one error, and different for other names and codes."""
    return digest(*(each.text for each in tokens_of(line) if each.kind not in (NUMBER, PATH)))


def last_clause(line: str) -> str:
    """The last run of words that has two telling ones, which is where a cause is given."""
    runs: list[list[Token]] = [[]]
    for token in tokens_of(line):
        if token.opens or token.kind != WORD:
            runs.append([])
        if token.kind == WORD:
            runs[-1].append(token)
    telling = [run for run in runs if sum(each.is_telling for each in run) > 1]
    return " ".join(each.text for each in telling[-1]) if telling else ""


def is_common(word: str) -> bool:
    """Whether any error might have this word."""
    forms = (word, word.removesuffix("s"), word.removesuffix("ed"), word.removesuffix("d"))
    return not _common().isdisjoint(forms)


def _scan(line: str) -> list[Token]:
    found: list[Token] = []
    opens = True
    for match in re.finditer(_TOKEN, line, re.VERBOSE):
        group = match.lastgroup or ""
        text = match[group]
        is_value = bool(found) and found[-1].text in ("message", "msg", "error", "detail")
        if group == "quoted" and text.count(" ") > (0 if is_value else 1):
            # This is a message inside a message, and no name.
            found += _scan(text[1:-1])
            opens = True
        elif group == "pause" or not text.strip(".-"):
            opens = True
        elif (new := _tokens(group, text, found[-1].text if found else ""))[
            0
        ].text not in _SKIPPED or (group == "quoted"):
            found += [new[0]._replace(opens=opens), *new[1:]]
            opens = text.endswith(".")
    return found


def _tokens(group: str, text: str, before: str) -> list[Token]:
    if group == "quoted":
        kind = _chunk(text[1:-1]).kind
        return [Token(NAME if kind == WORD else kind, _chunk(text[1:-1]).text)]
    if group == "chunk":
        if before == "port" and text.rstrip(".").isdigit():
            return [Token(NAME, text.rstrip("."))]
        if address := re.fullmatch(r"(localhost|\d+(?:\.\d+){3}):(\d{2,5})", text):
            return [Token(NUMBER, address[1]), Token(NAME, address[2])]
        return [_chunk(text.rstrip("."))]
    if group == "operator":
        return [Token(WORD, text)]
    if group == "signal_name":
        return [Token(CODE, f"signal {_SIGNALS.get(text, text)}")]
    value = {"errno": _ERRNOS, "exception": _EXCEPTIONS}.get(group, {}).get(text, text)
    return [Token(CODE, f"{_FAMILIES.get(group, group)} {value}")]


def _chunk(text: str) -> Token:
    lower = text.lower()
    if text.isupper() and (hasattr(errno, text) or text in ("ENOTFOUND", "EAI_AGAIN")):
        return Token(CODE, f"errname {text}")
    if re.fullmatch(_NUMBER, text):
        return Token(NUMBER, lower)
    if text.replace("-", "").isalpha() and text[0] != "-" and not re.search("[a-z][A-Z]", text):
        return Token(WORD, lower)
    if re.search(
        r"^(?:[/~]|\.\.?[/\\]|[A-Za-z]:[/\\]|\w+://)|[/\\].*\.\w{1,5}$|\.\w+:\d|^\w+:\d+$", text
    ):
        return Token(PATH, re.sub(r"(?::\d+)+$", "", lower))
    return Token(NAME, lower)


@cache
def _common() -> frozenset[str]:
    words = f"{common_words.EMPTY} {common_words.GENERIC} {common_words.STOCK}"
    chinese = common_words.EMPTY_CHINESE + common_words.GENERIC_CHINESE
    return frozenset(words.lower().split()) | frozenset(chinese)
