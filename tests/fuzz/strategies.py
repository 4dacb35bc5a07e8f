"""Headers and events that are valid, so that they get past the parser, with hostile values."""

from hypothesis import strategies as st

from misakanet.model.events import SHAPES, make_event
from misakanet.model.lesson import revision
from misakanet.model.structured import plain
from tests.fuzz.support import texts, values

HEADER_KEYS = (
    *("title", "id", "domain", "tags", "source", "status", "created", "updated", "date", "lang"),
    *("aliases", "also_by", "edited_by", "alternative_of", "superseded_by", "supersedes", "scope"),
    *("translated_from", "applies", "written_on", "related", "see_also", "confidence", "alt_title"),
)
_EXTRA_FIELDS = (
    *("tags", "triggers", "score", "detector", "judge", "origin", "session", "weight", "active"),
    *("reason", "tools", "confidence", "via", "version", "path", "title", "similarity"),
)

RIVALS = {"a1": "Turn the walrus on.", "b2": "Turn the walrus off."}
"""Two lessons under one title, by id. Events that name them take effect."""
TITLE = "Walrus trouble"

_REVS = [revision(TITLE, body) for body in RIVALS.values()]
_REAL = {
    "id": [*RIVALS, "deploy"],
    "rev": _REVS,
    "kind": ["title", "fork", "skill", "dispute", "contradiction", "duplicate"],
    "label": ["v1", "v2"],
    "subject": [TITLE.lower(), *RIVALS, "deploy"],
    "domain": ["general", "*"],
    "agent": ["me", "ann"],
    "node": ["me", "ann", "bob"],
    "at": ["2026-01-01 00:00:00 UTC"],
}
_names = st.sampled_from([*RIVALS, *_REVS, "deploy", "lessons/a1.md", TITLE])


def headers():
    return st.dictionaries(st.sampled_from(HEADER_KEYS), _names | texts | values, max_size=8)


def _of_shape(shape, real, key=""):
    if isinstance(shape, dict):
        return st.fixed_dictionaries({k: _of_shape(v, real, k) for k, v in shape.items()})
    if isinstance(shape, list):
        return st.lists(_of_shape(shape[0], real, key), max_size=3)
    if isinstance(shape, tuple):
        return st.sampled_from(shape)
    if key == "case":
        return st.sampled_from([*real[key], "ARB-0123456789"])
    if shape is str:
        return (st.sampled_from(real[key]) if key in real else _names) | texts
    return st.booleans() if shape is bool else st.sampled_from([0, 1, 2, 2**53 - 1])


def events(cases=()):
    real = _REAL | {"case": list(cases)}
    envelope = {"node": str, "seq": int, "at": str}
    fields = st.one_of(
        [_of_shape({"type": (name,)} | envelope | shape, real) for name, shape in SHAPES.items()]
    )
    extras = st.dictionaries(st.sampled_from(_EXTRA_FIELDS), values, max_size=4)
    return st.builds(_event, fields, extras)


def _event(fields, extras):
    if fields["type"] == "verdict":
        labels = [version["label"] for version in fields["versions"]]
        fields |= {"winner": labels[0]} if labels else {"outcome": "both"}
    return make_event(plain(extras | fields))
