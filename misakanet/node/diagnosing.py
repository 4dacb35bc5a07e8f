"""`status` and `doctor`: how this clone is doing."""

from misakanet.errors import MisakaError
from misakanet.node.results import Finding, Status
from misakanet.node.workspace import Workspace


class Diagnosing(Workspace):
    def status(self, *, with_edits: bool = True) -> Status:
        """Uses no network. Without `with_edits`, it spares git's look at every file."""
        from misakanet.node.clone.health import status

        return self._read(lambda catalog: status(catalog, self.name, with_edits))

    def doctor(self) -> list[Finding]:
        """Check git, the remote, the files, their history and the cache. It changes no file."""
        from misakanet.node.clone.health import check_clone, check_name
        from misakanet.node.views.file_checks import check_files
        from misakanet.node.views.secret_checks import check_secrets

        self._warm(thorough=True)
        findings = [Finding("warning", "config", warning) for warning in self.warnings]
        findings += check_clone(self.root, self.config.number("sync.timeout_seconds"))
        if not self.config.flag("node.shared_name"):
            findings += check_name(self.root, self.name)
        findings += self._read(check_files)
        findings += check_secrets(self.root)
        findings += _check_memory()
        if self._cache.in_memory:
            message = (
                f"{self.cache_dir} cannot be written, so each search is slow. Set MISAKA_HOME."
            )
            return [*findings, Finding("warning", "cache", message)]
        return [*findings, Finding("ok", "cache", f"up to date in {self.cache_dir}")]


def _check_memory() -> list[Finding]:
    from misakanet.storage.memory.database import damaged_copy
    from misakanet.storage.memory.fixes import FixTable, stored_fixes

    try:
        stored_fixes(FixTable.all)
    except MisakaError as error:
        return [Finding("warning", "fixes", str(error))]
    if not damaged_copy().exists():
        return []
    message = (
        f"The record of fixes was damaged, and is kept as {damaged_copy()}. "
        "`misaka learn` finds them again in the transcripts. Then delete that file."
    )
    return [Finding("warning", "fixes", message)]
