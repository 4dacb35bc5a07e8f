"""From what a user typed to one lesson."""

import os

from misakanet.errors import Ambiguous, InvalidInput, NotFound
from misakanet.model import layout
from misakanet.model.ids import SHOWN_CHARS, short_id
from misakanet.model.lesson import Lesson, LessonInfo
from misakanet.model.text import encodable, fold_case, one_line
from misakanet.storage.catalog.queries import Catalog

_LISTED = 8


def look_up(catalog: Catalog, name: str) -> LessonInfo:
    """By id, path, slug, unique prefix of an id or an alias, or title, in that order."""
    name = encodable(name.strip()).replace("\0", "")
    skill, _, rev = name.rpartition("@")
    prefix = name, name + "\U0010ffff"
    found = name and (
        catalog.named([name])
        or catalog.among("path", _paths(catalog, name))
        or catalog.among("slug", [name, name.removesuffix(".md")])
        or catalog.where("id >= ? AND id < ?", *prefix)
        or catalog.where("path IN (SELECT path FROM aliases WHERE name >= ? AND name < ?)", *prefix)
        or [each for each in catalog.named([skill]) if rev and each.rev.startswith(rev)]
        or catalog.among("title_key", [fold_case(name)])
    )
    if not found:
        raise NotFound(
            f"No lesson is called {one_line(name, 80)!r}. Find its id with `misaka search` or "
            "`misaka list --all`; if another node has just written it, run `misaka sync`."
        )
    if len(name) == SHOWN_CHARS:
        # No lesson may take over the id by which a pointer names another.
        shown = (each for each in catalog.where("id >= ? AND id < ?", *prefix) if each not in found)
        found += [each for each in shown if short_id(each.id) == name]
    if all(each.kind == "skill" for each in found):
        found = _current_versions(catalog, found)
    if len(found) > 1:
        listed = "; ".join(
            each.version_id if each.kind == "skill" else f"{each.id} ({one_line(each.path)})"
            for each in found[:_LISTED]
        )
        more = f"; and {len(found) - _LISTED} more" if len(found) > _LISTED else ""
        raise Ambiguous(
            f"{one_line(name, 80)!r} fits {len(found)} lessons. Use one of: {listed}{more}"
        )
    return found[0]


def read_named(catalog: Catalog, name: str) -> Lesson:
    """The lesson that a user means by `name`, as its file is now."""
    info = look_up(catalog, name)
    if lesson := catalog.read(info.path):
        return lesson
    raise NotFound(f"{one_line(info.path)} can no longer be read. Run `misaka doctor`.")


def read_live(catalog: Catalog, name: str) -> Lesson:
    """As `read_named`, for a lesson that search still returns. A copy stands for its original."""
    lesson = read_named(catalog, name)
    standing = catalog.standing(lesson)
    if standing.state == "copy" and standing.leads_to:
        return read_named(catalog, standing.leads_to)
    if not standing.live:
        instead = f"Use {one_line(standing.leads_to)}" if standing.leads_to else "Name another"
        raise InvalidInput(
            f"{short_id(lesson.id)} is no longer live ({standing.state}). {instead}."
        )
    return lesson


def read_editable(catalog: Catalog, name: str) -> Lesson:
    """As `read_named`, but a skill is refused, since it is an event and not a file to edit."""
    lesson = read_named(catalog, name)
    if lesson.kind == "skill":
        raise InvalidInput(f"{lesson.id} is a skill. Use `misaka skill submit` or `skill remove`.")
    if catalog.stand_in(lesson.path):
        raise InvalidInput(
            f"A muted node has changed {short_id(lesson.id)}, "
            "so others see another text than you do. "
            "First take that back with `misaka undo`, or `misaka unmute` the node."
        )
    return lesson


def _paths(catalog: Catalog, name: str) -> list[str]:
    typed = name.replace("\\", "/").removeprefix("./")
    spellings = [typed, f"{layout.LESSONS}/{typed}", f"{layout.REFERENCE}/{typed}"]
    paths = [*spellings, *(f"{each}.md" for each in spellings)] if "/" in typed else []
    if len(name) < 1000 and os.path.isfile(name):
        inside = os.path.realpath(name).removeprefix(f"{catalog.root}{os.sep}")
        paths.append(inside.replace(os.sep, "/"))
    return paths


def _current_versions(catalog: Catalog, versions: list[LessonInfo]) -> list[LessonInfo]:
    """Each submission of a skill is a file. Its name means the ones that count today."""
    for state in ("live", "copy"):
        if current := [each for each in versions if catalog.standing(each).state == state]:
            return list({each.version_id: each for each in current}.values())
    return list({each.id: each for each in sorted(versions, key=lambda v: v.created)}.values())
