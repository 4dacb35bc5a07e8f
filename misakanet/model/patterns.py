"""Regular expressions that are compiled on first use. A hook needs few of those it imports."""

import re
from typing import Any, cast


class _Uncompiled:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        # Once it is set here, Python finds the method without this call.
        value = vars(self)[name] = getattr(re.compile(self._source, self._flags), name)
        return value


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Call its own methods. The functions of `re` do not take it."""
    return cast("re.Pattern[str]", _Uncompiled(source, flags))
