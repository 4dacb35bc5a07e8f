"""Merge two sides' lesson files by which lesson each is, since a path is only a label.

Lessons move, swap places and take over the paths of deleted ones. So each is first followed from
the base to both sides and merged on its own, and only then given a path.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from misakanet.model import frontmatter, limits
from misakanet.model.lesson import Lesson, fork_id, parse_lesson
from misakanet.model.slug import with_suffix
from misakanet.storage.git.objects import Entry
from misakanet.sync.lesson_merge import as_fork, as_rival, ids_of, merge_lessons


class Draft(NamedTuple):
    lesson: Lesson
    text: str
    entry: Entry | None = None
    """None if the merge wrote this text."""


Shelf = dict[str, Draft]
"""By path."""

Keys = Callable[[Lesson], Iterable[Hashable]]


class Surroundings(Protocol):
    """What the rest of the repo holds."""

    def is_taken(self, path: str) -> bool:
        """Whether a file that is not being merged here has this path."""

    def untouched_siblings(self) -> Shelf:
        """The lessons that earlier merges set aside, and that neither side changed."""

    def editor(self, path: str) -> str:
        """The node that last changed our file, which a hand edit records nowhere else."""


class _Strand(NamedTuple):
    """One lesson on each side that has it."""

    base: Draft | None
    ours: Draft | None
    theirs: Draft | None


def merge_libraries(base: Shelf, ours: Shelf, theirs: Shelf, around: Surroundings) -> Shelf:
    """What replaces the files that either side changed. No text that a side wrote is dropped."""
    result: Shelf = {}
    arriving: list[tuple[str, Draft]] = []
    forks: list[tuple[str, Draft, Lesson]] = []
    for strand in _strands(base, ours, theirs):
        path, draft, forked = _merged(strand)
        if draft and strand.theirs and strand.theirs.lesson.path == path:
            result[path] = draft  # The remote's lessons keep their paths.
        elif draft:
            arriving.append((path, draft))
        if draft and forked:
            forks.append((path, forked, draft.lesson))

    def put_beside(path: str, seed: str, draft: Draft) -> None:
        while (free := with_suffix(path, seed[:8])) in result or around.is_taken(free):
            seed = fork_id(seed, draft.lesson.rev)
        result[free] = draft

    for path, draft in [each for each in arriving if not _claim(result, *each, around)]:
        lesson, holder = draft.lesson, result.get(path)
        if holder and (united := _written(path, merge_lessons(None, lesson, holder.lesson))):
            result[path] = united
        else:
            rival = _written(path, as_rival(lesson, holder.lesson)) if holder else None
            put_beside(path, fork_id(lesson.id, lesson.rev), rival or draft)
    forks += _take_repeats(result, _repeated(ours) | _repeated(theirs))
    saved: dict[str, set[str]] = defaultdict(set)
    for each in (*result.values(), *around.untouched_siblings().values()) if forks else ():
        for name in ids_of(each.lesson):
            saved[name].add(each.lesson.rev)
    for path, draft, kept in forks:
        lesson = draft.lesson
        new_id = fork_id(lesson.id, lesson.rev)
        # An earlier merge may have saved this text, and someone may have replaced it since.
        while saved[new_id] and lesson.rev not in saved[new_id]:
            new_id = fork_id(new_id, lesson.rev)
        if not saved[new_id]:
            saved[new_id].add(lesson.rev)
            text = as_fork(lesson, kept, new_id, around.editor(lesson.path))
            put_beside(path, new_id, _written(path, text) or draft)
    return result


def _claim(result: Shelf, path: str, draft: Draft, around: Surroundings) -> bool:
    return not around.is_taken(path) and result.setdefault(path, draft) is draft


def _repeated(shelf: Shelf) -> set[str]:
    counts = Counter(name for draft in shelf.values() for name in ids_of(draft.lesson))
    return {name for name, count in counts.items() if count > 1}


def _take_repeats(result: Shelf, known: set[str]) -> list[tuple[str, Draft, Lesson]]:
    """Take out each lesson that this merge would leave with the id of another.

    One side may have united two lessons that the other kept apart. An id that was `known` to be
    repeated, as by a copied file, is left to people.
    """
    owners: dict[str, Lesson] = {}
    taken = []
    for path, draft in list(result.items()):
        names = sorted(ids_of(draft.lesson) - known)
        if owner := next((owners[name] for name in names if name in owners), None):
            taken.append((path, result.pop(path), owner))
        else:
            owners |= dict.fromkeys(names, draft.lesson)
    return taken


def _merged(strand: _Strand) -> tuple[str, Draft | None, Draft | None]:
    """The path that a lesson wants, its file, and our version if that must stay apart."""
    base, ours, theirs = strand
    if not ours or not theirs:
        # An edit or a move outlives a deletion.
        left = ours or theirs
        if not left or (base and (left.entry, left.lesson.path) == (base.entry, base.lesson.path)):
            return "", None, None
        return left.lesson.path, left, None
    path = (ours if base and theirs.lesson.path == base.lesson.path else theirs).lesson.path
    if ours.entry in (theirs.entry, base and base.entry):
        return path, theirs, None
    if base and theirs.entry == base.entry:
        return path, ours, None
    ours, theirs = (_keeping_id(each, base) for each in (ours, theirs))
    text = merge_lessons(base.lesson if base else None, ours.lesson, theirs.lesson)
    merged = _written(path, text)
    return (path, merged, None) if merged else (path, theirs, ours)


def _keeping_id(draft: Draft, base: Draft | None) -> Draft:
    """A file with no id keeps the one that its earlier path implied."""
    if not base or draft.lesson.header.get("id"):
        return draft
    return draft._replace(lesson=replace(draft.lesson, id=base.lesson.id))


def _written(path: str, text: str | None) -> Draft | None:
    """None for a file that other nodes would not read in full."""
    if text is None or len(text.encode()) > limits.LESSON_BYTES:
        return None
    return None if frontmatter.split(text).past_limit else Draft(parse_lesson(path, text), text)


_BY_ID: Sequence[Keys] = (lambda e: [(e.path, e.id)], lambda e: [e.id], lambda e: sorted(ids_of(e)))


def _strands(base: Shelf, ours: Shelf, theirs: Shelf) -> Iterator[_Strand]:
    ours, theirs = dict(ours), dict(theirs)
    mine, others = _follow(base, ours), _follow(base, theirs)
    yield from (_Strand(draft, mine.get(path), others.get(path)) for path, draft in base.items())
    twins = _take(ours, theirs, _BY_ID)
    yield from (_Strand(None, draft, twins.get(path)) for path, draft in ours.items())
    yield from (_Strand(None, None, draft) for draft in theirs.values())


def _follow(base: Shelf, side: Shelf) -> Shelf:
    """Take from `side` what became of each lesson. One with no id is known by its text."""
    found = _take(base, side, _BY_ID)
    unnamed = {p: e for p, e in base.items() if p not in found and not e.lesson.header.get("id")}
    return found | _take(unnamed, side, [lambda each: [each.rev]])


def _take(sought: Shelf, side: Shelf, signs: Sequence[Keys]) -> Shelf:
    """Take a partner for each of `sought` out of `side`, by the surest sign first."""
    found: Shelf = {}
    for keys in signs:
        paths = defaultdict(list)
        for path, draft in side.items():
            for key in keys(draft.lesson):
                paths[key].append(path)
        for path, draft in sought.items():
            matches = (each for key in keys(draft.lesson) for each in paths[key] if each in side)
            if path not in found and (match := next(matches, None)):
                found[path] = side.pop(match)
    return found
