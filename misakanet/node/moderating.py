"""One bad node: hide what it wrote on this machine, or take that back for everyone."""

import re
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from misakanet.errors import Forbidden, InvalidInput
from misakanet.model.text import one_line
from misakanet.node import location
from misakanet.node.registry import changing_registry, read_registry
from misakanet.node.results import Delivery
from misakanet.node.store_set import StoreSet

if TYPE_CHECKING:
    from misakanet.node.plans.change import Change
    from misakanet.node.plans.undoing import Undoing
    from misakanet.storage.catalog import Catalog

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class Undone(NamedTuple):
    changes: "tuple[Undoing, ...]"
    delivery: Delivery | None
    """None if nothing was written."""

    def to_json(self) -> dict[str, Any]:
        listed = {"changes": [each._asdict() for each in self.changes], "done": bool(self.delivery)}
        return listed | (self.delivery.to_json() if self.delivery else {})


class Moderating(StoreSet):
    def muted(self) -> list[str]:
        return read_registry().muted

    def mute(self, node: str) -> None:
        """Hide a node's lessons, edits, votes and other events, in every store on this machine."""
        if (name := location.checked_name(node)) == self.name:
            raise InvalidInput("That is this node, which would no longer see what it writes.")
        self._set_muted({*self.muted(), name})

    def unmute(self, node: str) -> None:
        self._set_muted(set(self.muted()) - {location.checked_name(node)})

    def undo(self, by: str, since: str, *, write: bool = False, push: bool = True) -> Undone:
        """Take back a node's changes for the whole swarm, in a new commit. History is kept.

        `since` is a date, a time in ISO form, a span such as `2h` or `3d`, or a commit. Without
        `write`, it only says what it would do.
        """
        from misakanet.node.plans.undoing import plan_undo

        if self._is_agent:
            raise Forbidden("Only a person can undo another node's work. Ask for `misaka undo`.")
        name, (moment, spared) = location.checked_name(by), self._starting_at(since.strip())

        def plan(catalog: "Catalog") -> "tuple[Change, tuple[Undoing, ...]]":
            def paths_of(lesson_id: str) -> list[str]:
                return [each.path for each in catalog.named([lesson_id]) if each.id == lesson_id]

            return plan_undo(catalog.root, name, moment, spared, self.name, self.clock(), paths_of)

        planned, changes = self._read(plan)
        if not (write and (planned.files or planned.removed)):
            return Undone(changes, None)
        change, changes = self._write(plan, push)
        self._warm()
        return Undone(changes, change.delivery)

    def _set_muted(self, names: set[str]) -> None:
        with changing_registry() as registry:
            registry.muted = sorted(names)
        self._warm()
        list(self._ask_others(lambda store: store._warm(), []))

    def _starting_at(self, since: str) -> tuple[float, frozenset[str]]:
        """The time from which changes count, and the commits whose changes do not."""
        from misakanet.storage.git.repo import Repo, is_clone

        words = {"yesterday": "1d"}.get(since.lower(), since.lower())
        try:
            if span := re.fullmatch(
                r"(\d{1,6}) ?([mhdw])(?:in|inute|our|ay|eek)?s?(?: ago)?", words
            ):
                return (
                    self.clock() - timedelta(**{_UNITS[span[2]]: int(span[1])})
                ).timestamp(), frozenset()
            if not re.fullmatch(r"[0-9a-f]{7,64}", words):
                moment = datetime.fromisoformat(since.removesuffix(" UTC"))
                return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), frozenset()
            if is_clone(self.root) and (commit := Repo(self.root).resolve(f"{words}^{{commit}}")):
                return 0, frozenset(Repo(self.root).run("rev-list", commit, "--").split())
        except (ValueError, OverflowError):
            pass
        raise InvalidInput(
            f"{one_line(since, 40)!r} is no time or commit. Write it as 2030-12-31, "
            "2030-12-31T09:00, 2h or 3d, or give the id of the last good commit."
        )
