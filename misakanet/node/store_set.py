"""The stores that a node reads beside its own, and which of them holds a lesson."""

import copy
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

from misakanet.config.folders import private_store
from misakanet.errors import Ambiguous, InvalidInput, MisakaError, NotFound
from misakanet.model.text import one_line
from misakanet.node import location
from misakanet.node.registry import PRIVATE, changing_registry, read_registry
from misakanet.node.workspace import Workspace
from misakanet.storage.catalog.lookup import look_up

T = TypeVar("T")


class StoreSet(Workspace):
    def in_store(self, name: str) -> Self:
        """This node on one of its stores alone: `team`, `private`, or one that it follows."""
        if name == PRIVATE:
            return self._opened(PRIVATE, location.absolute(private_store()))
        if name == self.store:
            return self._alone()
        if entry := read_registry().followed.get(name):
            return self._followed(name, Path(entry["path"]))
        raise NotFound(f"There is no store {one_line(name, 80)!r}. See `misaka stores`.")

    @property
    def has_other_stores(self) -> bool:
        return bool(self._others())

    def holds(self, lesson_id: str) -> bool:
        """Whether the store that it writes to has this lesson."""
        return bool(self._read(lambda catalog: catalog.named([lesson_id])))

    def is_ready(self) -> bool:
        """Whether a read would be quick. Any large build of a cache is left to the background."""

        def ask(store: Self) -> bool:
            return store.building_in_background()._read(store._cache.is_ready, wait=False)

        return all([ask(self), *(answer for _, answer in self._ask_others(ask, []))])

    def own_stores(self) -> list[Self]:
        """This node on each store that it can write to."""
        return [self, *(each for each in self._others() if not each._is_followed)]

    def keep_to_one_store(self) -> None:
        """From now on, read no other store. A server must not show its user's private lessons."""
        self._is_alone = True

    def adoption_notice(self) -> str:
        """If a swarm in the current folder was ignored, how to adopt it. It is said only once."""
        folder = str(self._ignored or "")
        if not folder or folder in read_registry().told:
            return ""
        with suppress(MisakaError), changing_registry() as registry:
            if folder in registry.told:
                return ""
            registry.told = [*registry.told, folder][-200:]
        return (
            f"misaka: {one_line(folder, 200)} holds a swarm that the user never chose, so its "
            "lessons are not used. The user can make it their team's by running `misaka init .` "
            "there, or only read it with `misaka follow .`. That is for a person to decide."
        )

    def _alone(self) -> Self:
        other = copy.copy(self)
        other._is_alone = True
        return other

    def _others(self) -> list[Self]:
        """The private store, if there is one, and then those that are followed."""
        if self._is_alone:
            return []
        private = [self.in_store(PRIVATE)] if private_store().is_dir() else []
        followed = read_registry().followed.items()
        return [*private, *(self._followed(name, Path(each["path"])) for name, each in followed)]

    def _followed(self, name: str, root: Path) -> Self:
        store = self._opened(name, root)
        store._is_followed = True
        if private_store().is_dir():
            private = self.in_store(PRIVATE)
            store._own_events = lambda: private.events("vote", "error_match")
        return store

    def _opened(self, name: str, root: Path) -> Self:
        """A copy of this node, with its name and rights, on another folder. Its cache is kept."""
        if root not in self._latest.stores:
            self._latest.stores[root] = Workspace(root, self.name, self.config)
        opened, store = self._latest.stores[root], self._alone()
        for part in ("root", "state_dir", "cache_dir", "_cache", "_latest", "_refusal"):
            setattr(store, part, getattr(opened, part))
        store.store, store.fence, store._is_followed = name, None, False
        store.deliver_by = None
        store._cache.progress = self._cache.progress
        return store

    def _ask_others(
        self, ask: Callable[[Self], T], notes: list[str], fate: str = "was left out"
    ) -> Iterator[tuple[Self, T]]:
        """Each other store's answer. One that cannot give any costs a note."""
        for store in self._others():
            try:
                yield store, ask(store)
            except (MisakaError, OSError) as error:
                notes.append(f"The store {store.store} {fate}: {error}")

    def _holding(self, name: str) -> tuple[Self, str]:
        """The store that has this lesson, and its name there. `STORE:LESSON` chooses one."""
        if not (others := self._others()):
            return self, name
        stores = {each.store: each for each in (self, *others)}
        prefix, _, rest = name.partition(":")
        if rest and not rest[0].isspace() and prefix in stores:
            return stores[prefix], rest
        found: dict[str, Self] = {}
        for store in stores.values():
            # The user's own lessons keep their names, whatever a stranger calls theirs.
            if found and store._is_followed and not next(iter(found.values()))._is_followed:
                break
            try:
                lesson = store._read(lambda catalog: look_up(catalog, name))
            except Ambiguous:
                raise
            except (MisakaError, OSError):
                continue
            # What was published or declined stays in the private store, retired.
            if not (found and lesson.retired):
                found.setdefault(lesson.id, store)
        if len(found) > 1:
            names = ", ".join(f"{store.store}:{lesson}" for lesson, store in found.items())
            raise Ambiguous(f"{one_line(name, 80)!r} is in several stores. Use one of: {names}")
        return next(iter(found.values()), self), name

    def _holding_both(self, first: str, second: str) -> tuple[Self, str, str]:
        (store, first), (other, second) = self._holding(first), self._holding(second)
        if store.store != other.store:
            raise InvalidInput(
                f"One is in the store {store.store}, and the other in {other.store}. Name two of "
                "one store. A private lesson can be moved with `misaka publish`."
            )
        return store, first, second
