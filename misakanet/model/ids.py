"""How much of an id people see. JSON, URLs and stored data keep the whole of it."""

import re

SHOWN_CHARS = 8
_GENERATED = re.compile(r"(?P<skill>.+@)?(?P<hash>[0-9a-f]{16})")


def short_hash(value: str) -> str:
    """For a rev, a commit or a fix's id."""
    return value[:SHOWN_CHARS]


def short_id(name: str) -> str:
    """For a lesson's id, or a skill's `ID@REV`. A name that a person chose stays whole.

    Commands take any unique prefix, and answer a shared one with the whole ids that it fits.
    """
    found = _GENERATED.fullmatch(name)
    return f"{found['skill'] or ''}{short_hash(found['hash'])}" if found else name
