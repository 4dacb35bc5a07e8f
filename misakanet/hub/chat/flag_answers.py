"""Retire or keep a flagged lesson on a click: checked when it comes, and again when it is done."""

from misakanet.errors import Ambiguous, InvalidInput, NotFound
from misakanet.hub.chat.request_queue import Request
from misakanet.hub.context import Context
from misakanet.hub.notify.flagged_cards import answer_name
from misakanet.hub.notify.notice_snapshot import flags_mark, mark_of
from misakanet.model.ids import short_id
from misakanet.node import Node

CHOICES = ("retire", "keep")


def objection(context: Context, request: Request) -> str:
    """Why the request cannot be carried out as things stand. Empty if it can."""
    words, entry = context.words, context.flagged.get(request.case)
    if entry is None:
        return words("This lesson no longer waits for an answer: {lesson}", lesson=request.case)
    if request.choice and request.seen != flags_mark(entry):
        return words(
            "The text or the flags of {lesson} have changed. Decide on the updated card",
            lesson=request.case,
        )
    return ""


def acknowledgement(context: Context, request: Request) -> str:
    words = context.words
    if not request.choice:
        return words("Sending the card for {case}", case=request.case)
    choice = answer_name(request.choice, words)
    return words("Recorded for {case}: {choice}", case=request.case, choice=choice)


def write_answer(node: Node, context: Context, request: Request, judge: str) -> str:
    """Gives a refusal, or nothing if the answer is committed."""
    if refusal := objection(context, request):
        return "" if _is_written(node, request, judge) else refusal
    entry = context.flagged[request.case]
    lesson, flags = entry.lesson, [flag.id for flag in entry.flags]
    try:
        if request.choice == "keep":
            node.keep(lesson.path, judge=judge, expected_rev=lesson.rev, seen=flags, push=False)
        else:
            reason = f"Flagged by {len(flags)} nodes. {_signature(judge)}"
            node.retire(lesson.path, reason, expected_rev=lesson.rev, push=False)
    except (InvalidInput, NotFound) as error:
        name = short_id(lesson.id)
        return context.words("The verdict on {case} failed: {error}", case=name, error=error)
    return ""


def _is_written(node: Node, request: Request, judge: str) -> bool:
    """Whether this very answer was saved just before a crash."""
    try:
        lesson = node.show(request.case).lesson
    except (NotFound, Ambiguous):
        return False
    if request.choice == "retire":
        return str(lesson.header.get("retired_reason")).endswith(_signature(judge))
    return any(
        keep["judge"] == judge and mark_of(keep["rev"], keep["flags"]) == request.seen
        for keep in node.events("keep")
    )


def _signature(judge: str) -> str:
    return f"Decided by {judge}."
