import pytest

from misakanet.config.system import current_os
from misakanet.errors import InvalidInput
from misakanet.model.applies import SYSTEMS, describe, mismatch, parse_applies


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (["Linux", "WSL2", "linux"], ["linux", "wsl"]),
        (["mac, node >= 18, < 21"], ["macos", "node>=18,<21"]),
        (["Node.js ≥18 <21"], ["node>=18,<21"]),
        (["python 3.11", "windows，vite=v5.x"], ["python==3.11", "windows", "vite==5"]),
        ([""], []),
    ],
)
def test_conditions_are_stored_in_one_form(typed, stored):
    assert parse_applies(typed) == stored
    assert parse_applies(stored) == stored


@pytest.mark.parametrize("typed", ["linx", "node>=", ">=18", "node>=18 $(id)", "x" * 5000])
def test_a_bad_condition_is_refused_with_an_example(typed):
    with pytest.raises(InvalidInput, match="node>=18,<21"):
        parse_applies([typed])


def test_a_hit_says_where_the_lesson_applies():
    assert describe({"applies": ["wsl", "linux", "node>=18"]}) == "for WSL or Linux, node>=18"
    assert describe({"written_on": "macos"}) == "written on macOS"
    assert describe({"applies": ["node>=18", "<21"]}) == "for node>=18,<21"
    assert current_os() in SYSTEMS


@pytest.mark.parametrize("junk", [None, 7, {"a": 1}, [[1], None, "\x1b[31m"], "everywhere"])
def test_junk_in_a_shared_header_means_no_condition(junk):
    header = {"applies": junk, "written_on": junk}
    assert describe(header) == ""
    assert mismatch(header, "linux", "node v1.0") == ""


@pytest.mark.parametrize(
    ("applies", "system", "text", "why"),
    [
        (["wsl"], "linux", "", "for WSL, and this is Linux"),
        (["linux"], "wsl", "", ""),
        (["linux", "macos"], "macos", "", ""),
        (["node>=18,<21"], "linux", "Node.js v22.1.0", "for node>=18,<21, and this is node 22.1.0"),
        (["node>=18,<21"], "linux", "Node.js v20.11.1", ""),
        (["node>=18"], "linux", "node 3 exited", ""),
        (["python<=3.11"], "linux", "Python 3.11.4", ""),
        (["python>=3.11.4"], "linux", "/usr/lib/python3.11/os.py", ""),
        (
            ["python<3.9"],
            "linux",
            "lib/python3.12/os.py",
            "for python<3.9, and this is python 3.12",
        ),
    ],
)
def test_a_mismatch_needs_evidence(applies, system, text, why):
    assert mismatch({"applies": applies, "written_on": "windows"}, system, text) == why
