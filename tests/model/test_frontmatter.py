"""Every header form that lesson files have in the wild, and every way they get saved."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from misakanet.model import frontmatter, limits
from misakanet.model.lesson import parse_lesson, parse_time
from misakanet.model.text import decode

PATH = "lessons/ops/clock.md"
BODY = "## 问题\n\n容器时钟漂移导致签名过期\n\n---\n\n## Fix\n\nRun chrony."
FIELDS = {"title": "时钟漂移 in containers", "domain": "docker", "tags": ["ntp", "签名"]}
LINE = json.dumps(FIELDS, ensure_ascii=False)
PRETTY = json.dumps(FIELDS, indent=2)
TITLE = "title: 时钟漂移 in containers\ndomain: docker\n"

FORMS = {
    "json": f"---\n{PRETTY}\n---\n",
    "json on one line": f"---\n{LINE}\n---\n",
    "json between the dashes": f"---{LINE}---\n",
    "bare json": f"{PRETTY}\n",
    "bare json, then dashes": f"{LINE}\n---\n",
    "json with a trailing comma": f"---\n{PRETTY[:-2]},\n}}\n---\n",
    "json cut short": f"---\n{LINE[:-2]}\n---\n",
    "yaml": f"---\n{TITLE}tags:\n  - ntp\n  - 签名\n---\n",
    "yaml closed with dots": f"---\n{TITLE}tags: [ntp, 签名]\n...\n",
    "yaml with tabs": f"---\n{TITLE}tags:\n\t- ntp\n\t- 签名\n---\n",
    "tags as a string": f"---\n{TITLE}tags: ntp，签名\n---\n",
    "domain as a list": f"---\n{json.dumps(FIELDS | {'domain': ['docker', 'linux']})}\n---\n",
    "json line inside yaml": f"---\n{TITLE}{LINE}\n---\n",
    "second header": f"---\n{TITLE}---\n\n---\n{PRETTY}\n---\n",
    "second header, bare": f"---\n{TITLE}---\n{LINE}\n",
    "blank lines and spaces": f"\n\n---  \n{TITLE}tags: [ntp, 签名]\n--- \n",
    "capital keys": "---\nTitle: 时钟漂移 in containers\nDOMAIN: docker\nTags: ntp, 签名\n---\n",
    "colour codes": f"---\n\x1b[31m{TITLE}\x1b[0mtags: [ntp, 签名]\n---\n",
    "no-break spaces": f"---\n{TITLE}tags:\xa0\n\xa0\xa0-\xa0ntp\n\xa0\xa0- 签名\n---\n",
    "chinese colons": "---\ntitle：时钟漂移 in containers\ndomain：docker\ntags：ntp、签名\n---\n",
}


def read(header, body=BODY):
    return parse_lesson(PATH, f"---\n{header}\n---\n{body}")


def essentials(lesson):
    return {"title": lesson.title, "domain": lesson.domain, "tags": [*lesson.tags]}, lesson.body


@pytest.mark.parametrize("header", FORMS.values(), ids=FORMS)
def test_every_header_form_gives_the_same_lesson(header):
    assert essentials(parse_lesson(PATH, f"{header}\n{BODY}\n")) == (FIELDS, BODY)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gbk"]
)
@pytest.mark.parametrize("form", ["json on one line", "yaml"])
def test_a_lesson_saved_again_is_the_same_lesson(form, encoding, line_end):
    text = FORMS[form] + BODY
    saved = text.replace("\n", line_end).encode(encoding)
    assert parse_lesson(PATH, decode(saved)) == parse_lesson(PATH, text)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Le café était fermé, déjà à l’été – “désolé”.", "cp1252"),
        ("Größe überschritten: Datei ändern", "cp1252"),
        ("Configuração inválida", "cp1252"),
        ("容器時鐘漂移導致簽名過期，請重新啟動", "gbk"),
        ("飞书", "gbk"),
    ],
)
def test_legacy_encodings_are_told_apart(text, encoding):
    assert (
        decode(f"---\ntitle: {text}\n---\nBody".encode(encoding)).split("\n")[1] == f"title: {text}"
    )


def test_one_damaged_byte_does_not_garble_a_utf8_file():
    data = (FORMS["yaml"] + BODY).encode()
    assert decode(data + "签".encode()[:2]) == FORMS["yaml"] + BODY + "\ufffd"


def test_without_a_header_the_heading_and_the_folder_stand_in():
    lesson = parse_lesson(PATH, "# Clock drift\n\nRun chrony.")
    assert (lesson.title, lesson.domain, lesson.status) == ("Clock drift", "ops", "published")
    assert parse_lesson(PATH, "Run chrony.").title == "clock"


@pytest.mark.parametrize(
    "title", ['KeyError: "port" --- at boot', "fix: a: b", "C# link error", "no", "1.10", "[WIP] x"]
)
def test_an_awkward_title_is_read_exactly(title):
    for header in (json.dumps({"title": title}), f"title: {title}\ntags: [a]"):
        assert (read(header).title, read(header).body) == (title, BODY)
    assert read(f"title: {title}\ntags: [a]").tags == ("a",)


def test_broken_json_on_one_line_keeps_the_fields_that_are_whole():
    lesson = read('{"title": "Broken, \\"a\\": b", "by": {"n": 1, "title": "Dr"}, "tags": [')
    assert (lesson.title, lesson.tags, lesson.body) == ('Broken, "a": b', (), BODY)
    assert "line by line" in lesson.warning


def test_invalid_yaml_costs_a_warning():
    assert "line by line" in read("title: fix: this").warning
    assert read("title: fine").warning == ""


def test_unknown_keys_are_kept_even_one_named_content():
    lesson = read("title: T\nid: 007\ncontent: not the body\nextra: {a: [1, true]}")
    assert (lesson.id, lesson.body) == ("007", BODY)
    assert lesson.header["content"] == "not the body"
    assert lesson.header["extra"] == {"a": [1, True]}


def test_tags_split_at_chinese_punctuation():
    assert read("title: T\ntags: a，b、 c").tags == ("a", "b", "c")


@pytest.mark.parametrize("time", ["", " 08:30 UTC", " 08:30:15 UTC"])
def test_a_date_stays_as_written_and_can_be_compared(time):
    created = read(f"title: T\ncreated: 2026-03-04{time}").created
    assert created == f"2026-03-04{time}"
    assert parse_time(created).isoformat().startswith(f"2026-03-04T{time[1:-4]}")


@pytest.mark.parametrize(
    ("status", "retired"), [("active", False), ("reference", False), ("Archived", True)]
)
def test_the_originals_statuses_are_understood(status, retired):
    assert read(f"title: T\nstatus: {status}").retired is retired


@pytest.mark.parametrize(
    "text",
    [
        '{"error": "not found"}\n\nThat is what the server says.',
        "---\nJust prose between two rules.\n---\nMore prose.",
        "---\ntitle: never closed\n\nText.",
    ],
)
def test_text_that_only_resembles_a_header_stays_in_the_body(text):
    assert frontmatter.split(text)[:2] == ({}, text)


@pytest.mark.parametrize(
    "header",
    [
        '{"title": "T", "x": ' + "[" * 5000 + "]" * 5000 + "}",
        "title: T\nx: " + "[" * 100 + "]" * 100,
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
        "title: " + "x" * limits.HEADER_BYTES,
    ],
    ids=["deep json", "deep yaml", "alias bomb", "huge"],
)
def test_a_header_past_a_limit_is_ignored_but_the_text_is_kept(header):
    parts = frontmatter.split(f"---\n{header}\n---\n{BODY}")
    assert (parts.header, parts.past_limit) == ({}, True)
    assert parts.body.endswith(BODY)


def test_a_yaml_tag_runs_nothing(tmp_path):
    assert read("title: T\nx: !!python/object/apply:os.mkdir [made]").title == "T"
    assert not (tmp_path / "made").exists()


def test_the_written_header_has_the_originals_key_order_and_readable_chinese():
    keys = ["title", "domain", "source", "status", "tags", "created", "updated"]
    text = frontmatter.join({"id": "1"} | dict.fromkeys(reversed(keys), "飞书"), "Body")
    assert list(json.loads(text.split("---")[1])) == [*keys, "id"]
    assert '"title": "飞书"' in text


pieces = st.sampled_from(
    [*FORMS.values(), "---", "\n", "{", "}", '"', ": ", "title", "\t", "- ", "&a"]
)
texts = st.lists(pieces | st.text(max_size=3), max_size=8).map("".join)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(texts, texts)
def test_what_is_written_is_read_back_and_anything_can_be_read(title, body):
    header = {"title": title, "tags": [], "id": "1"}
    parts = frontmatter.split(frontmatter.join(header, body))
    assert (parts.header, frontmatter.trim(parts.body)) == (header, frontmatter.trim(body))
    assert parse_lesson(PATH, body).title
