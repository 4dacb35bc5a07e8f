"""Feedback and inventories as issues: how one is written, and how one is read."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from misakanet.errors import InvalidInput
from misakanet.model import limits
from misakanet.model.events import RESULTS
from misakanet.model.lesson import label, split_tags
from misakanet.model.skill import ID_CHARS, MAX_SKILLS, split_skill_ids
from misakanet.model.structured import json_prefix
from misakanet.model.text import one_line, printable, unix_lines
from misakanet.redaction.redact import redact
from misakanet.sync.issues.tracker import Issue

BODY_CHARS = 65_536
_LABEL_CHARS = 50
_MARKS = {"success": "✓", "partial": "⚠", "failure": "✗"}
_TITLE = re.compile(r"\s*(feedback|inventory)\s*[:：]", re.IGNORECASE)
_FORM_FIELD = re.compile(
    r"^###[ \t]+(skill|result|scenario|node|tags|related skills)[ \t]*$", re.I | re.M
)
_JSON_START = re.compile(r"\A\s*(?=\{)|^```(?:json)?[ \t]*\n[ \t]*(?=\{)", re.M)


@dataclass(frozen=True)
class Feedback:
    node: str
    skill: str
    result: str
    scenario: str
    tags: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    session: str = ""
    id: str = field(default="", kw_only=True)
    """Random. A report that was filed twice, because an answer was lost, counts once."""


@dataclass(frozen=True)
class Inventory:
    node: str
    skills: tuple[str, ...]
    removed: tuple[str, ...] = ()
    id: str = field(default="", kw_only=True)


Report = Feedback | Inventory


def issue_for(report: Report) -> dict[str, Any]:
    """The title, body and labels of a report's issue, with secrets removed."""
    fields: dict[str, Any]
    if isinstance(report, Feedback):
        extra = {
            "tags": report.tags,
            "related_skills": report.related,
            "session_ref": report.session,
        }
        fields = {
            "node_id": report.node,
            "skill": report.skill,
            "result": report.result,
            "scenario": report.scenario,
            "extra": {key: value for key, value in extra.items() if value},
        }
    else:
        fields = {"type": "inventory", "node_id": report.node}
        fields |= {"skills": report.skills, "removed": report.removed}
    # Read as the hub will read it, so that nothing is filed that the hub would refuse.
    checked_report(fields, "")
    fields = _redacted(fields) | {"report_id": report.id}
    clean = _from_fields(fields, "")
    if isinstance(clean, Feedback):
        title = f"feedback: {one_line(clean.skill, 200)} {_MARKS[clean.result]}"
        labels = ["feedback", "unprocessed", f"node:{clean.node}", f"skill:{clean.skill}"]
    else:
        title = f"inventory: {clean.node} — {len(clean.skills)} skills"
        labels = ["feedback", "inventory"]
    # Escaped, "@" mentions nobody when the body is shown as Markdown, and the JSON is the same.
    body = json.dumps(fields, ensure_ascii=False, indent=2).replace("@", "\\u0040")
    if len(body) > BODY_CHARS:
        raise InvalidInput(f"An issue holds {BODY_CHARS:,} characters. Send this with --via git.")
    # GitHub refuses a label that is longer, or has a comma.
    labels = [name.replace(",", " ")[:_LABEL_CHARS].strip() for name in labels]
    return {"title": title, "body": body, "labels": labels}


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_redacted(item) for item in value]
    return redact(printable(value))[0]


def checked_report(fields: dict[str, Any], node: str) -> Report:
    """The report that these fields of an issue's body make, by default under the name `node`."""
    try:
        return _from_fields(fields, node)
    except InvalidInput as error:
        raise InvalidInput(f"Nothing was sent: {error}. Correct it and retry.") from None


def is_report(issue: Issue) -> bool:
    """Whether the issue is meant for the hub. An outsider's has no labels, only the title."""
    return "feedback" in issue.labels or bool(_TITLE.match(issue.title))


def read_report(issue: Issue) -> Report:
    """Raises InvalidInput with a reason that quotes nothing from the issue."""
    if len(issue.body) > 4 * BODY_CHARS:
        raise InvalidInput("the body is too long")
    body = unix_lines(issue.body).lstrip("\ufeff")
    form = _form_fields(body)
    if not {"skill", "result"} <= form.keys() and (start := _JSON_START.search(body)):
        try:
            fields, _ = json_prefix(body, start.end())
        except InvalidInput:
            raise InvalidInput("the body is not valid JSON") from None
        return _from_fields(fields, issue.author)
    if not form:
        raise InvalidInput("the body is neither JSON nor a filled-in feedback form")
    return _from_fields(form, issue.author)


def _form_fields(body: str) -> dict[str, Any]:
    """A form arrives as Markdown: a heading for each field, then its answer."""
    _, *parts = _FORM_FIELD.split(body)
    answers: dict[str, str] = {}
    current = ""
    for heading, answer in zip(parts[::2], parts[1::2], strict=True):
        if heading.lower() in answers:
            answers[current] += f"### {heading}{answer}"  # Typed inside an answer.
        else:
            answers[current := heading.lower()] = answer
    names = {"node": "node_id", "related skills": "related_skills"}
    return {
        names.get(name, name): "" if answer.strip() == "_No response_" else answer.strip()
        for name, answer in answers.items()
    }


def _from_fields(fields: dict[str, Any], author: str) -> Report:
    node = label(fields.get("node_id")) or author
    report_id = label(fields.get("report_id"))
    if fields.get("type") == "inventory":
        if "skills" not in fields and "removed" not in fields:
            raise InvalidInput("an inventory needs `skills`, a list of skill ids")
        skills, removed = (_names(fields.get(key), key) for key in ("skills", "removed"))
        return Inventory(node, skills, removed, id=report_id)
    skill, scenario = fields.get("skill"), fields.get("scenario") or ""
    if not isinstance(skill, str) or not 0 < len(one_line(skill)) <= ID_CHARS:
        raise InvalidInput(f"`skill` must name a skill, in at most {ID_CHARS} characters")
    if (result := label(fields.get("result")).lower()) not in RESULTS:
        raise InvalidInput("`result` must be success, partial or failure")
    if not isinstance(scenario, str) or len(scenario) > limits.NOTE_CHARS:
        raise InvalidInput(f"`scenario` must be text of at most {limits.NOTE_CHARS:,} characters")
    extra = fields | (fields["extra"] if isinstance(fields.get("extra"), dict) else {})
    return Feedback(
        node,
        one_line(skill),
        result,
        scenario,
        split_tags(extra.get("tags")),
        _names(extra.get("related_skills"), "related_skills"),
        label(extra.get("session_ref")),
        id=report_id,
    )


def _names(value: Any, key: str) -> tuple[str, ...]:
    items = split_skill_ids(value) if isinstance(value, str) else value or ()
    if isinstance(items, list | tuple) and len(items) <= MAX_SKILLS:
        names = [x.get("id", x.get("name")) if isinstance(x, dict) else x for x in items]
        if all(isinstance(name, str) and len(name) <= ID_CHARS for name in names):
            return tuple(dict.fromkeys(filter(None, (one_line(str(name)) for name in names))))
    raise InvalidInput(f"`{key}` must be a list of skill ids, at most {MAX_SKILLS:,}")
