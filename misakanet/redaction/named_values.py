"""Judge a value by the name that it stands under."""

from misakanet.redaction.extent import Source, Value
from misakanet.redaction.names import Name
from misakanet.redaction.randomness import is_random, pattern
from misakanet.redaction.values import (
    Place,
    Span,
    is_dotted_passphrase,
    is_password,
    is_placeholder,
)

_SCHEME = r"(?i)(bearer|basic|token|bot|api-?key)[ ]{1,4}(?=\S)"
_ANY_SCHEME = r"([A-Za-z][A-Za-z0-9_-]{1,24})[ ]{1,4}(?=\S)"
_MAY_HAVE_SYMBOLS = r"(?i:secret(?:.?key(?:.?base)?)?)$|^[A-Z_]+_(?:KEY|TOKEN|SALT)$"
_NAMES_CREDENTIAL = r"(?i)api|secret|app|private"
_KEY_ID = r"(?:0x)?(?:[0-9A-F]{16}|[0-9A-F]{40})|(?:0x)?[0-9a-f]{16}"
_SIGNING_KEY = r"(?i)(?:sign(?:ing)?|rsa|dsa|release|^|\W\W)[ _.-]?key$"


def secret_under(source: Source, name: Name, value: Value, place: Place) -> Span | None:
    """The value as a secret, if both its name and its place make it one."""
    (kind, most), joint = name.label, source.text[name.end : value.start]
    if len(value.text) < 6 or (kind == "key" and _is_no_credential(source, name, value)):
        return None
    if kind in ("session", "signature", "login") and not _is_sent(joint, value):
        return None
    # A parser's tokens have dotted names too.
    takes_words = _names_credential(name) and (kind != "token" or name.text.isupper())
    if place >= Place.STATED and takes_words and is_dotted_passphrase(value.text):
        return Span(value.start, value.end, kind)
    if kind == "password":
        if name.text.lower() == "pass":
            most = min(most, _place_of_pass(name.text + joint))
        return source.judged(value, min(place, most), kind)
    if most >= Place.TOKEN:
        if _may_be_made_up(name, value, place) and _is_made_up(name, value):
            return source.judged(value, place, kind, length=10)
        if place >= Place.STATED and pattern(_MAY_HAVE_SYMBOLS).search(name.text):
            return source.judged(value, Place.BESIDE, kind, length=10)
    return source.judged(value, min(place, most, Place.TOKEN), kind)


def _names_credential(name: Name) -> bool:
    """Most names that end in `key` are those of a map's keys, which may be any words."""
    is_map_key = name.label.kind == "key" and not pattern(_NAMES_CREDENTIAL).search(name.text)
    return name.label.most >= Place.TOKEN and not is_map_key and name.text.lower() != "pass"


def _place_of_pass(label: str) -> Place:
    """Alone, the word is mostly a verb or a test's result."""
    if pattern(r"""(?i)pass(?:=|["']?[ ]?[=:][ ]?["'])""").fullmatch(label):
        return Place.LITERAL
    return Place.BESIDE if pattern(r"[Pp]ass(?::| =) *").fullmatch(label) else Place.DOUBTFUL


def _is_sent(joint: str, value: Value) -> bool:
    """Whether a session's id, a signature or a login stands as it does in a request."""
    is_uuid = pattern(r"[0-9a-f]{8}-[0-9a-f]{4}-").search(value.text)
    return "=" in joint or (":" in joint and len(value.text) >= 16 and not is_uuid)


def _is_no_credential(source: Source, name: Name, value: Value) -> bool:
    """Whether a key is a public key's id, or has nothing in its name to say whose it is."""
    if pattern(_KEY_ID).fullmatch(value.text):
        return bool(pattern(_SIGNING_KEY).search(source.line_before(name.end, 30)))
    is_plain = name.text in ("key", "keys", "Key") and name.label.most == Place.DOUBTFUL
    opens_field = not pattern(r"[A-Za-z] $").search(source.line_before(name.start, 2))
    is_variable = value.quote and source.text.startswith(" = ", name.end)
    # After a colon it is a record's field, as in a listing of a cache or a bucket.
    is_parameter = source.text.startswith("=", name.end) and value.text.isalnum()
    is_given = is_variable or is_parameter or value.text.endswith("=")
    return is_plain and opens_field and not is_given


def _may_be_made_up(name: Name, value: Value, place: Place) -> bool:
    """Whether the value stands in a variable, a flag or a string, where no sentence or code can."""
    if place == Place.LITERAL:
        return bool(name.text.isupper() or name.text.startswith("-") or value.quote)
    return place == Place.STATED and name.text.startswith("--")


def _is_made_up(name: Name, value: Value) -> bool:
    """People make tokens up too, as they do passwords."""
    if " " in value.text:
        return False
    if name.text.isupper() and name.label.most == Place.LITERAL:
        return True
    is_name = pattern(r"[a-z]+\d{0,2}(?:[-_./:][a-z]*\d{0,4})+").fullmatch(value.text)
    is_mixed = pattern(r"[A-Za-z][!@#$%^&*_]?[0-9]").search(value.text)
    return bool(_names_credential(name) and is_mixed and not is_name)


def after_scheme(source: Source, name: Name, start: int) -> Span | None:
    """What follows `Bearer`, or any such word in an Authorization header."""
    is_header = name.label.kind == "authorization header"
    scheme = pattern(_ANY_SCHEME if is_header else _SCHEME).match(source.text, start)
    if not scheme or name.label.kind == "password" or is_random(scheme[1], 16):
        return None
    value = source.value_at(scheme.end())
    if pattern(r"[A-Za-z_]{2,20}=[^=]").match(value.text):
        return None  # Parameters follow, and each is judged by its own name.
    if scheme[1].lower() == "basic" and (is_login := _is_login(value.text)) is not None:
        return Span(value.start, value.end, "authorization header") if is_login else None
    return source.judged(value, Place.TOKEN, "authorization header")


def _is_login(value: str) -> bool | None:
    """Whether this Base64 holds a user and a real password. None if it holds no such pair."""
    import base64

    try:
        user, password = base64.b64decode(value, validate=True).decode("ascii").split(":", 1)
    except ValueError:
        return None
    is_real = is_password(password, literal=True, length=4) and not is_placeholder(password)
    return is_real or is_random(user, 16)
