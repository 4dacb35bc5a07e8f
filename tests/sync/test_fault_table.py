"""Whatever is wrong with the clone or the remote, the lesson is kept and the answer is true."""

import http.server
import shutil
import threading

import pytest

from misakanet import MisakaError, Node
from tests.support import TOKEN, git, misaka, misaka_json, settle
from tests.sync.setups import hook, titles


def test_offline_is_queued_searchable_and_sent_with_the_next_write(swarm):
    a = swarm.join("a")
    with swarm.offline():
        saved = a.add("Offline walrus", "Fix.")
        assert saved.delivery.state == "queued" and "unreachable" in saved.delivery.reason
        assert a.search("walrus").hits[0].lesson.id == saved.lesson.id
        assert a.status().undelivered == 1
        misaka("sync", node=a, expect=3)
    assert a.add("Later", "Fix two.").delivery.state == "shared"
    assert titles(swarm.join("b")) == ["Later", "Offline walrus"]


def test_a_sync_that_cannot_pull_is_an_error(swarm):
    a = swarm.join("a")
    with swarm.offline():
        assert "unreachable" in misaka("sync", node=a, expect=1).stderr


@pytest.mark.slow
def test_a_password_prompt_is_never_shown(swarm):
    class Locked(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.send_header("Content-Length", "0")
            self.end_headers()

    a = swarm.join("a")
    with http.server.HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        git(a.root, "remote", "set-url", "origin", f"http://127.0.0.1:{server.server_port}/kb.git")
        saved = misaka_json("add", "-t", "Locked out", "Fix.", node=a)
        server.shutdown()
    assert saved["delivery"] == "queued" and "credential helper" in saved["reason"]


def test_an_empty_remote_keeps_its_own_branch_name(tmp_path):
    git(tmp_path, "init", "--bare", "--initial-branch=master", "remote.git")
    a = Node.init(tmp_path / "a", name="a")
    assert a.add("Early", "Written before there was a remote.").delivery.state == "local"
    Node.init(tmp_path / "a", "remote.git")
    git(tmp_path, "clone", "remote.git", "plain")
    assert git(tmp_path / "remote.git", "branch", "--format=%(refname:short)") == "master"
    assert titles(Node(tmp_path / "plain")) == ["Early"]


def test_plain_clones_of_an_empty_remote_have_unrelated_first_commits(swarm):
    nodes = []
    for name in "ab":
        git(swarm.folder, "clone", swarm.remote, name)
        nodes.append(Node(swarm.folder / name, name))
        nodes[-1].add(f"From {name}", f"Text of {name}.", push=False)
    settle(*nodes)
    assert titles(nodes[0]) == titles(nodes[1]) == ["From a", "From b"]


def test_a_local_store_joins_a_swarm_that_has_lessons(swarm):
    swarm.join("a").add("Theirs", "Their text.")
    Node(name="b").add("Mine", "My text.")
    assert titles(Node.init(remote=str(swarm.remote))) == ["Mine", "Theirs"]
    assert titles(swarm.join("c")) == ["Mine", "Theirs"]


def test_joining_nothing_leaves_nothing(tmp_path):
    with pytest.raises(MisakaError, match="Cannot join"):
        Node.join(str(tmp_path / "absent.git"), tmp_path / "clone")
    assert not (tmp_path / "clone").exists()


def test_hand_edits_are_found_at_once_and_shared_by_sync(swarm):
    a = swarm.join("a")
    (a.root / "lessons/by-hand.md").write_text("# By hand\n\nThe walrus fix.\n")
    assert a.search("walrus").hits[0].lesson.title == "By hand"
    a.add("Other", "Other text.")
    assert "lessons/by-hand.md" not in swarm.remote_files()
    assert a.sync().committed == ("lessons/by-hand.md",)
    assert "By hand" in git(swarm.remote, "show", "main:lessons/index.md")


def test_other_files_are_neither_touched_nor_published(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    b.add("From b", "Makes a merge necessary.")
    (a.root / "staged.py").write_text("staged")
    (a.root / "dirty.py").write_text("dirty")
    git(a.root, "add", "staged.py")
    assert a.add("From a", "Text.").delivery.state == "shared"
    a.sync()
    assert git(a.root, "status", "--porcelain") == "A  staged.py\n?? dirty.py"
    assert ".py" not in swarm.remote_history()


def test_unpushed_code_is_never_published(swarm):
    a = swarm.join("a")
    (a.root / "code.py").write_text("unfinished")
    git(a.root, "add", "code.py")
    git(a.root, "commit", "-m", "work in progress")
    saved = a.add("Lesson", "Text.")
    assert saved.delivery.state == "queued" and "code.py" in saved.delivery.reason
    assert a.sync(squash=True).delivery.state == "queued"
    assert "code.py" not in swarm.remote_history()
    git(a.root, "push")
    assert a.sync().delivery.state == "shared"


def test_an_update_never_overwrites_uncommitted_code(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    (b.root / "code.py").write_text("theirs")
    git(b.root, "add", "code.py")
    git(b.root, "commit", "-m", "code")
    git(b.root, "push")
    (a.root / "code.py").write_text("mine")
    delivery = a.add("Lesson", "Text.").delivery
    assert delivery.state == "shared" and "code.py" in delivery.warning
    assert (a.root / "code.py").read_text() == "mine"


def test_on_another_branch_the_lesson_waits_and_is_not_lost(swarm):
    a = swarm.join("a")
    git(a.root, "switch", "-c", "feature")
    saved = a.add("On a branch", "Text.")
    assert saved.delivery.state == "queued" and "feature" in saved.delivery.reason
    misaka("sync", node=a, expect=3)
    git(a.root, "switch", "main")
    assert a.add("Back", "More text.").delivery.state == "shared"
    assert titles(swarm.join("b")) == ["Back", "On a branch"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["index.lock", "refs/heads/main.lock"])
def test_someone_elses_lock_is_named_and_left(swarm, name):
    a = swarm.join("a")
    lock = a.root / ".git" / name
    lock.touch()
    saved = a.add("Locked", "Text.")
    assert saved.delivery.state == "queued" and name in saved.delivery.reason
    assert a.sync().delivery.state == "queued"
    assert lock.exists()
    assert any(name in finding.message for finding in a.doctor())
    lock.unlink()
    settle(a)
    assert saved.lesson.path in swarm.remote_files()


@pytest.mark.slow
@pytest.mark.parametrize("fetched_by_hand", [False, True])
def test_a_purge_stops_sync_until_accepted_and_stays_purged(swarm, fetched_by_hand):
    a = swarm.join("a")
    a.add("Kept", "Kept text.")
    before = git(swarm.remote, "rev-parse", "main")
    a.add("Purged", "Embarrassing text.")
    git(swarm.remote, "update-ref", "refs/heads/main", before)
    if fetched_by_hand:
        git(a.root, "fetch")
    saved = a.add("Fresh", "Fresh text.")
    assert saved.delivery.state == "queued" and "--accept-rewrite" in saved.delivery.reason
    misaka("sync", node=a, expect=3)
    misaka("sync", "--accept-rewrite", node=a)
    assert titles(a) == titles(swarm.join("b")) == ["Fresh", "Kept"]
    assert "Embarrassing" not in swarm.remote_history()
    backup = git(a.root, "for-each-ref", "--format=%(refname)", "refs/misaka/backup")
    assert "Embarrassing" in git(a.root, "show", f"{backup}:lessons/general/purged.md")


def test_refused_content_is_tried_once_and_goes_out_squashed(swarm):
    a = swarm.join("a")
    tries = swarm.folder / "tries"
    hook(
        swarm,
        f"echo x >> '{tries.as_posix()}'; read old new ref\n"
        'if git log -p "$old..$new" | grep -q FORBIDDEN; then echo "policy says no"; exit 1; fi',
    )
    saved = a.add("Refused", "FORBIDDEN words.")
    assert saved.delivery.state == "queued" and "policy says no" in saved.delivery.reason
    assert tries.read_text() == "x\n"
    assert a.edit(saved.lesson.id, "Allowed words.").delivery.state == "queued"
    misaka("sync", "--squash", node=a)
    assert "Allowed words." in swarm.remote_history()


@pytest.mark.slow
def test_a_node_that_may_not_push_still_pulls(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    b.add("From b", "Text of b.")
    hook(swarm, "echo 'read only'; exit 1")
    assert a.add("From a", "Text of a.").delivery.state == "queued"
    assert titles(a) == ["From a", "From b"]


@pytest.mark.slow
def test_a_vanished_folder_is_put_back_not_deleted_everywhere(swarm):
    a = swarm.join("a")
    a.add("One", "First.")
    a.add("Two", "Second.")
    shutil.rmtree(a.root / "lessons")
    assert "--allow-deletions" in a.sync().notes[0]
    assert titles(a) == ["One", "Two"]
    shutil.rmtree(a.root / "lessons")
    a.sync(allow_deletions=True)
    assert titles(swarm.join("b")) == []


@pytest.mark.slow
def test_a_newer_format_is_read_and_pulled_but_not_written(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    a.add("Old", "Walrus text.")
    (a.root / "swarm.yaml").write_text("format: 2\n")
    git(a.root, "commit", "-am", "upgrade")
    git(a.root, "push")
    b.sync()
    assert b.search("walrus").hits
    with pytest.raises(MisakaError, match="format 2"):
        b.add("New", "Text.")


def test_a_git_hook_of_another_repo_does_not_redirect_us(swarm, tmp_path):
    a = swarm.join("a")
    git(tmp_path, "init", "code")
    theirs = tmp_path / "code/.git"
    env = {"GIT_DIR": str(theirs), "GIT_INDEX_FILE": str(theirs / "index")}
    assert misaka_json("add", "-t", "Hooked", "Text.", node=a, env=env)["delivery"] == "shared"
    assert not (theirs / "index").exists()


def test_autocrlf_clones_stay_clean(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    git(b.root, "config", "core.autocrlf", "true")
    lesson = a.add("Endings", "One.\nTwo.").lesson
    b.sync()
    a.edit(lesson.id, "One.\nThree.")
    settle(b, a)
    assert b"\r\n" in (b.root / lesson.path).read_bytes()
    assert b.show(lesson.id).lesson.rev == a.show(lesson.id).lesson.rev


class TestSecrets:
    def test_no_entry_point_lets_a_token_into_a_commit(self, swarm, tmp_path):
        a = swarm.join("a")
        saved = a.add(f"Leak {TOKEN}", f"Use {TOKEN}.", tags=[TOKEN], domain=TOKEN)
        assert saved.redacted == 4 and saved.delivery.state == "shared"
        file = tmp_path / f"{TOKEN}.md"
        file.write_text(f'---\ntitle: File\npassword: "k7Qw9zXp2Lm4"\n---\nBody {TOKEN}')
        manifest = {"skills": [{"id": "s", "description": TOKEN}], "tools": [{"key": TOKEN}]}
        results = [
            a.edit(saved.lesson.id, f"Again {TOKEN}"),
            a.add_file(file),
            a.import_paths([file]),
            a.as_node("b").confirm(saved.lesson.id, TOKEN),
            a.retire(saved.lesson.id, TOKEN),
            a.submit_skills(manifest),
        ]
        assert [(r.delivery.state, r.redacted > 0) for r in results] == [("shared", True)] * 6
        history = swarm.remote_history().lower()
        assert TOKEN[4:].lower() not in history and "k7qw9zxp2lm4" not in history

    def test_a_hand_edit_is_held_with_its_line_while_the_rest_goes(self, swarm):
        a = swarm.join("a")
        (a.root / "lessons/leak.md").write_text(f"# Leak\n\nUse {TOKEN}\n")
        (a.root / "lessons/fine.md").write_text("# Fine\n\nUse ghp_xxxx or <TOKEN>.\n")
        done = misaka("sync", node=a, expect=3)
        assert "lessons/leak.md:3" in done.stderr and TOKEN not in done.stderr
        assert "lessons/fine.md" in swarm.remote_files()
        assert "Leak" not in swarm.remote_history()
        assert TOKEN not in git(a.root, "log", "-p")

    @pytest.mark.slow
    def test_a_hand_commit_is_held_even_after_a_later_one_removes_the_token(self, swarm):
        a = swarm.join("a")
        for text in (f"# Leak\n\nUse {TOKEN}\n", "# Leak\n\nUse your own token.\n"):
            (a.root / "lessons/leak.md").write_text(text)
            git(a.root, "add", "-A")
            git(a.root, "commit", "-m", "by hand")
            assert "lessons/leak.md:3" in misaka("sync", node=a, expect=3).stderr
        misaka("sync", "--squash", node=a)
        assert "your own token" in swarm.remote_history() and TOKEN not in swarm.remote_history()

    def test_a_secret_that_is_already_shared_does_not_stop_the_swarm(self, swarm):
        a = swarm.join("a")
        (a.root / "lessons/old.md").write_text(f"# Old {TOKEN}\n\nText.\n")
        git(a.root, "add", "-A")
        git(a.root, "commit", "-m", "by hand")
        git(a.root, "push")
        assert a.add("New", "Text.").delivery.state == "shared"
        assert [f.check for f in a.doctor() if f.level != "ok"] == ["secrets"]
