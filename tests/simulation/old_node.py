"""A node on release 1.0.1. It has the methods of `Node` that the operations call."""

import json
from types import SimpleNamespace

from tests.simulation.world import START, body_at


class OldNode:
    name = "old"

    def __init__(self, world, release):
        self.release, self.root = release, world.swarm.folder / self.name
        self.clock = lambda: START
        # That release obeys a global ignore file, so it does not get the one that the others have.
        self._env = {"XDG_CONFIG_HOME": str(world.swarm.folder / "no-config")}
        self._counts = world.counts
        with world.turn(self):
            release.run("--node", self.name, "join", world.swarm.remote, self.root, env=self._env)

    def ask(self, *args, codes=(0,)):
        self._counts["commands of the old release"] += 1
        return self.release.json(*args, codes=codes, env=self._env)

    def _write(self, *args, push=True, codes=(0,), **options):
        flags = [f"--{key}={value}" for key, value in options.items() if value]
        said = self.ask(*args, *flags, *["--no-push"] * (not push), codes=codes)
        delivery = SimpleNamespace(state=said["delivery"], reason=said["reason"], proposal="")
        return SimpleNamespace(**said | {"delivery": delivery})

    def add(self, title, body, dry_run=False, **options):
        saved = self._write("add", body, *["--dry-run"] * dry_run, title=title, **options)
        if dry_run:
            before = "" if saved.outcome == "added" else body_at(self, saved.path)
            is_new = saved.outcome in ("added", "appended")
            after = f"{before}\n\n{body}".strip() if is_new else before
            saved.lesson = SimpleNamespace(path=saved.path, body=after)
        return saved

    def edit(self, path, body=None, tags=(), **options):
        return self._write("edit", path, content=body, tags=",".join(tags), **options)

    def retire(self, path, reason, **options):
        return self._write("retire", path, reason=reason, **options)

    def restore(self, path, push):
        return self._write("restore", path, push=push)

    def confirm(self, path, push):
        return self._write("confirm", path, push=push)

    def flag(self, path, reason, push):
        return self._write("flag", path, reason=reason, push=push)

    def resolve(self, case, choice, push):
        recorded = self._write("resolve", case, choice, push=push)
        recorded.case = SimpleNamespace(pending=case in [each.id for each in self.cases()])
        return recorded

    def sync(self):
        report = self._write("sync", codes=(0, 3))
        report.problem, report.held = report.warning, tuple(report.held)
        return report

    def search(self, query):
        return self.ask("search", query)

    def lessons(self, include_all=False):
        rows = self.ask("list", *["--all"] * include_all)
        return [SimpleNamespace(**row, retired=row["status"] == "deprecated") for row in rows]

    def cases(self, include_resolved=False):
        text = json.dumps(self.ask("cases", *["--all"] * include_resolved))
        return json.loads(text, object_hook=lambda fields: SimpleNamespace(**fields))
