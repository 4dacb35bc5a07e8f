"""File names that every OS can check out."""

import re
import unicodedata

from misakanet.model.patterns import lazy_pattern
from misakanet.model.text import digest

MAX_CHARS = 60
_MAX_BYTES = 180
_DEVICE = lazy_pattern(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)
_NOT_LESSONS = frozenset(("index", "readme", "template", "templates"))
_UNPORTABLE = lazy_pattern('[<>:"|?*\\\\\x00-\x1f\x7f\ud800-\udfff]|[. ]$')


def slugify(text: str) -> str:
    """Lower case and hyphenated, in the text's own script. Never empty, hidden or reserved."""
    folded = unicodedata.normalize("NFKC", text[:1000]).lower()
    kept = "".join(c if c.isalnum() or unicodedata.category(c)[0] == "M" else " " for c in folded)
    slug = "-".join(word for word in kept.split() if any(map(str.isalnum, word)))
    slug = _shorten(slug, MAX_CHARS)
    if not slug:
        return f"lesson-{digest(text, length=6)}"
    return f"{slug}-lesson" if slug in _NOT_LESSONS or _DEVICE.match(slug) else slug


def with_suffix(path: str, suffix: str) -> str:
    """A sibling of a Markdown path, such as `a/b-1f3c9a.md`, within the slug's length."""
    folder, _, name = path.rpartition("/")
    return f"{folder}/{_shorten(name[:-3], MAX_CHARS - len(suffix) - 1)}-{suffix}.md"


def portable(name: str) -> str:
    """One part of a path as it is, or its slug if some OS would refuse it."""
    return slugify(name) if not fits_windows(name) or len(name.encode()) > _MAX_BYTES else name


def fits_windows(name: str) -> bool:
    """False if Windows would refuse this part of a path, or take it for another or a device."""
    return not (_UNPORTABLE.search(name) or _DEVICE.match(name))


def _shorten(slug: str, chars: int) -> str:
    return slug[:chars].encode()[:_MAX_BYTES].decode(errors="ignore").strip("-")
