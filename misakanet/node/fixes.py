"""This machine's fixes: list them, learn them from transcripts, and make lessons of them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from misakanet.config.system import current_identity
from misakanet.errors import Ambiguous, Forbidden, InvalidInput, MisakaError, NotFound
from misakanet.model.ids import short_id
from misakanet.model.text import fold_case, one_line
from misakanet.node import location
from misakanet.node.gaps import Gaps
from misakanet.node.location import PathLike
from misakanet.node.moving import Moving
from misakanet.node.results import Saved

if TYPE_CHECKING:
    from misakanet.fixes.fix import Fix
    from misakanet.node.learning import Learnt


class Fixes(Moving, Gaps):
    """Fixes belong to the user of this machine, and not to a repo. A server must not offer them."""

    def fixes(self, include_all: bool = False) -> "list[Fix]":
        """Those that were met in two sessions or more, the most frequent first."""
        from misakanet.storage.memory.fixes import stored_fixes

        found = stored_fixes(lambda table: table.all())
        return [fix for fix in found if fix.best and (include_all or fix.seen > 1)]

    def fix(self, name: str) -> "Fix":
        """`name` is an id, or a unique prefix of one."""
        from misakanet.storage.memory.fixes import stored_fixes

        prefix = one_line(name, 40).lower()
        found = stored_fixes(lambda table: table.named(prefix)) if prefix else []
        if not found:
            raise NotFound(f"There is no fix {prefix!r}. List them with `misaka fixes --all`.")
        if found[1:]:
            names = ", ".join(fix.id for fix in found[:5])
            raise Ambiguous(f"{prefix!r} fits several fixes. Use one of: {names}")
        return found[0]

    def forget_fix(self, name: str) -> "Fix":
        """Delete a fix and its record. A lesson that was made from it stays."""
        from misakanet.storage.memory.database import transaction
        from misakanet.storage.memory.fixes import FixTable

        fix = self.fix(name)
        with transaction() as database:
            FixTable(database).forget(fix)
        return fix

    def learn(self, paths: Iterable[PathLike], processes: int = 1) -> "Learnt":
        """Find the fixes in these transcripts, or folders of them. Nothing is published.

        With several `processes`, the program's main module must be safe to import again.
        """
        from misakanet.node.learning import learn

        if not self.config.flag("fixes.record"):
            raise Forbidden(
                f"`fixes.record` is false in {self.config.path or 'the config'}, so nothing may "
                "be learnt. Set it to true first."
            )
        found = [location.absolute(path) for path in paths]
        return learn(found, self.root, self._cache.progress, processes)

    def add_fix(
        self, name: str, title: str | None = None, cause: str = "", **options: Any
    ) -> Saved:
        """Share a fix as a lesson, without home paths, user names or e-mail addresses.

        `cause` may also be a whole text with sections. The options are those of `add`.
        """
        from misakanet.fixes.lesson_text import lesson_text
        from misakanet.node.input_checks import checked_body
        from misakanet.storage.memory.database import transaction
        from misakanet.storage.memory.fixes import FixTable

        fix = self.fix(name)
        if not fix.best:
            raise NotFound(f"Fix {fix.short_id} has stopped working. Write the lesson without it.")
        cause = cause.strip() and checked_body(cause)
        text = lesson_text(fix, (title or "").strip(), cause, current_identity())
        made = (
            None
            if options.get("private")
            else self._read(lambda catalog: next(iter(catalog.named([fix.lesson])), None))
        )
        if made and not made.retired and made.title_key != fold_case(text.title):
            name = short_id(made.id)
            raise InvalidInput(
                f"Fix {fix.short_id} is already shared as {name}. To improve that lesson, use "
                f"`misaka edit {name}`."
            )
        error: dict[str, Any] = {"error": text.error, "command": text.command}
        given = {key: value for key, value in options.items() if value is not None}
        saved = self.add(text.title, text.body, **error | given)
        if not saved.dry_run:
            # The lesson is saved by now, so a read-only state folder must not look like a failure.
            with suppress(MisakaError, OSError), transaction() as database:
                table = FixTable(database)
                for current in table.named(fix.id):
                    table.save(replace(current, lesson=saved.lesson.id))
        return saved

    def should_offer(self, fix: "Fix", is_dispute: bool = False) -> bool:
        """Whether the settings let an agent be asked to share a fix, and the team lacks it."""
        if not self.config.flag("fixes.record") or self.config.text("fixes.share") == "never":
            return False
        if is_dispute:
            return True
        goes_by_itself = fix.is_proven and fix.id in {each.id for each in self._to_share_unasked()}
        return not (goes_by_itself or self._has_lesson(fix.message, fix.command))

    def note_read(self, lesson_id: str) -> None:
        """Record that an agent on this machine read a lesson, if it had just been pointed there."""
        from misakanet.storage.memory import pointers
        from misakanet.storage.memory.database import memory_file, transaction

        if self.config.flag("fixes.record") and memory_file().exists():
            with suppress(MisakaError, OSError), transaction() as database:
                pointers.note_read(database, lesson_id)

    def _to_share_unasked(self) -> "list[Fix]":
        """Under `fixes.share: auto`, the proven fixes that were found in the named projects."""
        if not self.config.flag("fixes.record") or self.config.text("fixes.share") != "auto":
            return []
        from misakanet.storage.git.projects import project_named
        from misakanet.storage.memory.fixes import stored_fixes

        named = {project_named(str(each)) for each in self.config.items("fixes.projects")} - {""}
        return [
            fix
            for fix in stored_fixes(lambda table: table.met_with(str(self.root)))
            if fix.best and fix.may_go_unasked
            # The text is from where it was first met and first fixed, which may be a client's.
            if named.issuperset((fix.first_project, fix.best.projects[0]))
        ]
