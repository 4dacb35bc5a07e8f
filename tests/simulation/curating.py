"""What people do to keep a store in order: import, publish, keep, scan, mute and undo."""

from misakanet.errors import Forbidden, InvalidInput
from tests.simulation.ledger import paragraphs
from tests.simulation.operations import TITLES, Done, add, foresee, sync
from tests.simulation.world import bodies, errors_in, files
from tests.support import git

NOTES = ["tips", "howto"]
_IMAGE = b"\x89PNG\r\n\x1a\n" + bytes(range(64))


def import_note(turn):
    """A new note, or a new text for one that this node has imported. Nodes share file names."""
    name, world = turn.pick(NOTES), turn.world
    note = world.swarm.folder / f"notes-{turn.node.name}/{name}.md"
    note.parent.mkdir(exist_ok=True)
    before = note.read_text().partition("\n---\n")[2].strip() if note.exists() else ""
    text = f"Cause is in note {world.serial()}.\n{turn.line('Fix')}"
    if name == "howto":
        note.with_name("shot.png").write_bytes(_IMAGE)
        text += "\nNote this: ![shot](shot.png)"
    note.write_text(f"---\ntitle: Some {name}\n---\n{text}\n")
    # The earlier text is given up only if nobody has built on it.
    world.ledger.note(world.act(turn.node), before * (before in bodies(turn.node).values()), text)
    return Done(turn.node.import_paths([note], push=turn.push), [text])


def publish(turn):
    """The private lesson had another text before, which must stay behind."""
    title, text = f"{turn.pick(TITLES)} at home", turn.text()
    first = turn.whole.add(title, "Hush, a first try.", private=True).lesson
    turn.whole.edit(f"private:{first.id}", text)
    foresee(turn, turn.node.add(title, text, dry_run=True))
    return Done(turn.whole.publish(first.id, push=turn.push), [text])


def _flagged(turn):
    if not turn.node.flagged():
        theirs = [each for each in turn.node.lessons() if each.source != turn.node.name]
        turn.node.flag(turn.pick(theirs).path, "incorrect", push=False)
        turn.world.events.update(files(turn.node, f"events/{turn.node.name}/*/*.json"))
    return turn.pick(turn.node.flagged()).lesson


def keep(turn):
    path = _flagged(turn).path
    kept = turn.node.keep(path, push=turn.push)
    assert turn.push or path not in [each.lesson.path for each in turn.node.flagged()]
    return Done(kept)


def notify(turn):
    """As a hub does when it has sent the card for a flagged lesson."""
    card = {"topic": "flagged", "subject": _flagged(turn).id}
    sent = {"channel": "chat", "message": f"m{turn.world.serial()}", "shown": "flags"}
    return Done(turn.node.record([{"type": "notice"} | card | sent], push=turn.push))


def scan(turn):
    scanned = turn.node.scan(push=turn.push)
    return Done(scanned if scanned.delivery else None)


def _another(turn):
    return turn.rng.choice([each.name for each in turn.world.nodes if each is not turn.node])


def mute(turn):
    """Muting changes no file, and work that is done meanwhile loses nothing that is hidden."""
    node, other = turn.node, _another(turn)
    before = bodies(node)
    node.mute(other)
    try:
        assert bodies(node) == before
        assert not [event for event in node.events() if event.node == other]
        return turn.rng.choice([sync, add])(turn)
    except (Forbidden, InvalidInput) as refusal:
        assert "unmute" in str(refusal) and bodies(node) == before
        return Done()
    finally:
        node.unmute(other)


def undo(turn):
    """It may take away only what that node wrote, and put back only what someone had saved."""
    node, world, other = turn.node, turn.world, _another(turn)
    commits = git(node.root, "rev-list", "--first-parent", "-6", "HEAD").split()
    act, before, events = world.act(node), bodies(node), set(files(node, "events/**/*.json"))
    errors = {path: errors_in(node, path) for path in before}
    node.undo(other, turn.rng.choice(commits), write=True, push=False)
    after = bodies(node)
    world.ledger.check_written(after.values())
    kept = {text for body in after.values() for text in paragraphs(body)}
    for path in before.keys() | after.keys():
        old, new = before.get(path, ""), after.get(path, "")
        for text in set(paragraphs(old)) - kept:
            writers = {write.node for write in world.ledger.writes[text]}
            assert other in writers, f"undoing {other} took away {text!r}, of {writers}"
        if old != new:
            world.ledger.note(act, old, new)
        for error in set(errors.get(path, ())) - set(errors_in(node, path)):
            world.errors.note(act, error, "")
    withdrawn = events - set(files(node, "events/**/*.json"))
    assert all(path.startswith(f"events/{other}/") for path in withdrawn)
    world.withdrawn |= withdrawn
    world.put_back |= set(files(node, "events/**/*.json")) - events
    return Done(node.deliver() if turn.push else None)


CURATING = [import_note, import_note, import_note, publish, keep, keep, notify, scan, mute, undo]
