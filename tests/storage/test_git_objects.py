"""What is read through one long-lived git agrees with what git's own commands say."""

import random

import pytest

from misakanet.storage.git import objects
from misakanet.storage.git.ancestry import commits_beyond
from misakanet.storage.git.branches import knowledge_branch
from misakanet.storage.git.objects import Entry
from misakanet.storage.git.repo import GitError, Repo
from misakanet.storage.git.trees import LeftToGit, TreeWalk
from tests.support import git

NAMES = ["a", "a.md", "a-b", "a0", "b", "坑", "\udcff", "x\ny"]


@pytest.fixture(params=["sha1", "sha256"])
def repo(tmp_path, request):
    made = Repo(tmp_path / "repo")
    made.create(object_format=request.param)
    return made


def random_path(rng):
    return "/".join(rng.choices(NAMES, k=rng.randint(1, 3)))


def literal_tree(repo, *rows):
    data = b"".join(b"%s\0%s" % (row, bytes.fromhex(name)) for row, name in rows)
    return repo.run("hash-object", "-w", "-t", "tree", "--literally", "--stdin", input=data)


def test_trees_are_compared_and_listed_as_git_does(repo):
    rng = random.Random(0)
    blobs = [objects.write_blob(repo, text).blob for text in (b"", b"one")]
    choices = [None, *(Entry(m, b) for m in ("100644", "100755", "120000") for b in blobs)]
    old = objects.edit_tree(repo, "", {})
    for _ in range(12):
        new = objects.edit_tree(
            repo, old, {random_path(rng): rng.choice(choices) for _ in range(8)}
        )
        paths = [random_path(rng) for _ in range(6)]
        with repo.reading():
            ours = TreeWalk(repo).diff(old, new), list(TreeWalk(repo).files(new, paths).items())
        assert ours[0] and ours[0] == objects.diff(repo, old, new)
        assert ours[1] == list(objects.list_tree(repo, new, *paths).items())
        old = new


@pytest.mark.parametrize(
    "rows", [[b"100644 b", b"100644 a"], [b"100644 a"] * 2, [b"100664 a"], [b"100644 a/b"]]
)
def test_a_tree_that_git_would_not_write_is_left_to_git(repo, rows):
    blob, empty = objects.write_blob(repo, b"one").blob, objects.edit_tree(repo, "", {})
    odd = literal_tree(repo, *((row, blob) for row in rows))
    expected = objects.diff(repo, empty, odd)
    with repo.reading():
        with pytest.raises(LeftToGit):
            TreeWalk(repo).diff(empty, odd)
        assert objects.diff(repo, empty, odd) == expected != []


def test_objects_of_any_size_reach_git_together_or_not_at_all(repo):
    texts = [b"x" * size for size in (0, 15, 16, 2047, 2048, 300_000)]
    with objects.written_together(repo):
        blobs = [objects.write_blob(repo, text).blob for text in texts]
        assert [data for _, data in objects.read_blobs(repo, blobs, 10**6)] == texts
        assert repo.attempt("cat-file", "-e", blobs[1]).code
    assert [repo.attempt("cat-file", "blob", blob).data for blob in blobs] == texts
    with pytest.raises(GitError), objects.written_together(repo):
        dropped = objects.write_blob(repo, b"dropped")
        objects.edit_tree(repo, "no-such-tree", {"a": dropped})
    assert repo.read(dropped.blob) is None


def test_the_reader_stays_in_step_after_a_long_or_a_missing_object(repo):
    files = {"long": b"x\n" * 200_000, "short": b"one", "x\ny": b"two"}
    entries = {path: objects.write_blob(repo, data) for path, data in files.items()}
    tree = objects.edit_tree(repo, "", entries)
    with repo.reading():
        assert objects.read_file_at(repo, tree, "long", 3) == b"x\nx"
        assert objects.read_file_at(repo, tree, "absent", 9) == b""
        assert objects.read_file_at(repo, tree, "x\ny", 9) == b"two"
        assert repo.resolve("HEAD@{upstream}") == ""
        found = objects.read_blobs(repo, [entries["long"].blob, entries["short"].blob], 9)
        assert [data for _, data in found] == [b"one"]


def test_the_reader_sees_what_another_git_does_meanwhile(repo):
    with repo.reading():
        tips = [repo.resolve("HEAD")]
        for housekeeping in ("status", "gc", "status"):
            git(repo.root, "commit", "--allow-empty", "-m", "Subject\n\nNode: a")
            git(repo.root, housekeeping)
            tips.append(git(repo.root, "rev-parse", "HEAD"))
            assert repo.read("refs/heads/main").id == tips[-1]
        ours = commits_beyond(repo, tips[3], [tips[2]])
        assert repo.merge_bases(tips[3], tips[2]) == [tips[2]]
        assert not repo.is_ancestor(tips[3], tips[2])
    assert ours == commits_beyond(Repo(repo.root), tips[3], [tips[2]])


@pytest.mark.parametrize("chosen", ["", "main", "mine"])
def test_the_branch_is_the_same_with_the_reader_and_without(tmp_path, chosen):
    git(tmp_path, "init", "--initial-branch=main")
    git(tmp_path, "commit", "--allow-empty", "-m", "First")
    git(tmp_path, "config", "misaka.branch", chosen)
    git(tmp_path, "branch", "mine")
    for default in ("", "main", "mine"):
        if default:
            tracked = f"refs/remotes/origin/{default}"
            git(tmp_path, "update-ref", tracked, "HEAD")
            git(tmp_path, "symbolic-ref", "refs/remotes/origin/HEAD", tracked)
        for current in ("mine", "main", "--detach"):
            git(tmp_path, "switch", current)
            repo = Repo(tmp_path)
            expected = knowledge_branch(repo)
            with repo.reading():
                assert knowledge_branch(repo) == expected
