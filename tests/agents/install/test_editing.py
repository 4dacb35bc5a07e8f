"""An edit changes one entry, and taking it out again leaves what the user wrote."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from misakanet.agents.install import json_edit, yaml_edit
from misakanet.errors import InvalidInput
from tests.fuzz.support import examples

_values = st.recursive(
    st.none() | st.integers() | st.text('a"\\{}[],:/*# é', max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab}", max_size=2), inner),
    max_leaves=8,
)
_objects = st.dictionaries(st.text("ab", max_size=2), _values, min_size=1)


@examples(100)
@given(_objects, st.sampled_from([None, 1, "\t"]))
def test_a_json_edit_changes_one_value_and_can_be_undone(data, indent):
    text = json.dumps(data, indent=indent)
    edited = json_edit.put(text, ("new", "list", 0), {"x": 1})
    assert json.loads(edited) == data | {"new": {"list": [{"x": 1}]}}
    assert json_edit.remove(edited, ("new", "list", 0)) == text


@pytest.mark.parametrize(
    "text",
    [
        '// top\n{\n  "url": "http://x/*y*/" // about the url\n}\n',
        '{\n  "a": 1, // trailing comma\n}',
        '{"a": [1, 2,], /* one, } line */ "b": 2}',
        '{"a": 1 // to the end\n}',
        '{\n  "mcp": {\n    // none yet\n  }\n}\n',
        '{\n  "mcp": {\n    "other": {}\n    // "old": {},\n  },\n}\n',
    ],
)
def test_comments_in_json_stay_beside_what_they_are_about(text):
    data = json_edit.parse(text, allows_comments=True)
    edited = json_edit.put(text, ("mcp", "ours"), {"x": 1})
    wanted = data | {"mcp": data.get("mcp", {}) | {"ours": {"x": 1}}}
    assert json_edit.parse(edited, allows_comments=True) == wanted
    assert all(line.split("//")[-1] in edited for line in text.splitlines() if " //" in line)
    assert json_edit.remove(edited, ("mcp", "ours")) == text


def test_what_follows_a_removed_value_does_not_join_a_comment():
    text = '{"a": 1, // note\n "ours": 2, "b": 3}'
    left = json_edit.remove(text, ("ours",))
    assert json_edit.parse(left, allows_comments=True) == {"a": 1, "b": 3}


@pytest.mark.slow
@examples(100)
@given(_objects, _objects, st.sampled_from([None, False, True]), st.sampled_from([2, 4]))
def test_a_yaml_edit_adds_one_entry_and_can_be_undone(data, section, flow, indent):
    data |= {"section": section, "plugins": {"enabled": ["x", "y"]}}
    text = "# mine\n" + yaml.safe_dump(data, default_flow_style=flow, indent=indent) + "# end\n"
    edited = yaml_edit.add(text, ("section",), {"ours": {"args": ["a: b"]}})
    edited = yaml_edit.add(edited, ("plugins", "enabled"), ["ours"])
    assert yaml.safe_load(edited) == data | {
        "section": section | {"ours": {"args": ["a: b"]}},
        "plugins": {"enabled": ["ours", "x", "y"]},
    }
    for keys in (("section",), ("plugins", "enabled")):
        edited = yaml_edit.remove(edited, keys, "ours")
    assert yaml.safe_load(edited) == data and edited.endswith("# end\n")


def test_a_yaml_edit_that_would_change_another_value_too_is_refused():
    with pytest.raises(InvalidInput, match="anchors"):
        yaml_edit.add("a: &shared\n  x: 1\nb: *shared\n", ("a",), {"ours": 1})
