"""Marks that change with a lesson's file or its standing. They last across processes and caches."""

from collections import defaultdict

from misakanet.model import layout
from misakanet.model.text import digest
from misakanet.storage.catalog.queries import Catalog

_EVENTS = (f"{layout.EVENTS}/", f"{layout.EVENTS}0")
"""The range of the paths in that folder. Only skills among them are lessons."""
# A live lesson that enters a case keeps its mark, unless it is retired and only the case keeps it
# live. That takes a link to another lesson.
_STANDINGS = """
SELECT path, state, leads_to FROM standings
WHERE state != 'live' OR path IN (SELECT path FROM lessons WHERE linked)
"""


class LessonMarks:
    """The marks of a catalog by folder, so that an unchanged folder need not be listed."""

    def __init__(self, catalog: Catalog) -> None:
        self._db = db = catalog.db
        self._extras: dict[str, dict[str, str]] = defaultdict(dict)
        skills = db.execute("SELECT path, rev FROM lessons WHERE path > ? AND path < ?", _EVENTS)
        self._extras[layout.EVENTS] = dict(skills)
        for path, state, leads_to in db.execute(_STANDINGS):
            is_skill = path.startswith(_EVENTS[0])
            extras = self._extras[layout.EVENTS if is_skill else path.rpartition("/")[0]]
            extras[path] = f"{extras.get(path, '')} {state} {leads_to}"
        self.folders = {layout.EVENTS: self._digest(layout.EVENTS, "")}
        """For each folder, a digest of its marks."""
        query = (
            "SELECT folder, group_concat(name || content) FROM files "
            "WHERE folder >= ? AND folder < ? GROUP BY folder"
        )
        for top in layout.LIBRARY:
            for folder, files in db.execute(query, (top, f"{top}0")):
                self.folders[folder] = self._digest(folder, files)

    def in_folder(self, folder: str) -> dict[str, str]:
        """By path."""
        extras = self._extras[folder]
        if folder == layout.EVENTS:
            return extras
        query = "SELECT folder || '/' || name, content FROM files WHERE folder = ?"
        rows = self._db.execute(query, (folder,))
        return {path: content + extras.get(path, "") for path, content in rows}

    def _digest(self, folder: str, files: str) -> str:
        return digest(files, repr(sorted(self._extras[folder].items())))
