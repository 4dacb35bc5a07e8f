"""Hostile values, and a quick way to run every command over them."""

import json
import os
import re
from collections import Counter

from click.testing import CliRunner
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

from misakanet import MisakaError
from misakanet.cli.main import cli

SCALE = float(os.environ.get("FUZZ_SCALE", "1"))
TRIED = Counter()

ESCAPES = "\x1b]0;owned\x07\x1b[2J\x9b31m\u202e\x08"
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def examples(count):
    """Seeded, and `FUZZ_SCALE` times `count` long."""
    return settings(
        max_examples=int(count * SCALE),
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.explicit, Phase.generate],
        suppress_health_check=list(HealthCheck),
    )


def spliced(*pieces, most=25):
    """Text made of a format's own tokens, in any order, among awkward ones."""
    piece = st.sampled_from([*pieces, *pieces, *AWKWARD]) | st.text(max_size=4)
    return st.lists(piece, max_size=most).map("".join)


AWKWARD = [
    *("", " ", "\n", "\r\n", "\t", "\0", "\ufeff", "\u2028", "\xa0", "\u3000", ESCAPES),
    *("../../x", "/", "\\", "-", "--all", "%s", "{0}", "'", '"', "*", "[/red]", "<script>", "@"),
    *("飞书", "🔥", "İß", "²", "٣", "0", "-1", "1e999", "9" * 30, "v1", "NaN", "x" * 400),
    *("0001-01-01", "9999-12-31 23:59:59", "2026-13-45", "2026-01-01"),
]
texts = st.sampled_from(AWKWARD) | spliced("walrus ", most=4)
values = st.recursive(
    texts
    | st.sampled_from([None, True, 0, -1, 2**63, 10**400, 1.5, 1e308, float("nan"), "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)


def command(node, *args, may_refuse=False):
    """Run it in this process. It may not crash, nor print what a terminal would act on."""
    options = ["--repo", str(node.root), "--node", node.name] if node else []
    done = CliRunner().invoke(cli, [*options, *map(str, args)])
    if done.exception and not isinstance(done.exception, SystemExit):
        if not (may_refuse and isinstance(done.exception, MisakaError)):
            done.exception.add_note(f"In `misaka {args}`")
            raise done.exception
        return None
    assert may_refuse or done.exit_code == 0, (args, done.output)
    assert not UNSAFE.search(done.output), (args, done.output)
    return json.loads(done.stdout, parse_constant=int) if "--json" in args and done.stdout else None


def read_everything(node):
    """Each command that reads, as text and as JSON."""

    def both(*args, name=None):
        last = () if name is None else ("--", name)
        command(node, *args, *last, may_refuse=name is not None)
        return command(node, *args, "--json", *last, may_refuse=name is not None)

    for args in ("search walrus --all --explain", "graph stats", "inbox", "stats", "status"):
        both(*args.split())
    for args in ("overview --no-fetch", "gaps --all", "undo --by ann --since 2000-01-01"):
        both(*args.split())
    command(node, "graph", "export")
    command(node, "doctor", may_refuse=True)
    for lesson in both("list", "--all")[:8]:
        both("show", name=lesson["path"])
        both("history", name=lesson["path"])
        both("graph", "related", name=lesson["id"])
    for skill in both("skill", "list")[:3]:
        both("skill", "show", name=skill["id"])
    for case in both("cases", "--all")[:3]:
        both("cases", "show", name=case["id"])
