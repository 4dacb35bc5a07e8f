"""Mask what a step may have been given as a login, beyond what the redactor recognises.

A fix is kept and repeated unasked, so here a value is masked for its place alone.
"""

import re
from collections.abc import Collection

from misakanet.fixes.invocations import Invocation, is_flag, unquoted
from misakanet.redaction.values import MARK

_ABOUT_ACCESS = (
    r"(?i)authenticat|authori[sz]|credential|password|\blog ?in\b|logged in|api[ _-]?key|\btoken\b"
    r"|\bE?40[13]\b|forbidden|access denied|认证|鉴权|密码|登录"
)
_NAMES_A_LOGIN = r"(?i)auth|token|passw|secret|credential|http-basic|\bkey\b|user\.(?:name|email)"
_REFERENCE = r"[\w -]*:?\s*(?:\w+ )?(?:\$\{?\w+\}?|\$\(.*\))"


def is_about_access(message: Collection[str]) -> bool:
    return bool(re.search(_ABOUT_ACCESS, "\n".join(message)))


def without_settings_of_logins(step: Invocation) -> Invocation:
    """In a `config` step, all that follows the name of a login, a token or a person."""
    if not {"config", "configure", "set"} & set(step.words[1:3]):
        return step
    names = (at for at, word in enumerate(step.words) if re.search(_NAMES_A_LOGIN, word))
    at = next(names, len(step.words))
    rest = (
        word if is_flag(word) and "=" not in word else _masked(word)
        for word in step.words[at + 1 :]
    )
    named = (_masked(word) if "=" in word else word for word in step.words[at : at + 1])
    return step._replace(words=(*step.words[:at], *named, *rest))


def without_new_values(step: Invocation, known: Collection[str]) -> Invocation:
    """For a step after a refused login: every value that the failed command did not have."""
    kept = {step.words[0], *step.verbs, *known}

    def masked(words: tuple[str, ...]) -> tuple[str, ...]:
        is_safe = (word in kept or (is_flag(word) and "=" not in word) for word in words)
        return tuple(w if safe else _masked(w) for w, safe in zip(words, is_safe, strict=True))

    prefix = tuple(
        word if "=" not in word or word in kept else _masked(word) for word in step.prefix
    )
    return step._replace(prefix=prefix, words=masked(step.words))


def _masked(word: str) -> str:
    name, _, value = word.partition("=") if re.match(r"[\w/.:@-]+=", word) else ("", "", word)
    if re.fullmatch(_REFERENCE, unquoted(value)):
        return word
    return f"{name}={MARK}" if name else MARK
