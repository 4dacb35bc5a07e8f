"""A case: versions that disagree, and the verdict if there is one."""

from dataclasses import dataclass
from typing import Any

WITHOUT_WINNER = ("both", "duplicate", "neither")
"""What a judge may choose instead of a version."""


@dataclass(frozen=True)
class Version:
    label: str
    id: str
    rev: str
    source: str
    title: str = ""
    path: str = ""
    """Empty if the file is gone."""
    changed: bool = False
    """Whether it was edited after the judge saw it."""
    confidence: float = 0.0

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))

    def to_event(self) -> dict[str, str]:
        return {"label": self.label, "id": self.id, "rev": self.rev, "source": self.source}


@dataclass(frozen=True, kw_only=True)
class Case:
    id: str
    kind: str
    """`fork`, `title`, `skill`, `dispute`, `conflict` or `copy`."""
    subject: str
    versions: tuple[Version, ...]
    status: str = "pending"
    outcome: str = ""
    """`winner`, `both`, `duplicate` or `neither`, once resolved."""
    winner: str = ""
    """The label of the version that is kept."""
    judge: str = ""
    notes: str = ""
    resolved_at: str = ""
    reopened: bool = False
    """Pending again: a verdict was undone, or two judges disagreed."""
    verdicts: tuple[str, ...] = ()
    """The verdict events that a new verdict or a reopening replaces."""
    earlier: tuple[str, ...] = ()
    """The verdict events of earlier rounds on these versions."""
    aliases: tuple[str, ...] = ()
    """Ids that this case had before other rivals joined it."""

    @property
    def pending(self) -> bool:
        return self.status == "pending"

    @property
    def winning_version(self) -> Version | None:
        return next((version for version in self.versions if version.label == self.winner), None)

    @property
    def choice(self) -> str:
        """Its verdict as `resolve` takes it: a label, or one of `WITHOUT_WINNER`."""
        return self.winner if self.outcome == "winner" else self.outcome

    def keeps(self, version: Version) -> bool:
        """False once a verdict has set this version aside."""
        return self.pending or self.outcome == "both" or version.label == self.winner

    def to_json(self) -> dict[str, Any]:
        data = {k: list(v) if isinstance(v, tuple) else v for k, v in vars(self).items()}
        return data | {"versions": [version.to_json() for version in self.versions]}

    def to_event(self) -> dict[str, Any]:
        """The fields by which an event names this case and fixes its labels."""
        versions = [version.to_event() for version in self.versions]
        return {"case": self.id, "kind": self.kind, "subject": self.subject, "versions": versions}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Case":
        fields: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in data.items()
        }
        fields["versions"] = tuple(Version(**version) for version in data["versions"])
        return cls(**fields)
