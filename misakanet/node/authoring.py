"""Add, edit, retire, restore and import lessons."""

from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from misakanet.errors import InvalidInput
from misakanet.files import read_text
from misakanet.model import frontmatter, limits
from misakanet.model.lesson import (
    Lesson,
    LessonInfo,
    fork_id,
    format_time,
    heading_of,
    label,
    split_tags,
)
from misakanet.node.input_checks import checked_body, checked_fields, checked_header
from misakanet.node.location import PathLike
from misakanet.node.results import Delivery, Imported, Saved
from misakanet.node.workspace import Workspace, checked_note
from misakanet.storage.catalog import Catalog

if TYPE_CHECKING:
    from misakanet.node.plans.change import Change


class Authoring(Workspace):
    """With `push` off a write is only committed. The next write or sync delivers it."""

    def add(
        self,
        title: str,
        body: str,
        *,
        domain: str | None = None,
        tags: Iterable[str] | str | None = None,
        status: str | None = None,
        applies: Iterable[str] | None = None,
        reference: bool = False,
        supersedes: str | None = None,
        disputes: str | None = None,
        header: Mapping[str, Any] | None = None,
        push: bool = True,
        dry_run: bool = False,
    ) -> Saved:
        """Save a lesson and share it. `header` holds further keys to keep.

        Under the title of a live lesson, text that it already holds changes nothing (and from
        another node confirms it), new text from its own node is appended, and new text from
        another node becomes a rival in a case.
        """
        from misakanet.node.plans.adding import Addition
        from misakanet.node.plans.change import Change

        body = checked_body(body)
        given = checked_fields(title, domain, tags, status, applies)
        fields = checked_header(header or {}) | {k: v for k, v in given.items() if v}
        if supersedes and disputes:
            raise InvalidInput("A lesson either supersedes another or disputes it. Choose one.")
        with nullcontext(Change(self.root)) if dry_run else self._change(push) as change:
            addition = Addition(
                change.clean(fields),
                change.clean(body),
                reference,
                self.name,
                self.system,
                self.clock(),
                self._editable(supersedes) if supersedes else None,
                self._live(disputes) if disputes else None,
            )
            lesson, outcome, similar = self._read(
                lambda catalog: addition.plan(change, catalog, self._cache.index(catalog))
            )
        if dry_run:
            state = "queued" if self._publisher().has_remote else "local"
            delivery = Delivery(state, "this was a dry run, so nothing was saved")
            return Saved(lesson, outcome, delivery, change.redacted, tuple(similar), dry_run=True)
        return self._saved(change, lesson, outcome, similar)

    def add_file(self, path: PathLike, title: str | None = None, **options: Any) -> Saved:
        """Add a Markdown file. Its header gives what `title` and the options of `add` do not."""
        return self.add_document(read_text(path, limits.LESSON_BYTES), title, **options)

    def add_document(self, text: str, title: str | None = None, **options: Any) -> Saved:
        """As `add_file`, from the file's text."""
        header, body, warning, past_limit = frontmatter.split(text)
        if past_limit:
            raise InvalidInput(f"The lesson was refused, as {warning}. Simplify the header.")
        title = title or label(header.get("title"), limits.HEADER_BYTES) or heading_of(body)
        if not title:
            raise InvalidInput("The lesson has no title. Give one with --title.")
        found: dict[str, Any] = {
            "domain": label(header.pop("domain", None)),
            "tags": split_tags(header.pop("tags", None)),
        }
        given = {key: value for key, value in options.items() if value is not None}
        return self.add(title, body, header=header, **found | given)

    def edit(
        self,
        name: str,
        body: str | None = None,
        *,
        title: str | None = None,
        domain: str | None = None,
        tags: Iterable[str] | str | None = None,
        status: str | None = None,
        applies: Iterable[str] | None = None,
        expected_rev: str | None = None,
        push: bool = True,
    ) -> Saved:
        """Replace a lesson's text or fields. It keeps its id, path and author.

        With `expected_rev`, it is refused if the lesson has changed since it was read.
        """
        from misakanet.node.plans.retiring import follow_status

        body = None if body is None else checked_body(body)
        fields = checked_fields(title, domain, tags, status, applies)
        with self._change(push) as change:
            lesson = self._editable(name)
            if expected_rev and expected_rev != lesson.rev:
                raise InvalidInput(f"{lesson.id} has changed meanwhile. Read it and edit again.")
            header = lesson.full_header() | change.clean(fields)
            header = {key: value for key, value in header.items() if key != "applies" or value}
            body = lesson.body if body is None else change.clean(body)
            outcome = (
                "edited" if (header, body) != (lesson.full_header(), lesson.body) else "unchanged"
            )
            if (header["title"], body) != (lesson.title, lesson.body):
                header.pop("edited_by", None)
                header |= {"edited_by": self.name} if self.name != lesson.source else {}
            if outcome == "edited":
                old, now = lesson, self.clock()
                new = change.put(lesson.path, header | {"updated": format_time(now)}, body)
                lesson = self._read(
                    lambda catalog: follow_status(change, catalog, old, new, self.name, now)
                )
            change.vouched, change.message = [lesson.path], f"Edit: {lesson.title}"
        return self._saved(change, lesson, outcome)

    def retire(
        self, name: str, reason: str = "", *, by: str | None = None, push: bool = True
    ) -> Saved:
        """Take a lesson out of search, keeping its file. `by` names the one to read instead."""
        from misakanet.node.plans.retiring import retire

        reason = checked_note(reason)
        with self._change(push) as change:
            lesson, successor = self._editable(name), self._live(by) if by else None
            if successor and successor.path == lesson.path:
                raise InvalidInput("A lesson cannot replace itself. Name another with --by.")
            outcome = "unchanged"
            if not lesson.retired or reason or successor:
                if successor:
                    change.name(successor)
                old, outcome = lesson, "retired"
                lesson = self._read(
                    lambda catalog: retire(
                        change, catalog, old, self.name, self.clock(), reason, successor
                    )
                )
            change.vouched, change.message = [lesson.path], f"Retire: {lesson.title}"
        return self._saved(change, lesson, outcome)

    def restore(self, name: str, *, push: bool = True) -> Saved:
        """Undo a retirement."""
        from misakanet.node.plans.retiring import restore

        with self._change(push) as change:
            lesson, outcome = self._editable(name), "unchanged"
            standing = self._read(lambda catalog: catalog.standing(lesson))
            if lesson.retired:
                lesson, outcome = restore(change, lesson, self.clock()), "restored"
            elif standing.case and not standing.live:
                raise InvalidInput(
                    f"{lesson.id} was set aside by a verdict. "
                    f"Run `misaka cases reopen {standing.case}`."
                )
            change.vouched, change.message = [lesson.path], f"Restore: {lesson.title}"
        return self._saved(change, lesson, outcome)

    def import_paths(
        self, paths: Iterable[PathLike], *, reference: bool = False, push: bool = True
    ) -> Imported:
        """Copy Markdown files and folders in, as they are, in one commit. Safe to repeat."""
        from misakanet.node.plans.importing import Import, sources

        found = sources(paths, reference)
        with self._change(push) as change:
            job = Import(change, self._publisher().repo, self._cache.progress)
            job.take(found)
        self._warm()
        return Imported(job.written, job.unchanged, job.skipped, change.delivery, change.redacted)

    def _editable(self, name: str) -> Lesson:
        lesson = self._lesson(name)
        if lesson.kind == "skill":
            raise InvalidInput(
                f"{lesson.id} is a skill. Use `misaka skill submit` or `skill remove`."
            )
        return lesson

    def _saved(
        self, change: "Change", lesson: Lesson, outcome: str, similar: Iterable[LessonInfo] = ()
    ) -> Saved:
        """Describe the lesson as it is after the merge, which may have moved or united it."""

        def describe(catalog: Catalog) -> Saved:
            self._cache.index(catalog)
            candidates = catalog.named([fork_id(lesson.id, lesson.rev), lesson.id])
            candidates.sort(key=lambda each: (each.rev != lesson.rev, each.path != lesson.path))
            now = (catalog.read(candidates[0].path) if candidates else None) or lesson
            standing = catalog.standing(now)
            return Saved(now, outcome, change.delivery, change.redacted, tuple(similar), standing)

        return self._read(describe)
