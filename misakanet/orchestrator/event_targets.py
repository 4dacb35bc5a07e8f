"""Find the lessons that an event means, also after they were moved, merged or forked."""

from collections import defaultdict
from collections.abc import Iterable

from misakanet.model.lesson import LessonInfo, fork_id


class EventTargets:
    def __init__(self, lessons: Iterable[LessonInfo]) -> None:
        self.by_path = {lesson.path: lesson for lesson in sorted(lessons, key=seniority)}
        self._by_id: dict[str, list[LessonInfo]] = defaultdict(list)
        self._by_rev: dict[str, list[LessonInfo]] = defaultdict(list)
        for lesson in self.by_path.values():
            for rev in lesson.revs:
                self._by_rev[rev].append(lesson)
            for name in {lesson.version_id, *lesson.aliases}:
                self._by_id[name].append(lesson)

    def find(self, lesson_id: str, rev: str = "") -> LessonInfo | None:
        """The one lesson that was called `lesson_id` when its text was `rev`."""
        named = self._by_id.get(lesson_id, [])
        for candidates in (
            [lesson for lesson in named if rev in lesson.revs],
            self._by_id.get(fork_id(lesson_id, rev)),
            named,
            self._by_rev.get(rev),
        ):
            if candidates:
                return candidates[0]
        return None

    def with_text(self, rev: str) -> set[str]:
        """The paths of the lessons that now have this text."""
        return {lesson.path for lesson in self._by_rev.get(rev, ())}


def seniority(lesson: LessonInfo) -> tuple[bool, bool, bool, int, str, str]:
    """Orders equals the same way on every node: originals first."""
    is_sibling, is_draft = bool(lesson.alternative_of), lesson.status == "draft"
    return lesson.retired, is_sibling, is_draft, lesson.seq, lesson.created, lesson.path
