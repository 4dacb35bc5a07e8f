"""What was released keeps working, and what was stored keeps opening."""

import json
import shutil

import pytest

from docs import generate_cli
from misakanet import Node
from misakanet.hub.notify.notice_snapshot import FLAGGED, NoticeSnapshot, flags_mark
from misakanet.model.events import SHAPES
from tests.compatibility.surface import FORMAT_1, pinned, surface
from tests.support import git


@pytest.mark.slow
def test_the_public_surface_only_grows(tmp_path):
    now, before = surface(tmp_path), pinned()
    assert sorted(before - now) == [], "These were released, so they must keep working."

    def owner(line):
        return line.partition("(")[0]

    demanded = [
        line for line in now - before if line.endswith(" required") and owner(line) in before
    ]
    assert demanded == [], "A new parameter needs a default."
    assert sorted(now - before) == [], "Pin these: python -m tests.compatibility.surface"


def test_the_command_reference_is_current():
    assert generate_cli.PAGE.read_text("utf-8") == generate_cli.render(), "Run `make docs`."


def contents(node):
    """All that a repo means, apart from what depends on today's date."""
    lessons = [node.show(each.path) for each in node.lessons(include_all=True) + node.skills(True)]
    graph = node.graph().data()
    return {
        "lessons": {
            shown.lesson.path: {
                **shown.lesson.to_json(),
                "body": shown.lesson.body,
                "header": shown.lesson.header,
                "standing": shown.standing._asdict(),
                "authority": round(shown.trust.authority, 2),
                "votes": [shown.trust.confirmed_by, shown.trust.flags],
            }
            for shown in lessons
        },
        "cases": [
            [
                case.id,
                case.kind,
                case.status,
                case.outcome,
                case.winner,
                [v.to_event() for v in case.versions],
            ]
            for case in node.cases(include_resolved=True)
        ],
        "edges": sorted([edge.source, edge.type, edge.target] for edge in graph.edges),
        "weight": node.graph().get_node("ops/deploy")["weight"],
        "agents": [each["agent_id"] for each in node.agents()],
        "subscriptions": node.subscriptions().domains("alpha"),
    }


@pytest.fixture
def format_1(tmp_path):
    return Node(shutil.copytree(FORMAT_1, tmp_path / "repo"), "reader")


def test_format_1_opens_whole(format_1):
    expected = json.loads(FORMAT_1.with_suffix(".json").read_text("utf-8"))
    assert json.loads(json.dumps(contents(format_1))) == expected
    [finding] = [each for each in format_1.doctor() if each.level != "ok"]
    assert "yaml-header.md" in finding.message
    assert format_1.search("海象 keepalive off").hits[0].lesson.source == "alpha"


@pytest.fixture
def with_errors(tmp_path):
    return Node(shutil.copytree(f"{FORMAT_1}-errors", tmp_path / "errors"), "reader")


@pytest.fixture
def with_usage(tmp_path):
    return Node(shutil.copytree(f"{FORMAT_1}-usage", tmp_path / "usage"), "reader")


@pytest.fixture
def with_keep(tmp_path):
    return Node(shutil.copytree(f"{FORMAT_1}-keep", tmp_path / "keep"), "reader")


@pytest.fixture
def with_notices(tmp_path):
    return Node(shutil.copytree(f"{FORMAT_1}-notice", tmp_path / "notice"), "reader")


def test_the_fixtures_hold_every_event_type(
    format_1, with_errors, with_usage, with_keep, with_notices
):
    stores = (format_1, with_errors, with_usage, with_keep, with_notices)
    assert {event.type for store in stores for event in store.events()} == set(SHAPES)


def test_a_flagged_card_that_was_recorded_is_still_up_to_date(with_notices):
    [entry] = with_notices.flagged()
    told = NoticeSnapshot.of([entry], with_notices.events("notice")).told(FLAGGED)
    assert [e["shown"] for e in told["feishu"][entry.lesson.id].values()] == [flags_mark(entry)]


def test_a_keep_answers_the_flags_that_it_names_and_no_later_one(with_keep):
    [entry] = with_keep.flagged()
    assert [(flag.node, flag.reason) for flag in entry.flags] == [("delta", "stale")]
    assert with_keep.show(entry.lesson.id).trust.objections == {"stale": 1}


def test_counts_and_gaps_keep_their_meaning(with_usage):
    found = with_usage.stats()
    assert [(use.usage, use.nodes) for use in found.uses] == [((7, 3, 4, 3, 1), 2)]
    assert [(gap["node"], gap["count"]) for gap in found.gaps] == [("gamma", 2)]


def test_recorded_added_and_unrelated_errors_keep_their_meaning(with_errors):
    [lesson] = with_errors.lessons()
    assert with_errors.show(lesson.id).errors == [("error: ledger shard 'a' is sealed", "./close")]
    pointed = {
        "error: ledger shard 'a' is sealed": True,
        "fatal: cannot append to a frozen segment": True,
        "error: ledger shard 'audit' is sealed": False,
    }
    assert {e: bool(with_errors.search(f"$ ./close\n{e}").pointers) for e in pointed} == pointed


def test_format_1_takes_new_work_without_rewriting_the_old(format_1):
    format_1.add("New", "Text.")
    format_1.resolve(format_1.cases()[0].id, "v1")
    for file in filter(
        lambda each: each.is_file() and each.name != "index.md", FORMAT_1.rglob("*")
    ):
        assert (format_1.root / file.relative_to(FORMAT_1)).read_bytes() == file.read_bytes()
    assert git(format_1.root, "status", "--porcelain") == ""
