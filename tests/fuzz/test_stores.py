"""A store of valid but hostile headers and events can be read by every command, and written."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from misakanet import Node
from misakanet.files import write_atomic
from misakanet.model import frontmatter
from tests.agents.support import Agent
from tests.fuzz.strategies import ERROR, RIVALS, TITLE, events, headers
from tests.fuzz.support import TRIED, UNSAFE, command, examples, read_everything, spliced, texts


@pytest.mark.slow
@examples(8)
@given(st.data())
def test_every_command_works_whatever_headers_and_events_say(tmp_path, data):
    node = Node(Path(tempfile.mkdtemp(dir=tmp_path)), "me")
    for (name, body), source in zip(RIVALS.items(), ("ann", "bob"), strict=True):
        header = {"title": TITLE, "id": name, "source": source}
        write_atomic(
            node.root / f"lessons/{name}.md", frontmatter.join(header, body), durable=False
        )
    some_events = st.lists(events([case.id for case in node.cases()]), min_size=25, max_size=25)
    for event in data.draw(some_events):
        TRIED["Hostile but valid events, in stores that every reading command ran on"] += 1
        write_atomic(node.root / event.path, event.render(), durable=False)
    for number in range(4):
        TRIED["Hostile but valid headers, in the same stores"] += 1
        text = f"---\n{json.dumps(data.draw(headers()))}\n---\nwalrus {number} {data.draw(texts)}"
        write_atomic(node.root / f"lessons/odd/{number}.md", text, durable=False)
    glossary = data.draw(spliced("walrus", " = ", ", ", "\n", "# ", "海象"))
    write_atomic(node.root / "glossary.txt", glossary, durable=False)

    read_everything(node)
    command(node, "search", "--explain", f"$ ./close\n{ERROR}")
    assert not UNSAFE.search(Agent(node).starts() + Agent(node).fails("./close", ERROR))
    command(node, "skill", "export", "--all", "--to", node.root / ".skills", may_refuse=True)
    saved = command(node, "add", "-t", "Still works", "The narwhal fix.", "--json")
    assert command(node, "search", "narwhal", "--json")["results"][0]["id"] == saved["id"]
    command(node, "subscribe", "general")
    command(node, "inbox")
    command(node, "cases", "scan")
    for entry in node.flagged()[:1]:
        command(node, "keep", entry.lesson.path)
    for case in node.cases()[:1]:
        command(node, "resolve", case.id, case.versions[0].label)
        assert not node.case(case.id).pending
    assert not [
        each for each in node.doctor() if each.check in ("events", "cache") and each.level != "ok"
    ]
    shutil.rmtree(node.root)
