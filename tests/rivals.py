"""Stores for tests of the conflict scan, written by hand so that `add` opens no case."""

import json
import random

from misakanet.node.plans import scanning

PROBLEM = "## Problem\nnginx: `upstream prematurely closed connection` under load.\n## Fix\n"
ON, OFF = f"{PROBLEM}Turn keepalive on.", f"{PROBLEM}Turn keepalive off."
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def put(node, name, title, body, **header):
    file = node.root / f"lessons/{name}.md"
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"---\n{json.dumps({'title': title} | header)}\n---\n{body}")


def words(rng, count):
    return " ".join("".join(rng.choices(SYLLABLES, k=3)) for _ in range(count))


def fill(node, count):
    """Lessons that have nothing in common."""
    rng = random.Random(0)
    for number in range(count):
        put(node, f"other/{number}", words(rng, 3), words(rng, 12))


def put_rivals(node):
    put(node, "on", "nginx drops upstreams", ON, id="a" * 16)
    put(node, "off", "Gateway fails under load", OFF, id="b" * 16)


def watch_scans(monkeypatch):
    """A list that gains the path of each lesson that a scan in this process compares."""
    paths, look_at = [], scanning.look_at

    def counted(catalog, index, path, wide):
        paths.append(path)
        return look_at(catalog, index, path, wide)

    monkeypatch.setattr(scanning, "look_at", counted)
    return paths
