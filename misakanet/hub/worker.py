"""The one thread that exchanges commits: it runs jobs in turn, and tidies up after each."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from misakanet.errors import MisakaError
from misakanet.hub.change_tracker import ChangeTracker
from misakanet.hub.chat.request_queue import Request
from misakanet.hub.chat.request_runner import RequestRunner
from misakanet.hub.context import Context
from misakanet.hub.deliveries import Deliveries, patience
from misakanet.hub.feed import Feed
from misakanet.hub.notify.announcer import Announcer, announcements_in
from misakanet.hub.notify.case_topic import CaseTopic
from misakanet.hub.notify.flagged_topic import FlaggedTopic
from misakanet.hub.notify.weekly_digest import WeeklyDigest
from misakanet.hub.role import Role
from misakanet.node import Delivery, Node, SyncReport

log = logging.getLogger(__name__)

T = TypeVar("T")


class Worker:
    def __init__(self, node: Node, context: Context, role: Role, feed: Feed) -> None:
        self.changes = ChangeTracker(node, context, feed)
        self.in_charge = False
        """Whether this hub is active and has caught up with what other hubs did."""
        self.problem = ""
        self._node, self._context, self._role, self._feed = node, context, role, feed
        self.weekly = WeeklyDigest(context, node)
        cases = Announcer(context, CaseTopic(context, lambda case: node.compare(case.id)))
        self._announcers = cases, Announcer(context, FlaggedTopic(context, node))
        self._requests = RequestRunner(node, context, *self._announcers)
        self._thread = ThreadPoolExecutor(1, "hub-worker")
        self._thread_id = 0
        self._nudged = threading.Event()
        self.deliveries = Deliveries(self.submit, lambda: self.exchange(full=False))

    def submit(self, job: Callable[[], T], *, tidy: bool = True) -> "Future[T]":
        """Raises RuntimeError once the worker has stopped."""

        def run() -> T:
            self._thread_id = threading.get_ident()
            self._node.fence = self._role.fence
            try:
                return job()
            finally:
                if tidy:
                    self.nudge()

        return self._thread.submit(run)

    def nudge(self) -> None:
        """Have `tend` run soon. Many calls make one run."""
        if not self._nudged.is_set():
            self._nudged.set()
            with suppress(RuntimeError):
                self.submit(self.tend, tidy=False)

    def stop(self) -> None:
        """Finishes the job in hand. The request queue and the outbox keep the rest."""
        self._thread.shutdown(cancel_futures=True)
        self._node.fence = self._node.deliver_by = None

    def deliver(self) -> Delivery | None:
        """Push for a write that another thread saved. The worker's own writes push themselves."""
        if threading.get_ident() == self._thread_id:
            return None
        return self.deliveries.wait(patience(self._context.config))

    def exchange(self, *, full: bool) -> SyncReport:
        """Deliver and pull. `full` also commits hand edits."""
        report = self.deliveries.watched(self._node.sync if full else self._node.keep_up)
        if full or report.arrived or report.events:
            counts = {"arrived": len(report.arrived), "events": report.events}
            self._feed.append("sync", report.delivery.to_json() | counts)
        return report

    def take_charge(self) -> None:
        """Pull before announcing anything, so that the previous hub's cards are not sent again."""
        for _ in range(3):
            with suppress(MisakaError):
                if not self.exchange(full=False).delivery.warning:
                    break
        self.tend(taking_charge=True)

    def tend(self, *, taking_charge: bool = False) -> None:
        """Carry out stored requests, record what was sent, and queue what is owed."""
        self._nudged.clear()
        try:
            self._look()
            self._answer_requests()
            recorded = self._record_announcements()
            if self._role.active and (self.in_charge or taking_charge):
                self.weekly.withdraw()
                self._context.fall_back()
                for announcer in self._announcers:
                    announcer.catch_up()
                self._set_in_charge()
            if recorded:
                self.exchange(full=False)
                self.nudge()
        except Exception as error:
            # The next poll tries again: requests and messages stay stored until they are done.
            if (problem := str(error) or type(error).__name__) != self.problem:
                log.error("%s", problem, exc_info=not isinstance(error, MisakaError))
            self.problem = problem
            if taking_charge:
                self._set_in_charge()
        else:
            self.problem = ""

    def send_weekly_digest(self) -> None:
        """A hub that is cut off may be about to lose the lease, and leaves it to the next."""
        problem = self.exchange(full=False).delivery.warning
        if problem and self._role.lease:
            raise MisakaError(f"The weekly digest waits until the remote answers: {problem}.")
        self._look()
        self.weekly.send()

    def _set_in_charge(self) -> None:
        if not self.in_charge:
            self.in_charge = True
            for sender in self._context.senders.values():
                sender.wake()

    def _look(self) -> None:
        self.changes.look(announce=self._role.active)

    def _answer_requests(self) -> None:
        """A hub on standby does this too, because the judge was told that it is recorded."""
        context = self._context
        if not (requests := context.requests.waiting()):
            return
        # A verdict on a case that was just settled elsewhere would reopen it.
        self._node.pull()
        self._look()
        decided = [request for request in requests if self._carry_out(request)]
        if decided and (delivery := self.exchange(full=False).delivery).state == "queued":
            for request in decided:
                text = context.words(
                    "The verdict on {case} is saved on the hub, "
                    "but not yet shared. It keeps trying: {reason}",
                    case=request.case,
                    reason=delivery.reason,
                )
                context.reply(f"{request.key}/queued", request.chat, text)
        self._look()

    def _carry_out(self, request: Request) -> bool:
        """Whether a decision was written."""
        written = self._requests.carry_out(request)
        self._look()
        self._context.requests.done(request.key)
        return written

    def _record_announcements(self) -> bool:
        outbox = self._context.outbox
        if not (sent := outbox.unrecorded()):
            return False
        events = [e for message in sent for e in announcements_in(message) if self._is_news(e)]
        if events:
            subjects = ", ".join(dict.fromkeys(e.get("case", e["subject"]) for e in events))
            self._node.record(events, f"Announce {subjects}", push=False)
            self._look()
        for message in sent:
            outbox.done(message)
        return bool(events)

    def _is_news(self, announcement: dict[str, Any]) -> bool:
        """False if git has this announcement or a later one, as it may after a crash."""
        if announcement["type"] == "notice":
            told, subject = self._context.notices.told(announcement["topic"]), "subject"
        else:
            told, subject = self._context.snapshot.told, "case"
        messages = told.get(announcement["channel"], {}).get(announcement[subject], {})
        latest = messages.get(announcement["message"])
        return latest is None or latest.id == announcement["after"]
