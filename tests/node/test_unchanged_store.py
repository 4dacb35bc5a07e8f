"""A running process checks a small store cheaply, and still sees every kind of change at once."""

import os
import shutil

import pytest

from misakanet import Node


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


CHANGES = {
    "in place": (lambda root: write(root / "lessons/a/one.md", "# One\n\nzebra\n"), ["One"]),
    "new file": (lambda root: write(root / "lessons/a/two.md", "# Two\n\nzebra\n"), ["Two"]),
    "new folder": (lambda root: write(root / "lessons/a/b/c.md", "# Two\n\nzebra\n"), ["Two"]),
    "new top": (lambda root: write(root / "reference/two.md", "# Two\n\nzebra\n"), ["Two"]),
    "gone": (lambda root: shutil.rmtree(root / "lessons"), []),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_after_a_quiet_time_is_found_by_the_next_search(tmp_path, monkeypatch, name):
    root = tmp_path / "store"
    write(root / "lessons/a/one.md", "# One\n\nllama\n")
    for path in (root / "lessons", *root.rglob("*")):
        os.utime(path, (1000.5, 1000.5))
    node = Node(root)
    for _ in range(3):
        node.search("llama")
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", lambda path: pytest.fail(f"{path} was listed again"))
        assert len(node.search("llama").hits) == 1

    change, titles = CHANGES[name]
    change(root)
    query = "zebra" if titles else "llama"
    assert [hit.lesson.title for hit in node.search(query).hits] == titles
