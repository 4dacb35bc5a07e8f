"""Print the table of letter pairs in misakanet/redaction/randomness.py.

    python -m benchmarks.letter_pairs

It is counted over the words in the source of Python's standard library, which has both prose and
the names that programmers give.
"""

import math
import re
import sysconfig
from collections import Counter
from itertools import pairwise
from pathlib import Path
from string import ascii_lowercase


def main() -> None:
    words: Counter[str] = Counter()
    for path in Path(sysconfig.get_path("stdlib")).rglob("*.py"):
        if not {"test", "site-packages", "encodings"} & set(path.parts):
            found = re.findall(r"[A-Z]?[a-z]{2,}", path.read_text("utf-8", "replace"))
            words.update(map(str.lower, found))
    pairs: Counter[tuple[str, str]] = Counter()
    for word, count in words.items():
        for pair in pairwise(word):
            # The root keeps a few words, such as `self`, from deciding the table.
            pairs[pair] += math.isqrt(count)
    for first in ascii_lowercase:
        counts = [pairs[first, second] + 1 for second in ascii_lowercase]
        bits = (min(9, round(math.log2(sum(counts) / count))) for count in counts)
        print(f'    "{"".join(map(str, bits))}"  # {first}')


if __name__ == "__main__":
    main()
