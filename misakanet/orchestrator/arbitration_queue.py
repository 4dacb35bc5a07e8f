"""Look cases up, and make the events that settle or reopen them."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from misakanet.errors import Ambiguous, CaseClosed, InvalidInput, NotFound, StaleVerdict
from misakanet.model.case import WITHOUT_WINNER, Case, Version
from misakanet.model.text import digest, one_line


class ArbitrationQueue:
    def __init__(self, cases: Iterable[Case] = ()) -> None:
        self._cases = sorted(cases, key=lambda case: (not case.pending, case.subject, case.id))

    def cases(self, include_resolved: bool = False) -> list[Case]:
        return [case for case in self._cases if case.pending or include_resolved]

    def get(self, name: str) -> Case:
        """By id, earlier id or unique prefix, with or without `ARB-`."""
        wanted = "arb-" + name.strip().lower().removeprefix("arb-")
        found = [case for case in self._cases if case.id.lower() == wanted] or [
            case
            for case in self._cases
            if wanted != "arb-"
            and any(each.lower().startswith(wanted) for each in (case.id, *case.aliases))
        ]
        if not found:
            raise NotFound(
                f"No case is called {one_line(name, 60)!r}. See `misaka cases --all`; "
                "if another node has just opened it, run `misaka sync`."
            )
        if len(found) > 1:
            raise Ambiguous(
                f"{name!r} fits several cases. Use one of: {', '.join(c.id for c in found[:10])}"
            )
        return found[0]

    def verdict(
        self,
        name: str,
        choice: str,
        judge: str,
        notes: str = "",
        seen: Collection[str] | None = None,
    ) -> dict[str, Any]:
        """The event that settles a case. `choice` is a label, a version's id, or an outcome."""
        case = self.get(name)
        check_decidable(case, seen)
        outcome, winner = choice.strip().lower(), ""
        if outcome not in WITHOUT_WINNER:
            outcome, winner = "winner", _version(case, choice.strip()).label
        elif outcome == "duplicate":
            winner = case.versions[0].label
        return case.to_event() | {
            "type": "verdict",
            "outcome": outcome,
            "winner": winner,
            "judge": judge,
            "notes": notes,
            "supersedes": list(case.verdicts),
            "parents": list(case.earlier),
        }

    def reopening(self, name: str) -> dict[str, Any]:
        case = self.get(name)
        if case.pending:
            raise InvalidInput(f"{case.id} is already open. Settle it with `misaka resolve`.")
        return {"type": "reopen", "case": case.id, "supersedes": list(case.verdicts)}


def check_decidable(case: Case, seen: Collection[str] | None) -> None:
    """Raise unless the case is open and the judge was shown every text that it now holds.

    `seen` holds the revs that were shown or, from a card, their `versions_mark`.
    """
    if not case.pending:
        raise CaseClosed(
            f"{case.id} is already resolved. To change that: misaka cases reopen {case.id}"
        )
    if seen is not None:
        shown = set(seen)
        if case_mark(case) not in shown and not {each.rev for each in case.versions} <= shown:
            raise StaleVerdict(f"{case.id} has changed since it was shown. Look at it again.")


def versions_mark(versions: Iterable[Mapping[str, Any]]) -> str:
    """A short hash of the labels and revs of some versions, which fits in a card's button."""
    return digest(*(f"{version['label']} {version['rev']}" for version in versions), length=10)


def case_mark(case: Case) -> str:
    return versions_mark(case.to_event()["versions"])


def _version(case: Case, choice: str) -> Version:
    versions = case.versions
    found = [v for v in versions if choice.lower() == v.label] or [
        v for v in versions if choice in (v.id, v.rev, v.path)
    ]
    if not found and len(choice) >= 4:
        found = [v for v in versions if v.id.startswith(choice) or v.rev.startswith(choice)]
    if len(found) != 1:
        options = ", ".join((*(version.label for version in versions), *WITHOUT_WINNER))
        raise InvalidInput(
            f"{one_line(choice, 60)!r} does not name one version of {case.id}. Choose: {options}."
        )
    return found[0]
