"""Split a Markdown file into header and body. Reads every form in use and writes one."""

import json
import re
from typing import Any

from misakanet.model import limits
from misakanet.model.patterns import lazy_pattern
from misakanet.model.stored_header import FIRST_KEYS, Header, Parts, split_stored
from misakanet.model.structured import Malformed, TooComplex, load_toml
from misakanet.model.yaml_hashes import TEXT_KEYS, hide_hashes, restore_hashes

__all__ = ["CREATED_KEYS", "UPDATED_KEYS", "Header", "Parts", "join", "refine", "split", "trim"]

CREATED_KEYS = ("created", "date", "created_at")
UPDATED_KEYS = ("updated", "last_updated", "updated_at", "lastmod", "last_modified", "modified")

# An earlier release does not see a TOML header, and both must agree on which lesson a file is.
_IDENTITY_KEYS = (
    *("id", "aliases", "source", "also_by", "edited_by", "alternative_of", "superseded_by"),
)
_HEADER_KEYS = frozenset(
    (
        *(*FIRST_KEYS, *CREATED_KEYS, *UPDATED_KEYS, *_IDENTITY_KEYS),
        *("name", "description", "summary", "symptoms", "triggers", "problem", "root_cause"),
        *("solution", "author", "keywords", "applies", "lang", "translated_from"),
    )
)
_CALLOUTS = frozenset(("warning", "note", "caution", "important", "tip", "todo", "error", "fix"))
_TOML = lazy_pattern(r"(?s)\s*\+\+\+[ \t]*\n(.*?\n)?\+\+\+[ \t]*(?:\n|\Z)")
_RULED = lazy_pattern(r"\s*---[ \t]*\n\s*+[^{\s]")
_KEY = lazy_pattern(r"[a-z_][\w.-]*", re.ASCII)


def split(text: str) -> Parts:
    """Never raises: a header that cannot be read costs a warning, and stays in the body."""
    return refine(text, split_stored(text))


def refine(text: str, stored: Parts) -> Parts:
    """Correct `split_stored(text)` where it misreads what the writer meant."""
    block = text[: len(text) - len(stored.body)]
    if not block:
        return _toml_header(text) or stored
    if not _RULED.match(block):
        return stored
    if _is_prose(stored.header, block):
        return Parts({}, text)
    if (hidden := hide_hashes(block)) == block:
        return stored
    whole = restore_hashes(split_stored(hidden).header)
    return stored._replace(header=stored.header | {k: whole[k] for k in TEXT_KEYS if k in whole})


def join(header: Header, body: str) -> str:
    """The file's text: `---`, JSON, `---`, body."""
    ordered = {key: header[key] for key in FIRST_KEYS if key in header} | header
    lines = (f"  {_dump(key)}: {_dump(value)}" for key, value in ordered.items())
    return "---\n{\n" + ",\n".join(lines) + "\n}\n---\n\n" + trim(body) + "\n"


def trim(body: str) -> str:
    """Drop blank lines around a body, keeping the first line's indent."""
    body = body.rstrip()
    return body[body.rfind("\n", 0, len(body) - len(body.lstrip())) + 1 :]


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _is_prose(header: Header, block: str) -> bool:
    """Whether this is text between two rules, such as `Warning: ...`, that YAML happens to read."""
    if not header:
        return "#" in block  # To YAML, a heading is a comment.
    if _HEADER_KEYS.intersection(map(str.lower, header)):
        return False
    return all(
        key in _CALLOUTS or not _KEY.fullmatch(key) or (isinstance(value, str) and " " in value)
        for key, value in header.items()
    )


def _toml_header(text: str) -> Parts | None:
    found = _TOML.match(text[: limits.HEADER_BYTES])
    if not found:
        return None
    try:
        header = load_toml(found[1] or "")
    except (Malformed, TooComplex) as error:
        return Parts({}, text, f"its header is not valid ({error}), so it was read as text")
    if set_aside := {key: header.pop(key) for key in _IDENTITY_KEYS if key in header}:
        header["toml"] = set_aside
    # Zola keeps tags in a table of their own, and it and Hugo mark a draft with a flag.
    if isinstance(taxonomies := header.get("taxonomies"), dict) and "tags" in taxonomies:
        header.setdefault("tags", taxonomies["tags"])
    if header.get("draft") is True:
        header.setdefault("status", "draft")
    return Parts(header, text[found.end() :])
