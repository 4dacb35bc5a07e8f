"""Turn facts into event files."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from misakanet.errors import InvalidInput
from misakanet.files import is_confined
from misakanet.model import layout, limits
from misakanet.model.events import make_event
from misakanet.model.lesson import format_time


def event_files(
    root: Path, payloads: Iterable[Mapping[str, Any]], node: str, last_seq: int, now: datetime
) -> dict[str, str]:
    """Each new event's path and text. `seq` continues from the highest that this clone has seen."""
    files = {}
    for seq, payload in enumerate(payloads, last_seq + 1):
        try:
            event = make_event({**payload, "node": node, "seq": seq, "at": format_time(now)})
        except InvalidInput as error:
            raise InvalidInput(f"The event was not recorded: {error}. Correct the input.") from None
        text = event.render()
        if len(text.encode()) > limits.EVENT_BYTES:
            raise InvalidInput("The event would be over 1 MB. Shorten its text.")
        # Another node may have pushed a link or a file where our folder belongs.
        usable = is_confined(root, event.path)
        files[event.path if usable else f"{layout.EVENTS}/{event.id}.json"] = text
    return files
