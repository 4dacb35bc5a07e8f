"""What agents and their hooks cause: errors on lessons, shared fixes, drafts and counts."""

import json

from misakanet import Node
from misakanet.config import Config
from tests.agents.support import Agent, project
from tests.simulation.operations import Done, Idle, foresee, sync
from tests.simulation.world import errors_in, files

SHOP = "git@example.com:team/shop.git"


def made_up_word(number):
    """Errors and titles that differ only in a number are not told apart as words are."""
    return "".join("bcdfgklmnp"[int(digit)] + "a" for digit in f"{number:03}")


def _new_error(turn):
    name = made_up_word(turn.world.serial())
    return f"{name} build --{name}", f"Error: unknown flag: --{name}"


def _recorded_error(turn):
    def errors():
        return [error for each in turn.node.lessons() for error in errors_in(turn.node, each.path)]

    if not errors():
        record_error(turn._replace(push=False))
    return turn.pick(errors())


def record_error(turn):
    path, (command, error) = turn.path(), _new_error(turn)
    turn.world.errors.note(turn.world.act(turn.node), "", error)
    return Done(turn.node.edit(path, error=error, command=command, push=turn.push))


def match_error(turn):
    """Say that a lesson also fixes an error, or is unrelated to it."""
    path, (command, error), fits = turn.path(), _new_error(turn), turn.rng.random() < 0.5
    options = {"error": error, "command": command, "push": turn.push}
    node = turn.node
    result = node.confirm(path, **options) if fits else node.flag(path, "unrelated", **options)
    assert (error, fits) in [(e["error"], e["fits"]) for e in own_events(node, "error_match")]
    return Done(result)


def own_events(node, kind):
    paths = files(node, f"events/{node.name}/*/*.json")
    found = (json.loads((node.root / path).read_bytes()) for path in paths)
    return [event for event in found if event["type"] == kind]


def meet_error(turn):
    """The hook points to a lesson. The count goes out with a sync, on another day."""
    told = Agent(turn.whole).fails("./job", _recorded_error(turn))
    named = {each.id for each in turn.node.lessons(include_all=True) if each.id[:8] in told}
    if not named:
        raise Idle
    turn.world.pointers.update((turn.node.name, each) for each in named)
    turn.world.days_later[turn.node.name] += 1
    return Done()


def _find_fix(turn, sessions, folder=""):
    command, error = _new_error(turn)
    for _ in range(sessions):
        Agent(turn.whole, folder).fixes(command, error, command.replace("--", "--no-"))
    [fix] = (each for each in turn.node.fixes(include_all=True) if each.command == command)
    return fix.id


def share_fix(turn):
    fix, cause = _find_fix(turn, 1), turn.line("Cause")
    texts = foresee(turn, turn.node.add_fix(fix, cause=cause, dry_run=True))
    assert any(cause in text for text in texts) or cause == "Cause is the usual one."
    return Done(turn.node.add_fix(fix, cause=cause, push=turn.push), texts)


def send_draft(turn):
    """A sync makes a draft of a fix that has worked twice."""
    shop = turn.world.swarm.folder / "shop"
    fix = _find_fix(turn, 2, shop if shop.exists() else project(shop, SHOP))
    foresee(turn, turn.node.add_fix(fix, dry_run=True))
    settings = Config({"fixes.share": "auto", "fixes.projects": [SHOP]})
    sharing = Node(name=turn.node.name, config=settings)
    sharing.clock = turn.node.clock
    return sync(turn, sharing)


AGENTS = [record_error, record_error, match_error, meet_error, meet_error, share_fix, send_draft]
