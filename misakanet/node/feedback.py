"""Reports on skills: how one worked, and which ones a node has."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from misakanet.errors import InvalidInput
from misakanet.model.events import RESULTS
from misakanet.model.skill import ID_CHARS, MAX_SKILLS, split_skill_ids
from misakanet.model.text import one_line
from misakanet.node.reading import tag_list
from misakanet.node.results import Delivery
from misakanet.node.workspace import Workspace, checked_note

_REFERENCE_CHARS = 1000
_BEARING = ("feedback", "inventory", "skill", "skill_remove")


class Reported(NamedTuple):
    delivery: Delivery
    events: int
    """1, or 0 for a repeat."""
    redacted: int = 0
    skill: str = ""
    weight: float | None = None
    """The skill's weight in the graph, with this feedback counted."""
    note: str = ""

    @property
    def recorded(self) -> bool:
        return bool(self.events)

    def to_json(self) -> dict[str, Any]:
        subject = {"skill": self.skill, "weight": self.weight} if self.skill else {}
        counts = {"recorded": self.events, "redacted": self.redacted, "note": self.note}
        return subject | self.delivery.to_json() | counts


class Feedback(Workspace):
    def feedback(
        self,
        skill: str,
        result: str,
        scenario: str = "",
        *,
        tags: Iterable[str] | str = (),
        related: Iterable[str] | str = (),
        session: str | None = "",
        origin: str | None = "",
        push: bool = True,
    ) -> Reported:
        """Say how a skill worked. It need not have been submitted.

        A node's second report on a skill in one `session` is dropped, and so is any second report
        with one `origin`, such as the URL of the issue that it came in.
        """
        if result not in RESULTS:
            wrong = one_line(str(result), 40)
            raise InvalidInput(f"{wrong!r} is not a result. Use one of: {', '.join(RESULTS)}.")
        payload = {
            "type": "feedback",
            "skill": _skill_id(skill),
            "result": result,
            "scenario": checked_note(scenario),
            "tags": list(tag_list(tags)),
            "related": _skill_ids(related),
        } | _references(session=session, origin=origin)
        with self._change(push) as change:
            payload = change.clean(payload)
            change.message = f"Report {result} with {payload['skill']}"
            repeat = self._is_repeat(payload)
            change.record([] if repeat else [payload])
        name, note = str(payload["skill"]), "It was already reported." if repeat else ""
        weight = self._weight(name)
        return Reported(change.delivery, len(change.events), change.redacted, name, weight, note)

    def inventory(
        self,
        skills: Iterable[str] | str = (),
        removed: Iterable[str] | str = (),
        *,
        origin: str | None = "",
        push: bool = True,
    ) -> Reported:
        """Say which skills this node has, and which it has removed. Others stay as they were."""
        from misakanet.orchestrator.skill_weights import usage_by_skill

        payload = {
            "type": "inventory",
            "skills": _skill_ids(skills),
            "removed": _skill_ids(removed),
        }
        with self._change(push) as change:
            data = change.clean(payload | _references(origin=origin))
            change.message = f"Report the skills of {self.name}"
            usage = usage_by_skill(self.events(*_BEARING))
            held = dict.fromkeys(data["skills"], True) | dict.fromkeys(data["removed"], False)
            known = {id: each.holders.get(self.name) for id, each in usage.items()}
            # An origin is always kept, or its replay could undo a later inventory.
            is_news = bool(origin) or any(known.get(id) != has for id, has in held.items())
            change.record([data] if is_news and not self._is_repeat(data) else [])
        note = "" if change.events else "Nothing has changed since the last inventory."
        return Reported(change.delivery, len(change.events), change.redacted, note=note)

    def _is_repeat(self, payload: dict[str, Any]) -> bool:
        from misakanet.orchestrator.skill_weights import report_keys

        keys = report_keys(self.name, payload)
        earlier = self.events("feedback", "inventory") if keys else []
        return any(keys & report_keys(event.node, event.data) for event in earlier)

    def _weight(self, skill: str) -> float | None:
        from misakanet.storage.graph_source import skill_graph

        for id, node in self._read(skill_graph).nodes.items():
            if skill in (id, *node.get("merged", ())):
                return node.get("weight")
        return None


def _skill_id(name: str) -> str:
    found = one_line(name) if isinstance(name, str) else ""
    if not 0 < len(found) <= ID_CHARS:
        raise InvalidInput(f"A skill's id is text of 1 to {ID_CHARS} characters. Correct it.")
    return found


def _skill_ids(names: Iterable[str] | str) -> list[str]:
    listed = split_skill_ids(names) if isinstance(names, str) else names
    ids = [_skill_id(name) for name in listed if str(name).strip()]
    if len(ids) > MAX_SKILLS:
        raise InvalidInput(f"A report names at most {MAX_SKILLS:,} skills. Split it.")
    return list(dict.fromkeys(ids))


def _references(**given: str | None) -> dict[str, Any]:
    for name, value in given.items():
        if len(value or "") > _REFERENCE_CHARS:
            raise InvalidInput(f"The {name} is over {_REFERENCE_CHARS:,} characters. Shorten it.")
    return {name: value for name, value in given.items() if value}
