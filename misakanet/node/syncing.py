"""Set a clone up, and keep it in step with the remote."""

import shlex
import threading
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Self

from misakanet.config import Config, load_config
from misakanet.config.folders import default_store, private_store
from misakanet.model import layout
from misakanet.node import location
from misakanet.node.following import Following
from misakanet.node.location import PathLike
from misakanet.node.registry import PRIVATE, read_registry
from misakanet.node.results import Delivery, News, SyncReport
from misakanet.node.sharing import Sharing

if TYPE_CHECKING:
    from misakanet.node.clone.publisher import Publisher

WATCH_INTERVAL_SECONDS = 10.0
_BETWEEN_CHORES = timedelta(minutes=10)


class Syncing(Sharing, Following):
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
        private: bool = False,
    ) -> Self:
        """Make a knowledge repo, or adopt one, and make it the default. Safe to repeat.

        With `private`, it is the private store that gets the `remote`, and the default stays.
        """
        from misakanet.node.clone import setup

        folder = private_store() if private else setup.folder_to_init(path, bool(remote))
        name = name or (cls(None, None, config, unattended=True).name if private else None)
        node, name = cls._to_set_up(folder, name, config)
        setup.require_apart(node.root, remote)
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
        setup.require_apart(node.root, url)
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
        if self.store != PRIVATE:
            publisher.notes += self._take_the_place_of(location.last_repo() or _used_local_store())
            location.remember(self.root, self.name if name else None)
        self.setup_report = self._report(publisher, publisher.delivery())
        return self

    def _take_the_place_of(self, earlier: Path | None) -> list[str]:
        """Stop following this swarm, and say how to go on reading the earlier one."""
        from misakanet.node.clone import setup

        url = setup.url_of(self.root)
        for name, each in read_registry().followed.items():
            if setup.is_same(each["url"], url) or each["url"] == str(self.root):
                self.unfollow(name)
        if not earlier or earlier == self.root or not earlier.is_dir():
            return []
        before = setup.shown_url(setup.url_of(earlier)) or str(earlier)
        if setup.is_same(before, url):
            return []
        return [
            f"This takes the place of {earlier}, whose lessons are no longer searched. To keep "
            f"reading them: misaka follow {shlex.quote(before)}"
        ]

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
        delivery = publisher.replicate(
            tidy=True, insist=True, squash=squash, accept_rewrite=accept_rewrite
        )
        publisher.notes += self._keep_others_up(lambda private: private.sync())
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
        last, now = self._latest.chores_at, self.clock()
        if is_due := not last or abs(now - last) >= _BETWEEN_CHORES:
            self._latest.chores_at = now
            self._commit_findings()
        report = self.deliver()
        if is_due:
            self._keep_others_up(lambda private: private.deliver())
        return self.sync() if report.blocked_by_edits else report

    def pull(self) -> SyncReport:
        """Take in what others shared, and push nothing."""
        publisher = self._publisher()
        delivery = publisher.replicate(send=False)
        publisher.notes += self._keep_others_up(lambda private: private.pull())
        return self._report(publisher, delivery)

    def pull_unasked(self) -> None:
        """`pull`, for the background. That never moves a work tree which holds code."""
        if self.holds_code():
            self._keep_others_up(lambda private: private.pull())
        else:
            self.pull()

    def holds_code(self) -> bool:
        """Whether the repo has more than knowledge and documents, so that people work in it."""
        from misakanet.storage.git.work_tree import holds_code

        return holds_code(self.root)

    def _keep_others_up(self, exchange: Callable[[Self], SyncReport]) -> list[str]:
        """Refresh the followed stores, and `exchange` with the private one. Gives any warnings."""

        def refresh(store: Self) -> str:
            if not store._is_followed:
                return exchange(store).problem
            store._refresh_followed()
            return ""

        failed: list[str] = []
        answers = self._ask_others(refresh, failed, "was not refreshed")
        behind = [
            f"The store {store.store} is out of step: {why}." for store, why in answers if why
        ]
        return [f"Warning: {each}" for each in (*behind, *failed)]

    def _report(
        self, publisher: "Publisher", delivery: Delivery, thorough: bool = False
    ) -> SyncReport:
        self._warm(thorough)
        delivery.store = self.store
        delivery.cautions += tuple(self._after_exchange(publisher))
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

        self._publisher()  # It refuses a store that may not be written.
        watch = Watch(self.root, self.config, self._cache, self._read, report)
        watch.run(self.sync, self.keep_up, interval, polling, stop or threading.Event())


def _used_local_store() -> Path | None:
    """A first write makes it with no `init`, so nothing has recorded that it is in use."""
    store = location.absolute(default_store())
    return store if any((store / layout.LESSONS).glob("*/*.md")) else None
