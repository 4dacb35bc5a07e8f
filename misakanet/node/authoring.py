"""Add, edit, retire and restore lessons."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from misakanet.errors import InvalidInput
from misakanet.failures.recorded_errors import KEY as ERRORS_KEY
from misakanet.files import read_text
from misakanet.model import frontmatter, limits
from misakanet.model.lesson import (
    fork_id,
    label,
    split_tags,
    title_of,
)
from misakanet.node.input_checks import (
    checked_body,
    checked_error,
    checked_fields,
    checked_header,
    checked_note,
    project_fields,
)
from misakanet.node.location import PathLike
from misakanet.node.registry import PRIVATE
from misakanet.node.results import Delivery, NotShared, Saved
from misakanet.node.store_set import StoreSet
from misakanet.storage.catalog import Catalog

if TYPE_CHECKING:
    from misakanet.node.plans.change import Change, Outcome, Plan


class Authoring(StoreSet):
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
        not_secrets: Iterable[str] | str = (),
        error: str | None = None,
        command: str | None = None,
        private: bool = False,
        project: bool = False,
        expires: str | None = None,
        require_shared: bool = False,
    ) -> Saved:
        """Save a lesson and share it. `header` holds further keys to keep.

        Under the title of a live lesson, text that it already holds changes nothing (and from
        another node confirms it), new text from its own node is appended, and new text from
        another node becomes a rival in a case.

        Secrets are redacted, but for the values in `not_secrets` and those on a line that says
        `not-a-secret`. `error` is the output of the failed `command`, whose message is recorded.

        A `private` one goes to the private store. A `project` one is pointed to only in the code
        repo that holds the current folder. After the date `expires`, it is not pointed to.

        With `require_shared`, `NotShared` is raised unless the remote has it, if only on a branch
        for review. The lesson stays saved here either way.
        """
        from misakanet.node.plans.adding import Addition
        from misakanet.redaction.fields import redact_fields

        if require_shared and (dry_run or not push):
            raise InvalidInput(
                f"--require-shared cannot be met with {'--dry-run' if dry_run else '--no-push'}, "
                "which sends nothing. Leave one of them out."
            )
        body = checked_body(body)
        given = checked_fields(title, domain, tags, status, applies, expires)
        given |= project_fields(self.folder, f"{title}\n{body}") if project else {}
        fields = checked_header(header or {}) | {k: v for k, v in given.items() if v}
        recorded, in_error = checked_error(error, command)
        if supersedes and disputes:
            raise InvalidInput("A lesson either supersedes another or disputes it. Choose one.")
        store = self.in_store(PRIVATE) if private else self
        supersedes, disputes = (self._named_in(store, name) for name in (supersedes, disputes))
        keep = self._false_alarms(not_secrets, [fields, body], fields)
        fields, in_fields = redact_fields(fields, keep=keep)
        body, in_body = redact_fields(body, "body", keep)

        def plan(catalog: Catalog) -> "tuple[Change, Outcome]":
            addition = Addition(
                fields,
                body,
                reference,
                self.name,
                self.system,
                self.clock(),
                in_fields + in_body + in_error,
                supersedes,
                disputes,
                keep,
                recorded,
            )
            return addition.plan(catalog, store._cache.index(catalog))

        if dry_run:
            return store._rehearse(plan)
        saved = store._save(plan, push)
        if require_shared and saved.delivery.state != "shared" and not saved.delivery.in_review:
            raise NotShared(saved)
        return saved

    def add_file(self, path: PathLike, title: str | None = None, **options: Any) -> Saved:
        """Add a Markdown file. Its header gives what `title` and the options of `add` do not."""
        text = read_text(path, limits.LESSON_BYTES)
        header, body, *_ = frontmatter.split(text)
        if not title and not title_of(header, body):
            title = Path(path).stem
        return self.add_document(text, title, **options)

    def add_document(self, text: str, title: str | None = None, **options: Any) -> Saved:
        """As `add_file`, from the file's text."""
        header, body, warning, past_limit = frontmatter.split(text)
        if past_limit:
            raise InvalidInput(f"The lesson was refused, as {warning}. Simplify the header.")
        title = title or label(header.get("title"), limits.HEADER_BYTES) or title_of(header, body)
        if not title:
            raise InvalidInput("The lesson has no title. Give one with --title.")
        found: dict[str, Any] = {
            "domain": label(header.pop("domain", None)),
            "tags": split_tags(header.pop("tags", None)),
        }
        given = {key: value for key, value in options.items() if value is not None}
        saved = self.add(title, body, header=header, **found | given)
        # The writer will look for the line in their file, where the header comes first.
        above = text.rstrip().count("\n") - frontmatter.trim(body).count("\n")
        return saved.with_redactions(
            each.moved("file", above) if each.where == "body" else each for each in saved.redactions
        )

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
        not_secrets: Iterable[str] | str = (),
        error: str | None = None,
        command: str | None = None,
        expires: str | None = None,
        dry_run: bool = False,
    ) -> Saved:
        """Replace a lesson's text or fields. It keeps its id, path and author.

        With `expected_rev`, it raises StaleLesson if the lesson has changed since it was read. A
        `rev` guards the title and the text, and an `edition` the other fields too.
        `not_secrets`, `error` and `command` are as in `add`. An empty `error` drops those that
        the lesson records, and an empty `expires` its date.
        """
        from misakanet.node.plans.editing import plan_edit

        body = None if body is None else checked_body(body)
        fields = checked_fields(title, domain, tags, status, applies, expires)
        store, name = self._holding(name)
        keep = self._false_alarms(not_secrets, [fields, body])
        recorded, in_error = checked_error(error, command)
        if error is not None and not recorded:
            fields[ERRORS_KEY] = []

        def plan(catalog: Catalog) -> "tuple[Change, Outcome]":
            change, outcome = plan_edit(
                catalog, name, fields, body, expected_rev, self.name, self.clock(), keep, recorded
            )
            change.report(in_error)
            return change, outcome

        return store._rehearse(plan) if dry_run else store._save(plan, push)

    def retire(
        self,
        name: str,
        reason: str = "",
        *,
        by: str | None = None,
        push: bool = True,
        expected_rev: str | None = None,
    ) -> Saved:
        """Take a lesson out of search, keeping its file. `by` names the one to read instead.

        `expected_rev` is as in `edit`.
        """
        from misakanet.node.plans.editing import plan_retirement

        reason = checked_note(reason)
        store, name, by = self._holding_both(name, by) if by else (*self._holding(name), None)
        return store._save(
            lambda catalog: plan_retirement(
                catalog, name, reason, by, self.name, self.clock(), expected_rev
            ),
            push,
        )

    def restore(self, name: str, *, push: bool = True, expected_rev: str | None = None) -> Saved:
        """Undo a retirement. `expected_rev` is as in `edit`."""
        from misakanet.node.plans.editing import plan_restoration

        store, name = self._holding(name)
        return store._save(
            lambda catalog: plan_restoration(catalog, name, self.clock(), expected_rev), push
        )

    def _named_in(self, store: "Authoring", name: str | None) -> str | None:
        """A lesson that a new one replaces or disputes must be in the same store."""
        if not name:
            return None
        holder, name = self._holding(name)
        if holder.store != store.store and not self._is_alone:
            raise InvalidInput(
                f"That lesson is in the store {holder.store}, and the new one would be in "
                f"{store.store}. Add yours without naming it, and flag that one."
            )
        return name

    def _rehearse(self, plan: "Plan[Outcome]") -> Saved:
        """What `_save` would write."""
        change, (lesson, outcome, similar, same_error) = self._read(plan)
        state = "queued" if self._publisher().has_remote else "local"
        delivery = Delivery(state, "this was a dry run, so nothing was saved")
        delivery.store = self.store
        saved = Saved(lesson, outcome, delivery, change.redacted, similar, dry_run=True)
        saved.same_error = same_error
        return saved.with_redactions(change.redactions)

    def _save(self, plan: "Plan[Outcome]", push: bool) -> Saved:
        """Write a lesson, and describe it after the merge, which may have moved or united it."""
        change, (lesson, outcome, similar, same_error) = self._write(plan, push)

        def describe(catalog: Catalog) -> Saved:
            self._cache.index(catalog)
            candidates = catalog.named([fork_id(lesson.id, lesson.rev), lesson.id])
            candidates.sort(key=lambda each: (each.rev != lesson.rev, each.path != lesson.path))
            now = (catalog.read(candidates[0].path) if candidates else None) or lesson
            standing = catalog.standing(now)
            return Saved(now, outcome, change.delivery, change.redacted, similar, standing)

        saved = self._read(describe)
        saved.same_error = same_error
        return saved.with_redactions(change.redactions)
