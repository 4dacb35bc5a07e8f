"""Writing a lesson, and editing one, each with a preview of what would be saved."""

from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import APIRouter, Request
from starlette.responses import Response

from misakanet.errors import InvalidInput, StaleLesson
from misakanet.master.auth.caller import Caller
from misakanet.master.web.diff import side_by_side
from misakanet.master.web.forms import Fields, Posted, answer, done
from misakanet.master.web.pages.lesson import rendered
from misakanet.master.web.rendering import page
from misakanet.master.web.session import Visitor
from misakanet.model import reach
from misakanet.model.lesson import DEFAULT_DOMAIN, Lesson
from misakanet.model.text import digest, printable
from misakanet.node import Node, Saved

router = APIRouter()
_FIELDS = ("title", "body", "domain", "tags", "status", "applies", "expires")
_STALE = (
    "This lesson has changed since you opened it, so nothing was saved. What you changed is "
    "below. Compare it with the lesson as it is now: saving again replaces those parts."
)


@router.get("/new")
def new(
    request: Request,
    caller: Visitor,
    title: str = "",
    domain: str = "",
    error: str = "",
    command: str = "",
    disputes: str = "",
) -> Response:
    start = Fields(title=title, domain=domain, error=error, command=command)
    if disputes:
        rival = caller.node.show(disputes).lesson
        start |= {"disputes": rival.path, "title": rival.title, "domain": rival.domain}
    return _editor(request, caller, start)


@router.post("/new")
def add(request: Request, form: Posted, caller: Visitor) -> Response:
    def write(node: Node, dry_run: bool = False) -> Saved:
        options = _options({name: form[name] for name in _FIELDS}, form)
        return node.add(**options, disputes=form["disputes"] or None, dry_run=dry_run)

    work = partial(_preview_or_save, request, caller, form, "lesson.add", write)
    return answer(request, form, work, lambda: _editor(request, caller, form))


@router.get("/edit/{name:path}")
def edit(request: Request, caller: Visitor, name: str) -> Response:
    lesson = caller.node.show(name).lesson
    if lesson.kind == "skill":
        raise InvalidInput(f"{lesson.id} is a skill. Use `misaka skill submit` or `skill remove`.")
    return _editor(request, caller, _values_of(lesson), lesson)


@router.post("/edit/{name:path}")
def save(request: Request, form: Posted, caller: Visitor, name: str) -> Response:
    def write(node: Node, dry_run: bool = False) -> Saved:
        # A field that was left alone is not written, so a header from a person's editor survives.
        present = _values_of(node.show(name).lesson)
        changed = {k: form[k] for k in _FIELDS if k in form and form[k] != present[k]}
        options = _options(changed, form)
        return node.edit(name, **options, expected_rev=form["edition"], dry_run=dry_run)

    def work() -> Response:
        try:
            lesson = caller.node.show(name).lesson
            return _preview_or_save(request, caller, form, "lesson.edit", write, lesson)
        except StaleLesson:
            raise StaleLesson(_STALE) from None

    def again() -> Response:
        lesson = caller.node.show(name).lesson
        if not isinstance(request.state.refusal, StaleLesson):
            return _editor(request, caller, form, lesson)
        # The page now shows what changed, so the next save is no longer a blind one.
        present, started = _values_of(lesson), form["started"].split()
        untouched = [name for name in _FIELDS if digest(name, form[name]) in started]
        renewed = {name: present[name] for name in (*untouched, "edition", "started")}
        request.state.typed = Fields(form | renewed)
        return _editor(request, caller, form, lesson, is_stale=True)

    return answer(request, form, work, again)


def _preview_or_save(
    request: Request,
    caller: Caller,
    form: Fields,
    action: str,
    write: Callable[..., Saved],
    lesson: Lesson | None = None,
) -> Response:
    if form["do"] == "preview":
        return _editor(request, caller, form, lesson, preview=write(caller.node, dry_run=True))
    saved = caller.contribute(action, write)
    return done(saved, saved.outcome, "show", saved.lesson.path)


def _editor(
    request: Request,
    caller: Caller,
    start: Fields,
    lesson: Lesson | None = None,
    preview: Saved | None = None,
    is_stale: bool = False,
) -> Response:
    node, values = caller.node, Fields(start | request.state.typed)
    present = _values_of(lesson) if lesson and (preview or is_stale) else None
    proposed = _values_of(preview.lesson) if preview else values
    changed = [name for name in _FIELDS if present and present[name] != proposed[name]]
    return page(
        request,
        "editor",
        values=values,
        lesson=lesson,
        rival=node.show(values["disputes"]).lesson if values["disputes"] else None,
        preview=preview,
        text=rendered(node, preview.lesson) if preview else "",
        changes=[(n, present[n], proposed[n]) for n in changed if present and n != "body"],
        diff=side_by_side(present["body"], proposed["body"])
        if present and "body" in changed
        else None,
        domains=node.domains(),
        has_controls=bool(lesson and printable(lesson.body) != lesson.body),
    )


def _values_of(lesson: Lesson) -> Fields:
    """As the form shows them. `started` tells later which of them the person left alone."""
    expires = reach.expiry_in(lesson.header)
    applies = lesson.header.get("applies") or []
    values = Fields(
        title=lesson.title,
        body=printable(lesson.body),
        domain=lesson.domain,
        tags=", ".join(lesson.tags),
        status=lesson.status,
        applies="; ".join(map(str, applies if isinstance(applies, list) else [applies])),
        expires=expires.isoformat() if expires else "",
        edition=lesson.edition,
    )
    return Fields(values, started=" ".join(digest(name, values[name]) for name in _FIELDS))


def _options(fields: dict[str, str], form: Fields) -> dict[str, Any]:
    """The keywords of `Node.add` or `Node.edit`."""
    options: dict[str, Any] = {k: v if k == "body" else v.strip() for k, v in fields.items()}
    if options.get("domain") == "":
        options["domain"] = DEFAULT_DOMAIN
    if "applies" in options:
        options["applies"] = [each for each in options["applies"].split(";") if each.strip()]
    error = form["error"] if form["error"].strip() else None
    if form["drop_errors"] and error:
        raise InvalidInput("Drop the recorded errors first, and add the new one in another edit.")
    return options | {
        "error": "" if form["drop_errors"] else error,
        "command": form["command"].strip(),
    }
