"""A command that failed now works: ask, once, for a vote on the lesson or for a new one."""

from misakanet.agents.hook.memory import Session, Struggle, editing, peek, transaction
from misakanet.failures.commands import parse_command
from misakanet.model.text import one_line

DRAFTS_PER_SESSION = 3


def on_success(session_name: str, line: str) -> str:
    """The request to show, or nothing."""
    if not (pending := peek(session_name).struggles):
        return ""
    command = parse_command(line)
    if command.asks_help or not any(command.repeats(each.fingerprint) for each in pending):
        return ""
    with transaction() as database, editing(database, session_name) as session:
        ended = [item for item in session.struggles if command.repeats(item.fingerprint)]
        session.struggles = [item for item in session.struggles if item not in ended]
        if any(struggle.lessons for struggle in ended):
            return _ask_for_vote(session, ended)
        hardest = max(ended, key=lambda struggle: len(struggle.signatures), default=None)
        return _offer_draft(session, hardest) if hardest and _was_hard(hardest) else ""


def _was_hard(struggle: Struggle) -> bool:
    """Whether one error came twice, or any three failures did. Fewer is probably a typo."""
    signatures = struggle.signatures
    return len(signatures) >= 3 or len(set(signatures)) < len(signatures)


def _ask_for_vote(session: Session, ended: list[Struggle]) -> str:
    shown = {lesson[0]: lesson[1] for struggle in ended for lesson in struggle.lessons}
    unasked = [lesson for lesson in shown if lesson not in session.asked][:3]
    if not unasked:
        return ""
    session.asked += unasked
    return "\n".join(
        [
            "misaka: the command works now. If you followed a lesson below, tell your peers: "
            "`misaka confirm ID` if it helped, or `misaka flag ID --reason stale|incorrect`. "
            "If it was about another error: `misaka flag ID --reason unrelated --error OUTPUT`. "
            "The MCP tools of those names do the same.",
            *(f"- {shown[lesson]}" for lesson in unasked),
        ]
    )


def _offer_draft(session: Session, struggle: Struggle) -> str:
    signature, *lines = struggle.draft
    if signature in session.drafted or len(session.drafted) >= DRAFTS_PER_SESSION:
        return ""
    session.drafted.append(signature)
    return "\n".join(
        [
            f"misaka: the command works now, after {len(struggle.signatures)} failures that no "
            "lesson covered. If another agent could hit this, finish the draft below and save it "
            "with the `add` tool or `misaka add -t TITLE --error OUTPUT`. Skip it if it was a "
            "slip in your own change. Nothing has been saved.",
            "",
            f"Title: {one_line(lines[0], 100)}",
            "## Problem",
            *(f"    {line}" for line in lines),
            "## Root cause",
            "(why it happened)",
            "## Fix",
            "(what you changed, and how you checked it)",
        ]
    )
