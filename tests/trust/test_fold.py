"""Properties of the pure fold, and of the cache that stands in for it."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from misakanet import Node
from misakanet.model import frontmatter
from misakanet.model.events import make_event
from misakanet.model.lesson import parse_lesson
from misakanet.model.standing import own_standing
from misakanet.orchestrator.arbitration_queue import ArbitrationQueue
from misakanet.orchestrator.confidence import ConfidenceModel
from misakanet.orchestrator.state import fold


def world(rng):
    """Lesson files, and events by judges who each saw only part of the rest."""
    files = {}
    for n in range(rng.randint(2, 9)):
        header = {"title": f"T{rng.randrange(5)}", "source": f"n{rng.randrange(3)}", "id": f"id{n}"}
        if rng.random() < 0.2:
            header["alternative_of"] = f"id{rng.randrange(9)}"
        if rng.random() < 0.15:
            header |= {"status": "deprecated", "superseded_by": f"id{rng.randrange(9)}"}
        files[f"lessons/{n}.md"] = frontmatter.join(header, f"Fix {rng.randrange(6)}")
    lessons, events = [parse_lesson(*item) for item in files.items()], []
    for seq in range(rng.randrange(12)):
        state = fold(*([each for each in part if rng.random() < 0.8] for part in (lessons, events)))
        queue = ArbitrationQueue(state.cases.values())
        case = rng.choice([None, *state.cases.values()])
        if case is None:
            pair = [{"id": each.id, "rev": each.rev} for each in rng.sample(lessons, 2)]
            payload = {"type": "dispute", "kind": "dispute", "note": "", "lessons": pair}
        elif not case.pending:
            payload = queue.reopening(case.id)
        elif rng.random() < 0.2:
            payload = case.to_event() | {"type": "announce", "channel": "c", "message": ""}
        else:
            choices = [version.label for version in case.versions] + [
                "both",
                "duplicate",
                "neither",
            ]
            payload = queue.verdict(case.id, rng.choice(choices), "judge")
        events.append(make_event(payload | {"node": "n", "seq": seq // 2, "at": "2026-01-01"}))
    return files, lessons, events


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.integers())
def test_order_and_repetition_change_nothing(seed):
    rng = random.Random(seed)
    _, lessons, events = world(rng)
    state = fold(lessons, events)
    again = [rng.sample(part * 2, 2 * len(part)) for part in (lessons, events)]
    assert fold(*again) == state

    standing = {each.path: state.standings.get(each.path, own_standing(each)) for each in lessons}
    assert all(standing[each.leads_to].live for each in standing.values() if each.leads_to)
    disputed = [v.path for case in state.cases.values() if case.pending for v in case.versions]
    assert sorted(disputed) == sorted(path for path, each in standing.items() if each.disputed)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.integers())
def test_one_judge_who_sees_everything_can_settle_every_case(seed):
    rng = random.Random(seed)
    _, lessons, events = world(rng)
    for seq in range(100, 120):
        queue = ArbitrationQueue(fold(lessons, events).cases.values())
        if not queue.cases():
            return
        case = queue.cases()[0]
        verdict = queue.verdict(case.id, rng.choice([case.versions[-1].label, "both"]), "judge")
        events.append(make_event(verdict | {"node": "n", "seq": seq, "at": "2026-01-01"}))
        assert not fold(lessons, events).cases[case.id].pending
    pytest.fail("the cases never ran out")


@pytest.mark.parametrize("seed", range(10))
def test_the_cache_updated_file_by_file_equals_the_whole_fold(tmp_path, seed):
    rng = random.Random(seed)
    files, lessons, events = world(rng)
    files |= {event.path: event.render() for event in events}
    node, present = Node(tmp_path), set()
    for path in rng.choices(sorted(files), k=3 * len(files)):
        present ^= {path}
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(files[path]) if path in present else (tmp_path / path).unlink()
        here = [[each for each in part if each.path in present] for part in (lessons, events)]
        state = fold(*here)
        assert {case.id for case in node.cases(include_resolved=True)} == set(state.cases)
        for lesson in here[0]:
            expected = state.standings.get(lesson.path, own_standing(lesson))
            assert node.show(lesson.path).standing == expected


def test_confidence_has_the_originals_constants():
    model = ConfidenceModel({"good": (9, 0), "mixed": (2, 1), "bad": (0, 20)})
    authorities = [model.authority(node) for node in ("new", "good", "mixed", "bad")]
    assert authorities == pytest.approx([0.5, 1.0, 0.65, 0.1])
    assert [model.cross_validation(n) for n in (1, 2, 3)] == [0.8, 0.95, 1.0]
    now = datetime(2026, 1, 1, tzinfo=UTC)
    assert model.recency(now - timedelta(days=1000), now) == pytest.approx(0.3679, abs=1e-4)
    assert model.recency(now + timedelta(days=1000), now) == 1.0
