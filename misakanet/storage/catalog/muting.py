"""Read the work tree as if the muted nodes had never written to it. No file is changed."""

import json
from collections.abc import Sequence

from misakanet.model import layout
from misakanet.storage.catalog.database import transaction
from misakanet.storage.catalog.folder_scan import checkout_signature
from misakanet.storage.catalog.queries import Catalog


def apply_mutes(catalog: Catalog, muted: Sequence[str], wait: bool) -> bool:
    """Store what stands in for their changes. True if the next refresh must read files again."""
    catalog.muted = frozenset(muted)
    before = json.loads(catalog.meta("muted") or '[[], ""]')
    if not (muted or before[0]):
        return False
    state = [sorted(muted), checkout_signature(catalog.root)]
    if state == before and (state[1] or not (catalog.root / ".git").exists()):
        return False
    stand_ins = _stand_ins(catalog, muted)
    with transaction(catalog.db, wait):
        db = catalog.db
        earlier = dict(db.execute("SELECT path, text FROM stand_ins"))
        paths = {path for path, _ in stand_ins.items() ^ earlier.items()}
        if state[0] != before[0]:
            paths |= {f"{f}/{name}" for f, name in db.execute("SELECT folder, name FROM files")}
        db.execute("DELETE FROM stand_ins")
        db.executemany("INSERT INTO stand_ins VALUES (?, ?)", stand_ins.items())
        for folder, _, name in (path.rpartition("/") for path in paths):
            query = "UPDATE files SET signature = '' WHERE folder = ? AND name = ?"
            db.execute(query, (folder, name))
            db.execute("REPLACE INTO folders VALUES (?, '', '')", (folder,))
        db.execute("REPLACE INTO meta VALUES ('muted', ?)", (json.dumps(state),))
    return bool(paths)


def _stand_ins(catalog: Catalog, muted: Sequence[str]) -> dict[str, str]:
    """By path, a lesson's earlier text, or an empty one for a lesson that they made."""
    from misakanet.storage.git.authorship import reversals
    from misakanet.storage.git.repo import Repo, is_clone

    if not muted or not is_clone(catalog.root):
        return {}
    found = reversals(Repo(catalog.root), muted)
    return {e.path: e.before or "" for e in found if layout.is_lesson(e.path) and not e.is_built_on}
