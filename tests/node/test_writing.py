import json
import re

import pytest

from misakanet import MisakaError, Node
from misakanet.errors import Ambiguous, InvalidInput
from misakanet.storage.git import index_page
from tests.support import git


def test_with_nothing_set_up_a_write_makes_a_local_store(home):
    node = Node()
    assert node.search("anything").match == "none" and not node.root.exists()
    assert node.add("First", "Text.").delivery.state == "local"
    assert node.root.is_relative_to(home.resolve())
    assert git(node.root, "status", "--porcelain") == ""


def test_the_file_is_json_frontmatter_in_the_originals_order(node):
    lesson = node.add("飞书 Webhook 失败", "正文", domain="feishu", tags="a，b、 c").lesson
    assert (lesson.path, lesson.tags) == ("lessons/feishu/飞书-webhook-失败.md", ("a", "b", "c"))
    _, header, body = (node.root / lesson.path).read_text("utf-8").split("---\n")
    order = ["title", "domain", "source", "status", "tags", "created", "updated"]
    assert list(json.loads(header))[:7] == order
    assert "飞书" in header and body == "\n正文\n"
    line = "- [飞书 Webhook 失败](feishu/飞书-webhook-失败.md) | feishu | a, b, c | me"
    assert line in (node.root / "lessons/index.md").read_text("utf-8").splitlines()


def test_awkward_titles_and_domains_each_get_a_visible_portable_file(node):
    titles = ["🔥🔥", "???", "빌드 오류", "index", "../../x", "CON", "README", "C++ link error"]
    titles += ["C# link error", "x" * 100 + " one", "x" * 100 + " two", "𠀀" * 300]
    titles += ['KeyError: "port" --- at boot']
    for number, title in enumerate(titles):
        node.add(title, f"Body {number}", domain=["../x", "_archive", "templates"][number % 3])
    found = node.lessons()
    assert sorted(each.title for each in found) == sorted(titles)
    for each in found:
        assert re.fullmatch(r"lessons/[\w-]+/[\w-]{1,60}\.md", each.path) and each.slug != "con"
        assert node.show(each.id).lesson.body == f"Body {titles.index(each.title)}"


def test_markup_in_a_title_stays_text_in_the_index(node):
    node.add("a](javascript:x) <img> | b", "Text.")
    line = (node.root / "lessons/index.md").read_text().splitlines()[-1]
    assert line.startswith(r"- [a\]\(javascript:x) \<img\> \| b](general/")


def test_a_body_that_looks_like_a_header_stays_the_body(node):
    body = '---\ntitle: not mine\n---\n{"title": "nor this"}'
    assert node.show(node.add("Mine", body).lesson.id).lesson.body == body


def test_a_repeated_title(node):
    first = node.add("Timeouts", "Set timeout=100").lesson
    assert node.add("timeouts ", "Set timeout=100").outcome == "unchanged"
    update = node.add("Timeouts", "Set timeout=10", tags="new")
    assert (update.outcome, update.lesson.id, update.lesson.tags) == (
        "appended",
        first.id,
        ("new",),
    )
    assert re.fullmatch(
        r"Set timeout=100\n\n### 更新 \([\d-]{10}\)\n\nSet timeout=10", update.lesson.body
    )
    peer = node.as_node("peer")
    assert [peer.add("Timeouts", "Set timeout=10").outcome for _ in "12"] == [
        "confirmed",
        "unchanged",
    ]
    assert node.show(first.id).trust.confirmed_by == ("peer",)
    rival = peer.add("Timeouts", "Never time out.")
    assert rival.outcome == "added" and rival.standing.disputed
    assert [each.id for each in rival.similar] == [first.id]


def test_a_dry_run_saves_nothing(node):
    known = node.add("Walrus feeding fails", "Give the walrus more clams.").lesson
    head = git(node.root, "rev-parse", "HEAD")
    saved = node.add("Walrus is hungry", "The walrus wants clams.", dry_run=True)
    assert [each.id for each in saved.similar] == [known.id]
    assert git(node.root, "rev-parse", "HEAD") == head and len(node.lessons()) == 1


@pytest.mark.parametrize(
    ("title", "body", "options", "message"),
    [
        ("t" * 301, "b", {}, "300 characters"),
        ("t", "b" * (2**20 + 1), {}, "1 MB"),
        ("t", "汉" * 350_000, {}, "1 MB"),
        (" ", "b", {}, "title is empty"),
        ("t", " \n", {}, "no text"),
        ("t", "b", {"status": "gone"}, "no status"),
        ("t", "b", {"tags": [str(n) for n in range(101)]}, "100 tags"),
        ("t", "b", {"header": {"k": json.loads("[" * 30 + "]" * 30)}}, "deeper"),
        ("t", "b", {"header": {"k": "v" * 70_000}}, "64 KB"),
    ],
    ids=range(9),
)
def test_input_past_a_limit_is_refused(node, title, body, options, message):
    with pytest.raises(InvalidInput, match=message):
        node.add(title, body, **options)
    assert node.lessons() == []


def test_superseding_leads_readers_to_the_new_lesson_until_restored(node):
    old = node.add("Use the walrus flag", "Pass --walrus.").lesson
    new = node.add("Use the config", "Set it in the config.", supersedes=old.id).lesson
    [hit] = node.search("walrus").hits
    assert (hit.lesson.id, hit.via.id) == (new.id, old.id)
    assert node.show(old.id).successor.id == new.id
    assert node.show(old.id).lesson.body == "Pass --walrus."
    node.restore(old.id)
    assert node.search("walrus").hits[0].lesson.id == old.id


def test_a_retired_draft_is_kept_and_comes_back_a_draft(node):
    lesson = node.add("Walrus", "Text.", status="draft").lesson
    node.retire(lesson.id, "No longer true")
    assert node.search("walrus").hits == [] and node.lessons() == []
    assert (
        len(node.search("walrus", include_all=True).hits)
        == len(node.lessons(include_all=True))
        == 1
    )
    assert node.add("Walrus", "New text.").outcome == "added"
    assert node.restore(lesson.id).lesson.status == "draft"


def test_an_edit_keeps_unknown_keys_and_pins_the_id(node):
    file = node.root / "lessons/old.md"
    file.write_text("---\ntitle: Old\ncontent: kept\nnested: {a: [1]}\n---\nText.\n")
    before = node.show("old").lesson
    node.edit("old", "New text.")
    file.rename(node.root / "lessons/moved.md")
    after = node.show(before.id).lesson
    assert (after.header["content"], after.header["nested"]) == ("kept", {"a": [1]})
    with pytest.raises(MisakaError, match="changed meanwhile"):
        node.edit(before.id, "Stale.", expected_rev=before.rev)


def test_history_lists_changes_and_votes_and_opens_old_texts(node):
    lesson = node.add("Walrus", "First.").lesson
    node.as_node("peer").edit(lesson.id, "Second.")
    node.as_node("voter").confirm(lesson.id)
    steps = node.history(lesson.id)
    assert [step.node for step in steps] == ["voter", "peer", "me"]
    assert node.lesson_at(lesson.id, steps[-1].commit[:8]).body == "First."


def test_a_lesson_is_named_by_id_prefix_slug_or_path(node):
    one = node.add("Same slug!", "One.", domain="x").lesson
    for name in (
        one.id,
        one.id[:6],
        "same-slug",
        one.path,
        "x/same-slug",
        str(node.root / one.path),
    ):
        assert node.show(name).lesson.id == one.id
    two = node.add("Same slug?", "Two.", domain="y", reference=True).lesson
    assert two.path == "reference/y/same-slug.md"
    with pytest.raises(Ambiguous, match=f"{one.id}.*{two.id}"):
        node.show("same-slug")


def test_a_large_store_has_one_index_for_each_domain(node, monkeypatch):
    monkeypatch.setattr(index_page, "ONE_PAGE_LESSONS", 2)
    lessons = [node.add(f"T{n}", f"B{n}", domain=d).lesson for n, d in enumerate("xxy")]
    pages = node.root / "lessons/_index"
    assert "[x](_index/x/index.md) | 2 lessons" in (node.root / "lessons/index.md").read_text()
    assert "[T2](../../y/t2.md)" in (pages / "y/index.md").read_text()
    node.edit(lessons[0].id, domain="y")
    assert (
        "T0" in (pages / "y/index.md").read_text()
        and "T0" not in (pages / "x/index.md").read_text()
    )
    node.retire(lessons[0].id)
    assert not pages.exists() and git(node.root, "status", "--porcelain") == ""


class TestImport:
    @pytest.fixture
    def folder(self, tmp_path):
        files = {
            "en/a.md": "---\ntitle: Same\nsource: elsewhere\n---\nFirst text.\n",
            "b.md": '{"title": "Same", "source": "me"}\nSecond text.\n',
            "README.md": "- [b](b.md)",
            "_archive/c.md": "Not a lesson.",
            "big.md": "x" * (2**20 + 1),
        }
        for path, text in files.items():
            (tmp_path / "notes" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "notes" / path).write_text(text)
        return tmp_path / "notes"

    def test_it_keeps_paths_and_headers_in_one_commit(self, node, folder):
        result = node.import_paths([folder])
        assert sorted(result.paths) == ["lessons/b.md", "lessons/en/a.md"]
        assert "1 MB" in result.skipped[0][1]
        assert (node.root / "lessons/en/a.md").read_text() == (folder / "en/a.md").read_text()
        assert git(node.root, "rev-list", "--count", "HEAD") == "2"

    def test_repeating_it_changes_nothing_even_after_an_edit(self, node, folder):
        node.import_paths([folder])
        node.edit("lessons/b.md", "Corrected here.")
        assert node.import_paths([folder]).paths == []

    def test_another_text_at_the_same_path_goes_beside_it_once(self, node, folder):
        node.import_paths([folder])
        (folder / "b.md").write_text("# Different\n\nThird text.\n")
        assert [len(node.import_paths([folder]).paths) for _ in "12"] == [1, 0]
        assert node.show("lessons/b.md").lesson.body == "Second text."


def test_an_update_from_a_file_does_not_inherit_that_files_past(node):
    node.add("Proxy", "Restart it.")
    header = {"edited_by": "someone", "aliases": ["old"], "team": "core"}
    saved = node.add("Proxy", "Then check its log.", header=header)
    assert saved.outcome == "appended" and saved.lesson.header["team"] == "core"
    assert (saved.lesson.author, saved.lesson.aliases) == (node.name, ())


def test_editing_the_status_retires_and_restores_as_the_commands_do(node):
    lesson = node.add("Proxy", "Restart it.").lesson
    (node.root / "lessons/copy.md").write_text('---\n{"title": "Proxy"}\n---\nRestart it.\n')
    node.sync()
    assert node.edit(lesson.id, status="archived").lesson.status == "archived"
    assert node.lessons() == [] and node.inbox() == []

    node.retire(lesson.id, "Outdated.", by=node.add("Gateway", "Reload it.").lesson.id)
    restored = node.edit(lesson.id, status="draft").lesson
    assert restored.status == "draft"
    assert not restored.header.keys() & {"retired_by", "retired_reason", "superseded_by"}


@pytest.mark.parametrize("domain", [None, "build-tools", "运维"])
def test_a_shared_domain_alone_makes_no_lesson_similar(node, domain):
    node.add("Clock", "容器时钟漂移", domain=domain)
    spool = node.add("Spool", "worker cannot open spool", domain=domain)
    assert spool.similar == ()
    again = node.add("Printer", "Its spool is full.", domain=domain)
    assert [each.id for each in again.similar] == [spool.lesson.id]
