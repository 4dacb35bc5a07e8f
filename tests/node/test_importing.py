"""Every file is imported or counted with a reason, and a second run updates."""

import os
import re
import shutil
from urllib.parse import unquote

import pytest

from misakanet import Node
from misakanet.errors import InvalidInput
from tests.support import TOKEN, git, misaka, misaka_json, settle

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))
PROXY = "# Proxy breaks localhost\n\ncurl to localhost returns 503.\nSet NO_PROXY for it.\n"
RULES = (
    "# Rules\n\nThis is a monorepo.\n\n## Testing\nRun make test.\n```sh\n## all of them\n```\n"
    "### Slow ones\nSkip them.\n\n## Commit messages\nKeep the subject line short and plain.\n"
)


@pytest.fixture
def notes(tmp_path):
    return tmp_path / "notes"


def write(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def causes(result, folder):
    return {each.path.removeprefix(f"{folder}/"): each.cause for each in result.left_out}


def titles(node):
    return sorted(each.title for each in node.lessons())


class TestWhatGitIgnores:
    @pytest.mark.parametrize("is_repo", [True, False])
    def test_it_is_left_out_and_counted(self, swarm, notes, home, is_repo):
        write(home, {".config/git/ignore": "*.private.md\n"})
        private = ("CLAUDE.local.md", "node_modules/a/x.md", "node_modules/y.md", "pay.private.md")
        write(notes, dict.fromkeys((*private, "db/draft.md"), "Walrus."))
        write(notes, {".gitignore": "CLAUDE.local.md\nnode_modules/\n", ":odd.md": PROXY})
        write(notes, {"db/.gitignore": "*.md\n!kept.md\n", "db/kept.md": "Vacuum."})
        if is_repo:
            git(notes, "init")
        result = misaka_json("import", notes, node=swarm.join("a"))
        assert (result["imported"], result["left_out"]["ignored"]) == (2, 5)
        assert "Walrus" not in swarm.remote_history()

    def test_the_rules_above_a_folder_and_of_a_repo_inside_it_count(self, node, notes):
        write(notes, {".gitignore": "a.md\n", "docs/a.md": "A.", "docs/b.md": "B."})
        write(notes, {"docs/lib/a.md": "Its own a.", "docs/lib/c.md": "C."})
        git(notes, "init")
        git(notes / "docs/lib", "init")
        write(notes, {"docs/lib/.git/info/exclude": "c.md\n"})
        assert node.import_paths([notes / "docs"]).paths == ["lessons/b.md", "lessons/lib/a.md"]

    def test_a_tracked_file_is_not_ignored(self, node, notes):
        write(notes, {".gitignore": "docs/\n", "docs/a.md": "A.", "docs/b.md": "B."})
        git(notes, "init")
        git(notes, "add", "-f", "docs/a.md")
        assert node.import_paths([notes]).paths == ["lessons/docs/a.md"]

    def test_a_named_file_needs_the_option(self, node, notes):
        write(notes, {".gitignore": "a.md\n", "a.md": "A."})
        assert "--include-ignored" in misaka("import", notes / "a.md", node=node, expect=1).stderr
        assert node.import_paths([notes / "a.md"], include_ignored=True).paths == ["lessons/a.md"]


class TestWhatIsTaken:
    def test_a_folder_called_lessons_does_not_hide_the_others(self, node, notes):
        files = {"lessons/retro.md": "---\ndomain: team\n---\nA.", "db/vacuum.md": "B."}
        node.import_paths([write(notes, files | {"proxy.md": "C."})])
        assert titles(node) == ["proxy", "retro", "vacuum"]

    @pytest.mark.parametrize("marker", [{"swarm.yaml": "format: 1\n"}, {}])
    def test_of_a_knowledge_repo_only_the_lessons_are_taken(self, node, notes, marker):
        files = {f"lessons/{name}.md": f"---\ndomain: db\n---\n{name}." for name in "ab"}
        others = dict.fromkeys(("README.md", "docs/setup.md", "lessons/TEMPLATE.md"), "Text.")
        result = node.import_paths([write(notes, files | others | marker)])
        assert result.paths == list(files)
        assert {path: causes(result, notes)[path] for path in others} == dict.fromkeys(
            others, "outside"
        )

    def test_every_file_is_a_lesson_or_has_a_reason(self, node, notes):
        lessons = {
            "dns/index.md": "Flush the cache after each change of zone.\n- [More](../x.md)",
            "oom/README.md": "## Problem\nKilled.\n## Fix\nAdd swap.",
            "templates/jinja.md": "```\n{{ user }}\n```",
            ".cursor/rules/style.mdc": "---\nglobs: *.ts\ndescription: Indents\n---\nUse tabs.",
            ".claude/memory/a.md": "---\nname: Use pnpm\ntype: feedback\n---\nNever npm.",
            "links.md": "- [Guide](https://example.invalid/guide)",
            "rule.md": "# Migrate before you deploy",
        }
        others = {
            "README.md": ("# Notes\nMy notes:\n- [DNS](dns/)\n1. [[oom]]", "contents"),
            ".claude/memory/MEMORY.md": ("- [Use pnpm](a.md) — never npm", "contents"),
            "new.md": ("# {{title}}\nDate:\n## Problem\n<!-- What? -->\n## Fix\n- ", "template"),
            "TEMPLATE.md": ("## Problem\nDescribe the error.\n## Fix\n_The steps_", "template"),
            "empty.md": ("\n", "refused"),
            "binary.md": (PNG, "refused"),
            "app.py": ("pass", "other"),
            "unused.png": (PNG, "other"),
            ".env": ("A=1", "hidden"),
        }
        write(notes, lessons | {path: text for path, (text, _) in others.items()})
        write(notes, {"node_modules/x/README.md": "Theirs.", "_archive/old.md": "Old."})
        (notes / "alias.md").symlink_to("rule.md")
        result = node.import_paths([notes])
        assert titles(node) == [
            *("Migrate before you deploy", "Use pnpm", "dns", "jinja", "links", "oom", "style")
        ]
        folders = {"node_modules/": "packages", "_archive/": "archived", "alias.md": "link"}
        assert causes(result, notes) == {path: why for path, (_, why) in others.items()} | folders
        assert [each.title for each in node.lessons(domain="templates")] == ["jinja"]
        assert [each for each in node.doctor() if each.level != "ok"] == []

    def test_notes_that_open_alike_or_share_a_title_across_folders_open_no_case(self, node, notes):
        files = {f"{name}.md": f"## Problem\n{name}." for name in ("Disk fills up", "Clock drifts")}
        files |= {f"{name}/install.md": f"# Install fails\nAsk {name}." for name in ("go", "ruby")}
        assert node.import_paths([write(notes, files)]).cases == ()

    def test_the_counts_agree_with_status_and_the_cases_are_named(self, node, notes):
        files = {"a.md": PROXY, "b.md": PROXY, "c.md": "# Proxy breaks localhost\nUse the VPN."}
        write(notes, files | {"d.md": "---\nstatus: deprecated\n---\nOld."})
        foreseen = misaka_json("import", notes, "--dry-run", node=node)
        said = misaka("import", notes, node=node).stdout
        [case] = node.cases()
        assert "Imported 4 lessons" in said and case.id in said
        assert said.count("leave out 1 of them") == 2 and node.status().lessons == 2
        assert [each["id"] for each in foreseen["cases"]] == [case.id]
        assert [each["state"] for each in foreseen["not_live"]] == ["copy", "retired"]
        assert node.import_paths([notes]).cases == ()

    def test_only_nodes_contribute(self, swarm, notes):
        a, b = swarm.join("a"), swarm.join("b")
        sources = {"a.md": "example.invalid", "b.md": "b", "c.md": ""}
        files = {path: f"---\nsource: {source}\n---\n{path}" for path, source in sources.items()}
        b.import_paths([write(notes, files)])
        a.sync()
        stats = a.stats()
        assert ([each[:2] for each in stats.contributors], stats.imported) == ([("b", 1)], 2)

    def test_secrets_are_reported_by_the_notes_line_and_marks_are_honoured(self, node, notes):
        kept = f"Example: {TOKEN[:-1]}X <!-- not-a-secret -->"
        result = node.import_paths([write(notes, {"a.md": f"# A\n\nUse {TOKEN}\n{kept}"})])
        assert [(each.where, each.line) for each in result.redactions] == [(f"{notes}/a.md", 3)]
        assert node.show("lessons/a.md").lesson.body == f"# A\n\nUse [REDACTED]\n{kept}"


class TestDryRun:
    def test_it_writes_nothing_and_foretells_the_real_run(self, node, notes):
        node.import_paths([write(notes, {"proxy.md": PROXY})])
        write(notes, {"proxy.md": PROXY + "More.", "b.md": "![](b.png)", "b.png": PNG})
        head = git(node.root, "rev-parse", "HEAD")
        foreseen = node.import_paths([notes], dry_run=True)
        assert git(node.root, "rev-parse", "HEAD") == head
        assert git(node.root, "status", "--porcelain") == ""
        done = node.import_paths([notes])
        for each in (foreseen, done):
            assert (each.paths, each.updated) == (["lessons/b.md"], ("lessons/proxy.md",))
            assert each.images == ("lessons/b.png",)

    def test_it_makes_no_store(self, notes):
        assert (
            "Would import 1" in misaka("import", write(notes, {"a.md": "A."}), "--dry-run").stdout
        )
        assert not Node().root.exists()


class TestImages:
    @pytest.mark.parametrize(
        "link",
        [
            "![a](../.assets/a%20b.png)",
            '![a](<../.assets/a b.png> "Title")',
            "![a](..\\.assets\\a b.png)",
            "![a](/.assets/a%20b.png)",
            '<img width="9" src="../.assets/a b.png">',
            "![a][1]\n\n[1]: ../.assets/a%20b.png",
            "![[c d.png|300]]",
        ],
    )
    def test_a_teammate_can_follow_the_link(self, swarm, notes, link):
        write(notes, {"templates/x.md": f"See:\n{link}", ".assets/a b.png": PNG, "i/c d.png": PNG})
        assert swarm.join("a").import_paths([notes]).delivery.state == "shared"
        b = swarm.join("b")
        [lesson] = b.lessons()
        target = re.search(r"\.\./[\w/%]+\.png", b.show(lesson.path).lesson.body)[0]
        assert ((b.root / lesson.path).parent / unquote(target)).read_bytes() == PNG

    def test_none_is_taken_that_is_outside_ignored_huge_or_holds_a_secret(self, node, notes):
        refused = {"../out.png": PNG, "private/a.png": PNG, "big.png": PNG * 5000}
        refused["key.svg"] = f"<svg><text>{TOKEN}</text></svg>"
        write(notes, refused | {".gitignore": "private/", "code.png": PNG, "data.txt": "x"})
        (notes / "link.png").symlink_to("../out.png")
        (notes / "text.png").symlink_to("data.txt")
        names = [*refused, "link.png", "text.png", "gone.png"]
        links = " ".join(f"![]({name})" for name in names)
        write(notes, {"a.md": f"{links}\n`![](code.png)`\n~~~\n![](code.png)\n~~~"})
        result = node.import_paths([notes])
        assert (result.images, result.delivery.reason) == ((), "")
        said = " ".join(each.reason for each in result.left_out if each.cause == "image")
        assert all(word in said for word in ("outside", "ignored", "1 MB", "secret", "not exist"))

    def test_a_changed_image_replaces_none(self, node, notes):
        node.import_paths([write(notes, {"a.md": "See ![](a.png)", "a.png": PNG})])
        assert node.import_paths([notes]).images == ()
        [image] = node.import_paths([write(notes, {"a.png": PNG + b"2"})]).images
        assert node.show("lessons/a.md").lesson.body == f"See ![]({os.path.basename(image)})"
        assert (node.root / "lessons/a.png").read_bytes() == PNG

    def test_a_link_follows_a_note_that_was_renamed(self, node, notes):
        node.import_paths([write(notes, {"a.md": "See [it](b/README.md#x).", "b/README.md": "B."})])
        assert node.show("lessons/a.md").lesson.body == "See [it](b/README-lesson.md#x)."


class TestSecondRun:
    EDITED = PROXY.replace("503", "502")

    @pytest.fixture
    def pair(self, swarm, notes):
        a = swarm.join("a")
        a.import_paths([write(notes, {"proxy.md": PROXY})])
        return a, swarm.join("b")

    def edit(self, node, notes):
        return node.import_paths([write(notes, {"proxy.md": self.EDITED})])

    @pytest.mark.parametrize(
        "edited",
        [
            "# Vacuum often\nLeave it to the daemon.",
            "# Table bloat\nRun it by hand every week. Otherwise dead rows pile up, scans slow"
            " down, and one day the disk is full.",
        ],
        ids=["a longer title", "a longer text"],
    )
    def test_a_short_note_whose_title_and_text_both_change_is_updated(self, node, notes, edited):
        node.import_paths([write(notes, {"db.md": "# Vacuum\nRun it by hand every week."})])
        result = node.import_paths([write(notes, {"db.md": edited})])
        assert (result.paths, result.updated) == ([], ("lessons/db.md",))

    def test_the_lesson_is_updated_and_no_local_path_is_shared(self, swarm, pair, notes):
        a, _ = pair
        result = self.edit(a, notes)
        assert (result.paths, result.updated, result.cases) == ([], ("lessons/proxy.md",), ())
        assert (a.root / "lessons/proxy.md").read_text() == self.EDITED
        assert str(notes.parent) not in swarm.remote_history()

    def test_it_keeps_the_id_votes_tags_and_place_that_others_gave_it(self, pair, notes):
        a, b = pair
        before = b.confirm("proxy").lesson
        b.edit("proxy", tags="network")
        (b.root / "lessons/proxy.md").rename(b.root / "lessons/moved.md")
        settle(b, a)
        assert self.edit(a, notes).updated == ("lessons/moved.md",)
        lesson, _, trust, _ = a.show(before.id)
        assert ("502" in lesson.body, lesson.tags, len(trust.confirmed_by)) == (
            True,
            ("network",),
            1,
        )

    @pytest.mark.parametrize("is_pulled", [True, False])
    def test_a_teammates_edit_is_not_overwritten(self, pair, notes, is_pulled):
        a, b = pair
        b.edit("proxy", "Use the VPN.")
        if is_pulled:
            a.sync()
        [case] = self.edit(a, notes).cases
        assert sorted(a.compare(case.id).texts.values()) == [self.EDITED.strip(), "Use the VPN."]
        assert a.import_paths([notes]).unchanged == 1

    def test_the_next_edit_after_such_a_case_reaches_the_notes_own_side(self, pair, notes):
        a, b = pair
        b.edit("proxy", "Use the VPN.")
        self.edit(a, notes)
        a.import_paths([write(notes, {"proxy.md": self.EDITED.replace("502", "504")})])
        [case] = a.cases()
        texts = sorted(a.compare(case.id).texts.values())
        assert texts == [PROXY.replace("503", "504").strip(), "Use the VPN."]

    def test_a_change_of_header_or_title_is_an_update(self, node, notes):
        for header in ("title: A", "title: A\ntags: [x]", "title: B\ntags: [x]"):
            node.import_paths([write(notes, {"a.md": f"---\n{header}\n---\nSet NO_PROXY."})])
        assert [(each.title, each.tags) for each in node.lessons()] == [("B", ("x",))]

    def test_it_works_after_the_folder_moved(self, pair, notes):
        assert self.edit(pair[0], notes.rename(notes.with_name("moved"))).updated

    def test_it_works_on_a_new_clone_of_the_same_node_but_not_for_another(self, swarm, pair, notes):
        a, b = pair
        write(notes, {"proxy.md": self.EDITED})
        assert b.import_paths([notes], dry_run=True).updated == ()
        shutil.rmtree(a.root)
        assert swarm.join("a").import_paths([notes]).updated == ("lessons/proxy.md",)

    def test_a_damaged_record_costs_nothing(self, pair, notes):
        (pair[0].root / ".git/misaka/imports.db").write_text("garbage" * 999)
        assert self.edit(pair[0], notes).updated

    def test_a_note_of_that_name_from_another_folder_is_another_lesson(self, pair, notes):
        a, _ = pair
        assert len(self.edit(a, notes.with_name("other")).paths) == 1
        assert "503" in a.show("lessons/proxy.md").lesson.body

    def test_an_agent_cannot_rewrite_another_nodes_side_of_a_case(self, pair, notes):
        a, b = pair
        b.add("Proxy breaks localhost", "Use the VPN.")
        a.sync()
        with pytest.raises(InvalidInput, match="waits for a verdict"):
            self.edit(a.as_agent(), notes)


class TestSplit:
    def test_each_section_is_a_lesson_on_request(self, node, notes):
        write(notes, {"CLAUDE.md": RULES, "one.md": "# One\n## Problem\nA.\n## Fix\nB."})
        assert len(node.import_paths([notes], dry_run=True).paths) == 2
        misaka("import", notes, "--split", node=node)
        assert titles(node) == ["Commit messages", "One", "Rules", "Testing"]
        assert node.show("Testing").lesson.body.endswith("```\n### Slow ones\nSkip them.")

    def test_a_second_run_follows_each_section(self, node, notes):
        node.import_paths([write(notes, {"CLAUDE.md": RULES})], split=True)
        edited = RULES.replace("Commit messages", "Commits").replace("make test", "make check")
        result = node.import_paths([write(notes, {"CLAUDE.md": edited})])
        assert (result.paths, len(result.updated), result.unchanged) == ([], 2, 1)
        edited = edited.partition("## Commits")[0] + "## Releases\nTag them."
        result = node.import_paths([write(notes, {"CLAUDE.md": edited})])
        assert result.orphaned == ("lessons/claude-commit-messages.md",)

    def test_two_sections_with_one_heading_are_no_rivals(self, node, notes):
        result = node.import_paths([write(notes, {"a.md": "# Go\nA.\n# Go\nB."})], split=True)
        assert (titles(node), result.cases) == (["Go", "Go (2)"], ())
