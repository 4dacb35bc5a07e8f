"""How far a lesson reaches: to one project, until a date, and while its files exist."""

import re
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

from misakanet.errors import InvalidInput
from misakanet.model.lesson import label, parse_time, split_tags
from misakanet.model.text import one_line

PROJECT, CITES, EXPIRES = "for_project", "cites", "expires"
_PATH = r"[\w.@-]*[\w-](?:/[\w.@-]*[\w-])+|[\w.@-]*\.[A-Za-z]\w*|\b[A-Z][a-z]+file\b"
_MOST_PATHS = 200


def expiry_in(header: Mapping[str, Any]) -> date | None:
    moment = parse_time(label(header.get(EXPIRES)))
    return moment.date() if moment else None


def is_expired(header: Mapping[str, Any], now: datetime) -> bool:
    """It holds through the day that it names."""
    last_day = expiry_in(header)
    return bool(last_day and last_day < now.date())


def checked_expiry(text: str) -> str:
    try:
        return date.fromisoformat(text.strip()).isoformat()
    except ValueError:
        raise InvalidInput(f"{one_line(text, 40)!r} is no date. Write it as 2030-12-31.") from None


def paths_in(text: str) -> list[str]:
    """The words that may name a file."""
    found = (word.removeprefix("./") for word in re.findall(_PATH, text[:100_000], re.ASCII))
    return list(dict.fromkeys(found))[:_MOST_PATHS]


def cited_in(header: Mapping[str, Any], body: str) -> list[str]:
    """The project's files that it cited when it was written, and still does."""
    return [path for path in split_tags(header.get(CITES)) if path.rpartition("/")[2] in body]
