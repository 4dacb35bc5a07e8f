"""Kills during writes that stay on the machine: fixes.db, stores.json, hosts' files, the cache."""

import json
import shutil
from contextlib import closing
from pathlib import Path

from misakanet import Node
from misakanet.storage.catalog.refresh import SMALL_WORK
from misakanet.storage.memory.database import damaged_copy
from tests.agents.install.test_install import LIVED_IN, write
from tests.agents.support import (
    BODY,
    BROKEN,
    ERROR,
    MENDED,
    REFUSAL,
    TITLE,
    Agent,
    failure,
    success,
)
from tests.agents.transcripts import claude, text_of
from tests.crashes.scenes import Scene
from tests.support import git, wait_for


class FixesScene(Scene):
    def record(self):
        """How often the one fault was seen, and how often its fix worked."""
        listed = json.loads(self.must("fixes", "--all", "--json"))
        assert not damaged_copy().exists()
        [fix] = listed
        return fix["seen"], fix["worked"]


class Hook(FixesScene):
    """The hook for a failure, or for the command that fixes it. Only that call may be missed."""

    killed = "A hook that records a failure or a fix"

    def prepare(self):
        self.made += 1
        agent = Agent(Node(self.root, "victim")).fixes()
        self.before, agent = self.record(), Agent(agent.node)
        if self.made % 2:
            agent.fails()
        event = success(MENDED) if self.made % 2 else failure(BROKEN, REFUSAL)
        self.stdin = json.dumps(event | agent.fields)
        return self.command("hook", "claude")

    def recover(self, run):
        seen, worked = self.before
        whole = (seen + 1, worked + self.made % 2)
        assert self.record() in ([whole, (seen + self.made % 2, worked)] if run.killed else [whole])
        assert "fixed on this machine before" in Agent(Node(self.root, "victim")).fails()


class Learn(FixesScene):
    """A second run must count each session once, whatever the first had saved."""

    killed = "`learn`"

    def prepare(self):
        (transcripts := self.folder / "transcripts").mkdir(exist_ok=True)
        for _ in range(60):
            self.made += 1
            calls = [(f"a{self.made}", BROKEN, REFUSAL, 2), (f"b{self.made}", MENDED, "built", 0)]
            (transcripts / f"{self.made}.jsonl").write_text(text_of(claude(f"s{self.made}", calls)))
        self.words = ["learn", transcripts]
        return self.command(*self.words)

    def recover(self, run):
        self.must(*self.words)
        assert self.record() == (self.made, self.made)


class Install(Scene):
    """`install` or `uninstall`. Each of the user's files is as before, or as it should end up."""

    killed = "`install` and `uninstall`, for eight hosts"

    def prepare(self):
        if not self.made:
            write(Path.home(), LIVED_IN)
            self.original = self.host_files()
            self.must("install")
            self.installed = self.host_files()
            self.must("uninstall")
            self.made = self.random.randrange(1, 3)
        self.made += 1
        if self.made % 2:
            self.must("install")
        return self.command("uninstall" if self.made % 2 else "install")

    def host_files(self):
        return {name: (Path.home() / name).read_bytes() for name in LIVED_IN}

    def recover(self, run):
        for name, data in self.host_files().items():
            assert data in (self.original[name], self.installed[name]), f"{name} is half made"
        self.must("install")
        assert self.host_files() == self.installed
        self.must("uninstall")
        assert self.host_files() == self.original


class Stores(Scene):
    """In turn: `follow`, `mute` and `unfollow`. No earlier choice is forgotten."""

    killed = "`follow`, `unfollow` and `mute`"

    def prepare(self):
        if not self.made:
            self.muted, self.turn = [], self.random.randrange(3)
            self.public = self.folder / "public"
            self.write(self.public, "lessons/theirs.md", promised=False)
            git(self.public, "init")
            git(self.public, "add", ".")
            git(self.public, "commit", "-m", "Theirs")
            self.must("follow", shutil.copytree(self.public, self.folder / "kept"))
        self.turn += 1
        self.follow = ["follow", self.public, "--name", "public"]
        self.words = [self.follow, ["mute", f"n{self.turn}"], ["unfollow", "public"]][self.turn % 3]
        if self.words[0] == "unfollow":
            self.must(*self.follow)
        return self.command(*self.words)

    def recover(self, run):
        if self.words[0] == "mute":
            self.must(*self.words)
            self.muted.append(self.words[1])
        self.must(*self.follow)
        node = Node(name="victim")
        assert node.muted() == sorted(self.muted)
        assert [(s.name, s.lessons) for s in node.stores()[1:]] == [("kept", 1), ("public", 1)]
        self.must("unfollow", "public")


class LargeBuild(Scene):
    """A build that worker processes share: in turn a search's, and the one that hooks start."""

    killed = "A build in several processes, also in the background"

    def prepare(self):
        if not self.made:
            self.turn = self.random.randrange(2)
            for number in range(SMALL_WORK + 1):
                self.write(self.root, f"lessons/d{number % 3}/file-{number}.md")
            (self.root / "lessons/locked.md").write_text(f"# {TITLE}\n\n{BODY}")
        self.turn += 1
        shutil.rmtree(cache := Node(self.root).cache_dir, ignore_errors=True)
        if self.turn % 2:
            return self.command("search", "walrus")
        return ["-m", "misakanet.node.building", self.root, cache]

    def recover(self, run):
        def hook_points():
            node = Node(self.root, "victim")
            with closing(node._cache):
                return TITLE in Agent(node).fails("python app.py", ERROR)

        if self.random.random() < 0.5:
            wait_for(hook_points, 300)
        for number in self.random.sample(range(1, self.made + 1), 3):
            [found] = json.loads(self.must("search", f"begin{number}", "--top=1", "--json"))[
                "results"
            ]
            assert found["path"].endswith(f"/file-{number - 1}.md")
        assert hook_points() and len(Node(self.root).lessons()) == self.made + 1
