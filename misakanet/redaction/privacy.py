"""Take home paths, user names and e-mail addresses out of a command's output."""

import re
from typing import NamedTuple

USER, EMAIL = "<user>", "<email>"

_HOME = (
    r"(?:(?<![\w.~-])|(?<=-[IL]))(?:(?:/mnt/[a-z]|/[a-z]|/var|/export|[A-Za-z]:)?/(?:home|Users)/"
    r"([\w.@-]+|[^\s/]{1,20}(?=/))"
    r"|[A-Za-z]:\\+Users\\+([^\\\n'\":]{1,40}(?=\\)|[\w.@-]+)|/root(?![\w.-]))"
)
# `git@host` is an account on a server, and `left-pad@1.2.3` is a package.
_EMAIL = (
    r"(?<![\w.+-])(?!git@)[\w.+-]{1,64}@(?:[A-Za-z\d-]{1,63}\.){1,8}(?!service\b)[A-Za-z]{2,24}\b"
)
_LOGIN = (
    r"(?<![\w.@/-])(?!git@)[a-z_][\w.-]{0,31}(?=@[\w.-]{1,63}(?::[ ~/]|'s password|\.?\(none\)))"
)
_NAMED_USER = (
    r"""(?:\b(?:for user|as user|[Uu]ser(?:name)?[=:])\ ?['"]?|\buser ['"]|--user(?:name)?[= ]"""
    r"|\b(?:mysql\w*|psql|pg_\w+|mongosh|login|sudo|curl)\b[^|;&\n]{0,100}? -[uU] ?"
    r"|(?i:%2F(?:home|Users)%2F))([A-Za-z][\w.-]{1,30}\w)"
)
# These name a role, and are ordinary words in an error too.
_ROLES = """
root admin user dev test app node runner ubuntu debian build builder deploy docker git guest
postgres mysql redis jenkins agent worker www web data shared public linuxbrew
none null unknown default anonymous with the not required
"""


class Identity(NamedTuple):
    """Who is at this machine."""

    home: str = ""
    user: str = ""
    others: frozenset[str] = frozenset()

    def with_names_in(self, text: str) -> "Identity":
        """With the names that a text shows to be users'."""
        homes = (unix or windows for unix, windows in re.findall(_HOME, text, re.ASCII))
        return self._replace(
            others=self.others.union(homes, re.findall(_NAMED_USER, text, re.ASCII))
        )


def anonymise(text: str, identity: Identity) -> str:
    """A name that is known to be a user's in one place is taken out wherever it stands."""
    names = {identity.user, *identity.with_names_in(text).others}
    if "@" in text:
        text = _replaced(_LOGIN, USER, _replaced(_EMAIL, EMAIL, text))
    if len(identity.home) > 1:
        text = _replaced(rf"(?<![\w.~-]){re.escape(identity.home)}(?![\w.-])", "~", text)
    text = _replaced(_HOME, "~", text)
    roles = _ROLES.split()
    personal = sorted(name for name in names if len(name) > 2 and name.lower() not in roles)[:20]
    if not personal:
        return text
    any_name = "|".join(map(re.escape, sorted(personal, key=len, reverse=True)))
    return _replaced(
        rf"(?:(?<![^\W_])|(?<= -[uU])|(?<=%2[Ff]))(?:{any_name})(?![^\W_])", USER, text
    )


def _replaced(pattern: str, placeholder: str, text: str) -> str:
    """Chinese has no spaces, so only ASCII letters may continue a name."""
    return re.sub(pattern, placeholder, text, flags=re.ASCII)
