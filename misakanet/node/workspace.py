"""What every part of Node stands on: the repo, its cache, and the one write path."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from misakanet.config import Config, cache_dir, load_config, state_dir
from misakanet.config.folders import default_store
from misakanet.errors import InvalidInput, NotFound
from misakanet.model import applies, limits
from misakanet.model.events import Event
from misakanet.model.lesson import Lesson
from misakanet.model.text import digest, one_line
from misakanet.node import location
from misakanet.node.cache import Cache
from misakanet.node.location import PathLike
from misakanet.node.results import Recorded
from misakanet.storage.catalog import Catalog
from misakanet.storage.catalog.lookup import look_up
from misakanet.storage.catalog.refresh import Progress

if TYPE_CHECKING:
    from misakanet.node.clone.publisher import Publisher
    from misakanet.node.plans.change import Change
    from misakanet.storage.knowledge_graph import KnowledgeGraph
    from misakanet.sync.remote import Fence

T = TypeVar("T")


class _Latest:
    """Shared by a node's copies, or each request to a hub would load the graph again."""

    graph: "KnowledgeGraph | None" = None


class Workspace:
    def __init__(
        self, repo: PathLike | None = None, name: str | None = None, config: Config | None = None
    ) -> None:
        """Without `repo` or `name`, they are found as the command line finds them."""
        self.config = config or load_config()
        self.warnings = list(self.config.warnings)
        root = location.named_repo(repo)
        if not root and (root := location.last_repo()) and not root.is_dir():
            self.warnings.append(
                f"{root} is gone, so the local store is used. Run `misaka join URL` to rejoin."
            )
            root = None
        self.root = root or location.absolute(default_store())
        self.name = location.node_name(name, self.config, self.root)
        self.system = applies.current_os()
        """Where its user works: searches are weighed by it, and new lessons record it."""
        self.fence: Fence | None = None
        """The active hub's guard on each push of the main branch."""
        self.clock: Callable[[], datetime] = lambda: datetime.now(UTC)
        key = digest(str(self.root))
        self.state_dir: Path = state_dir() / "repos" / key
        """For what this machine must remember about this clone. It may not exist yet."""
        self.cache_dir: Path = cache_dir() / key
        self._cache = Cache(self.root, self.cache_dir)
        self._latest = _Latest()
        self._is_agent = False

    def as_node(self, name: str) -> Self:
        """The same clone and cache, acting under another name."""
        other = copy.copy(self)
        other.name = location.checked_name(name)
        return other

    def as_agent(self) -> Self:
        """The same node in an agent's hands: it can end an open case only by conceding it."""
        other = copy.copy(self)
        other._is_agent = True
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
    ) -> Recorded:
        """Write events in one commit. Each payload has a `type` and that type's fields."""
        with self._change(push) as change:
            change.message = message
            change.record(payloads)
        return change.result()

    @property
    def stamp(self) -> str:
        """Changes whenever a lesson or an event does."""
        return self._read(lambda catalog: catalog.stamp)

    def _read(self, task: Callable[[Catalog], T], thorough: bool = False, wait: bool = True) -> T:
        """Run a task on the fresh catalog. It must only read, as a repair runs it again."""
        self._require_folder()
        return self._cache.use(task, thorough, wait)

    def _require_folder(self) -> None:
        if not self.root.is_dir() and self.root != location.absolute(default_store()):
            raise NotFound(
                f"There is no knowledge repo at {self.root}. "
                "Check the path, or make one with `misaka init` or `misaka join URL`."
            )

    def _lesson(self, name: str) -> Lesson:
        """The lesson that a user means by `name`, as its file is now."""
        info = self._read(lambda catalog: look_up(catalog, name))
        if lesson := self._read(lambda catalog: catalog.read(info.path)):
            return lesson
        raise NotFound(f"{one_line(info.path)} can no longer be read. Run `misaka doctor`.")

    def _live(self, name: str) -> Lesson:
        """As `_lesson`, for one that search still returns. A copy means its original."""
        lesson = self._lesson(name)
        standing = self._read(lambda catalog: catalog.standing(lesson))
        if standing.state == "copy" and standing.leads_to:
            return self._lesson(standing.leads_to)
        if not standing.live:
            instead = f"Use {one_line(standing.leads_to)}" if standing.leads_to else "Name another"
            raise InvalidInput(f"{lesson.id} is no longer live ({standing.state}). {instead}.")
        return lesson

    def _publisher(self) -> "Publisher":
        from misakanet.node.clone.publisher import Publisher

        self._require_folder()
        return Publisher(
            self.root, self.name, self.config.number("sync.timeout_seconds"), self.fence
        )

    @contextmanager
    def _change(self, push: bool) -> Iterator["Change"]:
        """The one write path: lock, let the caller fill a Change, commit it, deliver it."""
        from misakanet.node.plans.agent_rule import check_agent_change
        from misakanet.node.plans.change import Change
        from misakanet.storage.event_files import event_files

        publisher, change = self._publisher(), Change(self.root)
        with publisher.writing():
            yield change
            if self._is_agent:
                self._read(lambda catalog: check_agent_change(catalog, change, self.name))
            last_seq = self._read(Catalog.last_seq) if change.events else 0
            events = event_files(self.root, change.events, self.name, last_seq, self.clock())
            publisher.commit(change.files | events, change.vouched, change.message)
        change.delivery = publisher.deliver(send=push)

    def _warm(self, thorough: bool = False) -> None:
        """Index what changed now, so that the next search need not."""
        self._read(self._cache.index, thorough)


def checked_note(note: str) -> str:
    if len(note) > limits.NOTE_CHARS:
        raise InvalidInput(f"A note has at most {limits.NOTE_CHARS:,} characters. Shorten it.")
    return note.strip()
