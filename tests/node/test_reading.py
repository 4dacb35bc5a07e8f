"""Search through Node: freshness, the cache, and repos as they come."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from misakanet import MisakaError, Node
from misakanet.search.engine import Match
from misakanet.storage.catalog import refresh
from tests.support import git, misaka_json


def titles(node, query, **options):
    return [hit.lesson.title for hit in node.search(query, **options).hits]


@pytest.mark.parametrize("engine", ["index", "plain"])
def test_a_store_of_one_then_two_finds_only_the_right_one(node, engine):
    node.add("Spool", "worker can't open spool")
    assert node.search("spool", engine=engine).hits[0].score > 0
    node.add("时钟", "容器时钟漂移导致签名过期")
    assert titles(node, "can't open spool", engine=engine) == ["Spool"]
    assert titles(node, "时钟漂移怎么解决", engine=engine) == ["时钟"]
    for syntax in ('"', "NOT (spool", "a:b*", "", "\udcff"):
        assert titles(node, syntax, engine=engine) in ([], ["Spool"])


def test_another_engine_can_be_passed_in(node):
    lesson = node.add("Walrus", "Text.").lesson

    class Everything:
        def rank(self, query, limit, filters):
            return [Match(lesson.path, 1.0, strong=True)]

    assert node.search("unrelated", engine=Everything()).match == "strong"


def test_drafts_rank_lower_and_only_the_old_command_hides_them(node):
    node.add("Walrus one", "Feed the walrus.", status="draft")
    assert titles(node, "walrus", hide_drafts=True) == ["Walrus one"]
    node.add("Walrus two", "Wash the walrus.")
    assert titles(node, "walrus") == ["Walrus two", "Walrus one"]
    assert titles(node, "walrus", hide_drafts=True) == ["Walrus two"]


def test_filters(node):
    node.add("Walrus one", "Feed it.", domain="Zoo", tags="food,daily")
    node.add("Walrus two", "Wash it.", tags="daily", reference=True)
    assert (
        titles(node, "walrus", domain="zoo")
        == titles(node, "walrus", tags="daily,food")
        == ["Walrus one"]
    )
    assert titles(node, "walrus", kinds=["reference"]) == ["Walrus two"]


@pytest.mark.parametrize("small_store", [3000, 0])
def test_a_long_lived_node_sees_files_replaced_added_and_removed(node, monkeypatch, small_store):
    monkeypatch.setattr(refresh, "SMALL_STORE", small_store)
    file = node.root / node.add("Animal", "A walrus.").lesson.path
    assert titles(node, "walrus") == ["Animal"]
    (node.root / "new").write_text("# Animal\n\nA narwhal.\n")
    os.replace(node.root / "new", file)
    assert (titles(node, "walrus"), titles(node, "narwhal")) == ([], ["Animal"])
    (file.parent / "deep/er").mkdir(parents=True)
    (file.parent / "deep/er/x.md").write_text("# Deep\n\nA beluga.\n")
    assert titles(node, "beluga") == ["Deep"]
    shutil.rmtree(file.parent)
    assert node.lessons() == [] and titles(node, "beluga narwhal") == []


def test_a_long_lived_node_on_a_large_store_sees_each_new_event(swarm, monkeypatch):
    monkeypatch.setattr(refresh, "SMALL_STORE", 0)
    a, b = swarm.join("a"), swarm.join("b")
    lesson = b.as_node("author").add("Walrus", "Text.").lesson
    a.sync()

    def votes():
        time.sleep(0.05)  # So that the files' times count as settled.
        return [a.search("walrus").hits[0].worked_for for _ in range(3)]

    assert votes() == [0] * 3
    b.confirm(lesson.id)
    git(a.root, "pull")
    assert votes() == [1] * 3
    git(a.root, "switch", "-c", "elsewhere")
    assert votes() == [1] * 3
    assert a.confirm(lesson.id).delivery.state == "queued"
    assert votes() == [2] * 3


def test_a_rewrite_in_place_of_the_same_size_is_seen(node):
    file = node.root / "lessons/x.md"
    for word in ("walrus", "beluga", "marmot"):
        file.write_text(f"# X\n\n{word}\n")
        assert titles(node, word) == ["X"]


@pytest.mark.parametrize("damage", ["delete", "empty", "halve", "garble"])
@pytest.mark.parametrize("pattern", ["catalog.db", "index-*/*"])
def test_a_damaged_cache_is_rebuilt_unasked(swarm, damage, pattern):
    root = swarm.folder / "kb"
    (root / "lessons").mkdir(parents=True)
    (root / "lessons/x.md").write_text("# Walrus\n\nText.\n")
    node = Node(root)
    misaka_json("search", "walrus", node=node)
    files = list(node.cache_dir.glob(pattern))
    assert files
    for file in files:
        data = file.read_bytes()
        file.unlink()
        if damage != "delete":
            file.write_bytes(
                {"empty": b"", "halve": data[: len(data) // 2], "garble": data[::-1]}[damage]
            )
    assert titles(node, "walrus") == ["Walrus"]
    assert [f.level for f in node.doctor() if f.check == "cache"] == ["ok"]


def test_search_works_where_no_cache_can_be_written(node, tmp_path, monkeypatch):
    node.add("Walrus", "Text.")
    (tmp_path / "a-file").touch()
    monkeypatch.setenv("MISAKA_HOME", str(tmp_path / "a-file/home"))
    assert titles(Node(node.root), "walrus") == ["Walrus"]


@pytest.mark.slow
def test_many_processes_search_a_cold_cache_while_others_write(node):
    node.add("Walrus", "Text.")
    shutil.rmtree(node.cache_dir)
    commands = [("search", "walrus")] * 5 + [("add", "-t", f"T{n}", f"beluga{n}") for n in range(3)]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda command: misaka_json(*command, node=node), commands))
    assert [answer["results"][0]["title"] for answer in answers[:5]] == ["Walrus"] * 5
    assert [titles(node, f"beluga{n}")[0] for n in range(3)] == ["T0", "T1", "T2"]


def test_an_original_repo_is_read_as_it_is_and_written_without_migration(swarm):
    root = swarm.folder / "original"
    git(swarm.folder, "clone", swarm.remote, root)
    files = {
        "a.md": '---{"title": "Walrus A", "tags": "x, y"}---\nText.',
        "sub/b.md": "# Walrus B\n\nNo header.",
        "index.md": "- [Walrus A](a.md) | general | x, y | old",
        "templates/t.md": "# Walrus template",
        "TEMPLATE.md": "# Walrus template",
    }
    for path, text in files.items():
        (root / "lessons" / path).parent.mkdir(parents=True, exist_ok=True)
        (root / "lessons" / path).write_text(text)
    git(root, "add", "-A")
    git(root, "commit", "-m", "old")
    git(root, "push", "origin", "HEAD")
    node = Node(root)
    assert sorted(titles(node, "walrus")) == ["Walrus A", "Walrus B"]
    assert git(root, "status", "--porcelain") == ""
    assert node.add("New", "Text.").delivery.state == "shared"
    assert git(root, "diff", "--name-only", "HEAD~").split() == [
        "lessons/general/new.md",
        "lessons/index.md",
    ]


def test_bad_files_cost_a_warning_and_never_the_search(node, tmp_path):
    (tmp_path / "outside.md").write_text("# Outside\n\nwalrus")
    (node.root / "lessons/link.md").symlink_to(tmp_path / "outside.md")
    (node.root / "lessons/big.md").write_text("walrus " * 200_000)
    (node.root / "lessons/broken.md").write_text('---\n{"title": "Broken", "tags": [\n---\nwalrus')
    results = node.search("walrus")
    assert [hit.lesson.title for hit in results.hits] == ["Broken"]
    assert [note.split(":")[0][8:] for note in results.notes] == ["big.md", "broken.md", "link.md"]


def test_a_repeated_id_is_a_finding(node):
    lesson = node.add("Walrus", "One.").lesson
    text = (node.root / lesson.path).read_text()
    (node.root / "lessons/copy.md").write_text(text.replace("One.", "Two."))
    assert len(titles(node, "walrus")) == 2
    assert any("repeated" in finding.message for finding in node.doctor())


def test_a_repo_that_is_not_there_is_an_error(tmp_path):
    with pytest.raises(MisakaError, match="no knowledge repo"):
        Node(tmp_path / "typo").add("T", "B")
    assert not (tmp_path / "typo").exists()
