"""A scan compares only what has changed, and opens what a scan of the whole store would."""

import random
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from misakanet import Node
from misakanet.errors import Forbidden
from misakanet.node import scanner
from misakanet.node.plans import scanning
from misakanet.orchestrator import dedup_engine
from tests.rivals import OFF, ON, fill, put, put_rivals, watch_scans, words
from tests.support import misaka_json


class Stop(Exception):
    pass


def found(node):
    """What a scan would record."""
    return scanner.new_suspects(node._cache, full=False, check=None)


def found_in_whole_store(node):
    """The same, by asking the detector about every lesson and its nearest."""

    def ask(catalog):
        index, pairs = node._cache.index(catalog), {}
        for lesson in catalog.lessons():
            for suspect in scanning.suspects_of(catalog, index, lesson.path):
                pairs.setdefault(frozenset(suspect.paths), suspect)
        unopened = scanning.without_a_case(catalog, (each.paths for each in pairs.values()))
        return [each for each in pairs.values() if each.paths in unopened]

    return node._read(ask)


@pytest.fixture
def looked_at(monkeypatch):
    return watch_scans(monkeypatch)


class Editor:
    """Makes random changes to a store of lessons about a few problems."""

    def __init__(self, node, seed):
        self.node, self.rng, self.lessons = node, random.Random(seed), {}
        self.problems = [f"The {words(self.rng, 5)} fails." for _ in range(12)]
        self.settings = words(self.rng, 4).split()
        self.asides = [words(self.rng, 40) for _ in range(4)]

    def draft(self):
        rng = self.rng
        problem, setting = rng.choice(self.problems), rng.choice(self.settings)
        fix = rng.choice(("Turn {} on.", "Turn {} off.", "Set pool_{}.", "Never set pool_{}."))
        aside = rng.choice(["", "", "", *self.asides])
        draft = {"title": f"{problem.split()[1]} {words(rng, 2)}", "source": rng.choice("xyz")}
        if rng.random() < 0.2:
            draft["errors"] = [f"error: {rng.choice(self.problems)}"]
        body = f"## Problem\n{problem}\n## Fix\n{fix.format(setting)}\n## Notes\n{aside}"
        return draft | {"body": body}

    def save(self, name, fields):
        self.lessons[name] = fields
        put(self.node, name, **fields)

    def new_name(self):
        return f"{self.rng.choice('abc')}/{words(self.rng, 1)}"

    def add(self, _=None):
        self.save(self.new_name(), self.draft() | {"id": f"{self.rng.getrandbits(64):016x}"})

    def copy(self, name):
        self.save(self.new_name(), self.lessons[name] | {"id": f"{self.rng.getrandbits(64):016x}"})

    def edit(self, name):
        self.save(name, self.lessons[name] | self.draft())

    def retire(self, name):
        heir = self.rng.choice(["", self.rng.choice([*self.lessons.values()])["id"]])
        self.save(name, self.lessons[name] | {"status": "deprecated", "superseded_by": heir})

    def restore(self, name):
        name = next((name for name, each in self.lessons.items() if each.get("status")), name)
        self.save(name, self.lessons[name] | {"status": "", "superseded_by": ""})

    def delete(self, name):
        (self.node.root / f"lessons/{name}.md").unlink()
        return self.lessons.pop(name)

    def move(self, name):
        self.save(self.new_name(), self.delete(name))

    def change(self):
        kinds = (self.add, self.copy, self.edit, self.retire, self.restore, self.delete, self.move)
        self.rng.choice(kinds)(self.rng.choice([*self.lessons]))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_after_any_changes_a_scan_finds_what_a_scan_of_the_whole_store_does(node, seed):
    editor = Editor(node, seed)
    for _ in range(30):
        editor.add()
    assert found(node) == found_in_whole_store(node) != []
    for _ in range(10):
        for _ in range(editor.rng.randint(1, 3)):
            editor.change()
        assert found(node) == found_in_whole_store(node)


def test_only_a_new_lesson_is_compared_even_by_another_process(node, looked_at):
    fill(node, 20)
    put(node, "on", "nginx drops upstreams", ON)
    assert misaka_json("cases", "scan", node=node) == []
    assert node.scan() == ([], None) and looked_at == []

    put(node, "off", "Gateway fails under load", OFF)
    assert [case.kind for case in node.scan().cases] == ["conflict"]
    assert looked_at == ["lessons/off.md"]


def test_full_compares_every_lesson_again(node, looked_at):
    fill(node, 5)
    node.scan()
    node.scan(full=True)
    assert len(looked_at) == 10
    put_rivals(node)
    assert len(misaka_json("cases", "scan", "--full", node=node)) == 1


def test_a_pair_is_found_that_only_the_older_lesson_finds(node):
    fill(node, 110)
    rng = random.Random(1)
    notes = f"\n## Notes\n{words(rng, 80)}" * 3
    for number in range(20):
        put(node, f"alike/{number}", f"Notes {number}", f"## Problem\n{words(rng, 5)}{notes}")
    put(node, "on", "nginx drops upstreams", ON)
    assert found(node) == []

    put(node, "off", "Gateway fails with 502", OFF + notes)
    assert [each.paths for each in found(node)] == [("lessons/on.md", "lessons/off.md")]


def test_a_pair_is_found_once_the_lessons_between_the_two_are_gone(node):
    fill(node, 110)
    for name, body in (("on", ON), ("off", OFF)):
        notes = f"\n## Notes\n{words(random.Random(name), 30)}"
        put(node, name, f"nginx keepalive {name}", body + notes)
        for number in range(5):
            put(node, f"near/{name}{number}", f"Notes {name} {number}", notes)
    assert found(node) == []

    (node.root / "lessons/near/on0.md").unlink()
    assert found(node) == found_in_whole_store(node) != []


def test_a_pair_is_raised_again_when_its_case_is_muted_or_undone(node):
    fill(node, 10)
    put_rivals(node)
    node.sync()
    assert node.as_node("hub").scan().cases and found(node) == []
    node.mute("hub")
    assert len(found(node)) == 1
    node.unmute("hub")
    assert found(node) == []
    node.undo("hub", "1d", write=True)
    assert len(node.scan().cases) == 1


def test_a_settled_or_reopened_case_is_not_raised_twice(node):
    put_rivals(node)
    (case,) = node.scan().cases
    node.resolve(case.id, "both")
    assert found(node) == []
    node.reopen(case.id)
    assert found(node) == []


def test_a_pair_for_which_no_case_opens_is_raised_only_once(node):
    put_rivals(node)
    (case,) = node.scan().cases
    node.resolve(case.id, "both")
    (verdict,) = node.events("verdict")
    others = [node.add(title, f"Look at the {title}.").lesson for title in ("disk", "log", "clock")]
    versions = [
        {"label": f"v{number}", "id": each.id, "rev": each.rev, "source": each.source}
        for number, each in enumerate(others, 1)
    ]
    node.as_node("bob").record([verdict.data | {"versions": versions}])
    assert len(found(node)) == 1
    assert node.scan() == ([], None) and len(node.events("dispute")) == 1


def test_an_unmuted_nodes_lesson_is_compared(node):
    fill(node, 10)
    put(node, "on", "nginx drops upstreams", ON)
    put(node, "off", "Gateway fails under load", OFF, source="bob")
    node.mute("bob")
    assert found(node) == []
    node.unmute("bob")
    assert len(found(node)) == 1


def test_what_a_failed_write_found_is_recorded_by_the_next_scan(node):
    put_rivals(node)
    refused = Node(node.root, "me")
    refused._refusal = "It may not write."
    with pytest.raises(Forbidden):
        refused.scan()
    assert len(node.scan().cases) == 1


def test_a_pair_that_changes_before_the_write_is_left_out(node):
    put_rivals(node)
    suspects = found(node)
    put(node, "off", "Disk fills up", "Rotate the logs.")
    change, paths = node._read(lambda catalog: scanning.plan_suspects(catalog, suspects))
    assert suspects and not change.events and not paths


@pytest.mark.parametrize("change", ["NAME", "_SAME_PROBLEM", "release", "glossary"])
def test_all_is_compared_again_on_another_basis(node, looked_at, monkeypatch, change):
    fill(node, 5)
    node.scan()
    if change == "glossary":
        (node.root / "glossary.txt").write_text("gateway, proxy\n")
    elif change == "release":
        monkeypatch.setattr(scanner, "__version__", "99.0")
    else:
        monkeypatch.setattr(dedup_engine, change, getattr(dedup_engine, change) * 2)
    node.scan()
    assert len(looked_at) == 10 and len([*node.cache_dir.glob("scan-*")]) == 1


@pytest.mark.parametrize("damage", ["deleted", "emptied", "garbled", "cut", "a folder"])
def test_a_lost_or_damaged_record_loses_no_pair(node, damage):
    put_rivals(node)
    expected = found(node)
    (record,) = node.cache_dir.glob("scan-*")
    data = record.read_bytes()
    record.unlink()
    if damage == "a folder":
        record.mkdir()
    elif damage != "deleted":
        garbled = data[:4096] + b"\xff" * (len(data) - 4096)
        record.write_bytes({"emptied": b"", "garbled": garbled, "cut": data[:5000]}[damage])
    assert found(node) == expected != []


def at_progress(node, count, action):
    """Run `action` once, when `count` lessons have been compared."""
    pending = [action]

    def progress(label, done, total):
        if (label, done) == ("Comparing", count) and pending:
            pending.pop()()

    node.on_progress(progress)


def stop():
    raise Stop


def test_an_interrupted_first_scan_goes_on_where_it_stopped(node, looked_at, monkeypatch):
    monkeypatch.setattr(scanner, "_AT_A_TIME", 4)
    fill(node, 10)
    put_rivals(node)
    at_progress(node, 8, stop)
    with pytest.raises(Stop):
        node.scan()
    assert len(looked_at) == 8
    assert len(Node(node.root, "me").scan().cases) == 1
    assert len(looked_at) == len(set(looked_at)) == 12


def test_a_lesson_that_changes_during_a_scan_is_compared_again(node, monkeypatch):
    monkeypatch.setattr(scanner, "_AT_A_TIME", 4)
    fill(node, 10)
    put(node, "on", "nginx drops upstreams", ON)

    def edit():
        put(node, "other/0", "Gateway fails under load", OFF)

    at_progress(node, 8, edit)
    assert len(node.scan().cases) == 1


def test_a_search_and_a_write_go_on_in_the_middle_of_a_comparison(node, monkeypatch):
    put(node, "on", "nginx drops upstreams", ON)
    answers, look_at = [], scanning.look_at

    def others():
        node.add("Disk fills up", "Rotate the logs.")
        return node.search("rotate the logs")

    def look_beside_them(*args):
        if not answers:
            answers.append(pool.submit(others).result(120))
        return look_at(*args)

    monkeypatch.setattr(scanning, "look_at", look_beside_them)
    with ThreadPoolExecutor(1) as pool:
        node.scan()
    assert [hit.lesson.title for hit in answers[0].hits] == ["Disk fills up"]


def test_a_server_leaves_a_long_scan_to_a_child_and_does_a_short_one(node, looked_at):
    fill(node, 20)
    put_rivals(node)
    assert len(node.scan(check=lambda: None).cases) == 1 and looked_at == []
    put(node, "disk", "Disk fills up", "Rotate the logs.")
    node.scan(check=lambda: None)
    assert looked_at == ["lessons/disk.md"]


def test_a_check_that_raises_ends_the_child(node, monkeypatch):
    fill(node, 20)
    children, popen = [], subprocess.Popen

    def started(command, **options):
        children.append(popen(command, **options))
        return children[-1]

    monkeypatch.setattr(subprocess, "Popen", started)
    with pytest.raises(Stop):
        node.scan(check=stop)
    assert children[-1].returncode not in (None, 0)


def test_a_server_that_cannot_start_a_child_scans_by_itself(node, monkeypatch):
    fill(node, 20)
    put_rivals(node)
    monkeypatch.setattr("sys.executable", str(node.root / "no-python"))
    assert len(scanner.new_suspects(node._cache, full=False, check=lambda: None)) == 1
