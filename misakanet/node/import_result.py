"""What `Node.import_paths` returns."""

from collections import Counter
from typing import TYPE_CHECKING, Any, NamedTuple

from misakanet.node.results import Delivery, WithRedactions

if TYPE_CHECKING:
    from misakanet.model.case import Case
    from misakanet.storage.notes.left_out import LeftOut


class _Imported(NamedTuple):
    paths: list[str]
    """The new lessons."""
    unchanged: int
    skipped: list[tuple[str, str]]
    """Each file or folder that was left out, and why."""
    delivery: Delivery
    redacted: int


class Imported(_Imported, WithRedactions):
    updated: tuple[str, ...] = ()
    images: tuple[str, ...] = ()
    left_out: "tuple[LeftOut, ...]" = ()
    """As `skipped`, with each one's cause and number of files."""
    cases: "tuple[Case, ...]" = ()
    """Those that it opened or added to."""
    not_live: tuple[tuple[str, str], ...] = ()
    """The new or updated lessons that search and `status` leave out, each with its state."""
    contested: tuple[str, ...] = ()
    """Lessons that were edited both in the repo and in their note. Both texts are in a case."""
    orphaned: tuple[str, ...] = ()
    """Lessons from an earlier import whose text their note no longer has."""
    dry_run: bool = False

    def to_json(self) -> dict[str, Any]:
        counts = Counter[str]()
        for each in self.left_out:
            counts[each.cause] += each.files
        details = {each.reason: each._asdict() for each in self.left_out}
        return self.delivery.to_json() | {
            "imported": len(self.paths),
            "paths": self.paths,
            "updated": list(self.updated),
            "unchanged": self.unchanged,
            "images": list(self.images),
            "skipped": [
                details.get(reason, {}) | {"path": path, "reason": reason}
                for path, reason in self.skipped
            ],
            "left_out": dict(counts),
            "cases": [case.to_json() for case in self.cases],
            "not_live": [{"path": path, "state": state} for path, state in self.not_live],
            "contested": list(self.contested),
            "orphaned": list(self.orphaned),
            "redacted": self.redacted,
            **self._redactions_json(),
            "dry_run": self.dry_run,
        }
