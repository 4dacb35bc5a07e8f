"""No input makes a parser of ours crash: it gives a usable value, or a refusal."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from misakanet.errors import InvalidInput
from misakanet.hub.chat.commands import parse_command
from misakanet.model import frontmatter, limits
from misakanet.model.events import RESULTS, SHAPES, make_event, parse_event
from misakanet.model.lesson import parse_lesson
from misakanet.model.links import links_of
from misakanet.model.text import decode
from misakanet.orchestrator.skill_indexer import SkillIndexer
from misakanet.storage.manifests import parse_manifest
from misakanet.storage.swarm_file import parse_swarm
from misakanet.sync.issues.report import Feedback, read_report
from misakanet.sync.issues.tracker import Issue
from tests.fuzz.strategies import HEADER_KEYS, SYNTAX, damaged, events, headers
from tests.fuzz.support import TRIED, UNSAFE, examples, spliced, texts, values


def documents(*keys):
    """YAML and JSON that is nearly right."""
    line = st.tuples(st.sampled_from(keys), spliced(*SYNTAX, most=5)).map(": ".join)
    objects = st.dictionaries(st.sampled_from(keys), values, max_size=6).map(json.dumps)
    return st.lists(line, max_size=5).map("\n".join) | damaged(objects) | spliced(*SYNTAX, *keys)


def is_storable(value):
    return bool(json.dumps(value, ensure_ascii=False, allow_nan=False).encode())


def as_toml(header):
    return "\n".join(f"{key} = {json.dumps(value)}" for key, value in header.items())


FORMS = (
    *("---\n{}\n---\n{}", "---\n{}\n{}", "{}\n{}", "---{}---\n---\n{}\n---\n"),
    "+++\n{}\n+++\n{}",
)


@examples(300)
@given(
    documents(*HEADER_KEYS) | headers().map(json.dumps) | headers().map(as_toml),
    st.sampled_from(FORMS),
    texts,
    st.sampled_from(["utf-8", "utf-8", "utf-8-sig", "utf-16", "gb18030"]),
)
def test_any_header_gives_a_lesson_that_survives_being_written_back(head, form, body, encoding):
    TRIED["Lesson headers"] += 1
    lesson = parse_lesson("lessons/a/b.md", decode(form.format(head, body).encode(encoding)))
    assert 0 < len(lesson.title) <= limits.TITLE_CHARS and len(lesson.tags) <= limits.TAGS
    assert not UNSAFE.search("".join((lesson.id, lesson.title, lesson.domain, *lesson.tags)))
    assert is_storable([lesson.to_json(), lesson.header, list(links_of(lesson))])
    again = parse_lesson("lessons/c.md", frontmatter.join(lesson.full_header(), lesson.body))
    assert again.id == lesson.id and lesson.rev in again.revs


@examples(100)
@given(st.binary(max_size=200), st.sampled_from([b"", b"---\n", b"\xff\xfe", b"\xef\xbb\xbf{"]))
def test_any_bytes_give_a_lesson(data, start):
    TRIED["Lessons of random bytes"] += 1
    lesson = parse_lesson("lessons/b.md", decode(start + data))
    assert lesson.title and is_storable([lesson.to_json(), lesson.body])


@pytest.mark.slow
@examples(200)
@given(st.data(), events())
def test_a_damaged_event_is_refused_or_is_still_the_same_event(data, event):
    TRIED["Events"] += 1
    assert parse_event(event.path, event.render()) == event
    changed = st.dictionaries(st.sampled_from(["type", "seq", *SHAPES[event.type]]), values)
    text = data.draw(
        damaged(st.just(event.render())) | changed.map(lambda new: json.dumps(event.data | new))
    )
    with suppress(InvalidInput):
        assert parse_event(event.path, text) == event


@pytest.mark.parametrize("case", ["", "ARB-", "ARB-1f3c\n", "../x"])
def test_an_event_cannot_give_a_case_a_name_that_nobody_can_type(case):
    event = {"type": "reopen", "node": "n", "seq": 1, "at": "", "supersedes": []}
    assert make_event(event | {"case": "ARB-1f3c"})
    with pytest.raises(InvalidInput):
        make_event(event | {"case": case})


SKILL_KEYS = ("id", "name", "description", "domain", "body", "tags", "parents", "source", "sources")
skills = st.fixed_dictionaries({"id": texts}, optional=dict.fromkeys(SKILL_KEYS[1:], values))
manifests = st.fixed_dictionaries(
    {"skills": st.lists(skills | values, max_size=3)},
    optional=dict.fromkeys(("agent_id", "tools", "removed", "type", "capabilities"), values),
)


@examples(200)
@given(documents("skills", "agent_id", "type", "payload", *SKILL_KEYS) | manifests.map(json.dumps))
def test_any_manifest_is_refused_or_gives_valid_events(text):
    TRIED["Manifests"] += 1
    try:
        report = SkillIndexer([], ()).process_manifest(parse_manifest(text, "a file"), "me")
    except InvalidInput:
        return
    for payload in report.payloads:
        assert make_event({**payload, "node": "me", "seq": 1, "at": ""}).render().encode()


REPORT_KEYS = ("type", "node_id", "scenario", "extra", "tags", "skills", "removed", "report_id")
FORM = (
    "### Skill\n\n",
    "### Result\n\nsuccess\n",
    "### Tags\n",
    "### Node\n",
    "\n",
    "_No response_",
)
reports = st.fixed_dictionaries(
    {"skill": texts | values, "result": st.sampled_from(RESULTS) | values},
    optional=dict.fromkeys(REPORT_KEYS, values | st.just("inventory")),
)


@pytest.mark.slow
@examples(300)
@given(damaged(reports.map(json.dumps)) | spliced(*FORM, *FORM), st.sampled_from(["", "```json\n"]))
def test_any_issue_body_is_refused_or_gives_a_clean_report(body, fence):
    TRIED["Issue bodies"] += 1
    try:
        report = read_report(Issue(1, "feedback: x", fence + body, "someone", (), 0, "", "", ""))
    except InvalidInput as refusal:
        assert not UNSAFE.search(str(refusal))
        return
    is_feedback = isinstance(report, Feedback)
    names = (report.skill, *report.tags, *report.related) if is_feedback else report.skills
    assert all(name and not UNSAFE.search(name) for name in (report.node, *names))
    assert is_storable(vars(report)) and (not is_feedback or report.result in RESULTS)


WORDS = (
    "选择",
    "保留",
    "choose ",
    "v",
    "v2",
    "both",
    "重复",
    "ARB-1f3c",
    "@_user_1 ",
    "：",
    "还是",
    "?",
)


@examples(300)
@given(spliced(*WORDS, *WORDS, most=6))
def test_a_chat_message_is_a_verdict_only_if_it_names_one_choice(message):
    TRIED["Feishu replies"] += 1
    found = parse_command(message)
    if found and found.verb == "choose":
        assert found.choice in ("both", "duplicate", "neither") or found.choice[1:].isdecimal()
        assert not {"还", "?"} & set(message.replace("：", ":").partition(":")[0])
    else:
        assert found is None or (found.verb in ("show", "cases", "help") and not found.choice)


@examples(100)
@given(documents("format", "name"))
def test_any_swarm_file_gives_a_format_and_a_safe_name(text):
    TRIED["swarm.yaml files"] += 1
    swarm = parse_swarm(text, "fallback")
    assert swarm.format >= 0 and swarm.name and not UNSAFE.search(swarm.name)
