"""Votes, disputes, cases and verdicts. All of it works offline, on any clone."""

from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING, Any

from misakanet.errors import InvalidInput
from misakanet.model.events import VOTE_VALUES
from misakanet.node.input_checks import checked_error, checked_note
from misakanet.node.registry import PRIVATE
from misakanet.node.results import Comparison, Recorded, Scanned
from misakanet.node.store_set import StoreSet
from misakanet.orchestrator.confidence import is_author, may_approve

if TYPE_CHECKING:
    from misakanet.model.case import Case, Version
    from misakanet.node.plans.change import Plan
    from misakanet.node.views.case_history import CaseStep

UNRELATED = "unrelated"
FLAG_REASONS = (*(value for value in VOTE_VALUES if value != "confirm"), UNRELATED)


class Judging(StoreSet):
    def confirm(
        self,
        name: str,
        note: str = "",
        *,
        push: bool = True,
        error: str | None = None,
        command: str | None = None,
        expected_rev: str | None = None,
    ) -> Recorded:
        """Say that a lesson worked on this node.

        `error` is the output of the failed `command`. Every node then points here for it.
        `expected_rev` is as in `edit`.
        """
        return self._vote(name, "confirm", note, push, error, command, expected_rev)

    def flag(
        self,
        name: str,
        reason: str,
        note: str = "",
        *,
        push: bool = True,
        error: str | None = None,
        command: str | None = None,
        expected_rev: str | None = None,
    ) -> Recorded:
        """Say that a lesson is `stale`, `incorrect` or a `duplicate`.

        Or say that it is `unrelated` to an `error`. No node then points here for that error, and
        the lesson loses no trust.
        """
        if reason not in FLAG_REASONS:
            raise InvalidInput(f"A flag's reason is one of: {', '.join(FLAG_REASONS)}.")
        has_error = bool(error and error.strip())
        if reason == UNRELATED and not has_error:
            raise InvalidInput(
                "Say what it is unrelated to: give the command's output as the error."
            )
        if reason != UNRELATED and has_error:
            raise InvalidInput(
                f"An error goes only with the reason {UNRELATED}. Put what you saw in the note."
            )
        return self._vote(name, reason, note, push, error, command, expected_rev)

    def _vote(
        self,
        name: str,
        value: str,
        note: str,
        push: bool,
        output: str | None,
        command: str | None,
        expected_rev: str | None,
    ) -> Recorded:
        from misakanet.node.plans.voting import plan_vote

        note = checked_note(note)
        error, in_error = checked_error(output, command)
        store, name = self._holding(name)
        plan = partial(
            plan_vote,
            name=name,
            value=value,
            note=note,
            node=self.name,
            error=error,
            expected_rev=expected_rev,
        )
        if store._is_followed and not self._is_alone:
            # The followed store is never written, and the team need not learn what was read.
            planned, lesson = store._read(plan)
            change = self.in_store(PRIVATE)._write_events(
                planned.message, lambda _: planned.events, push
            )
            change.report(planned.redactions)
        else:
            change, lesson = store._write(plan, push)
        change.report(in_error)
        remark = "" if change.events else "This node has already cast that vote."
        approves = value == "confirm" and may_approve(self.name, lesson)
        if is_author(self.name, lesson) and not (error or approves):
            remark = "An author's own vote does not count. To correct it, edit or retire it."
        return change.result(lesson=lesson, note=remark)

    def keep(
        self,
        name: str,
        note: str = "",
        *,
        judge: str | None = None,
        expected_rev: str | None = None,
        seen: Collection[str] | None = None,
        push: bool = True,
    ) -> Recorded:
        """A person's answer that a lesson stays as it is. Its flags then no longer count.

        It also leaves the overview's lists of failing and risky lessons. New flags, new failures
        or a new text bring it back. With `seen`, only the flags with those ids are answered.
        `expected_rev` is as in `edit`.
        """
        from misakanet.node.plans.voting import plan_keep

        note, judge, today = checked_note(note), judge or self.name, self.clock().date()
        store, name = self._holding(name)
        change, lesson = store._write(
            lambda catalog: plan_keep(
                catalog, store._survey(), name, note, judge, expected_rev, seen, today
            ),
            push,
        )
        remark = "" if change.events else "It has no flag or warning to answer."
        return change.result(lesson=lesson, note=remark)

    def dispute(
        self,
        first: str,
        second: str,
        note: str = "",
        *,
        push: bool = True,
        expected_rev: str | None = None,
    ) -> Recorded:
        """Open a case between two lessons, or bring one into the other's open case.

        `expected_rev` is that of the first, as in `edit`.
        """
        from misakanet.node.plans.cases import paths_in, plan_dispute

        note = checked_note(note)
        store, first, second = self._holding_both(first, second)
        change, path = store._write(
            lambda catalog: plan_dispute(catalog, first, second, note, expected_rev), push
        )
        return change.result(case=next((c for c in store.cases() if path in paths_in(c)), None))

    def cases(
        self, include_resolved: bool = False, *, with_confidence: bool = True
    ) -> "list[Case]":
        """The pending cases, then any resolved ones. Confidence takes a count of every vote."""
        from misakanet.node.views.comparing import list_cases

        now = self.clock() if with_confidence else None
        return self._read(lambda catalog: list_cases(catalog, include_resolved, now))

    def case(self, name: str) -> "Case":
        """By id or unique prefix."""
        from misakanet.node.views.comparing import case_named

        return self._read(lambda catalog: case_named(catalog, name, self.clock()))

    def compare(self, name: str) -> Comparison:
        """A case with its texts, their difference and a recommendation."""
        from misakanet.node.views.comparing import compare

        return self._read(lambda catalog: compare(catalog, name, self.clock()))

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

        `seen` lists the revs that the judge was shown. If the case now holds another, it raises
        StaleVerdict.
        """
        from misakanet.node.plans.cases import plan_verdict

        notes, judge = checked_note(notes), judge or self.name
        return self._write_case(
            lambda catalog: plan_verdict(catalog, name, winner, judge, notes, seen), push
        )

    def case_history(self, case: "Case") -> "list[CaseStep]":
        """Its verdicts, also those that were undone, and its reopenings. Newest first."""
        from misakanet.node.views.case_history import case_history

        return self._read(lambda catalog: case_history(catalog, (case.id, *case.aliases)))

    def last_shown(self, case_id: str) -> "list[Version]":
        """The versions that a case had when it was last announced or judged, even if it is gone."""
        from misakanet.node.views.case_history import last_shown

        return self._read(lambda catalog: last_shown(catalog, case_id))

    def reopen(
        self, name: str, *, push: bool = True, seen: Collection[str] | None = None
    ) -> Recorded:
        """Undo a verdict. With `seen`, it raises StaleVerdict unless those are its `verdicts`."""
        from misakanet.node.plans.cases import plan_reopening

        return self._write_case(lambda catalog: plan_reopening(catalog, name, seen), push)

    def announce(
        self, case: "Case", channel: str, message: str = "", *, push: bool = True, **extra: Any
    ) -> Recorded:
        """Record that people were shown `case`. Its id and labels then never change."""
        from misakanet.node.plans.cases import plan_announcement

        change, _ = self._write(
            lambda catalog: plan_announcement(catalog, case, channel, message, extra), push
        )
        return change.result(case=case)

    def scan(
        self, *, push: bool = True, full: bool = False, check: Callable[[], None] | None = None
    ) -> Scanned:
        """Run the detector on what has changed since this clone's last scan, or on all if `full`.

        A server passes `check`. A long scan then runs in a child process, and `check` is called
        meanwhile. If it raises, the scan stops, and the next one goes on from there.
        """
        from misakanet.node.plans.cases import paths_in
        from misakanet.node.plans.scanning import plan_suspects
        from misakanet.node.scanner import new_suspects

        self._require_folder()
        found = new_suspects(self._cache, full, check)
        if not found:
            return Scanned([], None)
        change, paths = self._write(lambda catalog: plan_suspects(catalog, found), push)
        if not change.events:
            return Scanned([], None)
        return Scanned([case for case in self.cases() if paths & paths_in(case)], change.delivery)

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

    def _write_case(self, plan: "Plan[Case]", push: bool) -> Recorded:
        """The result has no case if it has ceased to exist, as when its rivals were retired."""
        change, case = self._write(plan, push)
        return change.result(case=next((c for c in self.cases(True) if c.id == case.id), None))
