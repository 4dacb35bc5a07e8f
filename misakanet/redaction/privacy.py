"""Take home paths, user names and e-mail addresses out of a command's output."""

import re
from typing import NamedTuple

USER, EMAIL = "<user>", "<email>"

_HOME = (
    r"(?:(?<![\w.~-])|(?<=-[IL]))(?:(?:/mnt/[a-z]|/[a-z]|/var|/export|[A-Za-z]:)?/(?:home|Users)/([\w.@-]+)"
    r"|[A-Za-z]:\\+Users\\+([^\\\n'\":]{1,40}(?=\\)|[\w.@-]+)|/root(?![\w.-]))"
)
# `git@host` is an account on a server, and `left-pad@1.2.3` is a package.
_EMAIL = (
    r"(?<![\w.+-])(?!git@)[\w.+-]{1,64}@(?:[A-Za-z\d-]{1,63}\.){1,8}(?!service\b)[A-Za-z]{2,24}\b"
)
_LOGIN = r"(?<![\w.@/-])(?!git@)[a-z_][\w.-]{0,31}(?=@[\w.-]{1,63}(?::[ ~/]|'s password))"
# These name a role, and are ordinary words in an error too.
_ROLES = """
root admin user dev test app node runner ubuntu debian build builder deploy docker git guest
postgres mysql redis jenkins agent worker www web data shared public linuxbrew
"""


class Identity(NamedTuple):
    """Who is at this machine."""

    home: str = ""
    user: str = ""


def anonymise(text: str, identity: Identity) -> str:
    """A name in any home path counts as a user's, wherever else it stands."""
    names = {identity.user, *(unix or windows for unix, windows in re.findall(_HOME, text))}
    if "@" in text:
        text = re.sub(_LOGIN, USER, re.sub(_EMAIL, EMAIL, text))
    if len(identity.home) > 1:
        text = re.sub(rf"(?<![\w.~-]){re.escape(identity.home)}(?![\w.-])", "~", text)
    text = re.sub(_HOME, "~", text)
    personal = sorted(
        name for name in names if len(name) > 2 and name.lower() not in _ROLES.split()
    )[:20]
    if not personal:
        return text
    return re.sub(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, personal))})(?![^\W_])", USER, text)
