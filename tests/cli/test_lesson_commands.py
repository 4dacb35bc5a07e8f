"""The contract of the lesson commands: inputs, JSON, streams and exit codes."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import MISAKA, PROJECT, git, misaka, misaka_json

LESSON = {"id", "rev", "path", "title", "domain", "tags", "source", "status", "created", "updated"}


def script(name, *args, **options):
    file = PROJECT / (name if name.endswith(".py") else f"misakanet/scripts/{name}.py")
    done = subprocess.run(
        [sys.executable, file, *args], capture_output=True, encoding="utf-8", **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_json_of_add_show_list_and_search(node):
    added = misaka_json("add", "-t", "飞书 hook", "--tags", "a,b", "Sign the request.", node=node)
    assert added.keys() >= LESSON
    assert (added["delivery"], added["redacted"], added["similar"]) == ("local", 0, [])
    lesson = {key: added[key] for key in LESSON}
    assert (
        misaka_json("show", added["id"][:5], node=node).items()
        >= (lesson | {"body": "Sign the request."}).items()
    )
    assert misaka_json("list", node=node)[0].items() >= lesson.items()
    found = misaka_json("search", "-", stdin="飞书 hook", node=node)
    assert (found["query"], found["match"]) == ("飞书 hook", "strong")
    assert found["results"][0].keys() >= LESSON | {"score", "confidence", "disputed", "snippet"}
    assert misaka_json("search", "zzzz", node=node) == {
        "query": "zzzz",
        "match": "none",
        "results": [],
    }


@pytest.mark.slow
def test_the_text_comes_from_stdin_content_a_file_or_the_argument(node, tmp_path):
    (tmp_path / "f.md").write_bytes(
        "---\r\ntitle: 文件\r\ntags: x，y\r\nextra: 1\r\n---\r\n容器时钟漂移".encode("gbk")
    )
    misaka("add", "-t", "Piped", stdin="From stdin.", node=node)
    misaka("add", "-t", "Content", "--content", "From the option.", node=node)
    misaka("add", "-t", "-bash: gh: not found", "- a list item", node=node)
    misaka("add", "--file", "f.md", "-d", "given", node=node)
    lessons = {each.title: node.show(each.id).lesson for each in node.lessons()}
    assert {title: each.body for title, each in lessons.items()} == {
        "Piped": "From stdin.",
        "Content": "From the option.",
        "-bash: gh: not found": "- a list item",
        "文件": "容器时钟漂移",
    }
    filed = lessons["文件"]
    assert (filed.tags, filed.domain, filed.header["extra"]) == (("x", "y"), "given", 1)
    assert (
        misaka_json("search", "-bash: gh: not found", node=node)["query"] == "-bash: gh: not found"
    )


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_on_a_terminal_the_editor_opens_and_a_refused_text_is_kept(node):
    def with_editor(*args):
        ours, theirs = os.openpty()
        try:
            env = os.environ | {"EDITOR": "sh -c 'echo Typed here. >> \"$0\"'"}
            command = [*MISAKA, "--repo", node.root, *args]
            return subprocess.run(command, stdin=theirs, env=env, capture_output=True, text=True)
        finally:
            os.close(ours)
            os.close(theirs)

    with_editor("add", "-t", "Edited")
    with_editor("edit", "edited")
    assert node.show("edited").lesson.body.endswith("Typed here.\nTyped here.")
    kept = with_editor("add", "-t", "x" * 301).stderr.split("kept in ")[1].strip()
    with open(kept) as draft:
        assert "Typed here." in draft.read()


@pytest.mark.parametrize(
    ("args", "code", "words"),
    [
        (["show", "nothing"], 1, "misaka search"),
        (["add", "-t", "Empty"], 1, "no text"),
        (["add", "--file", "absent.md"], 1, "Check the path"),
        (["import", "absent"], 1, "Check the path"),
        (["resolve", "ARB-0", "v1"], 1, "misaka cases"),
        (["add", "no title"], 2, "-t"),
        (["add", "-t", "T", "one", "--content", "two"], 2, "once"),
        (["search", "x", "--top", "0"], 2, "--top"),
    ],
)
def test_a_failure_is_told_on_stderr_with_the_next_step(node, args, code, words):
    done = misaka(*args, node=node, expect=code)
    assert done.stdout == "" and words in done.stderr
    assert code == 2 or done.stderr.count("\n") == 1


def test_a_weak_match_is_called_so_first(node):
    node.add("Sourdough build cache", "Clear the cache.")
    assert misaka("search", "how do I bake sourdough bread at home", node=node).stdout.startswith(
        "No strong"
    )


def test_escapes_in_a_lesson_never_reach_the_terminal(node):
    (node.root / "lessons/x.md").write_text(
        "# Walrus \x1b]0;t\x07\n\n\x1b[2J\x9b1m\u202ewalrus", "utf-8"
    )
    for args in (["show", "x"], ["search", "walrus"], ["list"], ["show", "x", "--json"]):
        assert not set(misaka(*args, node=node).stdout) & set("\x1b\x07\x9b\u202e")


@pytest.mark.slow
def test_a_huge_log_is_searched_by_its_telling_part(node):
    node.add("Spool will not open", "OSError: spool header checksum mismatch\n\nDelete the spool.")
    node.add("Slow batches", "Each batch is processed in a second.")
    log = "INFO processed batch 17\n" * 400_000 + "OSError: spool header checksum mismatch\n"
    assert (
        misaka_json("search", "-", stdin=log, node=node)["results"][0]["title"]
        == "Spool will not open"
    )


def test_a_locale_that_is_not_utf8_changes_nothing(node):
    env = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    misaka("add", "-t", "时钟", "漂移", node=node, env=env)
    assert node.show("lessons/general/时钟.md").lesson.body == "漂移"


@pytest.mark.slow
def test_which_repo_and_name_are_used(swarm, tmp_path):
    def used(*options, **how):
        status = misaka_json(*options, "status", **how)
        return os.path.basename(status["repo"]), status["node"]

    misaka("init", "other")
    misaka("--node", "given-once", "join", swarm.remote, "last")
    inside = tmp_path / "other/lessons"
    assert used() == ("last", "given-once")
    assert used("--node", "n", cwd=inside) == ("other", "n")
    env = {"MISAKA_REPO": str(tmp_path / "last"), "MISAKANET_NODE_ID": "env"}
    assert used(cwd=inside, env=env) == ("last", "env")
    assert used("--repo", "other", env=env) == ("other", "env")


def test_init_is_safe_to_repeat_and_never_replaces_a_remote_unasked(swarm):
    for _ in range(2):
        misaka("init", "kb", "--remote", swarm.remote)
    assert swarm.remote_files() == ["lessons/index.md", "swarm.yaml"]
    assert git(swarm.remote, "rev-list", "--count", "main") == "1"
    assert "--replace-remote" in misaka("init", "kb", "--remote", "other.git", expect=1).stderr


def test_completion_offers_commands_and_lessons(node):
    node.add("Walrus tusk", "Text.")
    assert "_MISAKA_COMPLETE" in misaka("completion", "zsh").stdout
    for words, expected in (("misaka sea", "search"), ("misaka show wal", "walrus-tusk")):
        env = {
            "_MISAKA_COMPLETE": "bash_complete",
            "COMP_WORDS": words,
            "COMP_CWORD": str(words.count(" ")),
        }
        assert misaka(env=env).stdout.strip() == f"plain,{expected}"


def test_a_usage_error_before_hook_does_not_block_the_host():
    assert misaka("--nope", "hook", "claude").stdout == ""


@pytest.mark.slow
def test_the_originals_scripts_write_on_one_clone_and_find_on_another(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    swarm.join("most-recent")
    script("queue_lesson", "-t", "test-arch", "-d", "test", "test", cwd=a.root)
    assert "lessons/test/test-arch.md" in swarm.remote_files()
    a.add("test-arch notes", "test", reference=True, header={"scope": "broad"})
    git(b.root, "pull")
    env = os.environ | {"LESSONS_DIR": str(b.root / "lessons")}
    for flag, title in (
        ("--lessons", "test-arch"),
        ("--ref", "test-arch notes"),
        ("--broad", "test-arch notes"),
    ):
        found = json.loads(script("search_knowledge", "test-arch", flag, "--json", env=env))
        assert [each["title"] for each in found["results"]] == [title]


def test_a_copy_of_the_project_finds_a_starter_lesson(tmp_path):
    shutil.copytree(PROJECT / "lessons", tmp_path / "lessons")
    assert "飞书" in script("search_knowledge.py", "飞书", "--titles")
