"""Git's settings never hide a lesson in silence."""

import pytest

from tests.support import git, settle
from tests.sync.setups import set_globally

TEXT = "# By hand\n\nThe walrus fix.\n"


def write(node, path, text=TEXT):
    (node.root / path).parent.mkdir(parents=True, exist_ok=True)
    (node.root / path).write_text(text)


@pytest.mark.parametrize("pattern", ["build/", "*.md", "*"])
@pytest.mark.parametrize("named", [False, True])
def test_a_global_ignore_file_hides_no_lesson(swarm, home, pattern, named):
    file = home / ("ignored" if named else ".config/git/ignore")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"{pattern}\n")
    if named:
        set_globally(core_excludesFile=file)
    a = swarm.join("a")
    write(a, "lessons/build/x.md")
    assert git(a.root, "check-ignore", "lessons/build/x.md")
    assert a.status().uncommitted == ("lessons/build/x.md",)
    assert a.sync().committed == ("lessons/build/x.md",)
    assert {"lessons/build/x.md", "swarm.yaml"} <= set(swarm.remote_files())


def test_what_editors_leave_behind_is_not_published(swarm):
    a = swarm.join("a")
    unread = [".x.md.swp", "x.md~", "#x.md#", ".#x.md", "x.md.orig", ".DS_Store", ".obsidian/a.md"]
    copies = ["~$x.md", "x_BACKUP_412.md", "x.sync-conflict-20260101-1.md", "x.bak.md"]
    for name in ("x.md", "backup.md", *unread, *copies):
        write(a, f"lessons/{name}")
    report = a.sync()
    assert (report.committed, report.problem) == (("lessons/backup.md", "lessons/x.md"), "")
    assert len(swarm.remote_files()) == 4
    assert all(name in report.notes[0] for name in copies)
    assert a.status().uncommitted == ()


@pytest.mark.parametrize("rules", [".git/info/exclude", ".gitignore", "lessons/mine/.gitignore"])
def test_what_the_repo_itself_ignores_stays_here_and_is_named(swarm, rules):
    a = swarm.join("a")
    write(a, rules, "private.md\n")
    write(a, "lessons/mine/private.md")
    assert "lessons/mine/private.md" in a.sync().notes[0]
    assert any("private.md" in finding.message for finding in a.doctor())
    assert "walrus" not in swarm.remote_history()


@pytest.mark.parametrize("flagged_by_git", [False, True])
def test_ignore_stat_hides_no_edit_or_deletion(swarm, flagged_by_git):
    set_globally(core_ignoreStat="true")
    a = swarm.join("a")
    edited, deleted, _ = (a.add(title, f"{title} text.").lesson.path for title in "ABC")
    if flagged_by_git:
        git(a.root, "update-index", "--assume-unchanged", edited, deleted)
    write(a, edited)
    (a.root / deleted).unlink()
    assert a.status().uncommitted == a.sync().committed == (edited, deleted)
    assert "walrus" in git(swarm.remote, "show", f"main:{edited}")
    assert deleted not in swarm.remote_files()
    settle(a)


def test_an_edit_under_skip_worktree_stays_here_and_is_named(swarm):
    a = swarm.join("a")
    path = a.add("Shared", "Text.").lesson.path
    git(a.root, "update-index", "--skip-worktree", path)
    assert a.sync().notes == ()
    write(a, path)
    assert path in a.sync().notes[0]
    assert "walrus" not in swarm.remote_history()
