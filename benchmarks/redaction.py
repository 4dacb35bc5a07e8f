"""Measure redaction: the generated secrets that survive, and the harmless text that changes.

    python -m benchmarks.redaction [--held-out] [--seed N] [--show] [FOLDER...]

Each FOLDER holds text that is taken to be harmless: Markdown files, or JSON lines whose strings
are read. A third of those texts, chosen by their hash, count only with --held-out.
"""

import argparse
import base64
import json
import random
import string
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote
from xml.sax.saxutils import escape

from misakanet.redaction.redact import MARK, find_secrets, redact

DATA = Path(__file__).parent / "data" / "redaction"
ALNUM = string.ascii_letters + string.digits
WORDS = "anchor basket candle dolphin ember falcon garden harbor island jungle kettle meadow"
Generator = Callable[[random.Random], str]


def _drawn(letters: str, *lengths: int) -> Generator:
    return lambda rng: "".join(rng.choices(letters, k=rng.choice(lengths)))


def _passphrase(rng: random.Random) -> str:
    words = [word.capitalize() for word in rng.sample(WORDS.split(), 4)]
    words[rng.randrange(4)] += rng.choice(string.digits)
    return rng.choice("-._").join(words)


def _grouped(rng: random.Random) -> str:
    letters = [*rng.choices(string.ascii_lowercase, k=16), rng.choice(string.digits), "K"]
    rng.shuffle(letters)
    return "-".join("".join(letters[at : at + 6]) for at in (0, 6, 12))


TOKENS: dict[str, Generator] = {
    "alnum": _drawn(ALNUM, 16, 20, 24, 32, 40),
    "lower alnum": _drawn(string.ascii_lowercase + string.digits, 16, 24, 32),
    "hex": _drawn("0123456789abcdef", 24, 32, 40, 64),
    "base64": lambda rng: base64.b64encode(rng.randbytes(rng.choice((12, 18, 32)))).decode(),
    "base64url": _drawn(ALNUM + "-_", 22, 32, 43),
}
PASSWORDS = TOKENS | {
    "full punctuation": _drawn(ALNUM + string.punctuation, 12, 16, 20, 32),
    "some symbols": _drawn(ALNUM + "!@#$%^&*", 12, 14, 20),
    "brackets": _drawn(ALNUM + "(<[$.", 12, 16, 24),
    "grouped": _grouped,
    "passphrase": _passphrase,
}
# For each syntax, the secrets that can stand in it and how they are written there.
SYNTAXES: dict[str, tuple[dict[str, Generator], Callable[[str], str]]] = {
    "raw": (PASSWORDS, str),
    "double": (PASSWORDS, lambda value: json.dumps(value)[1:-1]),
    "single": (PASSWORDS, lambda value: value.replace("'", "")),
    "xml": (PASSWORDS, lambda value: escape(value, {'"': "&quot;"})),
    "url": (PASSWORDS, lambda value: quote(value, safe="/+=!$&*(.@")),
    "token": (TOKENS, str),
}


class Trial(NamedTuple):
    place: str
    alphabet: str
    value: str
    result: str

    @property
    def survived(self) -> bool:
        """Whether any four characters of the secret are still there, side by side."""
        rest = self.result.replace(MARK, "\0")
        pieces = (self.value[at : at + 4] for at in range(len(self.value) - 3))
        return any(piece in rest and piece not in self.place for piece in pieces)

    @property
    def exact(self) -> bool:
        """Whether the secret went, and nothing else."""
        return self.result == self.place.replace("@@", MARK, 1)


def listed(name: str) -> list[str]:
    """The lines of a data file, where ⏎ stands for a line end and ␛ for the escape character."""
    lines = (DATA / f"{name}.txt").read_text("utf-8").splitlines()
    return [line.replace("⏎", "\n").replace("␛", "\x1b") for line in lines]


def trials(entry: str, seed: int, each: int) -> Iterator[Trial]:
    """Put `each` secrets of every fitting alphabet into the place that `entry` describes."""
    syntax, _, place = entry.partition(" ")
    alphabets, write = SYNTAXES[syntax]
    rng = random.Random(f"{seed} {entry}")
    for alphabet, generate in alphabets.items():
        for _ in range(each):
            value = write(generate(rng))
            yield Trial(place, alphabet, value, redact(place.replace("@@", value, 1))[0])


def _strings(value: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _strings(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, key)


def texts(folder: Path, held_out: bool) -> list[tuple[str, str]]:
    """The distinct texts in a folder, each after its field's name."""
    found = [("file", path.read_text("utf-8", "replace")) for path in folder.rglob("*.md")]
    for path in folder.rglob("*.jsonl"):
        for line in path.read_text("utf-8").split("\n"):
            found += _strings(json.loads(line or "null"), "")
    # A string with no space is an id or a name.
    prose = {each for each in found if " " in each[1]}
    return sorted(e for e in prose if (zlib.crc32(e[1].encode()) % 3 == 0) == held_out)


def report_secrets(entries: list[str], seed: int, each: int, show: bool) -> None:
    done = [trial for entry in entries for trial in trials(entry, seed, each)]
    survivors = [trial for trial in done if trial.survived]
    print(f"{len(survivors) / len(done):.2%} of {len(done)} secrets survive")
    print(f"{sum(trial.exact for trial in done) / len(done):.2%} are removed exactly")
    for field in ("place", "alphabet"):
        totals = Counter(getattr(trial, field) for trial in done)
        missed = Counter(getattr(trial, field) for trial in survivors)
        over = [name for name in missed if missed[name] > totals[name] / 100]
        print(f"Over 1% survive for {len(over)} of {len(totals)}, by {field}")
        for name in over if show else ():
            example = next(trial for trial in survivors if getattr(trial, field) == name)
            print(f"  {missed[name] / totals[name]:.1%} {name!r}, such as {example.value}")


def report_harmless(name: str, found: list[tuple[str, str]], show: bool) -> None:
    changed = [(field, text) for field, text in found if find_secrets(text)]
    by_field = dict(Counter(field for field, _ in changed))
    print(f"{name}: {len(changed)} of {len(found)} texts change", by_field or "")
    for field, text in changed if show else ():
        for secret in find_secrets(text):
            at = text.find(secret.value)
            print(f"  {field}, {secret.kind}: {text[max(0, at - 50) : at]!r} {secret.value[:80]!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--held-out", action="store_true", help="use the data that was set aside")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", type=int, default=100, help="secrets per place and alphabet")
    parser.add_argument("--show", action="store_true", help="print each miss and false alarm")
    args = parser.parse_args()
    if missing := [folder for folder in args.folders if not folder.is_dir()]:
        parser.error(f"{missing[0]} is not a folder. Check the path.")
    part = "held-out" if args.held_out else "tuning"
    report_secrets(listed(f"places-{part}"), args.seed, args.each, args.show)
    report_harmless("Listed", [("line", text) for text in listed(f"harmless-{part}")], args.show)
    for folder in args.folders:
        report_harmless(folder.name, texts(folder, args.held_out), args.show)


if __name__ == "__main__":
    main()
