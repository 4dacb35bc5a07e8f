"""The files and events of one write. Everything that enters it is redacted."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from misakanet.errors import InvalidInput
from misakanet.files import is_confined
from misakanet.model import layout, limits
from misakanet.model.frontmatter import Header
from misakanet.model.lesson import Lesson, LessonInfo, parse_lesson
from misakanet.model.structured import plain
from misakanet.node.results import Delivery, Recorded
from misakanet.redaction.false_alarms import (
    HEADER_KEY,
    NO_FALSE_ALARMS,
    FalseAlarms,
    declared,
    fingerprint,
    marked,
    redact_file,
)
from misakanet.redaction.fields import redact_fields, secrets_in_fields
from misakanet.redaction.redact import Redaction, find_secrets, redact_at
from misakanet.storage import lesson_files
from misakanet.storage.catalog import Catalog

T = TypeVar("T")


class Change:
    def __init__(
        self,
        root: Path,
        message: str = "",
        redactions: Iterable[Redaction] = (),
        keep: FalseAlarms = NO_FALSE_ALARMS,
    ) -> None:
        self.root = root
        self.keep = keep
        self.message = message
        self.files: dict[str, str] = {}
        self.removed: list[str] = []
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
        value, found = redact_fields(value, where, self.keep)
        self.report(found)
        return value

    def keep_declared(self, path: str) -> None:
        """Keep the false alarms that a person has declared in this file, whoever rewrites it."""
        if is_confined(self.root, path):
            with suppress(InvalidInput):
                text = lesson_files.read_file(self.root, path)
                self.keep |= FalseAlarms(frozenset(declared(text)))

    def put(self, path: str, header: Header, body: str) -> Lesson:
        """Write a lesson. Its header lists the false alarms that stay in it, and no others."""
        self.keep_declared(path)
        header = self.clean({key: value for key, value in header.items() if key != HEADER_KEY})
        body = self.clean(body, "body")
        text = lesson_files.render(header, body)
        kept = {fingerprint(each.value) for each in find_secrets(text) if self.keep(each.value)}
        if unmarked := sorted(kept - marked(text)):
            text = lesson_files.render(header | {HEADER_KEY: unmarked}, body)
        return parse_lesson(path, self.put_text(path, text))

    def put_text(self, path: str, text: str) -> str:
        self.files[path], found = redact_at(text, path, self.keep)
        self.report(found)
        return self.files[path]

    def record(self, payloads: Iterable[Mapping[str, Any]]) -> None:
        for payload in payloads:
            event = self.clean(plain(dict(payload)))
            left = secrets_in_fields(event) if self.keep != NO_FALSE_ALARMS else []
            kept = sorted({fingerprint(each.value) for each in left})
            self.events.append(event | {HEADER_KEY: kept} if kept else event)

    def name(self, lesson: LessonInfo) -> dict[str, str]:
        """The fields by which an event names a lesson.

        An id that was only derived from the path is written into the header, to survive a move.
        """
        if lesson.path not in self.files and layout.is_lesson(lesson.path):
            whole = lesson_files.read_lesson(self.root, lesson.path)
            # Rewriting would damage a header that did not parse, or publish a hand-typed secret.
            if whole and not (whole.header.get("id") or whole.warning):
                text = whole.text_with_id() or ""
                fits = 0 < len(text.encode()) <= limits.LESSON_BYTES
                if fits and not redact_file(text, lesson.path)[1]:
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
    same_error: frozenset[str] = frozenset()


Plan = Callable[[Catalog], tuple[Change, T]]
"""Works out a write from one snapshot. It returns a new Change, and what the caller reports."""
