"""A long-running node whose cache folder fails for a while."""

import shutil

from misakanet import Node
from misakanet.node import cache


def test_the_cache_goes_back_to_disk_once_that_works_again(node, monkeypatch):
    node.add("Walrus", "The text.")
    node = Node(node.root)
    shutil.rmtree(node.cache_dir)
    node.cache_dir.write_text("A file where the folder should be.")
    assert node.search("walrus").hits and node._cache.in_memory

    monkeypatch.setattr(cache, "_MEMORY_SECONDS", 0)
    in_memory = node._cache._index
    assert node.search("walrus").hits and node._cache._index is in_memory
    node.cache_dir.unlink()
    assert node.search("walrus").hits and not node._cache.in_memory
    assert list(node.cache_dir.glob("index-*/meta.json"))
