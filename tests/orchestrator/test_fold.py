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
from misakanet.model.skill import skill_lesson
from misakanet.model.standing import own_standing
from misakanet.orchestrator.arbitration_queue import ArbitrationQueue
from misakanet.orchestrator.confidence import ConfidenceModel
from misakanet.orchestrator.state import fold


def world(rng):
    """Lesson files, and events by judges who each saw only part of the rest, as it was then."""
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
        if rng.random() < 0.3:
            old = rng.choice(lessons)
            header = old.header | rng.choice([{}, {"title": "T0"}, {"status": "deprecated"}])
            files[old.path] = frontmatter.join(header, f"Fix {rng.randrange(6)}")
            lessons = [parse_lesson(*item) for item in files.items()]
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


@pytest.mark.slow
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


@pytest.mark.slow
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


class Bench:
    """Lessons and events for the pure fold. Each lesson's path and id are its name."""

    def __init__(self, **texts):
        self.lessons, self.events = {}, []
        for name, text in texts.items():
            self.put(name, text)

    def put(self, name, text, **header):
        header = {"title": "T", "id": name} | header
        self.lessons[name] = parse_lesson(name, frontmatter.join(header, text))

    def record(self, payload):
        envelope = {"node": "n", "seq": len(self.events), "at": f"2026-01-{len(self.events) + 10}"}
        self.events.append(make_event(payload | envelope))
        return self.events[-1]

    def skill(self, rev, agent, parents=(), supersedes=()):
        texts = dict.fromkeys(("id", "name", "description", "domain", "body"), "s")
        lists = {"sources": [], "parents": [*parents], "supersedes": [e.id for e in supersedes]}
        event = self.record(texts | lists | {"type": "skill", "rev": rev, "agent": agent})
        self.lessons[event.path] = skill_lesson(event, event.path)
        return event

    def state(self):
        return fold(self.lessons.values(), self.events)

    def verdict(self, choice):
        queue = ArbitrationQueue(self.state().cases.values())
        return queue.verdict(queue.cases()[0].id, choice, "judge")

    def pending(self):
        cases = self.state().cases.values()
        return {c.id: {v.path for v in c.versions} for c in cases if c.pending}

    def standing(self, name):
        return self.state().standings.get(name, own_standing(self.lessons[name]))


def test_a_text_that_no_judge_saw_does_not_lose_because_a_loser_was_edited_to_it():
    bench = Bench(a="A", b="B")
    bench.record(bench.verdict("a"))
    bench.put("b", "New")
    bench.put("c", "New")
    assert (bench.standing("b").state, bench.standing("c").state) == ("loser", "live")
    assert list(bench.pending().values()) == [{"a", "c"}]


def test_the_winners_old_text_is_a_rival_of_its_new_text():
    bench = Bench(a="A", b="B", copy="A")
    bench.record(bench.verdict("a"))
    bench.put("a", "Corrected")
    assert list(bench.pending().values()) == [{"a", "copy"}]


def test_lessons_retired_in_favour_of_each_other_stay_as_a_case():
    bench = Bench()
    bench.put("a", "A", title="One", status="deprecated", superseded_by="b")
    bench.put("b", "B", title="Two", status="deprecated", superseded_by="a")
    assert list(bench.pending().values()) == [{"a", "b"}]
    bench.record(bench.verdict("b"))
    assert bench.standing("b").live and bench.standing("a").leads_to == "b"


def test_a_winner_retired_in_favour_of_its_loser_still_answers():
    bench = Bench(a="A", b="B")
    bench.record(bench.verdict("a"))
    bench.put("a", "A", status="deprecated", superseded_by="b")
    assert bench.standing("a").live and bench.standing("b").leads_to == "a"


def test_a_clash_over_retired_lessons_does_not_block_the_next_case_on_their_title():
    bench = Bench(a="A", b="B")
    for verdict in [bench.verdict("a"), bench.verdict("b")]:
        bench.record(verdict)
    bench.put("a", "A", status="deprecated")
    bench.put("b", "B", status="deprecated")
    bench.put("c", "C")
    bench.put("d", "D")
    bench.record(bench.verdict("c"))
    assert bench.pending() == {} and bench.standing("d").state == "loser"


def test_an_announced_case_keeps_its_id_when_others_take_over_its_title():
    bench = Bench(a="A", b="B")
    [case] = bench.state().cases.values()
    bench.record(case.to_event() | {"type": "announce", "channel": "chat", "message": ""})
    for name, title in {"a": "U", "b": "U", "c": "T", "d": "T"}.items():
        bench.put(name, name.upper(), title=title)
    assert len(bench.pending()) == 2 and bench.pending()[case.id] == {"a", "b"}


def test_a_beaten_skill_leads_to_the_winners_upgrade():
    bench = Bench()
    first = bench.skill("r1", "a")
    upgrade = bench.skill("r2", "a", ["r1"], [first])
    rival = bench.skill("r3", "b")
    del bench.lessons[upgrade.path], bench.events[1]
    bench.record(bench.verdict("r1"))
    bench.events.append(upgrade)
    bench.lessons[upgrade.path] = skill_lesson(upgrade, upgrade.path)
    assert bench.standing(rival.path).leads_to == upgrade.path


def test_agents_that_each_took_up_the_others_skill_both_stay_in_the_case():
    bench = Bench()
    first, second = bench.skill("r1", "a"), bench.skill("r2", "b")
    swapped = [bench.skill("r2", "a", ["r1"], [first]), bench.skill("r1", "b", ["r2"], [second])]
    third = bench.skill("r3", "c")
    assert list(bench.pending().values()) == [{each.path for each in (*swapped, third)}]


def test_confidence_has_the_originals_constants():
    model = ConfidenceModel({"good": (9, 0), "mixed": (2, 1), "bad": (0, 20)})
    authorities = [model.authority(node) for node in ("new", "good", "mixed", "bad")]
    assert authorities == pytest.approx([0.5, 1.0, 0.65, 0.1])
    assert [model.cross_validation(n) for n in (1, 2, 3)] == [0.8, 0.95, 1.0]
    now = datetime(2026, 1, 1, tzinfo=UTC)
    assert model.recency(now - timedelta(days=1000), now) == pytest.approx(0.3679, abs=1e-4)
    assert model.recency(now + timedelta(days=1000), now) == 1.0
