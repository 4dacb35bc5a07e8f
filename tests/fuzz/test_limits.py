"""Each stated limit, and the inputs that make parsers slow, under a cap on memory and on CPU time.

The caps are far above what any case needs. Work that grows with the square of the input, or an
alias that is expanded, passes them many times over.
"""

import json
import subprocess
import sys

import pytest

from misakanet import MisakaError
from misakanet.config import load_config
from misakanet.model import limits
from tests.fuzz.support import SCALE, TRIED, command
from tests.support import PROJECT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits"),
]

MEMORY_BYTES = 1536 * 1024 * 1024
CPU_SECONDS = 60
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
MERGES = "m0: &m0 {k: v}\n" + "".join(
    f"m{n + 1}: &m{n + 1} {{<<: [*m{n}, *m{n}]}}\n" for n in range(40)
)
HEADERS = {
    "aliases that double": LAUGHS,
    "merge keys that double": MERGES,
    "an alias of a long string": f"s: &s {'x' * 30_000}\nl: [{'*s,' * 9000}]\n",
    "an alias of itself": "a: &a [*a]\n",
    "deep YAML": f"a: {'[' * 200}{']' * 200}\n",
    "deep JSON": '{"title": ' + "[" * 400_000 + "}\n",
    "one level too deep": f"a: {'[' * limits.NESTING_DEPTH}{']' * limits.NESTING_DEPTH}\n",
    "too long": f"a: {'x' * limits.HEADER_BYTES}\n",
}
SLOW_UNITS = (
    *("a", " ", "\n", "[", "[a](", "`", "```\n", "<a ", "> ", "* ", "1.", "/a", "\\", '"', "飞"),
    *("password=", "password: '", "://a:", "Bearer ", "eyJ", "-----BEGIN PRIVATE KEY-----\n"),
    *("\x1b]", "\u0301", "aA", 'File "', "---\n"),
)


def capped(node, case, argument=""):
    """Run a function of this file in a process that dies at either cap."""
    script = (
        "import resource, sys\n"
        f"resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_BYTES},) * 2)\n"
        f"resource.setrlimit(resource.RLIMIT_CPU, ({CPU_SECONDS},) * 2)\n"
        f"from misakanet import Node; from tests.fuzz.test_limits import {case.__name__} as case\n"
        "case(Node(sys.argv[1], 'me'), *filter(None, sys.argv[2:]))"
    )
    words = [sys.executable, "-c", script, node.root, argument]
    done = subprocess.run(words, cwd=PROJECT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-300:] + done.stderr[-2000:]


def refused(node, *args):
    before = node.stamp
    with pytest.raises(MisakaError) as refusal:
        command(node, *args)
    assert len(str(refusal.value)) < 600 and node.stamp == before


def file_of(node, name, text):
    file = node.root.parent / name
    file.write_text(text, "utf-8")
    return file


def read_back(node, path, query="walrus"):
    assert command(node, "search", query, "--json")["match"]
    assert command(node, "show", path, "--json")["path"] == path
    for case in command(node, "cases", "--json")[-1:]:
        command(node, "cases", "show", case["id"])


def at_and_past_each_limit(node):
    room = limits.LESSON_BYTES - 1000
    add = ("add", "--no-push", "-t")
    lesson = command(node, *add, "t" * limits.TITLE_CHARS, "walrus " * (room // 7), "--json")
    read_back(node, lesson["path"])
    refused(node, *add, "t" * (limits.TITLE_CHARS + 1), "Text.")
    refused(node, *add, "Long", "x" * (limits.LESSON_BYTES + 1))
    refused(node, *add, "Long in bytes", "飞" * (limits.LESSON_BYTES // 2))
    refused(node, *add, "t" * limits.TITLE_CHARS, "An update that is too much. " * 100)
    refused(node, *add, "Endless", "--file", "/dev/zero")
    refused(node, "import", file_of(node, "long.md", "x" * (limits.LESSON_BYTES + 1)))

    tags = [f"{number:t>{limits.LABEL_CHARS}}" for number in range(limits.TAGS)]
    labels = ("--tags", ",".join(tags), "-d", "d" * limits.LABEL_CHARS)
    assert command(node, *add, "Tagged", "Text.", *labels, "--json")["tags"] == tags
    refused(node, *add, "More tags", "Text.", "--tags", ",".join([*tags, "more"]))
    refused(node, *add, "Long tag", "Text.", "--tags", "t" * (limits.LABEL_CHARS + 1))
    refused(node, *add, "Long domain", "Text.", "-d", "d" * (limits.LABEL_CHARS + 1))
    refused(node, "--node", "n" * (limits.LABEL_CHARS + 1), *add, "Long name", "Text.")

    flag = ("flag", lesson["id"], "--reason", "stale", "--note")
    refused(node, *flag, "n" * (limits.NOTE_CHARS + 1))
    command(node.as_node("other"), *flag, "n" * limits.NOTE_CHARS)

    submit = ("skill", "submit")
    refused(node, *submit, file_of(node, "long.json", " " * (limits.MANIFEST_BYTES + 1)))
    refused(node, *submit, file_of(node, "laughs.yaml", f"{LAUGHS}skills: *a40"))
    refused(node, *submit, file_of(node, "deep.json", "[" * 5_000_000))
    skills = [{"id": "large", "body": "x " * (limits.EVENT_BYTES // 2 + 1)}, {"id": "small"}]
    command(node, *submit, file_of(node, "m.json", json.dumps(skills)), may_refuse=True)
    assert [each.id for each in node.skills()] == ["small"]

    for text in ("#" * (limits.CONFIG_BYTES + 1), LAUGHS):
        with pytest.raises(MisakaError):
            load_config(file_of(node, "config.yaml", text))


def with_each_bad_header(node):
    for number, header in enumerate(HEADERS.values()):
        text = f"---\n{header}---\n# Walrus\n\nText {number}.\n"
        refused(node, "add", "-t", "Given", "--file", file_of(node, "given.md", text))
        path = f"lessons/pushed-{number}.md"
        (node.root / path).write_text(text)
        read_back(node, path)
    assert len(node.search("walrus", top=20).hits) == len(HEADERS)


def with_a_megabyte_of(node, unit):
    run = unit * ((limits.LESSON_BYTES - 2000) // len(unit.encode()))
    for author, end in (("ann", "on"), ("bob", "off")):
        saved = node.as_node(author).add("Walrus", f"{end} {run} {end}", push=False)
    read_back(node, saved.lesson.path, f"walrus {run}")
    assert node.cases()


def test_input_at_each_limit_is_taken_and_past_it_refused(node):
    capped(node, at_and_past_each_limit)


def test_a_header_that_would_explode_is_refused_or_read_as_text(node):
    capped(node, with_each_bad_header)


@pytest.mark.parametrize("unit", SLOW_UNITS if SCALE > 1 else ("[a](",), ids=ascii)
def test_a_megabyte_of_one_pattern_is_added_found_shown_and_compared(node, unit):
    TRIED["megabytes of one pattern"] += 1
    capped(node, with_a_megabyte_of, unit)
