"""Kills during the other writes to the team's store: edits, votes, publishing, undo and scans."""

import json
import os

from misakanet import Node
from misakanet.config import load_config
from tests.agents.support import Agent, project
from tests.crashes.scenes import WHOLE, Scene
from tests.simulation.agent_work import made_up_word
from tests.support import git


class Edit(Scene):
    """In turn: an edit that records an error, a flag, a keep, a retirement and a restoration."""

    killed = "`edit --error`, `flag`, `keep`, `retire` and `restore`"

    def prepare(self):
        if not self.made:
            self.rival, self.turn = self.swarm.join("rival"), self.random.randrange(5)
        self.turn += 1
        self.id = self.rival.add(f"Lesson {self.made + 1}", self.text()).lesson.id
        self.error = f"error: shard s{self.made} is sealed"
        verb, *options = self.words = [
            ["edit", "--error", self.error, "--expires", "2099-01-01"],
            ["flag", "--reason", "unrelated", "--error", self.error],
            ["keep"],
            ["retire"],
            ["restore"],
        ][self.turn % 5]
        if verb == "keep":
            self.rival.as_node("critic").flag(self.id, "stale")
        if verb == "restore":
            self.rival.retire(self.id)
        self.must("sync")
        self.peer_pushes(1)
        return self.command(verb, self.id, *options)

    def times_done(self):
        self.rival.sync()
        shown, verb = self.rival.show(self.id), self.words[0]
        said = [e.type for e in self.rival.events("keep", "error_match") if e["id"] == self.id]
        return {
            "edit": len(shown.errors),
            "flag": said.count("error_match"),
            "keep": said.count("keep"),
            "retire": shown.lesson.retired,
            "restore": not shown.lesson.retired,
        }[verb]

    def recover(self, run):
        self.any_next_command()
        self.check()
        if not self.times_done():
            assert "Shared." not in run.output and run.killed, run.output
            self.must(self.words[0], self.id, *self.words[1:])
        assert self.times_done() == 1


class Publish(Scene):
    """The lesson is never in neither store, and its private past stays behind."""

    killed = "`publish`"

    def prepare(self):
        self.peer_pushes(1)
        self.private = Node(self.root, "victim").in_store("private")
        self.id = self.private.add(f"Mine {self.made}", "Hush, a first try.").lesson.id
        self.private.edit(self.id, self.text())
        return self.command("publish", self.id)

    def recover(self, run):
        if not self.private.show(self.id).lesson.retired:
            self.must("publish", self.id)
        self.any_next_command()
        self.check()
        assert self.private.show(self.id).lesson.retired
        assert "Hush" not in self.swarm.remote_history()


class Undo(Scene):
    """A bad node has added a lesson, rewritten one and flagged it. A second run ends the job."""

    killed = "`undo`"

    def prepare(self):
        if not self.made:
            self.bad = self.swarm.join("bad")
        self.good = Node(self.root, "victim").add(f"Good {self.made}", self.text()).lesson.id
        self.since = git(self.root, "rev-parse", "HEAD")
        self.bad.sync()
        self.bad.flag(self.good, "incorrect", push=False)
        self.bad.edit(self.good, self.text(promised=False), push=False)
        self.deleted.add(self.made)
        self.junk = self.bad.add(f"Junk {self.made}", self.text()).lesson.id
        self.must("sync")
        self.words = ["undo", "--by", "bad", "--since", self.since, "--yes"]
        return self.command(*self.words)

    def undone(self):
        """Whether each of the three is undone."""
        self.must("sync")
        node = Node(self.root)
        is_restored = int(WHOLE.findall(node.show(self.good).lesson.body)[0]) not in self.deleted
        return is_restored, node.show(self.junk).lesson.retired, not node.events("vote")

    def recover(self, run):
        self.any_next_command()
        is_restored, is_retired, is_withdrawn = self.undone()
        assert is_restored == is_retired >= is_withdrawn, "the lessons were not undone first"
        if run.killed:
            self.must(*self.words)
        assert all(self.undone())
        self.check()


class ImportAgain(Scene):
    """Notes that were imported before have new texts. Each must update its own lesson."""

    killed = "`import` of notes that have changed"

    def prepare(self):
        self.source = self.folder / "notes"
        if not self.made:
            self.write_notes()
            self.must("import", self.source)
        self.earlier = set(range(self.made - 5, self.made + 1))
        self.write_notes()
        return self.command("import", self.source)

    def write_notes(self):
        for number in range(6):
            self.write(self.source, f"note-{number}.md")

    def recover(self, run):
        self.must(self.random.choice(["sync", "status"]))
        self.must("import", self.source)
        self.promised -= self.earlier
        self.deleted |= self.earlier
        assert len(self.check()) == 6 and not Node(self.root).cases()


class ShareFix(Scene):
    """In turn: `add --fix`, and a sync that makes a draft of a fix and sends the counts."""

    killed = "`add --fix`, and a `sync` that sends a draft and counts"

    def prepare(self):
        if not self.made:
            self.turn, url = self.random.randrange(2), "git@example.com:team/shop.git"
            self.shop, config = project(self.folder / "shop", url), self.folder / "config.yaml"
            config.write_text(f"fixes: {{share: auto, projects: ['{url}']}}\n")
            os.environ["MISAKA_CONFIG"] = str(config)
            self.must("add", "-t", "Sealed", self.text(), "--error", "error: the shard is sealed")
        self.turn += 1
        node = Node(self.root, "victim", load_config())
        assert "Sealed" in Agent(node).fails("./close", "error: the shard is sealed")
        self.peer_pushes(1)
        name = made_up_word(self.made)
        self.error = f"Error: unknown flag: --{name}"
        for _ in range(1 + self.turn % 2):
            Agent(node, self.shop).fixes(f"{name} run --{name}", self.error, f"{name} run --slow")
        [fix] = (each for each in node.fixes(include_all=True) if self.error in each.message)
        self.words = ["sync"] if self.turn % 2 else ["add", "--fix", fix.id, "It was renamed."]
        return self.command(*self.words)

    def recover(self, run):
        self.must(*self.words)
        self.check()
        texts = [file.read_text() for file in self.root.glob("lessons/*/*.md")]
        [text] = (each for each in texts if self.error in each)
        assert text.count("## Fix") == 1
        days = [event["day"] for event in Node(self.root).events("usage")]
        assert days and len(days) == len(set(days)), "a day's counts are missing, or doubled"

    def lesson_files(self):
        return [f for f in super().lesson_files() if "unknown flag" not in f.read_text()]


class Scan(Scene):
    """A scan that is killed must not take for scanned what it has not yet opened a case for."""

    killed = "`cases scan`"

    def prepare(self):
        if not self.made:
            self.copies = []
        word = made_up_word(self.made)
        names = [f"lessons/d{n}/copy-{word}.md" for n in range(2)]
        text = self.text(promised=False)

        def add_copies():
            for name, ending in zip(names, ("leaks", "leaks again"), strict=True):
                (self.peer / name).parent.mkdir(parents=True, exist_ok=True)
                head = f"---\ntitle: Walrus {word} {ending}\n---"
                (self.peer / name).write_text(f"{head}\n{word} {text}\n")

        self.peer_pushes(3, add_copies)
        self.copies.append(names)
        self.must("sync")
        return self.command("cases", "scan")

    def recover(self, run):
        self.must("cases", "scan")
        self.check()
        node = Node(self.root)
        cases = [sorted(version.path for version in case.versions) for case in node.cases()]
        assert sorted(cases) == sorted(self.copies)
        assert len(node.events("dispute")) == len(self.copies)

    def lesson_files(self):
        return [file for file in super().lesson_files() if "copy" not in file.name]


class Skills(Scene):
    """In turn: submitting three skills, and exporting them."""

    killed = "`skill submit` and `skill export`"

    def prepare(self):
        if not self.made:
            self.turn, self.texts = self.random.randrange(2), {}
        self.turn += 1
        self.texts |= {f"skill-{self.made}": self.text(promised=False) for _ in range(3)}
        skills = [{"id": k, "description": f"Of {k}", "body": v} for k, v in self.texts.items()]
        manifest, self.target = self.folder / "skills.json", self.folder / "skills"
        manifest.write_text(json.dumps({"skills": skills[-3:]}))
        self.steps = [["submit", manifest], ["export", "--all", "--to", self.target]]
        if self.turn % 2:
            self.must("skill", *self.steps.pop(0))
        return self.command("skill", *self.steps[0])

    def recover(self, run):
        for step in self.steps:
            self.must("skill", *step)
        self.check()
        assert len(Node(self.root).events("skill")) == len(self.texts)
        for name, text in self.texts.items():
            assert text in (self.target / name / "SKILL.md").read_text()
