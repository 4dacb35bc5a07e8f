"""The files and events of one write. Everything that enters it is redacted."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from misakanet.model import frontmatter, layout, limits
from misakanet.model.frontmatter import Header
from misakanet.model.lesson import Lesson, LessonInfo, parse_lesson
from misakanet.model.structured import plain
from misakanet.node.results import Delivery, Recorded
from misakanet.redaction.fields import redact_fields
from misakanet.redaction.redact import Redaction, find_secrets, redact_at
from misakanet.storage import lesson_files
from misakanet.storage.catalog import Catalog

T = TypeVar("T")


class Change:
    def __init__(self, root: Path, message: str = "", redactions: Iterable[Redaction] = ()) -> None:
        self.root = root
        self.message = message
        self.files: dict[str, str] = {}
        self.events: list[dict[str, Any]] = []
        self.vouched: list[str] = []
        """Unchanged files that must also be on the remote before the write counts as shared."""
        self.redactions = list(redactions)
        self.redacted = len(self.redactions)
        self.last_seq = 0
        """The highest `seq` in the snapshot, from which the new events count on."""
        self.delivery = Delivery("queued", "it has not been written")

    def report(self, redactions: list[Redaction]) -> None:
        """Count secrets that were removed from this write's text."""
        self.redactions += redactions
        self.redacted += len(redactions)

    def clean(self, value: Any, where: str = "") -> Any:
        """A string, or data with strings in it, without its secrets."""
        value, found = redact_fields(value, where)
        self.report(found)
        return value

    def put(self, path: str, header: Header, body: str) -> Lesson:
        """Write a lesson."""
        return parse_lesson(
            path, self.put_text(path, lesson_files.render(self.clean(header), body))
        )

    def put_text(self, path: str, text: str) -> str:
        self.files[path], found = redact_at(text, path)
        self.report(found)
        return self.files[path]

    def record(self, payloads: Iterable[Mapping[str, Any]]) -> None:
        self.events += (self.clean(plain(dict(payload))) for payload in payloads)

    def name(self, lesson: LessonInfo) -> dict[str, str]:
        """The fields by which an event names a lesson.

        An id that was only derived from the path is written into the header, to survive a move.
        """
        if lesson.path not in self.files and layout.is_lesson(lesson.path):
            whole = lesson_files.read_lesson(self.root, lesson.path)
            # Rewriting would damage a header that did not parse, or publish a hand-typed secret.
            if whole and not (whole.header.get("id") or whole.warning):
                text = frontmatter.join(whole.full_header(), whole.body)
                if not find_secrets(text) and len(text.encode()) <= limits.LESSON_BYTES:
                    self.files[lesson.path] = text
        return {"id": lesson.version_id, "rev": lesson.rev}

    def result(self, **details: Any) -> Recorded:
        recorded = Recorded(self.delivery, len(self.events), self.redacted, **details)
        return recorded.with_redactions(self.redactions)


class Outcome(NamedTuple):
    """What a plan does to a lesson. `name` is as in `Saved.outcome`."""

    lesson: Lesson
    name: str
    similar: tuple[LessonInfo, ...] = ()


Plan = Callable[[Catalog], tuple[Change, T]]
"""Works out a write from one snapshot. It returns a new Change, and what the caller reports."""
