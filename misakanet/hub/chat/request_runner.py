"""Carry out a stored request, on the worker: send a card, or write what an arbiter decided."""

from misakanet.errors import CaseClosed, InvalidInput, NotFound, StaleVerdict
from misakanet.hub.chat import flag_answers
from misakanet.hub.chat.event_handler import late_verdict
from misakanet.hub.chat.request_queue import Request
from misakanet.hub.context import Context
from misakanet.hub.notify.announcer import Announcer
from misakanet.hub.notify.case_snapshot import state_mark
from misakanet.hub.notify.notice_snapshot import FLAGGED, flags_mark
from misakanet.hub.notify.topic import Outdated
from misakanet.node import Node
from misakanet.orchestrator.arbitration_queue import case_mark


class RequestRunner:
    def __init__(self, node: Node, context: Context, cases: Announcer, flagged: Announcer) -> None:
        self._node, self._context, self._cases, self._flagged = node, context, cases, flagged

    def carry_out(self, request: Request) -> bool:
        """Whether a decision was written. The person is told of a refusal."""
        run = self._for_lesson if request.topic == FLAGGED else self._for_case
        if refusal := run(request, f"feishu:{request.user}"):
            self._context.reply(f"{request.key}/refused", request.chat, refusal)
        return bool(request.choice) and not refusal

    def _for_lesson(self, request: Request, judge: str) -> str:
        context = self._context
        if request.choice:
            return flag_answers.write_answer(self._node, context, request, judge)
        if not (refusal := flag_answers.objection(context, request)):
            item = Outdated(request.case, flags_mark(context.flagged[request.case]))
            self._flagged.show(request.key, item, request.chat)
        return refusal

    def _for_case(self, request: Request, judge: str) -> str:
        words, case = self._context.words, self._context.snapshot.cases.get(request.case)
        if case is None:
            return words("No such case, or it has closed: {case}", case=request.case)
        if not request.choice:
            self._cases.show(request.key, Outdated(case.id, state_mark(case)), request.chat)
            return ""
        if not case.pending:
            was_saved_before_a_crash = (case.judge, case.choice) == (judge, request.choice)
            return "" if was_saved_before_a_crash else late_verdict(case, words)
        seen = [request.seen or case_mark(case)]
        try:
            self._node.resolve(
                case.id, request.choice, request.notes, judge=judge, seen=seen, push=False
            )
        except StaleVerdict:
            return late_verdict(case, words)
        except (CaseClosed, InvalidInput, NotFound) as error:
            return words("The verdict on {case} failed: {error}", case=case.id, error=error)
        return ""
