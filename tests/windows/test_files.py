"""Files that are open or read-only. A holder lets go when misaka first pauses, so none is timed."""

from tests.agents.support import BODY, TITLE, project
from tests.windows.wine import on_drive


def test_a_write_waits_for_a_reader_and_a_clone_can_be_removed(windows, node, tmp_path):
    def write_and_remove(clone):
        import time
        from pathlib import Path

        from misakanet.files import remove, write_atomic

        (file := Path("state.json")).write_text("old")
        with file.open() as reader:
            time.sleep = lambda seconds: reader.close()
            write_atomic(file, "new")
        remove(Path(clone))

    windows.call(write_and_remove, on_drive(node.root))
    assert (tmp_path / "state.json").read_text() == "new"
    assert not node.root.exists()


def test_the_index_stays_on_disk_while_a_scanner_reads_it(windows, node):
    def search_beside_a_scanner(root):
        import time

        from misakanet import Node

        node = Node(root)
        node.search("locked")
        (node.root / "lessons/general/disk.md").write_text("# Disk full\n\nPrune the images.")
        with next(node.cache_dir.glob("index-*/meta.json")).open() as scanner:
            before = list(node.cache_dir.glob("index-*"))
            time.sleep = lambda seconds: scanner.close()
            titles = [hit.lesson.title for hit in node.search("disk full").hits]
        return [titles, node._cache.in_memory, before == list(node.cache_dir.glob("index-*"))]

    node.add(TITLE, BODY)
    assert windows.call(search_beside_a_scanner, on_drive(node.root)) == [
        ["Disk full"],
        False,
        True,
    ]


def test_a_git_exe_in_the_project_is_not_run(windows, tmp_path):
    def project_here():
        import os
        import shutil

        from misakanet.storage.git import projects

        shutil.copy(os.path.expandvars(r"%SystemRoot%\System32\hostname.exe"), "git.exe")
        projects._SECONDS = 60
        return projects.project_of("shop")

    project(tmp_path / "shop", "https://example.invalid/team/shop.git")
    assert windows.call(project_here) == "example.invalid/team/shop"
