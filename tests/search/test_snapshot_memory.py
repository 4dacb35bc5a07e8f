"""A server that writes for days keeps only the newest snapshot of its index."""

import gc
import weakref

from misakanet.model.lesson import parse_lesson
from misakanet.search.engine import Filters
from misakanet.search.index import TextIndex


def test_a_replaced_snapshot_is_freed_without_the_garbage_collector():
    index, lesson = TextIndex(None), parse_lesson("lessons/a.md", "# Walrus\n\nA narwhal.\n")
    gc.disable()
    try:
        for _ in range(3):
            snapshot = weakref.ref(index._vocabulary)
            index.update([lesson], [])
            assert snapshot() is None
            assert index.rank("narwahl", 1, Filters())[0].path == lesson.path
    finally:
        gc.enable()
