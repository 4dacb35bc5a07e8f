"""A skill version, read from its event as if it were a lesson."""

from misakanet.model import frontmatter, limits
from misakanet.model.events import Event
from misakanet.model.lesson import DEFAULT_DOMAIN, Lesson, label, normalise, split_tags
from misakanet.model.stored_header import split_stored
from misakanet.model.text import digest, fold_case

ID_CHARS = 200
MAX_SKILLS = 5000
"""In one manifest or report."""


def split_skill_ids(text: str) -> list[str]:
    """Ids as people list them, between Latin or Chinese commas."""
    return text.replace("，", ",").replace("、", ",").split(",")


def skill_revision(name: str, description: str, body: str) -> str:
    """The same for one SKILL.md in every release, including those that cut a field at `#`."""
    cut = {whole: stored for stored, whole in _cut_fields(body)}
    name, description = cut.get(name, name), cut.get(description, description)
    return digest("skill", fold_case(name), normalise(description), normalise(body))


def _cut_fields(text: str) -> list[tuple[str, str]]:
    """The names and descriptions in a SKILL.md that `split_stored` cuts: as cut, and whole."""
    if not text.lstrip().startswith("---") or "#" not in text.partition("\n---")[0]:
        return []
    stored = split_stored(text)
    header = frontmatter.refine(text, stored).header
    pairs = ((stored.header.get(key), header.get(key)) for key in ("name", "title", "description"))
    return [
        (cut, whole)
        for cut, whole in pairs
        if isinstance(cut, str) and isinstance(whole, str) and cut != whole
    ]


def skill_lesson(event: Event, path: str) -> Lesson:
    body, whole = event["body"], dict(_cut_fields(event["body"]))
    name, description = (whole.get(event[key], event[key]) for key in ("name", "description"))
    skill_id = label(event["id"], ID_CHARS)
    return Lesson(
        id=skill_id,
        rev=label(event["rev"]),
        path=path,
        title=label(name, limits.TITLE_CHARS) or skill_id,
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
