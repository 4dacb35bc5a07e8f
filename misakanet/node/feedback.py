"""Reports on skills: how one worked, and which ones a node has."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from misakanet.errors import InvalidInput, MisakaError
from misakanet.model.events import RESULTS
from misakanet.model.skill import ID_CHARS, MAX_SKILLS, split_skill_ids
from misakanet.model.text import one_line
from misakanet.node.input_checks import checked_note, tag_list
from misakanet.node.results import Delivery, WithRedactions
from misakanet.node.workspace import Workspace

if TYPE_CHECKING:
    from misakanet.sync.issues.queue import Flushed
    from misakanet.sync.issues.report import Report

_REFERENCE_CHARS = 1000
_ISSUE_QUEUE = "issue-queue"


VIAS = ("git", "issues", "auto")


class _Reported(NamedTuple):
    delivery: Delivery
    events: int
    """1, or 0 for a repeat."""
    redacted: int = 0
    skill: str = ""
    weight: float | None = None
    """The skill's weight in the graph, with this feedback counted."""
    note: str = ""


class Reported(_Reported, WithRedactions):
    issues: "Flushed | None" = None
    """What was filed and what still waits, if the report went by the issue tracker."""

    @property
    def recorded(self) -> bool:
        return bool(self.events)

    def to_json(self) -> dict[str, Any]:
        if self.issues:
            outcome = {"delivery": self.delivery.state, "recorded": self.events, "via": "issues"}
            return self.issues.to_json() | outcome | ({"note": self.note} if self.note else {})
        subject = {"skill": self.skill, "weight": self.weight} if self.skill else {}
        counts = {"recorded": self.events, "redacted": self.redacted, "note": self.note}
        counts |= self._redactions_json()
        return subject | self.delivery.to_json() | counts | {"via": "git"}


class Reporting(Workspace):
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
        via: str = "git",
    ) -> Reported:
        """Say how a skill worked. One that is not known is recorded too, and `note` says so.

        A node's second report on a skill in one `session` is dropped, and so is any second report
        with one `origin`, such as the URL of the issue that it came in.

        `via` is `git`, `issues`, or `auto` for issues if the config has `issues.repo`.
        """
        if result not in RESULTS:
            wrong = one_line(str(result), 40)
            raise InvalidInput(f"{wrong!r} is not a result. Use one of: {', '.join(RESULTS)}.")
        skill, scenario, labels = _skill_id(skill), checked_note(scenario), tag_list(tags)
        used, references = _skill_ids(related), _references(session=session, origin=origin)
        if self._goes_by_issue(via):
            from misakanet.sync.issues.report import Feedback

            report = Feedback(
                self.name, skill, result, scenario, labels, tuple(used), session or ""
            )
            return self._file(report, push, self._unknown_skill_note(skill))
        from misakanet.node.plans.feedback import plan_feedback

        fields = {
            "skill": skill,
            "result": result,
            "scenario": scenario,
            "tags": list(labels),
            "related": used,
        }
        change, name = self._write(
            lambda catalog: plan_feedback(catalog, fields | references, self.name), push
        )
        note = self._unknown_skill_note(name) if change.events else "It was already reported."
        weight = self._weight(name)
        reported = Reported(
            change.delivery, len(change.events), change.redacted, name, weight, note
        )
        return reported.with_redactions(change.redactions)

    def inventory(
        self,
        skills: Iterable[str] | str = (),
        removed: Iterable[str] | str = (),
        *,
        origin: str | None = "",
        push: bool = True,
        via: str = "git",
    ) -> Reported:
        """Say which skills this node has, and which it has removed. Others stay as they were."""
        from misakanet.node.plans.feedback import plan_inventory

        held, gone = _skill_ids(skills), _skill_ids(removed)
        if self._goes_by_issue(via):
            from misakanet.sync.issues.report import Inventory

            return self._file(Inventory(self.name, tuple(held), tuple(gone)), push)
        fields = {"skills": held, "removed": gone} | _references(origin=origin)
        change, _ = self._write(
            lambda catalog: (plan_inventory(catalog, fields, self.name), None), push
        )
        note = "" if change.events else "Nothing has changed since the last inventory."
        reported = Reported(change.delivery, len(change.events), change.redacted, note=note)
        return reported.with_redactions(change.redactions)

    def send_queued_issues(self) -> "Flushed":
        """File the reports that wait for the issue tracker. A fault is the result's `reason`."""
        from misakanet.sync.issues.queue import Flushed, flush

        if not self.config.text("issues.repo"):
            return Flushed([])
        return flush(self.state_dir / _ISSUE_QUEUE, self.config)

    def _goes_by_issue(self, via: str) -> bool:
        if via not in VIAS:
            raise InvalidInput(f"A report goes via one of: {', '.join(VIAS)}.")
        return via == "issues" or (via == "auto" and bool(self.config.text("issues.repo")))

    def _file(self, report: "Report", push: bool, note: str = "") -> Reported:
        from misakanet.sync.issues.queue import Flushed, enqueue, was_refused

        queued = enqueue(self.state_dir / _ISSUE_QUEUE, self.config, report)
        flushed = self.send_queued_issues() if push else Flushed([], 1, "Sending was turned off.")
        if queued and was_refused(queued):
            raise MisakaError(f"The issue was not filed. {flushed.reason} Try --via git.")
        waiting = queued.exists() if queued else bool(push and flushed.waiting)
        delivery = Delivery("queued", flushed.reason) if waiting else Delivery("shared")
        reported = Reported(delivery, int(bool(queued)), note=note)
        reported.issues = flushed
        return reported

    def _unknown_skill_note(self, skill: str) -> str:
        from misakanet.node.plans.feedback import unknown_skill_note

        return self._read(lambda catalog: unknown_skill_note(catalog, skill))

    def _weight(self, skill: str) -> float | None:
        from misakanet.storage.graph_source import skill_graph

        for id, node in self._read(skill_graph).nodes.items():
            if skill in (id, *node.get("merged", ())):
                return node.get("weight")
        return None


def record_report(
    node: Reporting, report: "Report", *, origin: str = "", push: bool, via: str = "git"
) -> Reported:
    """Send a parsed report under its own node's name. A repeat of `origin` changes nothing."""
    from misakanet.sync.issues.report import Feedback

    author = node.as_node(report.node)
    if not isinstance(report, Feedback):
        return author.inventory(report.skills, report.removed, origin=origin, push=push, via=via)
    return author.feedback(
        report.skill,
        report.result,
        report.scenario,
        tags=report.tags,
        related=report.related,
        session=report.session,
        origin=origin,
        push=push,
        via=via,
    )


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
