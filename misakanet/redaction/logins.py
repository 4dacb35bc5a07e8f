"""Passwords that are told by their place: in a URL, or after a known program's short flag."""

from collections.abc import Iterator

from misakanet.redaction.values import QUOTE, Span, is_password, is_placeholder, is_random, pattern

_URL_PART = r"""[^\s/"'`\\\x80-\U0010ffff]"""
_URL_USER = rf"(?:(?!:){_URL_PART}){{0,100}}"
_WORD = rf"""(?:{QUOTE})?(?![-,:\]}}])([^\s"'`\\\x80-\U0010ffff]+)"""
# Text that must occur, the kind, and a pattern whose group is a password.
_POSITIONS = (
    ("://", "password in a URL", rf"://{_URL_USER}:({_URL_PART}+)@(?=[\w\[$<{{])"),
    ("@tcp(", "password in a URL", r"(?<![\w:.-])[\w.-]{1,40}:([^\s\"'`\\:]{1,100})@tcp\("),
    (
        "curl",
        "password",
        rf"[ ](?:-u[ ]?|--(?:proxy-)?user[ =])(?:{QUOTE})?[\w.@-]{{1,80}}:{_WORD}",
    ),
    ("mysql", "password", rf"mysql[^\n|;&]{{0,120}}?[ ]-p(?![0-9]+:){_WORD}"),
    ("sshpass", "password", rf"sshpass[ ]{{1,4}}-p[ ]{{0,4}}{_WORD}"),
    ("redis-cli", "password", rf"redis-cli[^\n|;&]{{0,120}}?[ ]-a[ ]{{1,4}}{_WORD}"),
    (" login ", "password", rf"(?:docker|podman|az) login[^\n|;&]{{0,120}}?[ ]-p[ ]{{1,4}}{_WORD}"),
)


def logins(text: str) -> Iterator[Span]:
    for hint, kind, source in _POSITIONS:
        if hint in text:
            for found in pattern(source).finditer(text):
                value = found[1][:120]
                is_port = pattern(r"[0-9]{1,5}(?:[?#,;)]|$)").match(value)
                if is_port or is_placeholder(value):
                    continue
                if is_password(value, literal=True, length=4):
                    yield Span(*found.span(1), kind)
    if "@" in text:
        for found in pattern(r"https?://([A-Za-z0-9_-]{20,})(?::x-oauth-basic|:)?@").finditer(text):
            if is_random(found[1], 20) and not is_placeholder(found[1][:120]):
                yield Span(*found.span(1), "token in a URL")
