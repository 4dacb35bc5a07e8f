"""Errors that a user can act on. Each message names the cause and the next step."""

import errno


class MisakaError(Exception):
    """Base of every expected failure. Faces show its message and no traceback."""


class InvalidInput(MisakaError):
    """The input is malformed or past a stated limit."""


class StaleVerdict(InvalidInput):
    """The case has changed since the judge was shown it."""


class StaleLesson(InvalidInput):
    """The lesson has changed since the writer was shown it."""


class NotFound(MisakaError):
    """No lesson, skill or case goes by that name."""


class Ambiguous(MisakaError):
    """A name fits more than one thing. The message lists them."""


class CaseClosed(MisakaError):
    """The case already has a verdict."""


class Forbidden(MisakaError):
    """The caller is known, but may not do this."""


class MissingExtra(MisakaError):
    """An optional dependency is not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f"{feature} needs the `{extra}` extra. "
            f'In a clone of Agent-Medici, run: pip install ".[{extra}]"'
        )


def write_advice(error: OSError) -> str:
    """The next step after a write has failed. An agent's sandbox shows as one of these codes."""
    if error.errno in (errno.EROFS, errno.EPERM, errno.EACCES):
        return (
            "If this is an agent's sandbox, use the MCP tool of the same name, which runs outside "
            "it. If not, correct the permissions."
        )
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    return "Free some space, then retry." if is_full else "Check the path and the disk, then retry."
