"""Turn an agent's manifest into skill events: add, merge, link, upgrade or conflict."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from misakanet.errors import InvalidInput
from misakanet.model import limits
from misakanet.model.events import Event, in_order
from misakanet.model.lesson import DEFAULT_DOMAIN, label, split_tags
from misakanet.model.skill import ID_CHARS, MAX_SKILLS, skill_revision
from misakanet.model.text import fold_case, one_line, unix_lines
from misakanet.orchestrator.skill_history import current_events

_SIMILAR = 0.5
_MAX_LINKS = 3
_COMMON_WORD = 200
_WORD = re.compile(r"[a-z0-9]{3,}|(?=([\u3040-\u9fff]{2}))")
_FILLER = frozenset(("the", "and", "for", "with", "use", "when", "this", "that", "from", "skill"))


@dataclass
class ManifestReport:
    """A good entry counts once, as `added`, `merged` or `conflicts`. It may also be `linked`."""

    agent_id: str
    processed: int = 0
    added: int = 0
    merged: int = 0
    linked: int = 0
    conflicts: int = 0
    upgraded: int = 0
    errors: list[dict[str, str]] = field(default_factory=list)
    payloads: list[dict[str, Any]] = field(default_factory=list)
    """The events to record. None for what is already known."""

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "payloads"}


class SkillIndexer:
    """Plans what a manifest changes, given the events so far."""

    def __init__(self, events: Iterable[Event] = (), beaten: Iterable[str] = ()) -> None:
        """`beaten` lists the revs that lost a verdict, which are no longer anyone's rival."""
        history = in_order(events)
        self._beaten = set(beaten)
        self._agents = {event["agent"]: event for event in history if event.type == "agent"}
        self._history: dict[str, list[Event]] = defaultdict(list)
        self._current: dict[str, list[Event]] = defaultdict(list)
        self._revs: set[str] = set()
        self._words: dict[str, set[str]] = {}
        self._skills_by_word: dict[str, set[str]] = defaultdict(set)
        for event in history:
            if event.type in ("skill", "skill_remove"):
                self._history[event["id"]].append(event)
        for event in current_events(history):
            self._current[event["id"]].append(event)
            self._remember(event.data)

    def process_manifest(self, manifest: Mapping[str, Any], agent: str = "") -> ManifestReport:
        """`agent` is the submitter, if the manifest names none."""
        entries = (manifest.get("skills") or []) if isinstance(manifest, Mapping) else None
        if not isinstance(entries, list) or not manifest.keys() & {"skills", "agent_id"}:
            raise InvalidInput('A manifest is {"agent_id": ..., "skills": [...]}. Check its shape.')
        if len(entries) > MAX_SKILLS:
            raise InvalidInput(f"A manifest holds at most {MAX_SKILLS:,} skills. Split it.")
        report = ManifestReport(label(manifest.get("agent_id")) or agent or "unknown")
        listed: dict[str, str] = {}
        for position, entry in enumerate(entries, 1):
            try:
                skill = _checked(entry) | {"agent": report.agent_id}
                if skill["id"] not in listed:
                    listed[skill["id"]] = skill["rev"]
                    self._process(skill, report)
                elif listed[skill["id"]] == skill["rev"]:
                    report.merged += 1
                else:
                    raise InvalidInput("the manifest lists this id twice, with different content")
                report.processed += 1
            except InvalidInput as error:
                name = label(entry.get("id")) if isinstance(entry, Mapping) else ""
                report.errors.append({"skill_id": name or f"#{position}", "error": str(error)})
        self._describe_agent(manifest, report)
        return report

    def _process(self, skill: dict[str, Any], report: ManifestReport) -> None:
        everything, current = self._history[skill["id"]], self._current[skill["id"]]
        removed = {i for e in everything if e.type == "skill_remove" for i in e["supersedes"]}
        history = [e for e in everything if e.type == "skill" and e.id not in removed]
        own = [event for event in history if (event.text("agent") or event.node) == skill["agent"]]
        if own and all(own[-1].data.get(key) == skill[key] for key in ("rev", "domain", "tags")):
            report.merged += 1
            return
        parents = ({*skill["parents"]} or {event["rev"] for event in own}) - {skill["rev"]}
        replaced = [event.id for event in history if event["rev"] in parents or event in own]
        rivals = {e["rev"] for e in current if e.id not in replaced} - self._beaten - {skill["rev"]}
        if skill["rev"] in self._revs or any(skill["rev"] == e["rev"] for e in history):
            report.merged += 1
        elif rivals:
            report.conflicts += 1
        else:
            report.added += 1
            report.upgraded += bool(replaced)
        similar = [] if history or skill["rev"] in self._revs else self._similar(skill)
        report.linked += bool(similar)
        report.payloads.append(skill | {"parents": sorted(parents), "supersedes": replaced})
        report.payloads += (
            {"type": "link", "source": skill["id"], "target": other, "edge": "similar"}
            for other in similar
        )
        self._remember(skill)

    def _describe_agent(self, manifest: Mapping[str, Any], report: ManifestReport) -> None:
        known = self._agents.get(report.agent_id)
        payload = {"type": "agent", "agent": report.agent_id, "active": True}
        for key in ("tools", "user_profile"):
            if value := manifest.get(key) or (known and known.data.get(key)):
                payload[key] = value
        if not known or any(known.data.get(key) != value for key, value in payload.items()):
            report.payloads.append(payload)

    def _remember(self, skill: Mapping[str, Any]) -> None:
        self._revs.add(skill["rev"])
        self._words[skill["id"]] = _words(skill)
        for word in self._words[skill["id"]]:
            self._skills_by_word[word].add(skill["id"])

    def _similar(self, skill: Mapping[str, Any]) -> list[str]:
        words = _words(skill)
        sharing = (self._skills_by_word[word] for word in words)
        candidates = {other for ids in sharing if len(ids) <= _COMMON_WORD for other in ids}
        overlap = {
            other: 2 * len(words & self._words[other]) / (len(words) + len(self._words[other]))
            for other in candidates
            if len(words & self._words[other]) > 1
        }
        close = [other for other, share in overlap.items() if share >= _SIMILAR]
        return sorted(close, key=lambda other: (-overlap[other], other))[:_MAX_LINKS]


def _words(skill: Mapping[str, Any]) -> set[str]:
    text = fold_case(f"{skill['name']} {skill['description'][:2000]}")
    words = {found[1] or found[0] for found in _WORD.finditer(text)} - _FILLER
    return {word.removesuffix("s") for word in words}


def _checked(entry: Any) -> dict[str, Any]:
    if not isinstance(entry, Mapping):
        raise InvalidInput("a skill must be an object with an id")
    if isinstance(entry.get("error"), str):
        raise InvalidInput(entry["error"])
    skill_id = one_line(_text(entry, "id"))
    if not 0 < len(skill_id) <= ID_CHARS:
        raise InvalidInput(f"a skill needs an id of 1 to {ID_CHARS} characters")
    name = one_line(_text(entry, "name")) or skill_id
    if len(name) > limits.TITLE_CHARS:
        raise InvalidInput(f"its name is over {limits.TITLE_CHARS} characters")
    description, body = _text(entry, "description"), _text(entry, "body") or _text(entry, "content")
    skill = {
        "type": "skill",
        "id": skill_id,
        "rev": skill_revision(name, description, body),
        "name": name,
        "description": description,
        "domain": label(entry.get("domain")) or DEFAULT_DOMAIN,
        "tags": list(split_tags(entry.get("tags"))),
        "body": body,
        "sources": list(
            dict.fromkeys(split_tags(entry.get("source")) + split_tags(entry.get("sources")))
        ),
        "parents": list(split_tags(entry.get("parents"))),
    }
    if len(json.dumps(skill, ensure_ascii=False).encode()) > limits.EVENT_BYTES - 32_768:
        raise InvalidInput("it is too large: a skill must fit in 1 MB")
    return skill


def _text(entry: Mapping[str, Any], key: str) -> str:
    value = entry.get(key)
    if isinstance(value, list | dict | bool):
        raise InvalidInput(f"its {key} must be text")
    return "" if value is None else unix_lines(str(value)).strip()
