"""One lesson, and what can be done to it in a click: confirm, flag, dispute, retire, keep."""

from collections.abc import Callable
from functools import partial
from typing import Literal
from urllib.parse import unquote, urlsplit

from fastapi import APIRouter, Request
from markupsafe import Markup
from starlette.responses import Response

from misakanet.errors import InvalidInput, StaleLesson
from misakanet.master.web.forms import Fields, Posted, answer, done
from misakanet.master.web.markdown import render_markdown
from misakanet.master.web.rendering import page, url
from misakanet.master.web.session import Visitor
from misakanet.model.lesson import Lesson
from misakanet.node import Node, Recorded, Saved
from misakanet.orchestrator.confidence import is_author, may_approve

router = APIRouter()
CHANGED = "This lesson has changed since you opened it, so nothing was saved. Look at it again."
_DONE = {"confirm": "confirmed", "flag": "flagged", "keep": "kept"}


def rendered(node: Node, lesson: Lesson) -> Markup:
    return render_markdown(lesson.body, lesson.title, partial(node.link_targets, lesson.path))


@router.get("/show/{name:path}")
def show(request: Request, caller: Visitor, name: str, at: str = "") -> Response:
    node = caller.node
    shown = node.show(name)
    path = shown.lesson.path
    lesson = node.lesson_at(path, at) if at else shown.lesson
    entry = node.entry(path)
    return page(
        request,
        "lesson",
        shown=shown,
        lesson=lesson,
        text=rendered(node, lesson),
        at=at,
        entry=entry,
        concerns=entry.concerns(node.clock().date()),
        is_own=is_author(node.name, shown.lesson),
        may_approve=may_approve(node.name, shown.lesson),
        matches=node.error_matches(path),
        history=node.history(path),
        related=node.related_lessons(path),
    )


@router.post("/act/{verb}")
def act(
    request: Request,
    form: Posted,
    caller: Visitor,
    verb: Literal["confirm", "flag", "dispute", "retire", "restore", "keep"],
) -> Response:
    def work() -> Response:
        write = caller.administer if verb == "keep" else caller.contribute
        try:
            result = write(f"lesson.{verb}", _action(verb, form))
        except StaleLesson:
            raise StaleLesson(CHANGED) from None
        if isinstance(result, Saved):
            return done(result, result.outcome, "show", result.lesson.path)
        if result.case:
            return done(result, "disputed", "cases", result.case.id)
        is_own = verb != "keep" and result.lesson and is_author(caller.grant.name, result.lesson)
        did = _DONE.get(verb, "") if result.events else "own" if is_own else "unchanged"
        return done(result, did, "show", form["lesson"])

    return answer(request, form, work, lambda: show(request, caller, form["lesson"]))


def _action(verb: str, form: Fields) -> Callable[[Node], Saved | Recorded]:
    name, note, rev, other = form["lesson"], form["note"], form["edition"], _named(form["other"])
    error, command = form["error"], form["command"].strip()
    if verb == "dispute" and not other:
        raise InvalidInput("Name the lesson that disagrees, or write your own version.")
    actions: dict[str, Callable[[Node], Saved | Recorded]] = {
        "confirm": lambda n: n.confirm(name, note, error=error, command=command, expected_rev=rev),
        "flag": lambda n: n.flag(
            name, form["reason"], note, error=error, command=command, expected_rev=rev
        ),
        "dispute": lambda n: n.dispute(name, other, note, expected_rev=rev),
        "retire": lambda n: n.retire(name, note, by=other or None, expected_rev=rev),
        "restore": lambda n: n.restore(name, expected_rev=rev),
        "keep": lambda n: n.keep(name, note, expected_rev=rev, seen=form["seen"].split()),
    }
    return actions[verb]


def _named(typed: str) -> str:
    """A lesson's name, for which people also paste the address of its page."""
    start, prefix = typed.strip(), url("show") + "/"
    if prefix not in start:
        return start
    return unquote(urlsplit(start[start.index(prefix) :]).path.removeprefix(prefix))
