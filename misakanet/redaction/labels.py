"""Secrets that are told by what stands before them: a name, a flag or a header."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass

from misakanet.redaction.values import (
    QUOTE,
    Span,
    is_code,
    is_hash_or_uuid,
    is_password,
    is_placeholder,
    is_random,
    pattern,
)

# A label is the end of a name, so `token_file` and `max_tokens` are not labels.
_LABEL = (
    r"(pass(?:word|wd|phrase|code)?|pwd|密码|密碼|口令|授权码|identified by"
    r"|secret|token|key|credentials?|auth(?:orization)?|bearer|_pat|sessionid(?==)|sig(?==)"
    r"|密钥|秘钥|密鑰|令牌|凭证)"
    r"(?:_?[0-9]{1,2}|[_-](?:base|value|data|prod|dev|test|staging|old|new))?(?![a-z0-9_])"
)
_SEPARATOR = (
    rf"(?P<closing>{QUOTE})?[\]*)）]{{0,2}}"
    r"(?:[ \t]{0,40}(?P<sign>(?::[ ]?(?:str|string|String)[ ]?)?=(?![=~])>?"
    r"|:=|:-(?=\w)|:(?![:?])|[：＝]|(?:设置?|改)?[是为][:：]?)"
    r"""|(?P<element>>)|(?P<next>"?\n[ ]{1,40}value:)"""
    r"|(?P<loose>[ ]is:?(?=[ ])|[ ]{0,40}\||(?<=[\"']),(?=[ ]?\\?[\"'])"
    r"|(?=[ \t])|(?<=[^\x00-\x7f])))"
    r"(?:\*\*(?=[ `]))?[ \t]{0,40}"
    rf"(?:(?:[bfr]?(?P<quote>{QUOTE})|[“‘「]))?"
    r"(?P<scheme>(?i:bearer|basic|token|bot|apikey)[ ]{1,4})?"
)
# No value takes in half of an escape or the quote that ends a JSON string.
_BARE = r"(?:(?![&;,][A-Za-z_][\w -]{0,30}=)[!#-&(-;=?-\[\]-_a-~])"
_IN_QUOTES = {
    '"': r'(?:[^"\\\n]|\\.)',
    "'": r"""(?:[^'"\\\n]|\\[^\n']|"(?=[A-Za-z!@#$%^&*]))""",
    "`": r'[^`"\\\n]',
}
_ESCAPED_QUOTES = r"""[^"'`\\\n]"""
# A value is judged by this many characters, so that labels within values cost a fixed time.
_JUDGED = 120

_ANOTHER_LABEL = r"[A-Za-z_-]{0,20}(?i:key|token|secret|password)[=:]"
_CREDENTIAL_KEY = (
    r"(?:api|app|access|secret|private|auth|account|client|master|admin|license|sign(?:ing)?"
    r"|encrypt(?:ion)?|aes|subscription|shared)[-_ .]?$"
)
# Tokens that name a page, a document or a word piece, and keys that are meant to be seen.
_NOT_CREDENTIAL = (
    r"(?:page|next|continuation|cursor|resume|idempotency|fencing|lock|cancell?ation|doc(?:ument|x)?"
    r"|file|folder|node|obj|sheet|wiki|image|pub|public|publishable|site|host|cache|gpg|unexpected"
    r"|partition|primary|object|s3|ssh)[-_ .]?$"
)
_NAME_CHARS = string.ascii_letters + string.digits + "_.-"
_PASSWORD_LABELS = ("pass", "pwd", "密码", "密碼", "口令", "授权码", "identified by")


def labelled(text: str) -> Iterator[Span]:
    # U+0130 is the one character whose lower case is longer, which would shift every position.
    lower = text.replace("\u0130", "I").lower()
    position = 0
    while label := pattern(_LABEL).search(lower, position):
        span = _after_label(text, label)
        if span:
            yield span
        position = span.end if span else label.end()


def _after_label(text: str, label: re.Match[str]) -> Span | None:
    between = pattern(_SEPARATOR).match(text, label.end())
    if not between:
        return None
    start = between.end()
    if between["closing"] in ('"', '\\\\"') and between["sign"] == ":" and not between["quote"]:
        number = pattern(r"-?[0-9][0-9.eE+-]*(?=\s*[,}\]]|\s|$)").match(text, start)
        if number:
            kind = _kind(label, between, number[0][:_JUDGED], quoted=False)
            return Span(start, number.end(), kind, json_number=True) if kind else None
    value, quoted = _value(text, start, between["quote"], start + _JUDGED)
    if not quoted and pattern(_ANOTHER_LABEL).match(value):
        return None  # It is judged in its turn.
    kind = _kind(label, between, value, quoted=quoted) if len(value) >= 6 else None
    if not kind:
        return None
    if len(value) > _JUDGED // 2:
        value, _ = _value(text, start, between["quote"] if quoted else None, len(text))
    return Span(start, start + len(value), kind)


def _value(text: str, start: int, quote: str | None, limit: int) -> tuple[str, bool]:
    """The value at `start`, read no further than `limit`, and whether quotes enclose it."""
    if text[start : start + 1] in ",:]}":
        return "", False  # That quote ended a string.
    if quote:
        inside = _IN_QUOTES.get(quote, _ESCAPED_QUOTES)
        found = pattern(f"{inside}*").match(text, start, limit)
        if found and (text.startswith(quote, found.end()) or found.end() >= limit - 1):
            return found[0], True
    found = pattern(f"{_BARE}*").match(text, start, limit)
    value = found[0] if found else ""
    if value.endswith("..."):
        return value, False
    return value.rstrip(".,;:)]}|"), False


@dataclass(frozen=True)
class _Pair:
    """A label and the value after it."""

    word: str
    name: str
    """The whole name that ends in `word`, such as `DB_PASSWORD` or `--api-key`."""
    before: str
    between: re.Match[str]
    value: str
    quoted: bool

    @property
    def loose(self) -> bool:
        """Whether the two only stand side by side, with nothing that assigns."""
        return self.between["loose"] is not None and not self.name.startswith("--")

    @property
    def is_variable(self) -> bool:
        return self.name.isupper() and not self.loose


def _kind(label: re.Match[str], between: re.Match[str], value: str, *, quoted: bool) -> str | None:
    """What sort of secret `value` is under this label, if it is one."""
    if is_placeholder(value) or (not quoted and is_code(value)):
        return None
    text, word = between.string, label[1]
    before = text[max(0, label.start() - 60) : label.start()]
    name = before[len(before.rstrip(_NAME_CHARS)) :] + text[label.start() : label.end()]
    pair = _Pair(word, name, before, between, value, quoted)
    if word.startswith(_PASSWORD_LABELS):
        return "password" if _holds_password(pair) else None
    if word in ("authorization", "bearer") or between["scheme"]:
        is_basic = (between["scheme"] or "").lower().startswith("basic")
        found = _is_login(value) if is_basic else is_random(value, 12)
        return "authorization header" if found else None
    if not _holds_token(pair):
        return None
    return word if word in ("key", "secret") else "token"


def _holds_password(pair: _Pair) -> bool:
    between, value = pair.between, pair.value
    if pair.word == "pass":
        # Not "bypass", and not "second pass: 1200ms".
        if not pattern(r"(?i)(?:.*[_.-]|db|require|ssh)?pass$").match(pair.name):
            return False
        if pair.name.lower() == "pass" and between["sign"] != "=" and not pair.quoted:
            return False
    # In Markdown, backticks hold the names of things as often as their values.
    is_string = pair.quoted and between["quote"] != "`"
    if pair.loose:
        is_sql = is_string and pair.name.isupper() and not between["loose"] and " " not in value
        is_stated = "is" in between["loose"] or not pair.word.isascii()
        return (is_sql or is_stated or _is_mixed(value)) and is_password(value, literal=is_sql)
    return is_password(value, literal=is_string or (not pair.quoted and _is_setting(pair)))


def _is_setting(pair: _Pair) -> bool:
    """Whether an unquoted value is where only a literal can be: not in code, not in a sentence."""
    between = pair.between
    if between["element"] or between["next"] or pair.name.startswith("--"):
        return between["loose"] is None
    if between[0] == "=" and (pair.is_variable or pair.before.endswith((";", "?", "&"))):
        return True
    end = between.end() + len(pair.value)
    opens_line = not pair.before.rpartition("\n")[2].rstrip(_NAME_CHARS).strip(" -")
    assigns = between["sign"] == ":" or between[0] == "="
    return assigns and opens_line and between.string[end : end + 1] in ("", "\n")


def _holds_token(pair: _Pair) -> bool:
    value, qualifier = pair.value, pair.before[-14:].lower()
    if pattern(_NOT_CREDENTIAL).search(qualifier):
        return False
    if pair.word == "key" and not pattern(_CREDENTIAL_KEY).search(qualifier):
        # Most keys are a map's. `MAPS_KEY=` and `?key=` are how services hand out theirs.
        handed_out = (pair.is_variable and "_" in pair.name) or qualifier.endswith(("?", "&"))
        return handed_out and is_random(value, 20) and not is_hash_or_uuid(value)
    if pair.loose:
        # In a sentence, a hash after "token" may well be a commit.
        in_prose = not pair.between["loose"] and pair.name.lower() == pair.word
        return is_random(value, 20) and not (in_prose and is_hash_or_uuid(value))
    if is_random(value, 10):
        return True
    # People make these up, as they do passwords.
    is_literal = pair.is_variable or (pair.quoted and pair.between["quote"] != "`")
    made_up = (pair.is_variable and "SECRET" in pair.name) or (is_literal and _is_mixed(value))
    return made_up and " " not in value and is_password(value, literal=True, length=12)


def _is_mixed(value: str) -> bool:
    """Whether the value has a digit after a letter, as no word or count has."""
    return bool(pattern(r"[A-Za-z][!@#$%^&*_]?[0-9]").search(value))


def _is_login(value: str) -> bool:
    """Whether the value is the Base64 of a user and a real password."""
    import base64

    try:
        login = base64.b64decode(value[: len(value) // 4 * 4], validate=True).decode()
    except ValueError:
        return is_random(value, 12)
    user, _, password = login.partition(":")
    if is_placeholder(password):
        return False
    return is_password(password, literal=True, length=4) or is_random(user, 16)
