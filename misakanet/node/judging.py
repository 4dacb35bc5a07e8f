"""Votes, disputes, cases and verdicts. All of it works offline, on any clone."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from misakanet.errors import InvalidInput
from misakanet.model.events import VOTE_VALUES
from misakanet.node.plans.voting import cast, would_count
from misakanet.node.results import Comparison, Recorded, Scanned
from misakanet.node.workspace import Workspace, checked_note
from misakanet.orchestrator.confidence import is_author

if TYPE_CHECKING:
    from misakanet.model.case import Case
    from misakanet.node.plans.change import Change
    from misakanet.orchestrator.arbitration_queue import ArbitrationQueue

FLAG_REASONS = tuple(value for value in VOTE_VALUES if value != "confirm")


class Judging(Workspace):
    def confirm(self, name: str, note: str = "", *, push: bool = True) -> Recorded:
        """Say that a lesson worked on this node."""
        return self._vote(name, "confirm", note, push)

    def flag(self, name: str, reason: str, note: str = "", *, push: bool = True) -> Recorded:
        """Say that a lesson is `stale`, `incorrect` or a `duplicate`."""
        if reason not in FLAG_REASONS:
            raise InvalidInput(f"A flag's reason is one of: {', '.join(FLAG_REASONS)}.")
        return self._vote(name, reason, note, push)

    def _vote(self, name: str, value: str, note: str, push: bool) -> Recorded:
        note = checked_note(note)
        with self._change(push) as change:
            lesson = self._lesson(name)
            change.message = f"{'Confirm' if value == 'confirm' else 'Flag'}: {lesson.title}"
            if self._read(lambda catalog: would_count(catalog, lesson, self.name, value)):
                cast(change, lesson, value, note)
        remark = "" if change.events else "This node has already cast that vote."
        if is_author(self.name, lesson):
            remark = "An author's own vote does not count. To correct it, edit or retire it."
        return change.result(lesson=lesson, note=remark)

    def dispute(self, first: str, second: str, note: str = "", *, push: bool = True) -> Recorded:
        """Open a case between two lessons, or bring one into the other's open case."""
        from misakanet.node.plans.neighbours import dispute

        note = checked_note(note)
        with self._change(push) as change:
            a, b = self._live(first), self._live(second)
            if a.path == b.path:
                raise InvalidInput("Those are the same lesson. Name two that disagree.")
            shared = [c for c in self._queue().cases(True) if {a.path, b.path} <= _paths(c)]
            if shared and not shared[0].pending:
                raise InvalidInput(
                    f"{shared[0].id} has settled these two. "
                    f"Run `misaka cases reopen {shared[0].id}`."
                )
            if not shared:
                change.message = f"Dispute: {a.title}"
                change.record([dispute(change, a, b, note)])
        case = next((case for case in self.cases() if a.path in _paths(case)), None)
        return change.result(case=case)

    def cases(self, include_resolved: bool = False) -> "list[Case]":
        """The pending cases, then any resolved ones."""
        from misakanet.node.views.comparing import with_confidence

        found = self._queue().cases(include_resolved)
        return self._read(lambda catalog: with_confidence(catalog, found, self.clock()))

    def case(self, name: str) -> "Case":
        """By id or unique prefix."""
        from misakanet.node.views.comparing import with_confidence

        found = self._queue().get(name)
        return self._read(lambda catalog: with_confidence(catalog, [found], self.clock()))[0]

    def compare(self, name: str) -> Comparison:
        """A case with its texts, their difference and a recommendation."""
        from misakanet.node.views.comparing import compare

        case = self.case(name)
        return self._read(lambda catalog: compare(catalog, case, self.clock()))

    def resolve(
        self,
        name: str,
        winner: str,
        notes: str = "",
        *,
        judge: str | None = None,
        seen: Collection[str] | None = None,
        push: bool = True,
    ) -> Recorded:
        """Settle a case. `winner` is a label, a version's id, `both`, `duplicate` or `neither`.

        `seen` lists the revs that the judge was shown. If the case now holds another, the
        verdict is refused.
        """
        notes = checked_note(notes)
        with self._change(push) as change:
            queue = self._queue()
            verdict, case = queue.verdict(name, winner, judge or self.name, notes), queue.get(name)
            if seen is not None and not {version.rev for version in case.versions} <= set(seen):
                raise InvalidInput(f"{case.id} has changed since it was shown. Look at it again.")
            self._name_versions(change, case)
            change.message = f"Resolve {case.id}: {verdict['winner'] or verdict['outcome']}"
            change.record([verdict])
        return change.result(case=self._afterwards(case))

    def reopen(self, name: str, *, push: bool = True) -> Recorded:
        """Undo a verdict."""
        with self._change(push) as change:
            queue = self._queue()
            case = queue.get(name)
            change.message = f"Reopen {case.id}"
            change.record([queue.reopening(name)])
        return change.result(case=self._afterwards(case))

    def announce(
        self, case: "Case", channel: str, message: str = "", *, push: bool = True, **extra: Any
    ) -> Recorded:
        """Record that people were shown `case`. Its id and labels then never change."""
        with self._change(push) as change:
            self._name_versions(change, case)
            change.message = f"Announce {case.id}"
            told = {"type": "announce", "channel": channel, "message": message}
            change.record([extra | case.to_event() | told])
        return change.result(case=case)

    def scan(self, *, push: bool = True) -> Scanned:
        """Run the detector over every live lesson."""
        from misakanet.node.plans.scanning import new_suspects, record_suspects

        found = new_suspects(self._cache, self._read)
        if not found:
            return Scanned([], None)
        with self._change(push) as change:
            paths = self._read(lambda catalog: record_suspects(change, catalog, found))
        return Scanned([case for case in self.cases() if paths & _paths(case)], change.delivery)

    def decide(self, *, push: bool = True) -> list[Recorded]:
        """Let the configured strategy settle what it can. A reopened case is left to people."""
        from misakanet.orchestrator.strategies import manual, strategy_named

        name = self.config.text("arbitration.strategy")
        strategy = strategy_named(name)
        settled = []
        for case in self.cases() if strategy is not manual else ():
            decision = None if case.reopened else strategy(case, self.compare(case.id).trust)
            if decision:
                choice, reason = decision
                seen = [version.rev for version in case.versions]
                judge = f"strategy:{name}"
                settled.append(
                    self.resolve(case.id, choice, reason, judge=judge, seen=seen, push=push)
                )
        return settled

    def _queue(self) -> "ArbitrationQueue":
        from misakanet.orchestrator.arbitration_queue import ArbitrationQueue

        return ArbitrationQueue(self._read(lambda catalog: catalog.cases()))

    def _name_versions(self, change: "Change", case: "Case") -> None:
        for lesson in self._read(lambda catalog: catalog.among("path", _paths(case))):
            change.name(lesson)

    def _afterwards(self, case: "Case") -> "Case | None":
        """None if it no longer exists, as when all but one of its versions are retired."""
        return next((each for each in self.cases(True) if each.id == case.id), None)


def _paths(case: "Case") -> set[str]:
    return {version.path for version in case.versions}
