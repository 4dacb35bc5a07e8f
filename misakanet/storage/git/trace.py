"""Read git's trace of one command: whether it ended, and which program let it down."""

import json
import re
from contextlib import suppress
from pathlib import Path

SIGNER = "signer"

_START = re.compile(rb'"event":"version","sid":"([^"]*)"')
_END = re.compile(rb'"event":"(?:atexit|signal)","sid":"([^"]*)"')
"""On either event git removes its own lock files."""
_CHILD = re.compile(rb'^\{"event":"child_(?:start|exit)".*', re.MULTILINE)


def all_ended(trace: Path) -> bool:
    """Git's children count too: among them is the serving side of a remote on this disk."""
    said = _read(trace)
    # They are told apart by id, since one that detaches exits twice.
    return set(_START.findall(said)) <= set(_END.findall(said))


def culprit(trace: Path) -> str:
    """The name of this clone's hook that failed or never ended, or `SIGNER`. Empty for neither."""
    said = _read(trace)
    own = next(iter(_START.findall(said)), b"").decode()
    unfinished: dict[tuple[str, int], str] = {}
    for line in _CHILD.findall(said):
        with suppress(ValueError, KeyError):  # A kill may have cut the line short.
            event = json.loads(line.decode("utf-8", "replace"))
            child, words = (event["sid"], event["child_id"]), event.get("argv", [])
            if event.get("code") == 0:
                del unfinished[child]
            elif "hook_name" in event and event["sid"] == own:
                unfinished[child] = event["hook_name"]
            elif "-bsau" in words or words[1:3] == ["-Y", "sign"]:
                unfinished[child] = SIGNER
    return next(iter(unfinished.values()), "")


def _read(trace: Path) -> bytes:
    with suppress(OSError):
        return trace.read_bytes()
    return b""
