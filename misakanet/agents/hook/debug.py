"""With MISAKA_DEBUG=1, the hook and `misaka run` say on stderr why they spoke or were silent."""

import os
import sys

from misakanet.model.text import one_line


def is_debugging() -> bool:
    return os.environ.get("MISAKA_DEBUG", "") not in ("", "0")


def explain(*lines: str) -> None:
    for line in lines if is_debugging() else ():
        print(f"misaka debug: {one_line(line, 600)}", file=sys.stderr, flush=True)
