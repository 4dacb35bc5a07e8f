"""A swarm on real git repos, with a network and clocks that misbehave on request."""

import os
import random
import re
import subprocess
from collections import Counter
from contextlib import ExitStack, contextmanager, nullcontext
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

from misakanet import Node
from misakanet.storage.git.repo import Repo
from misakanet.sync.faults import RemoteFault
from misakanet.sync.remote import Remote
from tests.simulation.ledger import Act, Ledger
from tests.support import Swarm, git, take_branch

START = datetime(2026, 3, 1, tzinfo=UTC)
_INHERITED = ("PATH", "PATHEXT", "SYSTEMROOT", "TMPDIR", "TEMP", "GIT_EXEC_PATH")
SKEWS = [timedelta(hours=hours) for hours in (0, -9000, 9000, -1, 30)]
GLOBALLY_IGNORED = "ops/\nmoved.md\n*.json\n"


class World:
    """The same seed and the same steps give the same commits."""

    def __init__(self, folder, size, seed):
        self.private, self.public, self.declined = set(), None, set()
        self.ledger, self.counts, self.log = Ledger(), Counter(), []
        self.errors = Ledger()
        """Of the errors that are recorded in lessons' headers."""
        self.pointers = Counter()
        """How often the hook pointed to a lesson, by node and id."""
        self.days_later, self.withdrawn, self.put_back = Counter(), set(), set()
        self.step, self.offline, self.events = 0, set(), set()
        self._before_push, self._serial = {}, 0
        self._patches = ExitStack()
        self._isolate(folder, seed)
        self.swarm = Swarm(folder / "swarm")
        self.nodes = []
        git(self.swarm.folder, "clone", self.swarm.remote, "host")
        self.edit_readme()
        for _ in range(size):
            self.nodes.append(self.join())

    def _isolate(self, folder, seed):
        kept = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        home = {name: str(folder / "home") for name in ("HOME", "USERPROFILE", "MISAKA_HOME")}
        # Housekeeping in the background would outlive the run, and costs a process a push.
        quiet = "[maintenance]\nauto = false\n[gc]\nauto = 0\n[receive]\nautogc = false\n"
        (folder / "home").mkdir(parents=True)
        (folder / "home/.gitconfig").write_text(quiet)
        (folder / "home/.config/git").mkdir(parents=True)
        (folder / "home/.config/git/ignore").write_text(GLOBALLY_IGNORED)
        real_push, real_bases = Remote.push, Repo.merge_bases

        def merge_bases(*args):
            bases = real_bases(*args)
            self.counts["criss-cross merges"] += len(bases) > 1
            return bases

        def push(remote, *args, **options):
            mishaps = self._before_push.get(remote.repo.root.name)
            mishap = mishaps.pop(0) if mishaps else None
            if mishap == "lose":
                self.counts["races lost"] += 1
                return False
            if callable(mishap):
                self.counts["operations during a push"] += 1
                with patch.dict(os.environ):
                    mishap()
            pushed = mishap != "cut before" and real_push(remote, *args, **options)
            if mishap in ("cut before", "cut after"):
                self.counts["connections cut"] += 1
                raise RemoteFault("the connection was cut")
            return pushed

        for each in (
            patch.dict(os.environ, kept | home | {"GIT_CONFIG_NOSYSTEM": "1"}, clear=True),
            patch("os.urandom", random.Random(seed).randbytes),
            patch("random.uniform", min),  # No pause between tries.
            patch.object(Remote, "push", push),
            patch.object(Repo, "merge_bases", merge_bases),
        ):
            self._patches.enter_context(each)

    def close(self):
        self._patches.close()

    def machine(self, name):
        """Each node is a machine of its own, with its own private store."""
        os.environ["MISAKA_HOME"] = str(self.swarm.folder.parent / "home" / name)

    def with_all_stores(self, node):
        """`nodes` are on the team's store alone, where a path names one lesson."""
        if not isinstance(node, Node):
            return node  # An earlier release has one store.
        whole = Node(name=node.name)
        whole.clock = node.clock
        return whole

    def join(self):
        name = f"n{len(self.nodes)}"
        self._stamp(name, START)
        self.machine(name)
        self.swarm.join(name)
        node, skew = Node(name=name).in_store("team"), SKEWS[len(self.nodes) % len(SKEWS)]
        node.clock = lambda: START + skew + timedelta(self.days_later[name], minutes=self.step)
        return node

    def edit_readme(self):
        """Someone changes a file that is not knowledge, on the git host."""
        host = self.swarm.folder / "host"
        if self.nodes:
            git(host, "pull", "origin", "main")
        (host / "README.md").write_text(f"# What we know, edition {self.step}\n")
        git(host, "add", "README.md")
        self._as_host("commit", "-m", "Update README.md")
        git(host, "push", "origin", "HEAD:main")

    def require_review(self):
        host = self.swarm.folder / "host"
        git(host, "pull", "origin", "main")
        (host / "swarm.yaml").write_text("format: 1\nreview: true\n")
        git(host, "add", "swarm.yaml")
        self._as_host("commit", "-m", "Require review", "swarm.yaml")
        git(host, "push", "origin", "HEAD:main")

    def proposals(self):
        listed = ("for-each-ref", "--format=%(refname:short)", "refs/heads/misaka/review")
        return git(self.swarm.remote, *listed).split()

    def review(self, branch, how, deletes):
        """Take a branch as a git host would. False if it clashes with the main branch."""
        with patch.dict(os.environ):
            self._stamp("host", START + timedelta(minutes=self.step))
            merged = take_branch(self.swarm.folder / "host", branch, how, deletes)
        self.counts[f"reviews that ended in a {how}"] += merged
        return merged

    def followed_remote(self):
        if not self.public:
            self.public = self.swarm.folder / "public"
            (self.public / "lessons").mkdir(parents=True)
            (self.public / "lessons/stranger.md").write_text("# Stranger\n\nHush, it is theirs.\n")
            git(self.public, "init", "--initial-branch=main")
            git(self.public, "add", ".")
            git(self.public, "commit", "-m", "Theirs")
        return self.public

    def _as_host(self, *args):
        with patch.dict(os.environ):
            self._stamp("host", START + timedelta(minutes=self.step))
            git(self.swarm.folder / "host", *args)

    def commit_at(self, node, moments):
        with patch.dict(os.environ):
            for moment in moments:
                self._stamp(node.name, moment)
                git(node.root, "commit", "--allow-empty", "-m", "By hand")

    def _stamp(self, name, moment):
        """Each commit's address tells which node made it, and at which step."""
        for role in ("AUTHOR", "COMMITTER"):
            os.environ[f"GIT_{role}_DATE"] = moment.isoformat()
            os.environ[f"GIT_{role}_EMAIL"] = f"{self.step}@{name}"

    @contextmanager
    def turn(self, node, mishaps=()):
        """One operation of `node`. Each of its pushes meets the next of `mishaps`."""
        self.step += 1
        self._stamp(node.name, node.clock())
        self.machine(node.name)
        self._before_push[node.name] = list(mishaps)
        with self.swarm.offline() if node.name in self.offline else nullcontext():
            yield
        self._before_push[node.name] = []

    def serial(self):
        self._serial += 1
        return self._serial

    def act(self, node):
        """What `node` has seen, before it writes."""
        seen = {}
        for address in git(node.root, "log", "--no-merges", "--format=%ae").split():
            step, _, name = address.partition("@")
            seen[name] = max(seen.get(name, 0), int(step))
        return Act(node.name, self.step, seen)

    def require_on_remote(self, texts, events):
        """Called when a node has just been told `shared`."""
        self.counts["claims of shared checked"] += 1
        tips = git(self.swarm.remote, "for-each-ref", "--format=%(objectname)").split()
        self.counts["claims made with an inbox open"] += len(tips) > 1
        search = ["grep", "-z", "-I", "-E", "^[^ ]|^    ", *tips]
        done = subprocess.run(["git", "-C", self.swarm.remote, *search], capture_output=True)
        rows = [row.split("\0") for row in done.stdout.decode().splitlines()]
        rows += [[f":{each}", each] for each in self.declined]
        lines, paths = {line for _, line in rows}, {name.partition(":")[2] for name, _ in rows}
        absent = [text for text in texts if not set(text.split("\n")) <= lines]
        absent += set(events) - paths - self.withdrawn
        assert not absent, f"called shared, but not on the remote: {absent}"

    def require_commit_on_remote(self, node, step):
        """For a change to a header, which leaves no text to look for."""
        authors = git(self.swarm.remote, "log", "--branches", "--no-merges", "--format=%ae").split()
        assert f"{step}@{node.name}" in authors, "called shared, but not on the remote"


def files(node, pattern):
    """Paths in a node's work tree."""
    found = (file.relative_to(node.root).as_posix() for file in node.root.glob(pattern))
    return sorted(path for path in found if path != "lessons/index.md")


def bodies(node):
    return {path: body_at(node, path) for path in files(node, "lessons/**/*.md")}


def errors_in(node, path):
    head = (node.root / path).read_text("utf-8").partition("\n---\n")[0]
    return re.findall(r"Error: unknown flag: --\w+", head)


def body_at(node, path):
    text = (node.root / path).read_text("utf-8")
    return (text.partition("\n---\n")[2] if text.startswith("---\n") else text).strip()
