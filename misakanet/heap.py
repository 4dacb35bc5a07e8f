"""Give freed memory back, as a server that lives for days must."""

import gc
import os
import sys
from contextlib import suppress

_OBJECTS_BETWEEN_COLLECTIONS = 2000
_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8
_LARGE_BLOCK_BYTES = 128 * 1024


def keep_heap_small() -> None:
    """Call before threads start."""
    # The command line collects garbage seldom, which suits only a process that ends soon.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    _tune_glibc()


def _tune_glibc() -> None:
    """Each update of the index takes blocks of several megabytes, on new threads.

    Once glibc has freed such a block, it serves the next from that thread's own heap, and those
    heaps hardly shrink.
    """
    if sys.platform == "linux":
        with suppress(ImportError, OSError, ValueError, AttributeError):
            if os.confstr("CS_GNU_LIBC_VERSION"):
                import ctypes

                mallopt = ctypes.CDLL(None).mallopt
                mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK_BYTES)
                mallopt(_M_ARENA_MAX, 1)
