"""What Node's methods return. Each has `to_json`, which is what `--json` prints.

Callers unpack these tuples, so their fields are fixed. New data goes in attributes of a subclass,
as `Delivery` shows.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from misakanet.errors import MisakaError
from misakanet.failures.recorded_errors import RecordedError, recorded_errors
from misakanet.model import applies
from misakanet.model.lesson import Lesson, LessonInfo
from misakanet.model.standing import Standing
from misakanet.orchestrator.confidence import Trust
from misakanet.orchestrator.risky_advice import risks_of

if TYPE_CHECKING:
    from misakanet.model.case import Case
    from misakanet.orchestrator.skill_indexer import ManifestReport
    from misakanet.redaction.redact import Redaction
    from misakanet.storage.git.gate import Held


class _Delivery(NamedTuple):
    state: str
    """`shared`: the remote has it. `queued`: saved here, not yet there. `local`: no remote."""
    reason: str = ""
    """Why it is queued."""
    warning: str = ""
    """Why this clone may lack what others shared."""


class Delivery(_Delivery):
    cautions: tuple[str, ...] = ()
    """Sentences on what the user should put right, though it did not stop the write."""
    proposal: str = ""
    """While it waits for review: the link, or else the branch."""
    store: str = "team"
    in_review: bool = False
    """Whether all that waits is on the remote's branch for review, and so outlives this clone."""

    def to_json(self) -> dict[str, Any]:
        cautions = {"cautions": list(self.cautions)} if self.cautions else {}
        proposal = {"proposal": self.proposal, "in_review": self.in_review} if self.proposal else {}
        return {"delivery": self.state, "reason": self.reason} | cautions | proposal


class WithRedactions:
    """The part of a write's result that says which secrets were removed."""

    redactions: "tuple[Redaction, ...]" = ()

    def with_redactions(self, redactions: "Iterable[Redaction]") -> Self:
        self.redactions = tuple(redactions)
        return self

    def _redactions_json(self) -> dict[str, Any]:
        return {"redactions": [each.to_json() for each in self.redactions]}


class _Saved(NamedTuple):
    lesson: Lesson
    outcome: str
    """`added`, `appended`, `confirmed`, `edited`, `retired`, `restored` or `unchanged`."""
    delivery: Delivery
    redacted: int = 0
    similar: tuple[LessonInfo, ...] = ()
    standing: Standing = Standing()
    dry_run: bool = False


class Saved(_Saved, WithRedactions):
    same_error: frozenset[str] = frozenset()
    """The ids of those in `similar` that record or quote the same error."""

    def to_json(self) -> dict[str, Any]:
        return {
            **self.lesson.to_json(),
            **self.delivery.to_json(),
            "store": self.delivery.store,
            "outcome": self.outcome,
            "redacted": self.redacted,
            **self._redactions_json(),
            "similar": [
                each.to_json() | {"same_error": each.id in self.same_error} for each in self.similar
            ],
            "standing": self.standing.state,
            "case": self.standing.case or None,
            "dry_run": self.dry_run,
        }


class NotShared(MisakaError):
    """A lesson had to reach the remote, and is only on this machine. `saved` describes it."""

    def __init__(self, saved: Saved) -> None:
        delivery = saved.delivery
        if delivery.state == "queued":
            why, step = delivery.reason, "Once that is mended, run `misaka sync` or add it again"
        elif delivery.store == "private":
            why, step = (
                "the private store has no remote",
                "Run `misaka init --private --remote URL`",
            )
        else:
            why, step = "there is no remote", "Run `misaka join URL`, and add it again"
        super().__init__(
            f"{saved.lesson.path} is saved on this machine only, and is lost with it: "
            f"{why}. {step}."
        )
        self.saved = saved


class _Recorded(NamedTuple):
    delivery: Delivery
    events: int
    """How many were written. None are for a state that would not change."""
    redacted: int = 0
    lesson: LessonInfo | None = None
    case: "Case | None" = None
    note: str = ""


class Recorded(_Recorded, WithRedactions):
    """The result of writing events."""

    def to_json(self) -> dict[str, Any]:
        subject = self.lesson or self.case
        counts = {"recorded": self.events, "redacted": self.redacted, "note": self.note}
        counts |= self._redactions_json()
        return (subject.to_json() if subject else {}) | self.delivery.to_json() | counts


class _Submitted(NamedTuple):
    report: "ManifestReport"
    delivery: Delivery
    redacted: int


class Submitted(_Submitted, WithRedactions):
    def to_json(self) -> dict[str, Any]:
        counts = {"redacted": self.redacted} | self._redactions_json()
        return self.report.to_json() | self.delivery.to_json() | counts


class Scanned(NamedTuple):
    cases: "list[Case]"
    """The cases that the scan opened or added to."""
    delivery: Delivery | None
    """None if there was nothing to record."""


class _Shown(NamedTuple):
    lesson: Lesson
    standing: Standing
    trust: Trust
    successor: LessonInfo | None = None
    """What to read instead, if this is not live."""


class Shown(_Shown):
    store: str = ""
    caveat: str = ""
    """As on a hit."""

    @property
    def errors(self) -> list[RecordedError]:
        return recorded_errors(self.lesson.header)

    @property
    def risks(self) -> tuple[str, ...]:
        return risks_of(self.lesson)

    def to_json(self) -> dict[str, Any]:
        return self.lesson.to_json() | {
            "store": self.store,
            "edition": self.lesson.edition,
            "edited_by": self.lesson.edited_by or None,
            "caveat": self.caveat,
            "errors": [each._asdict() for each in self.errors],
            "risks": list(self.risks),
            "discredited": self.trust.discredited,
            "body": self.lesson.body,
            "header": self.lesson.header,
            "standing": self.standing.state,
            "disputed": self.standing.disputed,
            "case": self.standing.case or None,
            "successor": self.successor.to_json() if self.successor else None,
            "confidence": self.trust.confidence,
            "worked_for": self.trust.worked_for,
            "trust": self.trust.to_json(),
            "setting": applies.describe(self.lesson.header),
        }


class Revision(NamedTuple):
    """One step in a lesson's history: a commit, a vote or a verdict."""

    date: str
    node: str
    summary: str
    commit: str = ""
    path: str = ""

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


class Comparison(NamedTuple):
    """A case with all that a judge needs. The maps are by label."""

    case: "Case"
    texts: dict[str, str]
    trust: dict[str, Trust]
    diffs: dict[str, str]
    """Each later version's difference from the first, as a unified diff."""
    recommendation: str
    """A label or `duplicate`. Empty when the evidence favours none."""
    reason: str

    def to_json(self) -> dict[str, Any]:
        data = self.case.to_json()
        for version in data["versions"]:
            label, trust = version["label"], self.trust.get(version["label"])
            version["body"], version["diff"] = self.texts[label], self.diffs.get(label, "")
            version["trust"] = trust.to_json() if trust else None
        return data | {"recommendation": self.recommendation or None, "reason": self.reason}


class SyncReport(NamedTuple):
    delivery: Delivery
    arrived: tuple[LessonInfo, ...] = ()
    """The lessons and skills that are new or changed here."""
    events: int = 0
    """How many events arrived."""
    committed: tuple[str, ...] = ()
    held: "tuple[Held, ...]" = ()
    notes: tuple[str, ...] = ()
    blocked_by_edits: bool = False
    """Whether uncommitted changes kept an update out of the work tree."""

    @property
    def problem(self) -> str:
        """Why this clone and the remote still differ. Empty if they do not."""
        return self.delivery.reason or self.delivery.warning

    @property
    def fault(self) -> str:
        """As `problem`, but work that only waits for its review is none."""
        return self.delivery.warning if self.delivery.in_review else self.problem

    def to_json(self) -> dict[str, Any]:
        return self.delivery.to_json() | {
            "pulled": self.delivery.state != "local" and not self.delivery.warning,
            "warning": self.delivery.warning,
            "arrived": [each.to_json() for each in self.arrived],
            "events": self.events,
            "committed": list(self.committed),
            "held": [each.to_json() for each in self.held],
            "notes": list(self.notes),
        }


class _Status(NamedTuple):
    node: str
    repo: str
    swarm: str
    lessons: int
    references: int
    skills: int
    pending_cases: int
    remote: str | None = None
    branch: str | None = None
    undelivered: int = 0
    """Commits that the remote lacked when it was last reached."""
    uncommitted: tuple[str, ...] = ()
    obstacle: str = ""
    last_sync: str | None = None


class Status(_Status):
    in_review: bool = False
    """Whether its obstacle is only that its work waits for review."""

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"uncommitted": list(self.uncommitted)}


class Finding(NamedTuple):
    level: str
    """`ok`, `warning` or `error`."""
    check: str
    message: str

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


class News(NamedTuple):
    """One item of the inbox, or one thing that `watch` saw."""

    kind: str
    message: str
    lesson: LessonInfo | None = None

    def to_json(self) -> dict[str, Any]:
        lesson = self.lesson.to_json() if self.lesson else {}
        return lesson | {"news": self.kind, "message": self.message}
