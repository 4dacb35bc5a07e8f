"""What users do. Each operation takes its choices from `rng`, and tells the ledger its intent."""

from datetime import timedelta
from typing import Any, NamedTuple

from misakanet.errors import InvalidInput
from tests.simulation.world import START, World, body_at, errors_in, files
from tests.support import git

# Few, so that they collide: two differ only in case, and two only share a slug.
TITLES = ["Proxy resets", "proxy RESETS", "C++ link error", "C# link error", "磁盘 full"]
PLACES = ["general/proxy-resets", "general/c-link-error", "ops/proxy-resets", "moved"]
WORDS = ["proxy", "cache", "socket", "linker", "quota", "walrus"]


class Turn(NamedTuple):
    world: World
    node: Any
    rng: Any
    push: bool

    @property
    def whole(self):
        return self.world.with_all_stores(self.node)

    def line(self, kind):
        """Mostly a text of its own, and sometimes one that others write too."""
        if self.rng.random() < 0.25:
            return f"{kind} is the usual one."
        return f"{kind} is the {self.rng.choice(WORDS)} number {self.world.serial()}."

    def text(self):
        if self.rng.random() < 0.3:
            return f"Cause is the usual one.\nFix is the {self.rng.choice(WORDS[:2])}."
        return f"{self.line('Cause')}\n{self.line('Fix')}"

    def pick(self, found):
        """Nodes favour the same few, so that they clash."""
        if not found:
            raise Idle
        return found[min(self.rng.randrange(len(found)) for _ in range(3))]

    def path(self):
        return self.pick(files(self.node, "lessons/**/*.md"))

    def live(self):
        return self.pick(self.node.lessons()).path

    def changed(self, body):
        """A rewrite, a change to one line, or the loss of the last paragraph."""
        lines, which = body.split("\n"), self.rng.randrange(4)
        if which < 2:
            lines[which] = self.line(("Cause", "Fix")[which])
            return "\n".join(lines)
        return (which == 2 and body.rpartition("\n\n")[0].partition("\n\n###")[0]) or self.text()


class Idle(Exception):
    """There is nothing to do it to. Such a turn is not counted."""


class Done(NamedTuple):
    result: Any = None
    texts: Any = ()
    """What must be on the remote if the result says `shared`."""


def foresee(turn, plan):
    """Tell the ledger of an addition, from its dry run. Gives the texts that it writes."""
    before = body_at(turn.node, plan.lesson.path) if plan.outcome != "added" else ""
    assert plan.lesson.body.startswith(before)
    return turn.world.ledger.note(turn.world.act(turn.node), before, plan.lesson.body)


def add(turn, **options):
    node, title, text = turn.node, turn.pick(TITLES), turn.text()
    domain = turn.rng.choice([None, None, "ops"])
    plan = node.add(title, text, domain=domain, dry_run=True, **options)
    assert text in plan.lesson.body
    foresee(turn, plan)
    return Done(node.add(title, text, domain=domain, push=turn.push, **options), [text])


def supersede(turn):
    return add(turn, supersedes=turn.live())


def edit(turn, change=Turn.changed):
    path = turn.path()
    before = body_at(turn.node, path)
    after = change(turn, before)
    texts = turn.world.ledger.note(turn.world.act(turn.node), before, after)
    return Done(turn.node.edit(path, after, push=turn.push), texts)


def _appended(turn, body):
    return f"{body}\n\n{turn.line('Note')}"


def append(turn):
    return edit(turn, _appended)


def relabel(turn):
    field, value = turn.rng.choice(
        [("title", turn.pick(TITLES)), ("tags", turn.rng.sample(WORDS, 2)), ("status", "draft")]
    )
    return Done(turn.node.edit(turn.path(), **{field: value}, push=turn.push))


def rescope(turn):
    fields = [("expires", "2099-01-01"), ("expires", ""), ("applies", ["linux"]), ("domain", "ops")]
    field, value = turn.rng.choice(fields)
    return Done(turn.node.edit(turn.path(), **{field: value}, push=turn.push))


def hand_edit(turn):
    path = turn.path()
    before, file = body_at(turn.node, path), turn.node.root / path
    after = turn.rng.choice([Turn.changed, _appended])(turn, before)
    turn.world.ledger.note(turn.world.act(turn.node), before, after)
    file.write_bytes(file.read_bytes().replace(before.encode(), after.encode()))
    return Done()


def _free_file(turn):
    free = [each for each in PLACES if not (turn.node.root / f"lessons/{each}.md").exists()]
    name = turn.pick(free) if free else f"other/{turn.world.serial()}"
    file = turn.node.root / f"lessons/{name}.md"
    file.parent.mkdir(parents=True, exist_ok=True)
    return file


def hand_write(turn):
    """A file with no id, as people and the original's scripts write them."""
    text = turn.text()
    turn.world.ledger.note(turn.world.act(turn.node), "", text)
    _free_file(turn).write_bytes(f"---\ntitle: {turn.pick(TITLES)!r}\n---\n{text}\n".encode())
    return Done()


def hand_delete(turn):
    path, act = turn.path(), turn.world.act(turn.node)
    turn.world.ledger.note(act, body_at(turn.node, path), "")
    turn.world.errors.note(act, "\n\n".join(errors_in(turn.node, path)), "")
    (turn.node.root / path).unlink()
    return Done()


def move(turn):
    (turn.node.root / turn.path()).rename(_free_file(turn))
    return Done()


def retire(turn):
    path = turn.live()
    others = [each.path for each in turn.node.lessons() if each.path != path]
    by = turn.pick(others) if others and turn.rng.random() < 0.6 else None
    return Done(turn.node.retire(path, "Old.", by=by, push=turn.push))


def restore(turn):
    retired = [each for each in turn.node.lessons(include_all=True) if each.retired]
    return Done(turn.node.restore(turn.pick(retired).path, push=turn.push))


def vote(turn):
    if turn.rng.random() < 0.6:
        return Done(turn.node.confirm(turn.path(), push=turn.push))
    return Done(turn.node.flag(turn.path(), "stale", push=turn.push))


def dispute(turn):
    first = turn.live()
    second = turn.pick([each.path for each in turn.node.lessons() if each.path != first])
    try:
        return Done(turn.node.dispute(first, second, push=turn.push))
    except InvalidInput as refusal:
        assert "has settled these two" in str(refusal)
        raise Idle from None


def announce(turn):
    return Done(turn.node.announce(turn.pick(turn.node.cases()), "chat", push=turn.push))


def resolve(turn):
    case = turn.pick(turn.node.cases())
    choices = [each.label for each in case.versions] * 2 + ["both", "duplicate", "neither"]
    recorded = turn.node.resolve(case.id, turn.rng.choice(choices), push=turn.push)
    assert turn.push or not recorded.case.pending, f"the verdict left {case.id} pending"
    return Done(recorded)


def reopen(turn):
    case = turn.pick([each for each in turn.node.cases(True) if not each.pending])
    return Done(turn.node.reopen(case.id, push=turn.push))


def submit_skill(turn):
    name, word = turn.pick(["deploy", "backup"]), turn.rng.choice(WORDS[:4])
    skill = {"id": name, "name": name, "description": f"How to {name} the {word}."}
    submitted = turn.node.submit_skills({"skills": [skill]}, push=turn.push)
    assert not submitted.report.errors
    return Done(submitted)


def remove_skill(turn):
    return Done(turn.node.remove_skill(turn.pick(turn.node.skills()).id, push=turn.push))


def search(turn):
    turn.whole.search(turn.rng.choice(WORDS))
    return Done()


def wrong_clock(turn):
    """More commits in a row than git looks past, when it ends a walk by their dates."""
    moment = START + timedelta(days=turn.rng.choice([-9000, -9000, -400, 9000]))
    turn.world.commit_at(turn.node, [moment + timedelta(seconds=n) for n in range(8)])
    return Done(turn.node.deliver())


def edit_readme(turn):
    if turn.node.name in turn.world.offline:
        raise Idle
    turn.world.edit_readme()
    return Done()


def go_offline(turn):
    if turn.node.name in turn.world.offline or len(turn.world.offline) > 1:
        raise Idle
    turn.world.offline.add(turn.node.name)
    return Done()


def go_online(turn):
    turn.world.offline.remove(turn.pick(sorted(turn.world.offline)))
    return Done()


def sync(turn, node=None):
    texts = set(turn.world.ledger.writes)
    return Done((node or turn.whole).sync(), texts)


def deliver(turn):
    return Done(turn.node.deliver())


def pull(turn):
    turn.whole.pull()
    return Done()


def add_private(turn):
    text = f"Hush number {turn.world.serial()}."
    turn.world.private.add((turn.node.name, text))
    saved = turn.whole.add(turn.pick(TITLES), text, private=True, push=turn.push)
    assert saved.delivery.state == "local"
    return Done()


def vote_on_followed(turn):
    turn.whole.follow(str(turn.world.followed_remote()), "public")
    turn.whole.flag("public:stranger", "stale", "Hush, it is old.", push=turn.push)
    return Done()


def take_proposal(turn):
    if turn.node.name in turn.world.offline:
        raise Idle
    how = turn.rng.choice(["merge", "squash", "rebase"])
    turn.world.review(turn.pick(turn.world.proposals()), how, turn.rng.random() < 0.7)
    return Done()


def close_proposal(turn):
    """What it held may leave the swarm, but must then be in its writer's private store."""
    if turn.node.name in turn.world.offline:
        raise Idle
    branch = turn.pick(turn.world.proposals())
    offered = git(turn.world.swarm.remote, "diff", "--no-renames", f"main...{branch}").split("\n")
    added = (line.removeprefix("+++ b/").removeprefix("+") for line in offered if line[:1] == "+")
    turn.world.declined.update(added)
    git(turn.world.swarm.remote, "branch", "-D", branch)
    turn.world.counts["proposals closed"] += 1
    return Done()


STORES = [add_private, add_private, vote_on_followed]
REVIEW = [take_proposal, take_proposal, take_proposal, close_proposal]
WRITES = [add, add, supersede, edit, edit, edit, append, append, relabel, rescope, retire, restore]
BY_HAND = [hand_edit, hand_edit, hand_write, hand_delete, move, move]
JUDGING = [vote, vote, dispute, announce, resolve, resolve, resolve, reopen]
OTHERS = [submit_skill, submit_skill, submit_skill, remove_skill, search, search]
NETWORK = [sync, sync, sync, deliver, pull, pull, go_offline, go_online, wrong_clock, edit_readme]
