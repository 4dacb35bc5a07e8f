import json
from pathlib import Path

import pytest

from misakanet.errors import InvalidInput
from misakanet.model import limits
from misakanet.storage.manifests import read_manifest

MANIFEST = {"agent_id": "build-1", "skills": [{"id": "devops/部署", "name": "部署服务到集群"}]}
YAML = "agent_id: build-1\nskills:\n  - id: devops/部署\n    name: 部署服务到集群\n"
SKILL = (
    "---\nname: Deploy\ndescription: Roll out a service.\ntags: [k8s]\n---\n\n# Steps\n\nPush.\n"
)


def write(path, data=SKILL):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def ids(path):
    return [skill["id"] for skill in read_manifest(Path(path))["skills"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("text", [json.dumps(MANIFEST, ensure_ascii=False, indent=1), YAML])
def test_json_and_yaml_read_alike_however_they_were_saved(text, encoding):
    assert read_manifest(write("manifest", text.replace("\n", "\r\n").encode(encoding))) == MANIFEST


@pytest.mark.parametrize(
    "text",
    [
        f"```yaml\n{YAML}```\n",
        f"```json\n{json.dumps(MANIFEST)}\n```",
        f"// Exported today\n{json.dumps(MANIFEST)}",
        json.dumps(MANIFEST, ensure_ascii=False).replace("}]", "},]"),
        YAML.replace("  ", "\t"),
        YAML.replace(" ", "\xa0"),
    ],
    ids=["yaml fence", "json fence", "comment", "trailing comma", "tabs", "no-break spaces"],
)
def test_a_pasted_manifest_reads_the_same(text):
    assert read_manifest(write("manifest", text)) == MANIFEST


def test_a_bare_list_and_a_hub_message_are_manifests_too():
    assert read_manifest(write("a.json", '[{"id": "a"}]')) == {"skills": [{"id": "a"}]}
    message = {"type": "SKILL_MANIFEST", "sender": "build-1", "payload": {"skills": [{"id": "a"}]}}
    manifest = read_manifest(write("b.json", json.dumps(message)))
    assert manifest == {"agent_id": "build-1", "skills": [{"id": "a"}]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "lists no skills"),
        ('{"name": "a package"}', "lists no skills"),
        ('{"skills": {"a": 1}}', "not a list"),
        ('{"agent_id": "a", "skill": [{"id": "a"}]}', "'skill' but no skills"),
        ('{"skills": [\n{"id": "a"}', "line 2"),
        ("skills:\n- id: a\n name: b: c", "line 3"),
        ("skills:\n  - id: a\n\tname: b", "tabs and spaces to indent at line 3"),
        ("[" * 100_000, "nests deeper"),
        (" " * (limits.MANIFEST_BYTES + 1), "16 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_is_no_manifest_is_refused_with_the_cause(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_manifest(write("manifest.json", text))


def test_a_missing_file_and_an_empty_folder_are_refused(tmp_path):
    with pytest.raises(InvalidInput, match="Cannot read"):
        read_manifest(tmp_path / "absent.json")
    with pytest.raises(InvalidInput, match=r"no SKILL\.md"):
        read_manifest(tmp_path)


def test_a_skill_has_one_id_however_it_is_reached(monkeypatch):
    file = write("project/.claude/skills/deploy/SKILL.md")
    expected = {
        "id": "deploy",
        "name": "Deploy",
        "description": "Roll out a service.",
        "tags": ["k8s"],
        "body": SKILL,
    }
    for path in (file, *file.parents[:4]):
        assert read_manifest(path) == {"skills": [expected]}
    monkeypatch.chdir(file.parent)
    assert ids(".") == ids("SKILL.md") == ["deploy"]


def test_nested_skills_are_named_by_their_path_and_clutter_is_skipped():
    for folder in ("devops/deploy", "devops/roll/back", "lint", ".git/x", "lint/node_modules/y"):
        write(f"all/{folder}/SKILL.md")
    write("all/notes/skill.md")
    assert ids("all") == ["devops/deploy", "devops/roll/back", "lint", "notes"]


def test_two_plugins_with_a_skill_of_one_name_both_keep_theirs():
    write("plugins/a/skills/review/SKILL.md", "Read the diff.")
    write("plugins/b/skills/review/SKILL.md", "Run the tests.")
    assert ids("plugins") == ["review", "b/skills/review"]


@pytest.mark.parametrize(
    ("text", "name", "description"),
    [
        ("# Deploy\n\nRoll it out.\n\nMore.", "Deploy", "Roll it out."),
        ("---\nname: pdf\ndescription: Use when: a PDF\n---\nText", "pdf", "Use when: a PDF"),
        ("---\nname: pdf\ndescription: >-\n  Two\n  lines\n---\nText", "pdf", "Two lines"),
    ],
)
def test_name_and_description_are_read_as_people_write_them(text, name, description):
    [skill] = read_manifest(write("s/SKILL.md", text))["skills"]
    assert (skill["name"], skill["description"]) == (name, description)


def test_an_unreadable_skill_is_reported_and_the_rest_are_kept(tmp_path):
    write("all/big/SKILL.md", "x" * (limits.LESSON_BYTES + 1))
    write("all/empty/SKILL.md", "")
    write("all/good/SKILL.md")
    Path("all/linked").mkdir()
    Path("all/linked/SKILL.md").symlink_to(write(tmp_path / "diary.txt", "private"))
    skills = {skill["id"]: skill for skill in read_manifest(Path("all"))["skills"]}
    assert "1 MB" in skills["big"]["error"]
    assert "no text" in skills["empty"]["error"]
    assert skills["linked"].keys() == {"id", "error"}
    assert skills["good"]["body"] == SKILL


def test_a_linked_skill_folder_is_followed_but_a_loop_is_not(tmp_path):
    write("store/deploy/SKILL.md")
    Path("all").mkdir()
    Path("all/deploy").symlink_to(tmp_path / "store/deploy")
    Path("all/loop").symlink_to(tmp_path / "all")
    assert ids("all") == ["deploy"]
