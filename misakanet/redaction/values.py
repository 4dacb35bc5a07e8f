"""Tell a real credential from a placeholder, a variable, a path or an ordinary word."""

import re
from functools import cache
from typing import NamedTuple

# Compiled on first use: most commands import this module and never scan anything.
pattern = cache(re.compile)

QUOTE = r"""\\{0,3}["'`]"""
"""A quotation mark, which nested JSON strings may have escaped."""
_STAND_IN = (
    r"x{6}|X{6}|0{12}"
    r"|(?i:example|redacted|placeholder|change[-_]?(?:me|this)|replace[-_]?(?:me|with|this))"
    r"|(?<![A-Za-z0-9])(?i:your)|(?<![A-Za-z0-9])(?i:dummy|fake|sample|here)(?![A-Za-z0-9])"
)
_ELIDED = r"\.\.\.|…|\*\*\*|•••|(?<![A-Za-z0-9])(?:xxx|XXX)|(?:xxx|XXX)$"
_REFERENCE = (
    r"\$[{(]|\{\{|#\{|\{[\w.\[\]]*\}|<[^<>]*>|%\(\w+\)|^%\w+%?$|^\$[\w:.]+$|^\$[A-Z_]{3}"
    r"|^[\[{(<]|^[*&!@][A-Za-z_.-]+$|^__\w+__$|^(?:env|file|vault|op|arn|ref|secret):|^ENC[\[(]"
    r"|://|^(?:~|\.\.?)/|^/[a-z.][\w.-]*(?:/[\w.-]+)*/?$|^/(?:Users|[a-z]+)/"
    r"|^[A-Za-z]:[\\/]|\.(?:pem|key|json|txt|ya?ml|env|p12|pfx)$"
)
_CODE = r"[A-Za-z_][\w.:]*(?:[(\[<]|->|\?\.)|[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)+[!?]?$"
_NAMES_A_SECRET = (
    r"(?i)[a-z_.-]*(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|pat)(?:_?\d|str|string)?"
)
_JARGON = (
    r"(?i)(?:sha|base|utf|md|aes|rsa|hs|rs|es|argon|pbkdf|ed|oauth|pkcs|latin|iso|x)-?\d{1,5}"
    r"|\d+-?(?:bit|byte|char|digit|day|hour|minute)|^\d{4}-\d\d-\d\d$|^v?\d+(?:\.\d+)+$"
)
# What stands after `password:` in schemas, messages and every product's quick start.
_ORDINARY = (
    r"(?i)(?:none|null|true|false|empty|blank|string|number|integer|boolean|object|text|value"
    r"|optional|unknown|missing|invalid|incorrect|wrong|default|hidden|prompt|stdin|ignore|always"
    r"|never|inherit|write|read|bcrypt|scrypt|plain(?:text)?|unset|test(?:ing)?|demo|admin|root"
    r"|user(?:name)?|guest|postgres|mysql|redis|minioadmin|x-oauth-basic|foo|bar|foobar"
    r"|[a-z]{3,}(?:ed|ing|tion|able))"
)
_MESSAGE = r"(?i)\b(?:pass\w*|enter|must|required|invalid|incorrect|wrong|please|the|not?|is|or)\b"
_HASH_OR_UUID = r"(?i)[0-9a-f]+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


class Span(NamedTuple):
    """Where a secret is in a text."""

    start: int
    end: int
    kind: str
    json_number: bool = False


def is_stand_in(value: str) -> bool:
    """Whether a value of a token's shape only shows where a token goes."""
    return bool(pattern(_STAND_IN).search(value))


def is_hash_or_uuid(value: str) -> bool:
    return bool(pattern(_HASH_OR_UUID).fullmatch(value))


def is_placeholder(value: str) -> bool:
    """Whether the value stands for a secret, or says where one is kept."""
    return any(pattern(rule).search(value) for rule in (_REFERENCE, _ELIDED, _STAND_IN))


def is_code(value: str) -> bool:
    """Whether an unquoted value is a call, a lookup or an attribute."""
    found = pattern(_CODE).match(value)
    return bool(found and not is_random(found[0], 20))


def is_random(value: str, length: int) -> bool:
    """Whether the value has `length` characters, and a part that a machine chose."""
    if len(value) < length or " " in value:
        return False
    value = value[:200]
    if is_hash_or_uuid(value):
        return len(value) >= 16 or not (value.isdigit() or value.isalpha())
    for part in pattern(r"[A-Za-z0-9+]{8,}").findall(pattern(_JARGON).sub(r"-", value)):
        # Words make long runs of one kind of character. Random text makes short ones.
        runs = pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+").findall(part)
        numbers = sum(run.isdigit() for run in runs)
        if numbers >= 3 or (len(runs) >= 4 and len(part) < 3.2 * len(runs)):
            return True
        vowels = sum(map(part.lower().count, "aeiou"))
        if len(part) >= 24 and (len(part) < 3.6 * len(runs) or vowels < 0.27 * len(part)):
            return True
        if len(part) >= 20 and (numbers or max(map(len, runs), default=0) >= 24):
            return True
    # Base64 may be cut into short parts by its own `/`, `-` and `_`.
    return len(pattern(r"[a-z][A-Z]|\d[A-Za-z]").findall(value)) * 4 >= max(len(value), 20)


def is_password(value: str, *, literal: bool, length: int = 6) -> bool:
    """Whether a person may have chosen this value.

    Letters alone count only where the syntax makes the value `literal`. Elsewhere they are far
    more often a variable or the next word of a sentence.
    """
    if len(value) < length or not pattern(r"\w.*\w.*\w").search(value):
        return False
    if is_random(value, 16):
        return True
    if " " in value:
        return literal and value.isascii() and not pattern(_MESSAGE).search(value)
    if pattern(_NAMES_A_SECRET).fullmatch(value) or pattern(_ORDINARY).fullmatch(value):
        return False
    rest = pattern(_JARGON).sub("", value)
    if pattern(r"\d|[A-Za-z][!@#$%^&*+~]+[A-Za-z]").search(rest):
        return True
    return literal and rest == value and value.isascii() and not pattern("[A-Z_]+$").match(value)
