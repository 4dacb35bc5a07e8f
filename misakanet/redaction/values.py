"""Judge a value: by where it stands, how random it is, and whether it only stands for a secret."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from misakanet.redaction.randomness import (
    is_hash_or_uuid,
    is_random,
    pattern,
    reads_as_words,
    without_jargon,
)

MARK = "[REDACTED]"
QUOTE = r"""\\{0,3}["'`]"""
"""A quotation mark, which nested JSON strings may have escaped."""
JUDGED = 120
"""A value is judged by this many characters, so that each label costs a fixed time."""

_STAND_IN = (
    r"(?i)(?<![a-z])x{3,}(?![a-z])|x{6,}|0{12,}|example|redacted|placeholder|your|dummy|fake|sample"
    r"|change[-_]?(?:me|this|it)|replace[-_]?(?:me|with|this)|(?<![a-z])(?:here|todo|tbd|mock)"
)
_MASK = r"\.\.\.+|…+|\*\*\*+|•••+"
_NAME = r"(?:[A-Z_][A-Z_]*\d{0,2}(?:_[A-Z\d]+)*|[A-Za-z][a-z_]*(?:[A-Z][a-z_]+)*\d{0,2})"
# An unquoted value ends at a space, so a reference that has spaces in it seems to stay open.
_REFERENCE = (
    r"\$?\{\{[^{}]*(?:\}\}|$)|[$#%]\{[^{}]*(?:\}+|$)|\$\((?:[^()]*(?:\)+|$))|<%.*|\{%.*"
    r"|\{[\w.:!\[\]()'\"-]*(?:\}|$)|<[\w .,:/|@'()-]+(?:>|$)"
    r"|^\[[\w .-]+(?:\]|$)|^\([\w .-]+(?:\)|$)"
    r"|^\(\([\w./-]+\)\)|^\[\[[\w .-]+\]\]|%\(\w+\)s|%\w+%|%[sdvq](?![A-Za-z0-9])|^__\w+__$"
    rf"|(?:(?<![A-Za-z0-9$])\\*\$|\$(?=[A-Z_]{{4}}))(?:env:)?"
    rf"(?:{_NAME}|\d)(?:\.{_NAME})*(?![A-Za-z0-9])"
    r"|^`[a-z][\w./-]*(?:`|$)|^[*&!@:][A-Za-z_.-]+$"
)
_PLAIN_REST = r"""(?:[A-Za-z][a-z]*+\d*+(?![A-Za-z])|[A-Z]++|\d++|[-_./:@=,;|+ \\"')])*+"""
_POINTER = (
    r"(?:env|file|vault|op|arn|ref|secret|unix|keyring|sha256|sha512|SHA256|MD5):|ENC[\[(]"
    r"|\{cipher\}|\$ANSIBLE_VAULT|[a-z][a-z0-9+]+://|(?:ssh|ecdsa)-(?:rsa|ed25519|sha2)"
    r"""|\[?\{\\*"[a-z_]{2}|\[r?["'][a-z_]{2}|\(?:[a-z]{3,}:`|``|\[[a-z]{3,}\]"""
)
_PATH = r"(?:~|\.\.?|[A-Z]:)?[\\/]+([\w.-]+)([\\/][\w.@+~\\/-]*)?"
_FILE = (
    r"[\w./\\-]+\.(?:pem|key|crt|pub|gpg|json|txt|ya?ml|toml|env|p12|pfx|jks|conf|ini|md|html"
    r"|py|[jt]sx?|go|rs|rb|java|php|sh|sql|log)(?::\d+)*"
)
_REGEX = (
    r"\[[^\]]*(?:a-[fz]|A-[FZ]|0-9|:[a-z]{5}:)|\(\?(?:P?<[a-z]{2}|:)"
    r"|\[\^(?:[^\]]{1,12}\][*+{]|(?:\\.|[^\]\w]){1,12}$)"
    r"|^(?:\\*\(|\^)?(?:\.[*+]|\\+[wsSdK][*+{])(?![A-Za-z0-9]{2})"
)
_CHAIN = r"[&*!@(\[{]{0,2}[A-Za-z_]\w*(?:(?:[?!]?\.|::|->)\$?[A-Za-z_]\w*)*"
_ARGUMENTS = r"""[!?]?(?:[(\[<](?:"[^"]{1,3}"|[\w.,:*&+/=<>()\[\]{}$"'`\\?%!|-])*+)?[)\]},;:]*"""
_NAMES_A_SECRET = (
    r"(?i)[a-z_.-]*(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|pat)(?:_?\d|s|str|string)?"
)
# What stands after `password:` in schemas, messages and every product's quick start.
_ORDINARY = (
    r"(?i)none|null|true|false|empty|blank|number|integer|boolean|object|value|undefined|nullable"
    r"|(?:base\d\d|utf\d\d?)?(?:n?(?:var)?char|string|text|(?:var)?binary|bytes?|str)"
    r"(?:2?[(_]?\d+\)?)?[!?]?"
    r"|optional|unknown|missing|invalid|incorrect|wrong|default|hidden|prompt|stdin|ignore|always"
    r"|never|inherit|write|read|bcrypt|scrypt|plain(?:text)?|unset|test(?:ing)?|demo|admin|root"
    r"|user(?:name)?|guest|postgres|mysql|redis|minioadmin|x-oauth-basic|foo|bar|foobar|mismatch"
    r"|failure|success|sensitive|uint8array|(?-i:[A-Z]?[a-z]{3,}(?:ed|ing|tion|able))"
)
# A form's label in the languages that write it with no accent, or that people type without one.
_TRANSLATION = (
    r"(?i)[a-z ]*(?:passwort|kennwort|wachtwoord|wagwoord|senha|contrasen|contrasinal|clave"
    r"|salasana|paroo?l|heslo|haslo|geslo|passord|losenord|kodeord|adgangskode"
    r"|palavra-passe|mot de passe"
    r"|sandi|laluan|lozinka|zaporka|jelszo|sifre|pasahitza|nenosiri|pasvorto|cyfrinair|mat khau"
    r"|slaptazodis|lykilord|fjalekalim|pasfhocal|hudyat|iphasiwedi)[a-z ]*"
)
_MESSAGE = (
    r"(?i)(?<!\S)(?:pass\w*|enter|must|required|invalid|incorrect|wrong|please|the|not?|is|or|an?|to|of"
    r"|for|in|and|with|from|at)[.,:]?(?!\S)"
    r"|^(?-i:[A-Z][a-z]+ (?:[a-z]|\d+ |[A-Z][a-z]+$))|^\W|\W$|[|=]"
)
# A chain of attributes starts at a well-known object, or ends with what it holds.
_IN_CODE = (
    r"(?i)^(?:self|this|cls|req|request|res|response|os|process|args|opts|options|ctx|context|app"
    r"|data|var|local|module|props|state|form|event|window|document|com|org|net|java)\."
    r"|\b(?:conf|config|cfg|setting|param|env|environ|pass|password|passwd|pwd|secret|token"
    r"|(?:api)?key|auth|cred|credential)s?\b"
    r"|\.(?:value|text|name|result|output|current|string|content|hash|data|com|org|net|local)$"
)
_TOKEN_CHARS = r"[\w+/=.:~-]+"
_HAS_ID = r"(?i)(?<![a-z0-9])(?:0x)?(?:[0-9a-f]{10,}|[0-9a-f]{8}-[0-9a-f]{4})(?![a-z0-9])"
_ERROR_CODE = (
    r"[A-Z]{1,6}-\d{3,6}|(?:E|ERR|TS|CS|SQL|AADSTS)\d{3,7}[A-Z]?|0x[0-9a-fA-F]{8}"
    r"|(?:E|ER|ERR|ERROR)(?:_[A-Z]+)+(?:_\d{1,5})?"
    r"|SQLSTATE\W?\w{5}\W?|\d\d[A-Z]\d\d"
)


class Span(NamedTuple):
    """Where a secret is in a text."""

    start: int
    end: int
    kind: str
    json_number: bool = False


class Place(IntEnum):
    """How surely a place holds a secret. The surer it is, the less is asked of the value."""

    DOUBTFUL = 0
    """A random value counts, unless it is a hash or a UUID."""
    TOKEN = 1
    """Any random value counts."""
    BESIDE = 2
    """So does one that mixes three sorts of character, as password rules demand."""
    STATED = 3
    """So does one with a digit or a symbol, which no word of the sentence would have."""
    LITERAL = 4
    """Nothing but the secret can stand here, so even a word counts."""


@lru_cache(maxsize=512)
def is_secret(value: str, place: Place, *, quoted: bool = False, length: int = 6) -> bool:
    """Whether the value, found in such a place, is to be redacted."""
    value = value[:JUDGED]
    if MARK in value:
        return is_random(value.replace(MARK, ""), 16) and not is_placeholder(value)
    if place == Place.DOUBTFUL:
        is_plain = pattern(_TOKEN_CHARS).fullmatch(value) and not pattern(_HAS_ID).search(value)
        found = bool(is_plain) and len(value) >= 12 and _is_token(value)
    elif place == Place.TOKEN:
        found = _is_token(value)
    elif place == Place.BESIDE:
        is_drawn = is_random(value, 10) and not _is_name(value)
        found = is_drawn or (_is_strong(value) and is_password(value, literal=False))
    else:
        found = is_password(value, literal=place == Place.LITERAL, length=length)
    return found and not is_placeholder(value) and (quoted or not is_code(value))


def _is_token(value: str) -> bool:
    # A formula or a regular expression has as much punctuation as a draw, but it has words too.
    is_plain = pattern(_TOKEN_CHARS).fullmatch(value)
    is_drawn = is_plain or _sorts(value) == 4 or not reads_as_words(value)
    return bool(is_random(value, 10) and is_drawn and not _is_name(value))


def _is_name(value: str) -> bool:
    """Such as an error's code, or a Kubernetes object, whose name ends in a short random part."""
    generated = pattern(r"([a-z]{2,}(?:[-./][a-z]+\d*)*)-[b-df-hj-np-tv-z0-9]{5,10}").fullmatch(
        value
    )
    return is_error_code(value) or bool(generated and reads_as_words(generated[1]))


def is_error_code(value: str) -> bool:
    return bool(pattern(_ERROR_CODE).fullmatch(value))


def is_stand_in(value: str) -> bool:
    """Whether a value of a token's shape only shows where a token goes."""
    if value.endswith(("EXAMPLE", "EXAMPLEKEY")):
        return True  # As in the AWS documentation.
    rest, count = pattern(_STAND_IN).subn("-", value[:200])
    parts = pattern(r"[A-Za-z0-9]{12,}").findall(rest)
    if not count or not pattern(r"[\w./:@ -]*").fullmatch(rest):
        return False
    return not any(is_random(part, 12) for part in parts) and (
        reads_as_words(rest) or 2 * len(rest) < len(value)
    )


def is_placeholder(value: str) -> bool:
    """Whether the value as a whole stands for a secret, or says where one is kept."""
    return bool(
        pattern(_POINTER).match(value)
        or pattern(_REGEX).search(value)
        or _is_reference(value)
        or _is_path(value)
        or _is_masked(value)
        or is_stand_in(value)
    )


def _is_reference(value: str) -> bool:
    def unless_random(found: re.Match[str]) -> str:
        unclosed = pattern(r"\$?[<{\[(](.*[^}>)\]])").fullmatch(found[0])
        is_name = reads_as_words(found[0]) and not (unclosed and is_random(unclosed[1], 8))
        return "-" if is_name else found[0]

    rest = pattern(_REFERENCE).sub(unless_random, value)
    return rest != value and bool(pattern(_PLAIN_REST).fullmatch(rest)) and reads_as_words(rest)


def _is_path(value: str) -> bool:
    if pattern(_FILE).fullmatch(value):
        stem = value.rpartition(".")[0]
        return not stem.isalnum() or is_hash_or_uuid(stem) or not is_random(stem, 12)
    path = pattern(_PATH).fullmatch(value)
    if not path:
        return bool(pattern(r"[a-z-]{3,}/[\w.-]+(?:/[\w.-]+)+").fullmatch(value)) and (
            reads_as_words(value)
        )
    is_folder = path[2] and pattern(r"\.?[a-z]{3,}|[A-Z][a-z]{3,}").fullmatch(path[1])
    return reads_as_words(path[1] if is_folder else value)


def _is_masked(value: str) -> bool:
    """Whether only the ends of a secret are shown."""
    shown = pattern(_MASK).split(pattern(r"^(?:[a-z]+\d*[-_])+|^(?:eyJ|MII)\w*").sub("", value))
    return len(shown) > 1 and (sum(map(len, shown)) < 13 or reads_as_words(value))


def is_code(value: str) -> bool:
    """Whether an unquoted value is as a whole a call, a lookup or an attribute."""
    chain = pattern(_CHAIN).match(value)
    if not chain or not pattern(_ARGUMENTS).fullmatch(value, chain.end()):
        return False
    arguments = value[chain.end() :]
    if arguments.lstrip("!?")[:1] in ("(", "[", "<"):
        # A call ends with its bracket, or goes on after a space.
        is_whole = pattern(r"""[()\[\]>,{:"'`][;.!?]?$|\)\.\w+$|[(\[<][a-z_]+$|\]\.\w+$""")
        if not is_whole.search(arguments):
            return False
        return reads_as_words(chain[0]) and (len(chain[0]) > 7 or reads_as_words(value))
    is_passphrase = pattern(r"(?=.*\d)(?:[A-Z][a-z]+\d*\.){2,}[A-Z][a-z]+\d*").fullmatch(value)
    return not is_passphrase and bool(pattern(r"\.|::|->").search(value)) and reads_as_words(value)


def is_dotted_passphrase(value: str) -> bool:
    """Whether these are four or more words that a generator joined, and no object's attribute."""
    if not pattern(r"(?:[A-Z]?[a-z]{3,12}\d?\.){3,9}[A-Z]?[a-z]{3,12}\d?").fullmatch(value):
        return False
    return not (pattern(_IN_CODE).search(value) or is_placeholder(value))


def is_password(value: str, *, literal: bool, length: int = 6) -> bool:
    """Whether a person or a generator may have chosen this value.

    Letters alone count only where the syntax makes the value `literal`. Elsewhere they are far
    more often a variable or the next word of a sentence.
    """
    if len(value) < length or not pattern(r"[A-Za-z0-9].*[A-Za-z0-9].*[A-Za-z0-9]").search(value):
        return False
    word = value.rstrip(":*")
    if any(pattern(rule).fullmatch(word) for rule in (_ORDINARY, _TRANSLATION, _NAMES_A_SECRET)):
        return is_random(value, 16)
    if not literal and is_error_code(value):
        return False
    if is_random(value, 10):
        return True
    if " " in value:
        return literal and value.isascii() and not pattern(_MESSAGE).search(value)
    if not value.isascii():
        return bool(pattern(r"[A-Za-z][0-9]|[0-9]{4}").search(value)) and literal
    rest = without_jargon(value) if pattern(r"[\w.:^~-]+").fullmatch(value) else value
    if pattern(r"\d|[A-Za-z][!@#$%^&*+~]+[A-Za-z]").search(rest):
        return True
    return literal and rest == value and not pattern(r"[A-Z_]+$|--").match(value)


def _is_strong(value: str) -> bool:
    return 8 <= len(value) <= 44 and _sorts(value) >= 3


def _sorts(value: str) -> int:
    """How many of these it has: small letters, capitals, digits, and symbols that names lack."""
    sorts = (r"[a-z]", r"[A-Z]", r"[0-9]", r"[^\w./:,()=-]")
    return sum(bool(pattern(sort).search(value)) for sort in sorts)
