"""Secrets that are told by their place in a call, such as `server.login("me", "...")`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from misakanet.redaction.extent import Source
from misakanet.redaction.names import Label, label_of, words_of
from misakanet.redaction.randomness import pattern
from misakanet.redaction.values import Place, Span, is_code

# `auth=("me", "...")` is as good as a call.
_CALL = (
    r"(?<!\w)([A-Za-z_]\w{1,50}+)(?:\.new|::new|\.create|\.of|\.from|[ ]?[=:][ ]?)?\((?=[^)\n]|\n)"
)
_ARGUMENT = (
    r"""\s{0,40}(?:(?:\[\]byte\(|[bu])?(?P<string>"(?:[^"\\\n]|\\.){0,2000}+"|'[^'\n]{0,2000}+')"""
    r"""(?:\.\w+\(\))?|(?:[^,()\n"']|\([^()\n]{0,80}\)){1,80}+)\s{0,40}(?P<more>,)?"""
)
_LOGS_IN = frozenset(
    [
        "login",
        "logon",
        "signin",
        "auth",
        "authenticate",
        "authentication",
        "credential",
        "credentials",
        "bind",
        "connect",
        "connection",
        "pdo",
        "mysqli",
        "ftp",
        "basic",
    ]
)
_TAKES_KEY = frozenset(
    ["sign", "hmac", "encrypt", "decrypt", "fernet", "cipher", "cipheriv", "client", "hashpw"]
)
_LOOKS_UP = frozenset(
    ["get", "find", "delete", "has", "is", "read", "load", "fetch", "remove", "revoke", "test"]
)


def call_arguments(source: Source) -> Iterator[Span]:
    text = source.text
    if "(" in text and ("'" in text or '"' in text):
        calls = (call for call in pattern(_CALL).finditer(text) if _labels(call[1])[1])
        yield from source.near_each(calls, lambda call: _of_call(source, call))


def _of_call(source: Source, call: re.Match[str]) -> Iterator[Span]:
    first, later = _labels(call[1])
    position = call.end()
    for label in (first, *[later] * 4):
        argument = pattern(_ARGUMENT).match(source.text, position)
        if argument and argument["string"] and label:
            value = source.value_at(argument.start("string"))
            if not (is_code(value.text) or pattern(r"[A-Za-z]+_\d\d?").fullmatch(value.text)):
                yield from filter(None, [source.judged(value, label.most, label.kind)])
        if not (argument and argument["more"]):
            break
        position = argument.end()


@lru_cache(maxsize=512)
def _labels(function: str) -> tuple[Label | None, Label | None]:
    """What a function's first argument may be, and what its later ones."""
    words = words_of(function.replace("signIn", "signin").replace("logIn", "login"))
    label = label_of(function)
    if _LOGS_IN.intersection(words):
        is_login = not {"bind", "connect", "connection"}.intersection(words[-1:])
        first = Label("token", Place.TOKEN if is_login else Place.DOUBTFUL)
        return first, Label("password", Place.BESIDE)
    if label and not _LOOKS_UP.intersection(words[:1]):
        label = label._replace(
            most=min(label.most, Place.BESIDE if label.kind == "password" else Place.TOKEN)
        )
        return label, label
    if _TAKES_KEY.intersection(words):
        later = Place.DOUBTFUL if "client" in words else Place.TOKEN
        return Label("key", Place.DOUBTFUL), Label("key", later)
    return None, None
