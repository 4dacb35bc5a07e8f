"""The one thread that exchanges commits: it runs jobs in turn, and tidies up after each."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from misakanet.errors import CaseClosed, InvalidInput, MisakaError, NotFound, StaleVerdict
from misakanet.hub.change_tracker import ChangeTracker
from misakanet.hub.chat.event_handler import late_verdict
from misakanet.hub.chat.request_queue import Request
from misakanet.hub.context import Context
from misakanet.hub.deliveries import Deliveries, patience
from misakanet.hub.feed import Feed
from misakanet.hub.notify.announcer import Announcer, announcements_in
from misakanet.hub.role import Role
from misakanet.node import Delivery, Node, SyncReport
from misakanet.orchestrator.arbitration_queue import case_mark

log = logging.getLogger(__name__)

T = TypeVar("T")


class Worker:
    def __init__(self, node: Node, context: Context, role: Role, feed: Feed) -> None:
        self.changes = ChangeTracker(node, context, feed)
        self.in_charge = False
        """Whether this hub is active and has caught up with what other hubs did."""
        self.problem = ""
        self._node, self._context, self._role, self._feed = node, context, role, feed
        self._announcer = Announcer(context, lambda case: node.compare(case.id))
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
                self._announcer.catch_up()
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
        """Whether a verdict was written."""
        context, judge = self._context, f"feishu:{request.user}"
        case = context.snapshot.cases.get(request.case)
        refusal, written = "", False
        if case is None:
            refusal = context.words("No such case, or it has closed: {case}", case=request.case)
        elif not request.choice:
            self._announcer.show(request.key, case, request.chat)
        elif not case.pending and (case.judge, case.choice) == (judge, request.choice):
            written = True  # It was saved just before a crash.
        elif not case.pending:
            refusal = late_verdict(case, context.words)
        else:
            seen = [request.seen or case_mark(case)]
            try:
                self._node.resolve(
                    case.id, request.choice, request.notes, judge=judge, seen=seen, push=False
                )
                written = True
            except StaleVerdict:
                refusal = late_verdict(case, context.words)
            except (CaseClosed, InvalidInput, NotFound) as error:
                refusal = context.words(
                    "The verdict on {case} failed: {error}", case=case.id, error=error
                )
            self._look()
        if refusal:
            context.reply(f"{request.key}/refused", request.chat, refusal)
        context.requests.done(request.key)
        return written

    def _record_announcements(self) -> bool:
        outbox = self._context.outbox
        if not (sent := outbox.unrecorded()):
            return False
        events = [e for message in sent for e in announcements_in(message) if self._is_news(e)]
        if events:
            cases = ", ".join(dict.fromkeys(event["case"] for event in events))
            self._node.record(events, f"Announce {cases}", push=False)
            self._look()
        for message in sent:
            outbox.done(message)
        return bool(events)

    def _is_news(self, announcement: dict[str, Any]) -> bool:
        """False if git has this announcement or a later one, as it may after a crash."""
        told = self._context.snapshot.told.get(announcement["channel"], {})
        latest = told.get(announcement["case"], {}).get(announcement["message"])
        return latest is None or latest.id == announcement["after"]
