"""A skill version, read from its event as if it were a lesson."""

from misakanet.model import limits
from misakanet.model.events import Event
from misakanet.model.lesson import DEFAULT_DOMAIN, Lesson, label, normalise, split_tags
from misakanet.model.text import digest, fold_case

ID_CHARS = 200
MAX_SKILLS = 5000
"""In one manifest or report."""


def split_skill_ids(text: str) -> list[str]:
    """Ids as people list them, between Latin or Chinese commas."""
    return text.replace("，", ",").replace("、", ",").split(",")


def skill_revision(name: str, description: str, body: str) -> str:
    return digest("skill", fold_case(name), normalise(description), normalise(body))


def skill_lesson(event: Event, path: str) -> Lesson:
    description, body = event["description"], event["body"]
    skill_id = label(event["id"], ID_CHARS)
    return Lesson(
        id=skill_id,
        rev=label(event["rev"]),
        path=path,
        title=label(event["name"], limits.TITLE_CHARS) or skill_id,
        domain=label(event["domain"]) or DEFAULT_DOMAIN,
        tags=split_tags(event.data.get("tags")),
        source=label(event.text("agent") or event.node),
        created=label(event["at"]),
        updated=label(event["at"]),
        kind="skill",
        seq=event["seq"],
        body=body if description in body else f"{description}\n\n{body}".strip(),
        header={"description": description, "sources": event["sources"], "triggers": skill_id},
    )
