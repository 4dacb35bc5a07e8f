"""swarm.yaml as we write it is read without YAML, and means the same."""

import pytest

from misakanet.storage.swarm_file import parse_swarm, render_swarm


@pytest.mark.parametrize("name", ["team", "", " a  b ", "知识库", "007", "no", 'a"b', "a\\b"])
def test_a_comment_changes_nothing(name):
    text = render_swarm(name)
    assert parse_swarm(text, "folder") == parse_swarm(f"# A comment.\n{text}", "folder")
