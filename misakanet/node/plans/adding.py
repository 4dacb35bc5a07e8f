"""What adding a lesson means, given the lessons that exist."""

import os
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from misakanet.failures.recorded_errors import RecordedError, recorded_errors, with_errors
from misakanet.model import layout, reach
from misakanet.model.frontmatter import Header
from misakanet.model.lesson import (
    DEFAULT_DOMAIN,
    Lesson,
    format_time,
    normalise,
    split_tags,
)
from misakanet.model.text import fold_case
from misakanet.node.plans import neighbours
from misakanet.node.plans.change import Change, Outcome
from misakanet.node.plans.editing import retire
from misakanet.node.plans.voting import cast, match_error, would_count
from misakanet.orchestrator.confidence import is_author
from misakanet.redaction.false_alarms import NO_FALSE_ALARMS, FalseAlarms
from misakanet.redaction.redact import Redaction
from misakanet.search.index import TextIndex
from misakanet.storage import lesson_files
from misakanet.storage.catalog import Catalog
from misakanet.storage.catalog.lookup import read_editable, read_live

_SHOWN_SIMILAR = 3
_UPDATED = ("status", "applies", reach.EXPIRES)
# These keys describe the history of the file that they came from, so a new lesson drops them.
_NOT_INHERITED = ("id", "aliases", "also_by", "alternative_of", "superseded_by", "edited_by")


@dataclass(frozen=True)
class Addition:
    """A checked and redacted lesson on its way in."""

    header: Header
    body: str
    reference: bool
    node: str
    system: str
    now: datetime
    redactions: list[Redaction]
    supersedes: str | None
    disputes: str | None
    keep: FalseAlarms = NO_FALSE_ALARMS
    error: RecordedError | None = None
    kept_id: str = ""
    """For a lesson that comes from another store."""

    def plan(self, catalog: Catalog, index: TextIndex) -> tuple[Change, Outcome]:
        change = Change(catalog.root, redactions=self.redactions, keep=self.keep)
        replaced = read_editable(catalog, self.supersedes) if self.supersedes else None
        disputed = read_live(catalog, self.disputes) if self.disputes else None
        namesakes = self._namesakes(catalog, {each.path for each in (replaced, disputed) if each})
        text = f"\n{normalise(self.body)}\n"
        holder = next((each for each in namesakes if text in f"\n{normalise(each.body)}\n"), None)
        # Both sides of a fork name this node as their source, so prefer the one that it wrote.
        # Where a mute shows an earlier text, appending to it would replace the one in the file.
        started = [e for e in namesakes if e.source == self.node and not catalog.stand_in(e.path)]
        own = min(started, key=lambda each: each.author != self.node, default=None)
        if holder:
            lesson, outcome = self._repeat(change, catalog, holder)
        elif own and not (replaced or disputed):
            lesson, outcome = self._append(change, own), "appended"
        else:
            lesson, outcome = self._create(change, replaced), "added"
        verb = {"added": "Add", "appended": "Update", "edited": "Edit"}.get(outcome, "Confirm")
        change.message = f"{verb}: {lesson.title}"

        same_error = neighbours.with_same_error(catalog, index, lesson)
        sure = [*(each for each in namesakes if each.path != lesson.path), *same_error]
        others = [*sure, *neighbours.nearest(catalog, index, lesson)]
        left_out = replaced.path if replaced else ""
        similar = list({each.path: each for each in others if each.path != left_out}.values())
        if replaced:
            change.name(lesson)
            retire(change, catalog, replaced, self.node, self.now, "", lesson)
        if disputed:
            ours, theirs = catalog.standing(lesson).case, catalog.standing(disputed).case
            if not ours or ours != theirs:
                change.record([neighbours.dispute(change, disputed, lesson)])
        elif outcome == "added" and not lesson.retired:
            change.record(
                neighbours.dispute(change, other, lesson, suspicion=suspicion)
                for other, suspicion in neighbours.suspects(catalog, lesson, similar)
            )
        paths = {each.path for each in sure}
        near = (
            e for e in similar if e.path in paths or neighbours.is_near(catalog, index, lesson, e)
        )
        shown = tuple(islice(near, _SHOWN_SIMILAR))
        ids = frozenset(each.id for each in same_error) & {each.id for each in shown}
        return change, Outcome(lesson, outcome, shown, ids)

    def _repeat(self, change: Change, catalog: Catalog, holder: Lesson) -> tuple[Lesson, str]:
        """A lesson already holds this text. It may still gain a vote, or the error."""
        change.vouched = [holder.path]
        may_edit = is_author(self.node, holder) and not catalog.stand_in(holder.path)
        header = self._with_error(holder.full_header()) if may_edit else None
        if header and header != holder.full_header():
            return change.put(holder.path, header, holder.body), "edited"
        if would_count(catalog, holder, self.node, "confirm"):
            cast(change, holder, "confirm", "Wrote the same lesson.")
        if self.error and not header:
            match_error(change, catalog, holder, self.node, self.error, fits=True)
        return holder, "confirmed" if change.events else "unchanged"

    def _with_error(self, header: Header) -> Header:
        return with_errors(header, [*recorded_errors(self.header), *filter(None, [self.error])])

    def _namesakes(self, catalog: Catalog, opposed: set[str]) -> list[Lesson]:
        """The live lessons with this title, other than those that it replaces or disputes."""
        kind = "reference" if self.reference else "lesson"
        found = (
            catalog.read(each.path)
            for each in catalog.among("title_key", [fold_case(self.header["title"])])
            if each.kind == kind and each.path not in opposed and catalog.standing(each).live
        )
        # One title in two projects is two lessons.
        project = self.header.get(reach.PROJECT, "")
        return [each for each in found if each and each.project == project]

    def _given(self) -> Header:
        return {key: value for key, value in self.header.items() if key not in _NOT_INHERITED}

    def _append(self, change: Change, lesson: Lesson) -> Lesson:
        header = self._given() | lesson.full_header() | {"updated": format_time(self.now)}
        header["tags"] = list(split_tags([*lesson.tags, *self.header.get("tags", ())]))
        header |= {key: self.header[key] for key in _UPDATED if self.header.get(key)}
        body = f"{lesson.body}\n\n### 更新 ({self.now:%Y-%m-%d})\n\n{self.body}"
        return change.put(lesson.path, self._with_error(header), body)

    def _create(self, change: Change, replaced: Lesson | None) -> Lesson:
        now = format_time(self.now)
        header: Header = {
            "domain": DEFAULT_DOMAIN,
            "status": "published",
            "tags": [],
            "created": now,
        }
        header |= self._given()
        if header.get("source") not in (None, "", self.node):
            header["original_source"] = header["source"]
        header |= {"source": self.node, "updated": now, "id": self.kept_id or os.urandom(8).hex()}
        header.setdefault("written_on", self.system)
        if replaced:
            header["supersedes"] = replaced.id
        top = layout.REFERENCE if self.reference else layout.LESSONS
        path = lesson_files.new_path(
            change.root, top, header["domain"], header["title"], header["id"]
        )
        return change.put(path, self._with_error(header), self.body)
