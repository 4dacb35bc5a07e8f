"""Lessons that move between stores: a private one to the team, and a declined one back."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from misakanet.errors import InvalidInput, MisakaError, NotFound
from misakanet.files import remove
from misakanet.model import layout
from misakanet.model.ids import short_id
from misakanet.model.lesson import Lesson
from misakanet.model.text import one_line
from misakanet.node.authoring import Authoring
from misakanet.node.registry import PRIVATE
from misakanet.node.results import Saved
from misakanet.storage.catalog import Catalog
from misakanet.storage.lesson_files import read_lesson

if TYPE_CHECKING:
    from misakanet.node.clone.publisher import Publisher
    from misakanet.node.plans.change import Change, Outcome


class Moving(Authoring):
    def publish(self, name: str, *, push: bool = True) -> Saved:
        """Move a private lesson to the team's store. It keeps its id, but not its history."""
        from misakanet.storage.catalog.lookup import read_live

        if self.store == PRIVATE:
            raise InvalidInput("This is the private store. Run it elsewhere, and without --repo.")
        private, name = self.in_store(PRIVATE), name.removeprefix(f"{PRIVATE}:")
        try:
            lesson = private._read(lambda catalog: read_live(catalog, name))
        except NotFound:
            message = f"No private lesson is called {one_line(name, 80)!r}."
            raise NotFound(f"{message} See `misaka list --store private`.") from None
        # In this order, a kill in between leaves it in both stores, and never in neither.
        saved = self._take_in(lesson, push)
        reason = f"Moved to the team's store as {saved.lesson.id}."
        private.retire(lesson.path, reason, push=push)
        return saved

    def _take_in(self, lesson: Lesson, push: bool, keeps_id: bool = True) -> Saved:
        from misakanet.node.plans.adding import Addition

        header = {
            k: v for k, v in lesson.full_header().items() if k not in ("supersedes", "source")
        }
        keep = self._false_alarms((), [header, lesson.body], header)
        written = (header, lesson.body, lesson.kind == "reference", self.name, self.system)

        def plan(catalog: Catalog) -> "tuple[Change, Outcome]":
            kept_id = lesson.id if keeps_id and not catalog.named([lesson.id]) else ""
            addition = Addition(*written, self.clock(), [], None, None, keep, None, kept_id)
            return addition.plan(catalog, self._cache.index(catalog))

        return self._save(plan, push)

    def _after_exchange(self, publisher: "Publisher") -> list[str]:
        """Find a place for whatever a review has turned down."""
        from misakanet.sync import declined

        notes = []
        for batch in declined.batches(publisher.repo) if self.store != PRIVATE else ():
            paths = (each.relative_to(batch).as_posix() for each in sorted(batch.rglob("*.md")))
            for path in filter(layout.is_lesson, paths):
                with suppress(MisakaError):  # Then it is kept with the other files.
                    notes += self._keep_privately(read_lesson(batch, path))
                    remove(batch / path)
            notes += _set_aside(batch)
        if notes:
            declined.note(publisher.repo, notes)
        return notes

    def _keep_privately(self, lesson: Lesson | None) -> list[str]:
        if not lesson:
            return []
        teams = self._read(lambda catalog: catalog.named([lesson.id]))
        if any(each.rev == lesson.rev for each in teams):
            return []
        private = self.in_store(PRIVATE)
        if not teams:
            name = short_id(private._take_in(lesson, push=False).lesson.id)
            return [
                f"The review ended without “{lesson.title}”. It is now in your private store, and "
                f"`misaka publish {name}` offers it again."
            ]
        # It is retired, so that a search does not find it beside the team's text.
        retired = replace(lesson, header=lesson.header | {"status": "deprecated"})
        name = short_id(private._take_in(retired, push=False, keeps_id=False).lesson.id)
        return [
            f"The review ended without your text for “{lesson.title}”. `misaka show {name}` has it."
        ]


def _set_aside(batch: Path) -> list[str]:
    others = sum(each.is_file() for each in batch.rglob("*"))
    if not others:
        remove(batch)
        return []
    kept = batch.with_name(f"kept-{batch.name}")
    remove(kept)
    with suppress(FileNotFoundError):  # Another process was first.
        batch.rename(kept)
    return [f"The review ended without votes, skills or other files: {others}. They are in {kept}."]
