"""How long the hook takes on a megabyte of one pattern, as the output and as the command.

python -m benchmarks.hostile
"""

import time

from benchmarks.pointers import reply, store
from misakanet.agents.hook.serve import DEADLINE_SECONDS

PATTERNS = (
    *("a", "a ", "A", "1", "1.", "/", "a/", "a.", "a:", ": ", "-", "=", "\n", " ", "\\", "'", '"'),
    *("`", "(", "[", "[a] ", "{", "<", "$(", "a|", "a=(", "a;", "a&&", "<<a\n", "if ", "sudo "),
    *("error: ", "error: a\n", "Error", "E ", "ERROR a.b ", "12:00:00 ", "a@", "/home/a", "\x1b["),
    *("错", "错误：", "level=", '"a":', "password=", "a -> ", "not found ", "$ a\n", "bash -c "),
)
_SIZE = 1_000_000


def main() -> None:
    times = []
    with store() as node:
        node.add("A lesson", "## Problem\nerror: a is not found in a/a.a\n## Fix\nFind it.")
        for pattern in PATTERNS:
            text = pattern * (_SIZE // len(pattern))
            for place, call in (("output", ("./job", text)), ("command", (text, "error: a broke"))):
                start = time.process_time()
                reply(node, *call)
                times.append((time.process_time() - start, place, pattern))
    print("| Pattern | As | Share of the hook's deadline |\n|---|---|---|")
    for seconds, place, pattern in sorted(times, reverse=True)[:5]:
        print(f"| {pattern!r} | {place} | {seconds / DEADLINE_SECONDS:.0%} |")


if __name__ == "__main__":
    main()
