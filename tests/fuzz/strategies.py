"""Input that is valid or nearly so, and gets past the first checks, with hostile values."""

import copy

from hypothesis import strategies as st

from misakanet.model.events import SHAPES, make_event
from misakanet.model.lesson import revision
from misakanet.model.structured import plain
from tests.fuzz.support import texts, values

HEADER_KEYS = (
    *("title", "id", "domain", "tags", "source", "status", "created", "updated", "date", "lang"),
    *("aliases", "also_by", "edited_by", "alternative_of", "superseded_by", "supersedes", "scope"),
    *("translated_from", "applies", "written_on", "related", "see_also", "confidence", "alt_title"),
    *("errors", "expires", "for_project", "cites", "former_rev", "retired_by", "status_before"),
    *("name", "description", "symptoms", "error_message", "triggers", "keywords", "category"),
    *("fix", "last_updated", "created_at", "original_source", "depends_on", "retired_reason"),
)
_EXTRA_FIELDS = (
    *("tags", "triggers", "score", "detector", "judge", "origin", "session", "weight", "active"),
    *("reason", "tools", "confidence", "via", "version", "path", "title", "similarity"),
    *("shown", "after", "replaces", "flags", "undo"),
)

SYNTAX = (
    *("{", "}", "[", "]", ",", ": ", ":", "\n", "\n  ", "\n- ", "? ", " # ", "|\n", ">-\n", '"'),
    *("&a ", "*a", "<<: ", "!!set ", "!!binary ", "!!timestamp ", "!!int ", "!!float ", "!!omap "),
    *("!!python/object:os.system ", "!x ", "%YAML 1.1\n", "---\n", "...\n", "\\ud800", "null"),
)

RIVALS = {"a1": "Turn the walrus on.", "b2": "Turn the walrus off."}
"""Two lessons under one title, by id. Events that name them take effect."""
TITLE = "Walrus trouble"
ERROR = "error: the walrus is sealed"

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
    "day": ["2026-01-01", "9999-12-31"],
    "error": [ERROR],
    "topic": ["flagged", "weekly"],
}
_names = st.sampled_from([*RIVALS, *_REVS, "deploy", "lessons/a1.md", TITLE])


_errors = st.lists(
    st.fixed_dictionaries({"message": st.just(ERROR) | values}, optional={"command": values}),
    max_size=2,
)


def headers():
    anything = st.dictionaries(st.sampled_from(HEADER_KEYS), _names | texts | values, max_size=8)
    former = st.dictionaries(_names, _names | values, max_size=2)
    shaped = st.fixed_dictionaries({}, optional={"errors": _errors, "former_rev": former})
    return st.builds(dict.__or__, shaped, anything)


@st.composite
def damaged(draw, whole):
    text = draw(whole)
    start = draw(st.integers(0, len(text)))
    end = start + draw(st.sampled_from([0, 0, 1, 5, len(text)]))
    return text[:start] + draw(st.sampled_from(["", "", "", *SYNTAX])) + text[end:]


@st.composite
def mutated(draw, whole):
    """JSON data with up to three of its values, at any depth, dropped or replaced."""
    whole = copy.deepcopy(whole)
    for _ in range(draw(st.integers(0, 3))):
        if places := list(_places(whole)):
            holder, key = draw(st.sampled_from(places))
            if draw(st.integers(0, 4)):
                holder[key] = draw(values)
            else:
                del holder[key]
    return whole


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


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
