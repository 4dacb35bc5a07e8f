"""Record a failure, recall its fix, and note what the session is told."""

import time
from typing import TYPE_CHECKING

from misakanet.agents.hook import follow_up
from misakanet.agents.hook.pointers import name_of
from misakanet.agents.hosts.host import HostEvent
from misakanet.config.system import current_identity
from misakanet.failures.diagnosis import Failure
from misakanet.fixes.calls import Observed, observe
from misakanet.fixes.outcomes import FIX, LESSON, Pointer, advice_words
from misakanet.fixes.recall import Recalled, recall
from misakanet.model import sections
from misakanet.storage.git.projects import project_of
from misakanet.storage.memory import gaps, pointers
from misakanet.storage.memory.database import transaction
from misakanet.storage.memory.fixes import FixTable, Occasion
from misakanet.storage.memory.sessions import editing

if TYPE_CHECKING:
    from misakanet.node import Hit
    from misakanet.node.reading import Reading


def remember(
    node: "Reading",
    event: HostEvent,
    failure: Failure,
    hits: list["Hit"],
    reporter: str,
    once: bool,
) -> tuple[list["Hit"], Recalled | None, str]:
    """Note the failure. Gives the lessons and the fix to show, and any request for a vote."""
    seen = Observed()
    if is_recording := node.config.flag("fixes.record"):
        seen = observe(follow_up.call_in(event), failure, current_identity(), follow=bool(hits))
    fault, recalled, request = seen.fault, None, ""
    project = project_of(event.folder) if fault else ""
    with transaction() as database, editing(database, event.session) as session:
        if session.is_repeat(event.key, reporter):
            return [], None, ""
        if seen.message and not hits:
            gaps.record(database, seen.message, failure.command.program)
        if is_recording:
            occasion = Occasion(event.parent_session, project, str(node.root), time.time())
            request = follow_up.take(database, session, event.session, seen, occasion)
        if fault and fault.reusable:
            recalled = recall(fault, project, FixTable(database).like(fault))
        told = set(session.shown if once else ())
        if recalled and (recalled.fix.id in told or any(_holds(hit, recalled) for hit in hits)):
            recalled = None
        hits = [hit for hit in hits if hit.lesson.id not in told]
        shown = [_lesson_pointer(hit) for hit in hits]
        if recalled:
            shown.append(Pointer(FIX, recalled.fix.id, "", recalled.way.remedy.key))
        session.shown += [each.subject for each in shown if each.subject not in session.shown]
        if fault:
            # Only the counts of the team's lessons may leave, so each is filed under its store.
            roots = [str(node.in_store(hit.store).root) for hit in hits] + [str(node.root)]
            for root, each in zip(roots, shown, strict=False):
                pointers.add(
                    database, event.session, root, node.name, [each._replace(fault=fault.id)]
                )
    return hits, recalled, request


def _holds(hit: "Hit", recalled: Recalled) -> bool:
    """Whether the lesson already says what the fix would."""
    text = recalled.way.remedy.text
    return hit.lesson.id == recalled.fix.lesson or bool(hit.whole and text in hit.whole.body)


def _lesson_pointer(hit: "Hit") -> Pointer:
    lines = list(sections.lines_by_role(hit.whole)) if hit.whole else []
    advice = [text for role, text in lines if role == sections.FIX]
    advice = advice or [text for role, text in lines if role != sections.PROBLEM]
    words = advice_words("\n".join(advice))
    return Pointer(LESSON, hit.lesson.id, "", words, name_of(hit), hit.lesson.rev)
