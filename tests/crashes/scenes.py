"""What is killed, and what must be true afterwards.

Every text is numbered at both ends, so one that is lost, doubled or cut short shows by counting.
"""

import json
import os
import re
import shutil
import signal
import threading
import time
import urllib.request
from collections import Counter
from contextlib import suppress
from http.client import HTTPException

from misakanet import Node
from tests.crashes import victim
from tests.support import Swarm, git

WHOLE = re.compile(r"begin(\d+) (?:\w+ )+end\1\b")


class Scene:
    """`prepare` gives the command to kill. `recover` runs the next ones, and checks."""

    killed = ""
    """Its row in docs/guarantees.md."""
    alongside, stdin = None, ""

    def __init__(self, folder, random):
        self.random, self.folder = random, folder
        self.swarm = Swarm(folder / "swarm")
        self.root = self.swarm.join("victim").root
        self.peer = folder / "peer"
        git(folder, "clone", "--quiet", self.swarm.remote, self.peer)
        self.made = 0
        self.promised, self.deleted = set(), set()

    def text(self, promised=True):
        self.made += 1
        if promised:
            self.promised.add(self.made)
        words = " ".join(f"w{self.random.randrange(5000)}" for _ in range(40))
        return f"begin{self.made} walrus {words} end{self.made}"

    def write(self, root, name, promised=True):
        file = root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"# {file.stem}\n\n{self.text(promised)}\n")

    def peer_pushes(self, files, also=lambda: None):
        git(self.peer, "pull", "--quiet", "--ff-only")
        for _ in range(files):
            self.write(self.peer, f"lessons/d{self.made % 3}/peer-{self.made}.md")
        also()
        git(self.peer, "add", "--all")
        git(self.peer, "commit", "--quiet", "-m", "By hand")
        git(self.peer, "push", "--quiet")

    def command(self, *args):
        return ["--repo", self.root, "--node", "victim", *args]

    def must(self, *args):
        done = victim.run(self.command(*args), self.folder / "next.log")
        assert done.code == 0, f"{args[0]} exited with {done.code}: {done.output}"
        return done.output

    def new_add(self, promised=True):
        body = self.text(promised)
        return ["add", "-t", f"Lesson {self.made}", body]

    def any_next_command(self):
        name = self.random.choice(["add", "add", "search", "status", "sync", "sync"])
        if name == "add":
            assert "Shared." in (said := self.must(*self.new_add())), said
        elif name != "sync":
            self.must(*{"search": ["search", "walrus"], "status": ["status"]}[name])

    def check(self):
        self.must("sync")
        assert git(self.root, "status", "--porcelain") == ""
        assert git(self.root, "rev-parse", "HEAD") == git(self.swarm.remote, "rev-parse", "main")
        for folder in (self.root / ".git", self.swarm.remote):
            assert not [*folder.glob("*.lock"), *folder.glob("refs/**/*.lock")]
        return self.check_texts()

    def lesson_files(self):
        """Those that hold one numbered text each."""
        return [file for file in self.root.glob("lessons/**/*.md") if file.name != "index.md"]

    def check_texts(self):
        found = [WHOLE.findall(file.read_text()) for file in self.lesson_files()]
        assert all(len(numbers) == 1 for numbers in found), "a file is half made, or has two texts"
        counts = Counter(int(number) for (number,) in found)
        assert not self.promised - counts.keys(), f"lost: {self.promised - counts.keys()}"
        assert not self.deleted & counts.keys(), "a deleted lesson came back"
        assert max(counts.values(), default=1) == 1, f"doubled: {counts.most_common(1)}"
        self.promised |= counts.keys()  # Once it has been seen, it must stay.
        listed = sorted(each.path for each in Node(self.root).lessons(include_all=True))
        files = Scene.lesson_files(self)
        assert listed == sorted(file.relative_to(self.root).as_posix() for file in files)
        return listed

    def finish(self):
        """No version that was ever published is half made."""
        history = self.swarm.remote_history()
        assert len(WHOLE.findall(history)) == len(re.findall(r"begin\d", history))
        git(self.swarm.remote, "fsck", "--strict")
        git(self.root, "fsck", "--strict")


class Add(Scene):
    """Another node has pushed meanwhile, so the add has to merge."""

    killed = "`add`, which has to merge"

    def prepare(self):
        self.peer_pushes(1)
        self.add, self.number = self.new_add(promised=False), self.made
        return self.command(*self.add)

    def recover(self, run):
        if "Saved" in run.output:
            self.promised.add(self.number)
        if self.random.random() < 0.4:
            assert "Shared." in (said := self.must(*self.add)), said
            self.promised.add(self.number)
        else:
            self.any_next_command()
        self.check()


class Sync(Scene):
    """With a queued lesson, hand edits, a clash, and files to add and delete."""

    killed = "`sync`, with hand edits and a clash"

    def prepare(self):
        if not self.made:
            self.peer_pushes(2)
            self.must("sync")
        contested, doomed = (
            file.relative_to(self.root)
            for file in self.random.sample(sorted(self.root.glob("lessons/d*/peer-*.md")), 2)
        )
        for name in (contested, doomed):
            gone = int(WHOLE.findall((self.root / name).read_text())[0])
            self.promised.discard(gone)
            self.deleted.add(gone)

        def rival_edits():
            self.rewrite(self.peer / contested)
            (self.peer / doomed).unlink()

        self.peer_pushes(5, rival_edits)
        self.must(*self.new_add(), "--no-push")
        self.rewrite(self.root / contested)
        self.write(self.root, f"lessons/by-hand-{self.made}.md")
        return self.command("sync")

    def rewrite(self, file):
        file.write_text(WHOLE.sub(self.text(), file.read_text()))

    def recover(self, run):
        self.any_next_command()
        self.check()


class Index(Scene):
    """A search that builds its cache from nothing, or catches up with many changed files."""

    killed = "Building the index"

    def prepare(self):
        if not self.made:
            for number in range(100):
                self.write(self.root, f"lessons/d{number % 3}/file-{number}.md")
        if self.random.random() < 0.6:
            shutil.rmtree(Node(self.root).cache_dir, ignore_errors=True)
        for file in self.random.sample(sorted(self.root.glob("lessons/d*/*.md")), 60):
            self.promised.discard(int(WHOLE.findall(file.read_text())[0]))
            self.write(self.root, file.relative_to(self.root))
            self.newest = file.relative_to(self.root).as_posix()
        return self.command("search", "walrus")

    def recover(self, run):
        found = json.loads(self.must("search", f"begin{self.made}", "--json"))["results"]
        assert found[0]["path"] == self.newest
        hits = Node(self.root).search("walrus", top=100).hits
        assert sorted(hit.lesson.path for hit in hits) == self.check_texts()


class Join(Scene):
    killed = "`join`"

    def prepare(self):
        if not self.made:
            self.peer_pushes(20)
        shutil.rmtree(self.root, ignore_errors=True)
        self.root = self.folder / f"clone-{self.random.random()}"
        return self.command("join", self.swarm.remote, self.root)

    def recover(self, run):
        self.must("join", self.swarm.remote, self.root)
        self.any_next_command()
        self.check()


class Import(Scene):
    killed = "`import`"

    def prepare(self):
        self.source, self.first = self.folder / f"source-{self.made}", self.made + 1
        for _ in range(10):
            self.write(self.source, f"d{self.made % 2}/note-{self.made}.md", promised=False)
        return self.command("import", self.source)

    def recover(self, run):
        numbers = set(range(self.first, self.made + 1))
        self.any_next_command()
        self.check()
        assert numbers <= self.promised or not numbers & self.promised, "half of it was shared"
        self.must("import", self.source)
        self.promised |= numbers
        self.check()


class FirstWrite(Scene):
    """The add that makes a plain folder of lessons into a repo."""

    killed = "The first write in a plain folder"

    def prepare(self):
        self.root, self.promised = self.folder / f"store-{self.made}", set()
        self.write(self.root, "lessons/old.md")
        self.add = self.new_add()
        return self.command(*self.add)

    def recover(self, run):
        assert "Not committed" not in (said := self.must(*self.add)), said
        assert git(self.root, "status", "--porcelain") == ""
        assert "swarm.yaml" in git(self.root, "ls-files")
        self.check_texts()


class Hub(Scene):
    """From its start, through three lessons posted over HTTP, to its shutdown."""

    killed = "`hub run`, while lessons are posted to it"

    def prepare(self):
        if not self.made:
            config = self.folder / "config.yaml"
            config.write_text("hub: {host: 127.0.0.1, port: 0, language: en}\n")
            os.environ["MISAKA_CONFIG"] = str(config)
            self.token = re.search(r"msk_\w+", self.must("hub", "token", "issue"))[0]
        self.peer_pushes(2)
        self.must(*self.new_add(), "--no-push")
        return self.command("hub", "run")

    def alongside(self, process):
        over, bodies = threading.Event(), {}
        for _ in range(3):
            text = self.text(promised=False)
            bodies[self.made] = text

        def be_a_client():
            log = self.folder / "victim.log"
            while not (said := re.search(r"Listening on (http://127.0.0.1:\d+)", log.read_text())):
                if over.is_set():
                    return
                time.sleep(0.02)
            with suppress(OSError, HTTPException):
                for number, body in bodies.items():
                    self.post(said[1], {"title": f"Posted {number}", "body": body})
                    self.promised.add(number)
                    self.posted += 1
            if not over.is_set():
                with suppress(ProcessLookupError):
                    os.kill(process.pid, signal.SIGTERM)

        self.posted, client = 0, threading.Thread(target=be_a_client)
        client.start()
        return lambda: (over.set(), client.join())

    def post(self, address, lesson):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = urllib.request.Request(f"{address}/lessons", json.dumps(lesson).encode(), headers)
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            request, None, 120
        ).close()

    def recover(self, run):
        assert run.killed or self.posted == 3, run.output
        assert "Nothing to do" not in (said := self.must("hub", "run", "--once")), said
        self.check()
