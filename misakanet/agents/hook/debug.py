"""With MISAKA_DEBUG=1, the hook and `misaka run` say on stderr why they spoke or were silent."""

import os
import sys


def is_debugging() -> bool:
    return os.environ.get("MISAKA_DEBUG", "") not in ("", "0")


def explain(*lines: str) -> None:
    if not is_debugging():
        return
    from misakanet.model.text import one_line

    for line in lines:
        print(f"misaka debug: {one_line(line, 600)}", file=sys.stderr, flush=True)
