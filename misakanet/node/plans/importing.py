"""Give each imported note its place: a new lesson, an update of one, or nothing new."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from misakanet.errors import Forbidden, InvalidInput
from misakanet.files import is_confined
from misakanet.model.lesson import Lesson, LessonInfo, fork_id, parse_lesson
from misakanet.model.slug import with_suffix
from misakanet.node.plans.change import Change
from misakanet.node.plans.import_drafts import Draft, Drafter, NoLesson
from misakanet.node.plans.import_updates import (
    is_revision_of,
    reads_alike,
    shares_most_words,
    updated_text,
)
from misakanet.storage import lesson_files
from misakanet.storage.catalog.refresh import Progress
from misakanet.storage.git import pending
from misakanet.storage.git.repo import Repo
from misakanet.storage.notes.images import Images
from misakanet.storage.notes.import_log import COMMIT_PREFIX, Entry, ImportLog
from misakanet.storage.notes.left_out import CAUSES, LeftOut, left_out
from misakanet.storage.notes.source import Source
from misakanet.sync.lesson_merge import as_fork

_BATCH_CHARS = 8_000_000


class Import:
    """One run. Files go to disk in batches, so memory does not grow with their text."""

    def __init__(
        self,
        repo: Repo,
        node: str,
        dry_run: bool,
        path_of: Callable[[str], str | None],
        check: Callable[[str, str], None],
    ) -> None:
        """`path_of` finds a lesson by id. `check` may forbid giving a path a new text."""
        self.change = Change(repo.root)
        self.added: list[str] = []
        self.updated: list[str] = []
        self.unchanged = 0
        self.images: list[str] = []
        self.left_out: list[LeftOut] = []
        self.contested: list[str] = []
        """Lessons that were edited here and in their note. The note's text went beside them."""
        self.orphaned: list[str] = []
        """Lessons whose text their note no longer has."""
        self.planned: list[LessonInfo] = []
        """In a dry run, what would be written."""
        self._repo, self._node, self._dry_run = repo, node, dry_run
        self._path_of, self._check = path_of, check
        self._log = ImportLog(repo, node, read_only=dry_run)
        self._images = Images(repo.root)
        self._batch: dict[str, str | bytes] = {}
        self._batch_size = 0
        self._taken: dict[str, str] = {}
        """The rev of each file that this run wrote, by path in lower case."""
        self._claimed: set[str] = set()

    def take(self, sources: Sequence[Source], split: bool, by_agent: bool, tell: Progress) -> None:
        # A note that two of the given paths hold is taken once.
        drafters = {source: Drafter(source, self._images, by_agent) for source in sources}
        notes = {file: drafters[source] for source in sources for file in source.notes}
        try:
            for done, (file, drafter) in enumerate(notes.items()):
                tell("Importing", done, len(notes))
                try:
                    self._take_note(file, drafter, split)
                except NoLesson as cause:
                    self.left_out.append(left_out(file, str(cause)))
                except (InvalidInput, Forbidden) as error:
                    self.left_out.append(left_out(file, "refused", str(error)))
                self._take_images()
                if self._batch_size > _BATCH_CHARS:
                    self._flush()
            self._flush()
        finally:
            self._log.close()
        tell("Importing", len(notes), len(notes))
        self._count_the_rest(sources, {*notes, *self._images.seen})
        if not (self.added or self.updated or self.unchanged):
            first = self.left_out[0]
            advice = " To take it anyway, pass --include-ignored." * (first.cause == "ignored")
            raise InvalidInput(f"Nothing was imported. {first.reason}{advice}")
        self.change.message = f"{COMMIT_PREFIX}{len(self.added) + len(self.updated)} lessons"

    def _count_the_rest(self, sources: Sequence[Source], read: set[Path]) -> None:
        found = [*self.left_out, *self._images.refused]
        known = {left_out(file, "other").path for file in read}
        for source in sources:
            rest = (*source.left_out, *(left_out(file, "other") for file in source.images))
            found += (each for each in rest if each.path not in known)
        self.left_out = sorted(dict.fromkeys(found), key=lambda each: [*CAUSES].index(each.cause))

    def _take_note(self, file: Path, drafter: Drafter, split: bool) -> None:
        unmatched = self._log.entries(file)
        # A note that was split stays split, or a run without the option would repeat its text.
        drafts, redactions = drafter.drafts(file, split or len(unmatched) > 1)
        for draft in drafts:
            if not is_confined(self._repo.root, path := draft.lesson.path):
                raise InvalidInput(f"A link or a file is in the way of {path}. Remove it.")
        wanted = {draft.lesson.path for draft in drafts}
        written_before = len(self.added) + len(self.updated)
        entries = []
        for draft in drafts:
            earlier = next((each for each in unmatched if _continues(draft, each, wanted)), None)
            if earlier:
                unmatched.remove(earlier)
            lesson = (earlier and self._follow(draft, earlier)) or self._place(draft)
            self.change.vouched.append(lesson.path)
            self._claimed.add(lesson.path)
            entries.append(Entry(draft.lesson.path, lesson.path, lesson.id, draft.text))
        self._log.put(file, entries)
        left = filter(None, map(self._lesson_of, unmatched))
        self.orphaned += (e.path for e in left if not e.retired and e.path not in self._claimed)
        if len(self.added) + len(self.updated) > written_before:
            self.change.report(redactions)

    def _lesson_of(self, entry: Entry) -> Lesson | None:
        """The lesson that an earlier import made, wherever it has been moved."""
        lesson = self._read(entry.path)
        if lesson and entry.id in (lesson.id, *lesson.aliases):
            return lesson
        path = self._path_of(entry.id)
        return self._read(path) if path else None

    def _follow(self, draft: Draft, entry: Entry) -> Lesson | None:
        present = None
        if draft.text != entry.text:
            # A merge may have moved the note's last text aside, leaving the lesson to another's.
            rev = parse_lesson(entry.path, entry.text).rev
            present = self._lesson_of(entry._replace(id=fork_id(entry.id, rev)))
        present = present or self._lesson_of(entry)
        if not present:
            return None
        # Two notes with one text share a lesson, until one of them changes.
        if draft.text != entry.text and (
            present.path in self._claimed or self._log.has_several_notes(present.path)
        ):
            return None
        return self._update(draft, entry.text, present)

    def _place(self, draft: Draft) -> Lesson:
        """For a note that this clone has no record of. Another text at its path stays."""
        path, rev = draft.lesson.path, draft.lesson.rev
        if not self._in_use(path):
            return self._add(*draft)
        beside = with_suffix(path, rev[:8])
        for candidate in (path, beside):
            if self._taken.get(candidate.lower()) == rev and candidate in self._claimed:
                self.unchanged += 1
                return parse_lesson(candidate, draft.text)
            present = self._read(candidate)
            if present and (
                reads_alike(present, draft.lesson) or self._log.was_ever_at(candidate, draft.text)
            ):
                self.unchanged += 1
                return present
        present = None if path in self._claimed else self._read(path)
        if present and (before := self._log.abandoned_text(path)):
            base = parse_lesson(path, before)
            if base.title == draft.lesson.title and shares_most_words(base, draft.lesson):
                return self._update(draft, before, present)
        return self._add_beside(beside, draft.text, draft.lesson)

    def _update(self, draft: Draft, before: str, present: Lesson) -> Lesson:
        if draft.text != before:
            present_text = lesson_files.read_file(self._repo.root, present.path)
            text = updated_text(before, draft.text, present, present_text)
            if text is None:
                self.contested.append(present.path)
                new_id = fork_id(present.id, draft.lesson.rev)
                text = as_fork(draft.lesson, present, new_id, self._node)
                return self._add_beside(with_suffix(present.path, new_id[:8]), text, draft.lesson)
            lesson = parse_lesson(present.path, text)
            if (lesson.full_header(), lesson.body) != (present.full_header(), present.body):
                self._check(present.path, text)
                self.updated.append(present.path)
                return self._write(lesson, text)
        self.unchanged += 1
        return present

    def _add_beside(self, path: str, text: str, wanted: Lesson) -> Lesson:
        while self._in_use(path):
            path = with_suffix(path, fork_id(path, wanted.rev)[:6])
        # Its new file name must not become its title.
        if parse_lesson(path, text).title != wanted.title:
            text = lesson_files.render(wanted.header | {"title": wanted.title}, wanted.body)
        return self._add(parse_lesson(path, text), text)

    def _add(self, lesson: Lesson, text: str) -> Lesson:
        self.added.append(lesson.path)
        return self._write(lesson, text)

    def _write(self, lesson: Lesson, text: str) -> Lesson:
        self._batch[lesson.path] = text
        self._batch_size += len(text)
        self._taken[lesson.path.lower()] = lesson.rev
        if self._dry_run:
            self.planned.append(replace(lesson, body="", header={}))
        return lesson

    def _take_images(self) -> None:
        for path, data in self._images.unsaved.items():
            self._batch[path] = data
            self._batch_size += len(data)
            self.images.append(path)
            self.change.vouched.append(path)
        self._images.unsaved.clear()

    def _flush(self) -> None:
        if not self._dry_run:
            pending.save(self._repo, self._batch)
        self._log.save()
        self._batch, self._batch_size = {}, 0

    def _read(self, path: str) -> Lesson | None:
        is_safe = is_confined(self._repo.root, path)
        return lesson_files.read_lesson(self._repo.root, path) if is_safe else None

    def _in_use(self, path: str) -> bool:
        """Also by a name that differs only in case, which macOS and Windows cannot tell apart."""
        return path.lower() in self._taken or os.path.lexists(self._repo.root / path)


def _continues(draft: Draft, entry: Entry, wanted: set[str]) -> bool:
    """Whether this is that text after an edit. With a new title and new words it is another."""
    if entry.wanted != draft.lesson.path and entry.wanted in wanted:
        return False
    if entry.wanted.partition("/")[0] != draft.lesson.path.partition("/")[0]:
        return False
    if entry.text == draft.text:
        return True
    before = parse_lesson(entry.wanted, entry.text)
    if entry.wanted == draft.lesson.path:
        return is_revision_of(draft.lesson, before)
    return before.title_key == draft.lesson.title_key or shares_most_words(before, draft.lesson)
