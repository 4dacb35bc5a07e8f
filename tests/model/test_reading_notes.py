"""Titles, headers and tags in notes that were not written for us."""

import pytest

from misakanet.model import frontmatter
from misakanet.model.lesson import parse_lesson, split_tags
from misakanet.storage.manifests import parse_manifest
from tests.support import misaka_json

PATH = "lessons/ops/Disk fills up.md"


def read(header, body="Text."):
    return parse_lesson(PATH, f"---\n{header}\n---\n{body}")


def write(node, path, text):
    file = node.root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    "text",
    ["Regression from PR #412 breaks uploads", "#412 broke it", "Escape # in URLs", "See #4: a #b"],
)
def test_a_hash_in_a_sentence_is_text(text):
    lesson = read(f"title: {text}\ndescription: {text}\nstatus: draft # for now\ntags: [a] #b")
    assert (lesson.title, lesson.header["description"]) == (text, text)
    assert (lesson.status, lesson.tags) == ("draft", ("a",))


@pytest.mark.parametrize("value", ["Uploads  # rename", '"Uploads" # rename', "Uploads\n# rename"])
def test_a_comment_that_is_set_off_stays_a_comment(value):
    assert read(f"title: {value}").title == "Uploads"


@pytest.mark.parametrize("indent", ["", "  "])
def test_a_hash_in_a_listed_symptom_is_text(indent):
    header = read(f"symptoms:\n{indent}- step #3 hangs\ntags:\n{indent}- ci # ours").header
    assert header == {"symptoms": ["step #3 hangs"], "tags": ["ci"]}


def test_editing_the_tags_keeps_a_title_with_a_hash(node):
    write(node, PATH, "---\ntitle: Regression from PR #412 breaks uploads\n---\nRevert it.")
    node.edit(PATH, tags="uploads")
    assert '"title": "Regression from PR #412 breaks uploads"' in (node.root / PATH).read_text()


def test_a_skills_description_keeps_its_hash():
    text = "skills:\n  - id: a #1\n    description: Undo PR #412 safely # draft\n    domain: x #y"
    [skill] = parse_manifest(text, "manifest")["skills"]
    assert skill == {"id": "a", "description": "Undo PR #412 safely", "domain": "x"}


@pytest.mark.parametrize(
    "body",
    [
        "## Problem\nNo space.\n## Fix\nRotate.",
        "# Symptoms:\nNo space.",
        "## 1. Root cause\nLogs.",
        "## 🐛 The problem\nNo space.",
        "## 问题描述\n没有空间。",
        "## 背景/问题\n没有空间。",
        "~~~sh\n# free some space\nrm x\n~~~",
        "Run:\n```sh\n# free some space\n```",
    ],
)
def test_a_sections_name_or_a_comment_in_code_is_no_title(body):
    assert parse_lesson(PATH, body).title == "Disk fills up"


@pytest.mark.parametrize("heading", ["Problem: no space", "Error 502", "Fix the clock", "磁盘问题"])
def test_a_heading_that_says_something_is_the_title(heading):
    assert parse_lesson(PATH, f"## {heading}\nText.").title == heading


def test_a_file_that_is_added_takes_its_name_too(node, tmp_path):
    (tmp_path / "Disk fills up.md").write_text("## Problem\nNo space.")
    assert node.add_file(tmp_path / "Disk fills up.md").lesson.title == "Disk fills up"


def test_name_is_the_title_unless_there_is_one():
    assert read("name: Use pnpm", "# Packages\nText.").title == "Use pnpm"
    assert read("name: Use pnpm\ntitle: Installs").title == "Installs"


@pytest.mark.parametrize(
    "field",
    [
        "description: about the walrus",
        "summary: about the walrus",
        "symptoms:\n  - walrus: exited early",
        "keywords: [walrus]",
        "title: Other\nname: walrus",
    ],
)
def test_what_a_header_says_of_the_text_is_searched(node, field):
    write(node, PATH, f"---\n{field}\n---\nRotate the logs.")
    assert [hit.lesson.path for hit in node.search("walrus").hits] == [PATH]


@pytest.mark.parametrize("tags", ['tags = ["a", "b"]', '[taxonomies]\ntags = ["a", "b"]'])
def test_a_toml_header_gives_title_tags_and_dates(tags):
    header = f'title = "PR #4"\ndate = 2025-01-02\nlastmod = 2025-03-04T05:06:07Z\n{tags}'
    lesson = parse_lesson(PATH, f"+++\n{header}\n+++\n\nText.")
    assert (lesson.title, lesson.tags, lesson.body) == ("PR #4", ("a", "b"), "Text.")
    assert (lesson.created, lesson.updated[:19]) == ("2025-01-02", "2025-03-04 05:06:07")


def test_a_broken_toml_header_stays_in_the_text_with_a_warning():
    lesson = parse_lesson(PATH, "+++\ntitle = open\n+++\nText.")
    assert lesson.body.startswith("+++") and "line 1" in lesson.warning


def test_last_updated_is_the_date_of_the_last_change():
    assert read("date: 2020-01-01\nlast_updated: 2025-06-07").updated == "2025-06-07"


@pytest.mark.parametrize(
    "paragraph",
    [
        "Warning: this deletes the volume.",
        "note: irreversible",
        "Read this first: it deletes the volume\nNote: ask Ann",
        "注意: 会删除数据",
        "# Careful",
    ],
)
def test_a_paragraph_between_two_rules_is_text(paragraph):
    text = f"---\n{paragraph}\n---\nRun it."
    assert frontmatter.split(text) == ({}, text, "", False)


@pytest.mark.parametrize("header", ["layout: post", "Author: Ann Lee", "alwaysApply: true", ""])
def test_a_header_of_other_tools_is_still_a_header(header):
    assert read(header).body == "Text."


@pytest.mark.parametrize(
    "typed",
    ['["redis","cache"]', "['redis', 'cache']", "[redis, cache]", ['["redis"', '"cache"]']],
)
def test_tags_typed_as_a_list_are_opened(node, typed):
    assert split_tags(typed) == ("redis", "cache")
    assert node.add("Evictions", "Raise maxmemory.", tags=typed).lesson.tags == ("redis", "cache")


def test_the_command_line_takes_tags_as_a_list(node):
    tags = ("--tags", '["redis","cache"]')
    assert misaka_json("add", "-t", "T", *tags, "Text.", node=node)["tags"] == ["redis", "cache"]
    assert len(misaka_json("list", "--tag", tags[1], node=node)) == 1


def test_brackets_inside_a_tag_stay():
    assert split_tags("uvicorn[standard], int[]") == ("uvicorn[standard]", "int[]")
