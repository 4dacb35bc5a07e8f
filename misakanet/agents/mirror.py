"""Keep a folder of plain copies of the live lessons, for an agent that only reads files."""

from pathlib import Path

from misakanet.errors import InvalidInput
from misakanet.files import is_confined, read_json, read_text, write_atomic, write_json
from misakanet.model import layout, limits
from misakanet.model.text import digest
from misakanet.node import Node

_LEDGER = ".misaka-mirror.json"


def mirror_lessons(node: Node, folder: Path) -> tuple[int, int]:
    """Bring the copies up to date. Gives how many files were written and how many removed.

    The ledger has a hash of each copy. Only a file that still matches it is ever removed, and
    any other file in a copy's way is renamed to `.bak`, not overwritten.
    """
    source = node.root / layout.LESSONS
    if folder.resolve().is_relative_to(source) or source.is_relative_to(folder.resolve()):
        raise InvalidInput(f"{folder} is the repo's own lessons folder, so it needs no mirror.")
    before = read_json(folder / _LEDGER, dict[str, str]())
    paths = [lesson.path for lesson in node.lessons(kinds=["lesson"])]
    after, written, removed = {}, 0, 0
    for path in [*paths, layout.INDEX]:
        name = path.removeprefix(f"{layout.LESSONS}/")
        text = None if (node.root / path).is_symlink() else _text(node.root / path)
        if text is None or not is_confined(folder, name):
            continue
        after[name], present = digest(text), _text(folder / name)
        if present != text:
            if (folder / name).exists() and digest(present or "") != before.get(name):
                (folder / name).replace(folder / f"{name}.{digest(present or '', length=6)}.bak")
            write_atomic(folder / name, text, durable=False)
            written += 1
    for name in before.keys() - after.keys():
        if is_confined(folder, name) and digest(_text(folder / name) or "") == before[name]:
            (folder / name).unlink(missing_ok=True)
            removed += 1
    if after != before:
        write_json(folder / _LEDGER, after)
    return written, removed


def _text(path: Path) -> str | None:
    try:
        return read_text(path, limits.LESSON_BYTES)
    except InvalidInput:
        return None
