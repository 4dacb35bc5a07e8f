"""Which lesson a link means."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from misakanet.model import layout
from misakanet.model.lesson import LessonInfo
from misakanet.model.links import Link, stem
from misakanet.model.text import fold_case
from misakanet.orchestrator.event_targets import seniority


def spellings(path: str, link: Link) -> list[tuple[str, str]]:
    """The fields and values by which a link in `path` may name its target, surest first.

    Lessons get moved between folders, so a path that leads nowhere still names a slug.
    """
    target = link.target.replace("\\", "/")
    file = target if target.endswith(".md") else f"{target}.md"
    folders = (posixpath.dirname(path), "", layout.LESSONS)
    paths = [posixpath.normpath(posixpath.join(folder, file)).lstrip("/") for folder in folders]
    return [
        *(("path", each) for each in paths),
        ("id", link.target),
        ("title_key", fold_case(link.target)),
        ("slug", stem(target)),
        ("slug", link.key),
    ]


class LinkTargets:
    def __init__(self, lessons: Iterable[LessonInfo]) -> None:
        self._named: dict[tuple[str, str], list[LessonInfo]] = defaultdict(list)
        for lesson in sorted(lessons, key=seniority):
            for field in ("path", "id", "title_key", "slug"):
                self._named[field, getattr(lesson, field)].append(lesson)
            for alias in lesson.aliases:
                self._named["id", alias].append(lesson)

    def find(self, path: str, link: Link) -> LessonInfo | None:
        for spelling in spellings(path, link):
            for lesson in self._named.get(spelling, ()):
                if lesson.path != path:
                    return lesson
                if spelling[0] == "id":
                    return None
        return None
