"""The base of Node's method families: the repo, its cache, and the one write path."""

import copy
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from misakanet.config import Config, cache_dir, load_config, state_dir
from misakanet.config.folders import default_store, private_store
from misakanet.config.system import current_os
from misakanet.errors import Forbidden, NotFound
from misakanet.model.events import Event
from misakanet.model.text import digest
from misakanet.node import location
from misakanet.node.cache import Cache
from misakanet.node.location import PathLike
from misakanet.node.registry import PRIVATE, TEAM, registry_damage
from misakanet.storage.catalog import Catalog
from misakanet.storage.catalog.refresh import Progress

if TYPE_CHECKING:
    from misakanet.node.clone.publisher import Publisher
    from misakanet.node.plans.change import Change, Plan
    from misakanet.node.results import Delivery, Recorded
    from misakanet.node.views.atlas import Atlas
    from misakanet.node.views.survey import Survey
    from misakanet.redaction.false_alarms import FalseAlarms
    from misakanet.storage.git.file_log import FileLog
    from misakanet.storage.git.writers import Writers
    from misakanet.storage.knowledge_graph import KnowledgeGraph
    from misakanet.sync.remote import Fence

T = TypeVar("T")


class _Latest:
    """A node's copies share this, so that a hub does not load the graph for each request."""

    def __init__(self) -> None:
        self.graph: KnowledgeGraph | None = None
        self.survey: Survey | None = None
        self.atlas: Atlas | None = None
        self.file_log: FileLog | None = None
        self.writers: Writers | None = None
        self.chores_at: datetime | None = None
        """When the background last sent counts and refreshed the other stores."""
        self.stores: dict[Path, Workspace] = {}


class Workspace:
    def __init__(
        self,
        repo: PathLike | None = None,
        name: str | None = None,
        config: Config | None = None,
        *,
        unattended: bool = False,
        here: Path | None = None,
    ) -> None:
        """Without `repo` or `name`, they are found as the command line finds them.

        A `repo` is read alone. Otherwise the private and the followed stores are read with it.
        `unattended`, for hooks and servers, ignores a swarm in the current folder that the user
        never chose. `here` is a folder to take for that swarm, though it has no swarm.yaml.
        """
        self.config = config or load_config()
        place = location.locate(repo, unattended, here)
        self.warnings = [*self.config.warnings, *filter(None, [place.warning, registry_damage()])]
        self.root = place.root
        self.store = PRIVATE if self.root == location.absolute(private_store()) else TEAM
        """The name of the store that it writes to."""
        self.folder: str | None = ""
        """Where its user works, which names the project. Empty: the current one. None: unknown."""
        self._is_alone, self._refusal, self._ignored = place.is_alone, place.refusal, place.ignored
        self._is_followed = location.is_mirror(self.root)
        self._own_events: Callable[[], list[Event]] = list
        self.name = location.node_name(name, self.config, self.root)
        self.system = current_os()
        """The user's OS. It weighs search results, and new lessons record it."""
        self.fence: Fence | None = None
        """Set by the active hub, so that a push fails once it has lost the lease."""
        self.deliver_by: Callable[[], Delivery | None] | None = None
        """Set by a hub, whose worker delivers each write. If it gives None, the writer does."""
        self.clock: Callable[[], datetime] = lambda: datetime.now(UTC)
        key = digest(str(self.root))
        self.state_dir: Path = state_dir() / "repos" / key
        """For what this machine must remember about this clone. It may not exist yet."""
        self.cache_dir: Path = cache_dir() / key
        self._cache = Cache(self.root, self.cache_dir)
        self._latest = _Latest()
        self._is_agent = self._hands_over = False
        self._may_keep = True
        self._own_name = self.name

    def as_node(self, name: str) -> Self:
        """The same clone and cache, acting under another name."""
        other = copy.copy(self)
        other.name = location.checked_name(name)
        return other

    def as_agent(self) -> Self:
        """The same node, with an agent's rights: it can end an open case only by conceding it."""
        other = self.redacting_all()
        other._is_agent = True
        return other

    def redacting_all(self) -> Self:
        """The same node, for a writer that may not declare false alarms, by name or by mark."""
        other = copy.copy(self)
        other._may_keep = False
        return other

    def building_in_background(self) -> Self:
        """The same node, but `search(wait=False)` leaves a large index to another process."""
        other = copy.copy(self)
        other._hands_over = True
        return other

    def on_progress(self, progress: Progress) -> None:
        """Be told how long work, such as a first index, is going."""
        self._cache.progress = progress

    def events(self, *types: str) -> list[Event]:
        """The valid events of these types, or of all, in their logical order."""
        return self._read(lambda catalog: catalog.events(*types))

    def record(
        self,
        payloads: Iterable[Mapping[str, Any]],
        message: str = "Record events",
        *,
        push: bool = True,
    ) -> "Recorded":
        """Write events in one commit. Each payload has a `type` and that type's fields."""
        listed = list(payloads)
        return self._write_events(message, lambda _: listed, push).result()

    @property
    def stamp(self) -> str:
        """Changes whenever a lesson or an event does."""
        return self._read(lambda catalog: catalog.stamp)

    def _read(self, task: Callable[[Catalog], T], thorough: bool = False, wait: bool = True) -> T:
        """Run a task on one snapshot of the catalog, which any nested `_read` shares.

        The task must change nothing, because it runs again after a damaged cache is rebuilt.
        """
        self._require_folder()
        own_events = self._own_events()

        def run(catalog: Catalog) -> T:
            catalog.own_events = own_events
            return task(catalog)

        return self._cache.use(run, thorough, wait, self._hands_over)

    def _survey(self) -> "Survey":
        """Every lesson with its votes. The first call reads them all, and later ones the news."""
        return self._read_surveyed(lambda _, survey: survey)

    def _read_surveyed(self, task: "Callable[[Catalog, Survey], T]") -> T:
        """Run `task` on one snapshot and its survey."""
        from misakanet.node.views.survey import lessons_alone, surveyed

        # Outside the snapshot, a first survey does not hold up other readers.
        start = self._latest.survey or lessons_alone(self._read)

        def update(catalog: Catalog) -> T:
            self._latest.survey = surveyed(catalog, self._latest.survey or start)
            return task(catalog, self._latest.survey)

        return self._read(update)

    def _require_folder(self) -> None:
        if self._is_followed and not self.root.is_dir():
            raise NotFound(
                f"{self.root} is gone. Follow it again, or run `misaka unfollow {self.store}`."
            )
        if not self.root.is_dir() and self.root not in map(
            location.absolute, (default_store(), private_store())
        ):
            raise NotFound(
                f"There is no knowledge repo at {self.root}. "
                "Check the path, or make one with `misaka init` or `misaka join URL`."
            )

    def _false_alarms(
        self,
        not_secrets: Iterable[str] | str,
        written: Any,
        header: Mapping[str, Any] | None = None,
    ) -> "FalseAlarms":
        """What this writer has declared to be no secret: by name, by marks, or in a header."""
        from misakanet.redaction.false_alarms import FalseAlarms, listed, marked_in_fields

        named = (not_secrets,) if isinstance(not_secrets, str) else tuple(not_secrets)
        if self._may_keep:
            return FalseAlarms(frozenset(marked_in_fields(written) | listed(header or {})), named)
        if named:
            raise Forbidden(
                "Only a person can keep what looks like a secret. Write a placeholder instead."
            )
        return FalseAlarms()

    def _publisher(self) -> "Publisher":
        from misakanet.node.clone.publisher import Publisher

        if self._refusal:
            raise Forbidden(self._refusal)
        if self._is_followed:
            raise Forbidden(
                "That is in a followed store, which is never written. Flag the lesson, or add one "
                "of your own."
            )
        self._require_folder()
        timeout = self.config.number("sync.timeout_seconds")
        own_name = self.name == self._own_name and not self.config.flag("node.shared_name")
        publisher = Publisher(self.root, self.name, timeout, self.fence, own_name)
        # The tracker is the team's, and must not hear of a private lesson.
        publisher.config = self.config if self.store == TEAM else None
        return publisher

    def _write(self, plan: "Plan[T]", push: bool) -> "tuple[Change, T]":
        """Run a plan on one snapshot, taken under the write lock, and publish its change."""
        from misakanet.node.plans.agent_rule import check_agent_change

        def checked(catalog: Catalog) -> "tuple[Change, T]":
            change, value = plan(catalog)
            if self._is_agent:
                check_agent_change(catalog, change, self.name)
            change.last_seq = catalog.last_seq()
            return change, value

        return self._publish(lambda: self._read(checked), push)

    def _write_events(
        self, message: str, plan: Callable[[Catalog], Iterable[Mapping[str, Any]]], push: bool
    ) -> "Change":
        """`_write`, for a plan that gives only events."""
        from misakanet.node.plans.change import Change

        def as_change(catalog: Catalog) -> tuple[Change, None]:
            change = Change(self.root, message)
            change.record(plan(catalog))
            return change, None

        return self._write(as_change, push)[0]

    def _publish(self, make: "Callable[[], tuple[Change, T]]", push: bool) -> "tuple[Change, T]":
        """The one write path: lock the clone, make a change, commit it, and deliver it."""
        from misakanet.storage.event_files import event_files

        publisher = self._publisher()
        with publisher.repo.reading():
            with publisher.writing():
                change, value = make()
                now = self.clock()
                events = event_files(self.root, change.events, self.name, change.last_seq, now)
                files = change.files | events
                publisher.commit(files, change.vouched, change.message, change.removed)
            change.delivery = publisher.deliver(send=push, by=self.deliver_by)
        change.delivery.store = self.store
        change.delivery.cautions += tuple(self._after_exchange(publisher))
        return change, value

    def _after_exchange(self, publisher: "Publisher") -> list[str]:
        """For a family that has more to do once the remote has answered. Gives warnings."""
        return []

    def _warm(self, thorough: bool = False) -> None:
        """Index what changed now, so that the next search need not."""
        self._read(self._cache.index, thorough)
