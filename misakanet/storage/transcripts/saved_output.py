"""A host keeps a long output in a file, and gives hooks and transcripts only its start."""

import os

from misakanet.model.host_json import OUTPUT_CHARS


def whole_output(start: str, path: str, failed: bool | None) -> str | None:
    """Both ends of the output. None if its end is gone and only that could show a failure."""
    if not path:
        return start
    half = OUTPUT_CHARS // 2
    try:
        if os.path.isfile(path):
            with open(path, "rb") as stream:
                head = stream.read(half)
                end = stream.seek(max(half, os.path.getsize(path) - half))
                return (head + b"\n" * (end > half) + stream.read(half)).decode("utf-8", "replace")
    except OSError:
        pass
    return start if failed else None
