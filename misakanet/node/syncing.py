"""Set a clone up, and keep it in step with the remote."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from misakanet.config import Config, load_config
from misakanet.model import layout
from misakanet.node import location
from misakanet.node.location import PathLike
from misakanet.node.results import Delivery, News, SyncReport
from misakanet.node.sharing import Sharing

if TYPE_CHECKING:
    from misakanet.node.clone.publisher import Publisher

WATCH_INTERVAL_SECONDS = 10.0


class Syncing(Sharing):
    setup_report: SyncReport | None = None
    """How the first sync went, on a node that `init` or `join` returned."""

    @classmethod
    def init(
        cls,
        path: PathLike | None = None,
        remote: str | None = None,
        *,
        name: str | None = None,
        config: Config | None = None,
        replace_remote: bool = False,
        issue_form: bool = False,
    ) -> Self:
        """Make a knowledge repo, or adopt one, and make it the default. Safe to repeat."""
        from misakanet.node.clone import setup

        node, name = cls._to_set_up(setup.folder_to_init(path, bool(remote)), name, config)
        publisher = setup.init(node.root, node._publisher, remote, replace_remote, issue_form)
        return node._set_up(publisher, name)

    @classmethod
    def join(
        cls,
        url: str,
        path: PathLike | None = None,
        *,
        name: str | None = None,
        config: Config | None = None,
    ) -> Self:
        """Clone a swarm's repo, which may be empty, and make it the default. Safe to repeat."""
        from misakanet.node.clone import setup

        node, name = cls._to_set_up(path or setup.folder_to_join(url), name, config)
        return node._set_up(setup.join(node.root, node._publisher, url), name)

    @classmethod
    def _to_set_up(
        cls, root: PathLike, name: str | None, config: Config | None
    ) -> tuple[Self, str | None]:
        """The node, and the name to remember for it. A clone that is in use keeps its own."""
        from misakanet.node.clone import setup

        config = config or load_config()
        if not name and setup.is_new(location.absolute(root)):
            name = location.inherited_name(root, config)
        return cls(root, name, config), name

    def _set_up(self, publisher: "Publisher", name: str | None) -> Self:
        location.remember(self.root, self.name if name else None)
        self.setup_report = self._report(publisher, publisher.delivery())
        return self

    def sync(
        self, *, squash: bool = False, accept_rewrite: bool = False, allow_deletions: bool = False
    ) -> SyncReport:
        """Commit hand edits, deliver what is queued, and pull.

        `squash` sends the unpublished work as one commit, leaving out its earlier versions.
        `accept_rewrite` follows a remote whose history was rewritten. `allow_deletions` accepts
        that most lessons were deleted by hand.
        """
        publisher = self._publisher()
        with publisher.writing(any_format=True):
            publisher.commit_hand_edits(allow_deletions)
        publisher.notes += self._commit_findings()
        delivery = publisher.replicate(tidy=True, squash=squash, accept_rewrite=accept_rewrite)
        return self._report(publisher, delivery, thorough=True)

    def deliver(self) -> SyncReport:
        """Deliver what is queued, and pull. Unlike `sync`, it leaves hand edits alone."""
        publisher = self._publisher()
        if publisher.has_remote:
            with publisher.writing(any_format=True):
                publisher.commit({}, (), "Save what was waiting")
        return self._report(publisher, publisher.replicate(tidy=True))

    def keep_up(self) -> SyncReport:
        """For background loops: `deliver`, and `sync` if a hand edit is in an update's way."""
        self._commit_findings(in_background=True)
        report = self.deliver()
        return self.sync() if report.blocked_by_edits else report

    def pull(self) -> SyncReport:
        """Take in what others shared, and push nothing."""
        publisher = self._publisher()
        return self._report(publisher, publisher.replicate(send=False))

    def _report(
        self, publisher: "Publisher", delivery: Delivery, thorough: bool = False
    ) -> SyncReport:
        self._warm(thorough)
        paths = [change.path for change in publisher.arrivals if change.new]
        return SyncReport(
            delivery,
            tuple(self._read(lambda catalog: catalog.among("path", paths))),
            sum(map(layout.is_event, paths)),
            tuple(publisher.committed),
            (*publisher.held, *publisher.exchange.held),
            tuple(dict.fromkeys((*publisher.notes, *publisher.exchange.notes))),
            publisher.exchange.blocked_by_edits,
        )

    def watch(
        self,
        report: Callable[[News], None],
        *,
        interval: float = WATCH_INTERVAL_SECONDS,
        polling: bool = False,
        stop: threading.Event | None = None,
    ) -> None:
        """Poll the remote, follow the folder and keep the index warm, until `stop` is set."""
        from misakanet.node.clone.watching import Watch

        watch = Watch(self.root, self.config, self._cache, self._read, report)
        watch.run(self.sync, self.keep_up, interval, polling, stop or threading.Event())
