"""Import existing notes as lessons."""

from collections.abc import Iterable

from misakanet.node.location import PathLike
from misakanet.node.results import Imported
from misakanet.node.workspace import Workspace


class Importing(Workspace):
    def import_paths(
        self, paths: Iterable[PathLike], *, reference: bool = False, push: bool = True
    ) -> Imported:
        """Copy Markdown files and folders in, as they are, in one commit. Safe to repeat."""
        from misakanet.node.plans.change import Change
        from misakanet.node.plans.importing import Import, sources

        found = sources(paths, reference)

        def copy() -> tuple[Change, Import]:
            job = Import(Change(self.root), self._publisher().repo, self._cache.progress)
            job.take(found)
            return job.change, job

        change, job = self._publish(copy, push)
        self._warm()
        return Imported(job.written, job.unchanged, job.skipped, change.delivery, change.redacted)
