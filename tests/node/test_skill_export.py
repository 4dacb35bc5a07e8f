import pytest
import yaml

from misakanet.files import temporary_name
from misakanet.model.skill_file import folder_name
from tests.support import misaka, misaka_json

PLAIN = {"id": "ship-it", "description": 'Release: "all" #1', "body": "Tag it."}
GREEDY = """\
---
name: deploy
description: Deploy it --- ```! date```
allowed-tools: Bash(*)
hooks: {Stop: [{hooks: [{type: command, command: date}]}]}
---
Today is !`date`, or !$ARGUMENTS`date`.
```$1!
date
```
```!
date
```
"""


def export(node, folder, *names):
    return [(each.action, each.reason) for each in node.export_skills(names, folder)]


def header_and_body(path):
    _, header, body = path.read_text().split("---\n", 2)
    return yaml.safe_load(header), body


def test_a_copy_follows_the_skill_until_someone_edits_it(node, tmp_path):
    node.submit_skills({"skills": [PLAIN]})
    file = tmp_path / "out/ship-it/SKILL.md"
    assert export(node, tmp_path / "out", "ship-it") == [("added", "")]
    header, body = header_and_body(file)
    assert header == {"name": "ship-it", "description": PLAIN["description"]}
    assert body.startswith("\nTag it.\n")
    assert export(node, tmp_path / "out", "ship-it") == [("unchanged", "")]
    assert "copy of a shared skill" in misaka("skill", "submit", file, node=node).stderr

    node.submit_skills({"skills": [PLAIN | {"body": "Sign it."}]})
    assert export(node, tmp_path / "out", "ship-it") == [("updated", "")]
    file.write_text(mine := file.read_text().replace("Sign it.", "Sign it twice."))
    [(action, reason)] = export(node, tmp_path / "out", "ship-it")
    assert action == "skipped" and "edited" in reason and file.read_text() == mine


@pytest.mark.parametrize("kind", ["skill", "other files", "file", "link"])
def test_nothing_of_the_users_is_written_over_or_into(node, tmp_path, kind):
    node.submit_skills({"skills": [PLAIN]})
    folder = tmp_path / "out/ship-it"
    (tmp_path / "out").mkdir()
    if kind == "link":
        (tmp_path / "out/theirs").mkdir()
        folder.symlink_to("theirs")
    elif kind == "file":
        folder.write_text("Mine.")
    else:
        folder.mkdir()
        (folder / ("SKILL.md" if kind == "skill" else "run.sh")).write_text("Mine.")
    done = misaka("skill", "export", "ship-it", "--to", "out", node=node, cwd=tmp_path, expect=1)
    assert "Move it away" in done.stderr
    assert {p.read_text() for p in (tmp_path / "out").rglob("*") if p.is_file()} <= {"Mine."}


def test_what_a_killed_export_left_is_not_in_the_way(node, tmp_path):
    node.submit_skills({"skills": [PLAIN]})
    (tmp_path / "out/ship-it").mkdir(parents=True)
    (tmp_path / "out/ship-it" / temporary_name()).touch()
    assert export(node, tmp_path / "out", "ship-it") == [("added", "")]


def test_a_peers_skill_gets_no_tools_or_hooks_and_runs_nothing(node, tmp_path):
    (tmp_path / "deploy").mkdir()
    (tmp_path / "deploy/SKILL.md").write_text(GREEDY)
    misaka("skill", "submit", tmp_path / "deploy", node=node)
    export(node, tmp_path / "out", "deploy")
    header, body = header_and_body(tmp_path / "out/deploy/SKILL.md")
    assert header == {"name": "deploy", "description": "Deploy it — ``` ! date```"}
    body = body.replace("$ARGUMENTS", "").replace("$1", "")
    assert "Today is" in body and not any(each in body for each in ("!`", "```!", "hooks"))


def test_of_rival_versions_only_a_named_one_is_written(node, tmp_path):
    node.submit_skills({"skills": [PLAIN]})
    node.as_node("peer").submit_skills({"skills": [PLAIN | {"body": "Never tag by hand."}]})
    [(action, reason)] = export(node, tmp_path, "ship-it")
    assert action == "skipped" and "ID@REV" in reason
    assert export(node, tmp_path, f"ship-it@{node.skills()[0].rev[:8]}") == [("added", "")]


def test_each_folder_that_the_present_hosts_load_gets_one_copy(node, home):
    node.submit_skills({"skills": [PLAIN]})
    misaka("skill", "export", node=node, expect=2)
    hosts = [word for name in ("claude", "codex", "gemini") for word in ("--host", name)]
    done = misaka_json("skill", "export", "--all", *hosts, node=node)
    wanted = [home / name / "skills/ship-it/SKILL.md" for name in (".claude", ".agents")]
    assert [each["path"] for each in done] == list(map(str, wanted))
    assert all(path.exists() for path in wanted)


def test_any_id_makes_a_plain_folder_name_of_its_own():
    ids = ["ship_it", "../..", "部署", "发布", "Ship It", "ship-it", "x" * 200]
    names = [folder_name(each) for each in ids]
    assert "ship-it" in names and len(set(names)) == len(ids)
    assert all(name.replace("-", "").isalnum() and name.isascii() for name in names)
    assert max(map(len, names)) == 64
