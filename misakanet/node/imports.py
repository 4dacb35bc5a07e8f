"""Import existing notes as lessons."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from misakanet.errors import InvalidInput
from misakanet.node.import_result import Imported
from misakanet.node.location import PathLike, absolute
from misakanet.node.results import Delivery
from misakanet.node.workspace import Workspace

if TYPE_CHECKING:
    from misakanet.model.case import Case
    from misakanet.node.plans.change import Change


class Importing(Workspace):
    def import_paths(
        self,
        paths: Iterable[PathLike],
        *,
        reference: bool = False,
        push: bool = True,
        split: bool = False,
        include_ignored: bool = False,
        dry_run: bool = False,
    ) -> Imported:
        """Take in Markdown files and folders, with their images, in one commit.

        A second run updates the lessons whose notes have changed. `split` makes a lesson of each
        section. What git ignores is left out, unless `include_ignored` is set.
        """
        from misakanet.node.plans.importing import Import
        from misakanet.node.views.import_effects import effects, foreseen_effects
        from misakanet.storage.notes.source import Source

        sources = [Source(absolute(path), self.root, reference, include_ignored) for path in paths]
        if not sources:
            raise InvalidInput("Nothing was imported. Name a Markdown file or a folder.")
        publisher = self._publisher()

        def run() -> "tuple[Change, tuple[Import, list[Case]]]":
            cases = self._read(lambda catalog: catalog.cases())
            job = Import(publisher.repo, self.name, dry_run, self._path_of, self._check_update)
            job.take(sources, split, not self._may_keep, self._cache.progress)
            return job.change, (job, cases)

        if dry_run:
            change, (job, _) = run()
            state = "queued" if publisher.has_remote else "local"
            change.delivery = Delivery(state, "this was a dry run, so nothing was saved")
            found = self._read(lambda catalog: foreseen_effects(catalog, job.planned))
        else:
            change, (job, before) = self._publish(run, push)
            self._warm()
            found = self._read(lambda catalog: effects(catalog, job.added + job.updated, before))
        skipped = [(each.path, each.reason) for each in job.left_out]
        result = Imported(job.added, job.unchanged, skipped, change.delivery, change.redacted)
        result.updated, result.images = tuple(job.updated), tuple(job.images)
        result.contested, result.orphaned = tuple(job.contested), tuple(job.orphaned)
        result.left_out, result.dry_run = tuple(job.left_out), dry_run
        result.cases, result.not_live = found
        return result.with_redactions(change.redactions)

    def _path_of(self, lesson_id: str) -> str | None:
        found = self._read(lambda catalog: catalog.named([lesson_id]))
        return next((each.path for each in found if each.kind != "skill"), None)

    def _check_update(self, path: str, text: str) -> None:
        from misakanet.node.plans.agent_rule import check_agent_change
        from misakanet.node.plans.change import Change

        if self._is_agent:
            change = Change(self.root)
            change.files[path] = text
            self._read(lambda catalog: check_agent_change(catalog, change, self.name))
