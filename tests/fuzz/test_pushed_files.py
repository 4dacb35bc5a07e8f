"""Whatever one node pushes, the others still search, add and sync, inside their own repos."""

import os
import re
import subprocess
from contextlib import suppress

import pytest

from misakanet import Node
from tests.fuzz.support import ESCAPES, UNSAFE, command, read_everything
from tests.support import MISAKA, TOKEN, git

FILE, LINK, SUBMODULE = b"100644", b"120000", b"160000"
LESSON = b"# Odd\r\n\r\nA walrus. $Id: 1 $\r\n"
OUTSIDE = (LINK, b"../outside")
NOISY = (
    f"---\ntitle: Kept\nsource: '{ESCAPES}'\n---\n"
    f"# {ESCAPES}\n\nwalrus [x]({ESCAPES}) &#27;[2J &#x202e;"
)


def nested(depth, name):
    tree = {b"x.md": LESSON}
    for _ in range(depth):
        tree = {name: tree}
    return tree


def attributes(rule):
    return {b".gitattributes": rule, b"notes.txt": LESSON, b"lessons": {b"odd.md": LESSON}}


# A dict is a folder, bytes are a file, and a pair gives the mode too.
PUSHES = {
    "links": {
        b"lessons": {b"general": OUTSIDE, b"l.md": (LINK, b"../../outside/private.md")},
        b"events": {b"me": (LINK, b"../../outside")},
        b"swarm.yaml": (LINK, b"../outside/private.md"),
        b"glossary.txt": (LINK, b"../outside/private.md"),
    },
    "links for folders": {b"lessons": OUTSIDE, b"events": OUTSIDE, b"reference": OUTSIDE},
    "links that cannot be made": {
        b"a": (LINK, b""),
        b"b": (LINK, b"x" * 9000),
        b"c": (LINK, b"\0"),
    },
    "files for folders": {b"lessons": b"x", b"events": b"x"},
    "folders for files": {
        b"lessons": {b"index.md": {b"x.md": LESSON}, b"_index": b"x", b"general": b"x"},
        b"swarm.yaml": {b"x": b"x"},
        b"glossary.txt": {b"x": b"x"},
    },
    "submodules": {
        b"lessons": {b"general": (SUBMODULE, b""), b"s.md": (SUBMODULE, b"")},
        b"events": (SUBMODULE, b""),
        b"other": (SUBMODULE, b""),
        b".gitmodules": b"[broken",
    },
    "names that climb": {
        b"..": {b"outside": {b"escaped.md": LESSON}},
        b".git": {b"hooks": {b"pre-push": (b"100755", b"#!/bin/sh\nexit 1\n")}},
        b"lessons": {b"..": nested(1, b".."), b".GIT": {b"x.md": LESSON}, b"git~1": nested(0, b"")},
        b"reference": {b"a/../../../outside/slash.md": LESSON, b".": {b"x.md": LESSON}},
    },
    "odd names": {
        b"lessons": {
            name + b".md": b"walrus " + name
            for name in (
                b"n" * 300,
                b"a\nb",
                b"\xff\xfe",
                ESCAPES.encode(),
                b"-rf",
                b":(top)*",
                b'"',
            )
        }
        | {b"new\nline": nested(0, b""), b"d" * 300: nested(0, b""), b"end\n": b"x"},
        b"reference": nested(30, b"d" * 200),
    },
    "names that mean something else": {
        b"HEAD": b"x",
        b"4b825dc642cb6eb9a060e54bf8d69288fbee4904": b"x",  # The empty tree.
        b"lessons": {b"_index": {b"a/" * 1500 + b"x": b"x"}},
        b"a/" * 1500 + b"x": b"x",
    },
    "huge files": {
        b"lessons": {b"huge.md": b"walrus " * 3_000_000},
        b"events": {b"huge.json": b"[" * 3_000_000},
        b"swarm.yaml": b"name: " + b"x" * 3_000_000,
    },
    "junk": {
        b"swarm.yaml": b"\x00\xff format: [\x1b",
        b"glossary.txt": b"\xff\x00,,,=\n" * 50,
        b"events": {b"x.json": b"{", b"y.json": b'{"type": "\\u001b]0;x\\u0007"}'},
        b"lessons": {b"noisy.md": NOISY.encode(), b"empty.md": b"", b"key.md": TOKEN.encode()},
    },
    "an encoding attribute": attributes(b"* working-tree-encoding=UTF-16 ident eol=crlf\n"),
    "an attribute that git dies of": attributes(b"* working-tree-encoding text\n"),
    "a filter attribute": attributes(b"*.md filter=lfs -diff\n*.json filter=lfs\n"),
    "ignore everything": {b".gitignore": b"*\n"},
}


def store(remote, kind, data):
    command = ["git", "-C", remote, "hash-object", "-w", "--literally", "-t", kind, "--stdin"]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout.decode()[:-1]


def made(remote, wanted, base, again):
    """The mode and id of `wanted`, laid over the tree `base`. No check of git's applies."""
    if not isinstance(wanted, dict):
        mode, data = wanted if isinstance(wanted, tuple) else (FILE, wanted)
        data += b"\nagain\n" if again and mode == FILE else b""
        return mode, "1" * 40 if mode == SUBMODULE else store(remote, "blob", data)
    items = {}
    for line in git(remote, "ls-tree", base).splitlines() if base else ():
        mode, _, name, path = line.split()
        items[path.encode()] = (mode.lstrip("0").encode(), name)
    for name, inner in wanted.items():
        mode, old = items.get(name, (b"", ""))
        items[name] = made(remote, inner, old if mode == b"40000" else "", again)
    names = sorted(items, key=lambda name: name + b"/" * (items[name][0] == b"40000"))
    rows = (b"%s %s\0%s" % (items[n][0], n, bytes.fromhex(items[n][1])) for n in names)
    return b"40000", store(remote, "tree", b"".join(rows))


def push(swarm, wanted, branch="main", base="main", again=False):
    _, tree = made(swarm.remote, wanted, base, again)
    commit = git(swarm.remote, "commit-tree", tree, "-p", "main", "-m", f"Odd {ESCAPES}")
    if branch:
        git(swarm.remote, "update-ref", f"refs/heads/{branch}", commit)
    return commit


def still_works(swarm, node, word):
    saved = command(node, "add", "-t", f"About {word}", f"The {word} fix. $Id: 2 $", "--json")
    assert (saved["delivery"], saved.get("warning", "")) == ("shared", ""), saved
    assert f"The {word} fix. $Id: 2 $" in git(swarm.remote, "show", f"main:{saved['path']}")
    assert command(node.as_node("me"), "confirm", saved["id"], "--json")["delivery"] == "shared"
    command(node, "sync")
    assert git(node.root, "rev-parse", "HEAD") == git(swarm.remote, "rev-parse", "main")
    assert node.search(word).hits[0].lesson.id == saved["id"]
    assert node.show(saved["id"]).trust.worked_for == 1


@pytest.fixture
def outside(swarm):
    folder = swarm.folder / "outside"
    folder.mkdir()
    (folder / "private.md").write_text("# Private\n\nThe secretword.\n")
    yield folder
    assert (
        os.listdir(folder) == ["private.md"] and "secretword" in (folder / "private.md").read_text()
    )
    assert set(os.listdir(swarm.folder)) <= {"remote.git", "outside", "a", "b"}


@pytest.mark.slow
@pytest.mark.parametrize("name", PUSHES)
def test_a_bad_push_stops_no_other_node(swarm, outside, name):
    a = swarm.join("a")
    # As on a machine with Git LFS, whose server refuses.
    for key, value in {"clean": "false", "smudge": "false", "required": "true"}.items():
        git(a.root, "config", f"filter.lfs.{key}", value)
    a.add("Kept", "A walrus that was here before.", domain="old")
    before = git(swarm.remote, "rev-parse", "main")
    a.add("Queued", "Written before the bad push.", domain="old", push=False)
    push(swarm, PUSHES[name])
    still_works(swarm, a, "narwhal")
    read_everything(a)
    assert not a.search("secretword").hits
    assert not (a.root / ".git/hooks/pre-push").exists()
    still_works(swarm, swarm.join("b"), "beluga")

    for wanted in (PUSHES[name], {}):  # It changes, and then someone takes it away.
        push(swarm, wanted, base=before, again=True)
        command(a, "sync")
    assert git(a.root, "status", "--porcelain") == ""


def test_links_that_plain_git_checked_out_are_not_followed_and_give_way(swarm, outside):
    swarm.join("a")
    push(swarm, PUSHES["links for folders"])
    git(swarm.folder, "clone", swarm.remote, "b")
    b = Node(swarm.folder / "b", "b")
    assert not b.search("secretword").hits
    still_works(swarm, b, "beluga")
    assert git(b.root, "status", "--porcelain") == ""


def test_a_lesson_that_a_shared_gitignore_hides_is_named(swarm):
    a = swarm.join("a")
    push(swarm, PUSHES["ignore everything"])
    a.sync()
    (a.root / "lessons/by-hand.md").write_text("# By hand\n\nText.\n")
    assert "lessons/by-hand.md" in a.sync().notes[0]


def test_names_that_differ_only_in_case_do_not_overwrite_each_other(swarm):
    a = swarm.join("a")
    push(swarm, {b"lessons": {b"Twin.md": b"First text.", b"twin.md": b"Second text."}})
    a.sync()
    # What that checkout leaves on macOS or Windows.
    git(a.root, "config", "core.ignorecase", "true")
    (a.root / "lessons/Twin.md").write_text("Second text.")
    assert "only in case" in a.sync().held[0].reason
    assert git(swarm.remote, "show", "main:lessons/Twin.md") == "First text."


def test_odd_branches_are_ignored(swarm):
    a = swarm.join("a")
    tip = git(swarm.remote, "rev-parse", "main")[:12]
    commit = push(swarm, {b"lessons": {b"odd.md": LESSON}}, branch="")
    names = [b"-", b"a/b", b"x-HEAD", b"\xff", "a\xa0b\u2028c\x85\u202e".encode()]
    names += [b"n" * 300 + f"-0-{tip}".encode()]
    refs = [b"refs/heads/misaka/inbox/" + name for name in names] + [
        b"refs/heads/main" + b"n" * 300
    ]
    for count, word in ((5, "narwhal"), (7, "beluga")):
        with (swarm.remote / "packed-refs").open("wb") as stream:
            stream.writelines(b"%s %s\n" % (commit.encode(), ref) for ref in sorted(refs[:count]))
        still_works(swarm, a, word)
    assert "lessons/odd.md" not in swarm.remote_files()


def test_what_another_inbox_holds_does_not_hold_up_our_own_lessons(swarm):
    a = swarm.join("a")
    tip = git(swarm.remote, "rev-parse", "main")[:12]
    files = {b"key.md": TOKEN.encode(), b"huge.md": b"x" * 2_000_000}
    push(swarm, {b"lessons": files}, branch=f"misaka/inbox/b-0-{tip}")
    a.pull()
    still_works(swarm, a, "narwhal")


def test_an_inbox_that_the_server_refuses_on_main_does_not_either(swarm):
    a = swarm.join("a")
    tip = git(swarm.remote, "rev-parse", "main")[:12]
    push(swarm, {b"lessons": {b"banned.md": LESSON}}, branch=f"misaka/inbox/b-0-{tip}")
    hook = swarm.remote / "hooks/update"
    hook.write_text('#!/bin/sh\n! git cat-file -e "$3:lessons/banned.md"\n')
    hook.chmod(0o755)
    assert a.add("Ours", "Text.").delivery.state == "shared"


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_no_escape_reaches_a_real_terminal(swarm):
    import pty

    a = swarm.join("a")
    a.add("Kept", "A walrus that was here before.")
    push(swarm, PUSHES["junk"])
    a.pull()
    for args in (["show", "noisy"], ["search", "walrus"], ["cases", "show", a.cases()[0].id]):
        ours, its = pty.openpty()
        env = os.environ | {"TERM": "xterm", "PAGER": "cat"}
        with subprocess.Popen([*MISAKA, "--repo", a.root, *args], stdout=its, stderr=its, env=env):
            os.close(its)
            shown = b""
            with suppress(OSError):  # How Linux says that the other end has closed.
                while chunk := os.read(ours, 4096):
                    shown += chunk
        os.close(ours)
        text = re.sub(r"\x1b\[[\d;]*m|\r", "", shown.decode())
        assert "walrus" in text and not UNSAFE.search(text), text
