"""Only a person settles a case. An agent may improve its own version, or give it up."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from misakanet.errors import Forbidden
from misakanet.model.ids import short_id
from misakanet.model.lesson import Lesson, LessonInfo, parse_lesson
from misakanet.storage.catalog import Catalog

if TYPE_CHECKING:
    from misakanet.node.plans.change import Change


def check_agent_change(catalog: Catalog, change: "Change", agent: str) -> None:
    """Raises Forbidden. It reads what is about to be committed, so no method can get round it."""
    for path, text in change.files.items():
        old = catalog.read(path) if catalog.at(path) else None
        if old and catalog.standing(old).disputed:
            _check_lesson(catalog, old, parse_lesson(path, text), agent)
    for event in change.events:
        if event["type"] in ("verdict", "reopen"):
            raise Forbidden("An agent gives no verdict. Ask a person to look at `misaka cases`.")
        if event["type"] == "keep":
            raise Forbidden("Only a person answers flags. Confirm the lesson, or correct it.")
        if event["type"] in ("skill", "skill_remove"):
            _check_skill(catalog, event, agent)


def _check_lesson(catalog: Catalog, old: Lesson, new: Lesson, agent: str) -> None:
    if new == old and new.header.get("applies") == old.header.get("applies"):
        return  # Only its id was written down, for an event that names it.
    case = catalog.standing(old).case
    # Not `source`, which both sides of a fork share.
    if old.author != agent:
        raise _not_yours(old, case)
    if new.retired:
        heirs = catalog.named([new.superseded_by])
        allowed = not new.superseded_by or any(catalog.standing(e).case == case for e in heirs)
    else:
        # Another title, language or domain would take it out of the case, and leave it in search.
        allowed = (new.title_key, new.language) == (old.title_key, old.language)
        allowed = allowed and new.topic == old.topic
    if not allowed:
        raise Forbidden(
            f"{short_id(old.id)} waits for a verdict in {case}. "
            "Until then, improve its text under the same "
            "title, in the same language and domain, or let its rival supersede it."
        )


def _check_skill(catalog: Catalog, event: Mapping[str, Any], agent: str) -> None:
    versions = [each for each in catalog.named([event["id"]]) if each.kind == "skill"]
    # Equal submissions are one version, which is each submitter's own.
    own = {
        each.rev
        for each in versions
        if each.source == agent and catalog.standing(each).state in ("live", "copy")
    }
    for version in versions:
        standing = catalog.standing(version)
        replaced = version.slug in event["supersedes"] or version.rev in event.get("parents", ())
        if replaced and standing.disputed and version.rev not in own:
            raise _not_yours(version, standing.case)


def _not_yours(rival: LessonInfo, case: str) -> Forbidden:
    return Forbidden(
        f"{short_id(rival.version_id)} is another node's, and waits for a verdict in {case}. "
        "Until then, confirm or flag it."
    )
