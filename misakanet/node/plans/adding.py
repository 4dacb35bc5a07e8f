"""What adding a lesson means, given the lessons that exist."""

import os
from dataclasses import dataclass
from datetime import datetime

from misakanet.model import layout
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
from misakanet.node.plans.voting import cast, would_count
from misakanet.redaction.false_alarms import NO_FALSE_ALARMS, FalseAlarms
from misakanet.redaction.redact import Redaction
from misakanet.search.index import TextIndex
from misakanet.storage import lesson_files
from misakanet.storage.catalog import Catalog
from misakanet.storage.catalog.lookup import read_editable, read_live

_SHOWN_SIMILAR = 3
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

    def plan(self, catalog: Catalog, index: TextIndex) -> tuple[Change, Outcome]:
        change = Change(catalog.root, redactions=self.redactions, keep=self.keep)
        replaced = read_editable(catalog, self.supersedes) if self.supersedes else None
        disputed = read_live(catalog, self.disputes) if self.disputes else None
        namesakes = self._namesakes(catalog, {each.path for each in (replaced, disputed) if each})
        text = f"\n{normalise(self.body)}\n"
        holder = next((each for each in namesakes if text in f"\n{normalise(each.body)}\n"), None)
        # Both sides of a fork name this node as their source, so prefer the one that it wrote.
        started = [each for each in namesakes if each.source == self.node]
        own = min(started, key=lambda each: each.author != self.node, default=None)
        if holder:
            lesson = holder
            change.vouched = [holder.path]
            outcome = "unchanged"
            if would_count(catalog, holder, self.node, "confirm"):
                cast(change, holder, "confirm", "Wrote the same lesson.")
                outcome = "confirmed"
        elif own and not (replaced or disputed):
            lesson, outcome = self._append(change, own), "appended"
        else:
            lesson, outcome = self._create(change, replaced), "added"
        verb = {"added": "Add", "appended": "Update"}.get(outcome, "Confirm")
        change.message = f"{verb}: {lesson.title}"

        others = [
            *(n for n in namesakes if n.path != lesson.path),
            *neighbours.nearest(catalog, index, lesson),
        ]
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
        return change, Outcome(lesson, outcome, tuple(similar[:_SHOWN_SIMILAR]))

    def _namesakes(self, catalog: Catalog, opposed: set[str]) -> list[Lesson]:
        """The live lessons with this title, other than those that it replaces or disputes."""
        kind = "reference" if self.reference else "lesson"
        found = (
            catalog.read(each.path)
            for each in catalog.among("title_key", [fold_case(self.header["title"])])
            if each.kind == kind and each.path not in opposed and catalog.standing(each).live
        )
        return list(filter(None, found))

    def _given(self) -> Header:
        return {key: value for key, value in self.header.items() if key not in _NOT_INHERITED}

    def _append(self, change: Change, lesson: Lesson) -> Lesson:
        header = self._given() | lesson.full_header() | {"updated": format_time(self.now)}
        header["tags"] = list(split_tags([*lesson.tags, *self.header.get("tags", ())]))
        header |= {key: self.header[key] for key in ("status", "applies") if self.header.get(key)}
        body = f"{lesson.body}\n\n### 更新 ({self.now:%Y-%m-%d})\n\n{self.body}"
        return change.put(lesson.path, header, body)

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
        header |= {"source": self.node, "updated": now, "id": os.urandom(8).hex()}
        header.setdefault("written_on", self.system)
        if replaced:
            header["supersedes"] = replaced.id
        top = layout.REFERENCE if self.reference else layout.LESSONS
        path = lesson_files.new_path(
            change.root, top, header["domain"], header["title"], header["id"]
        )
        return change.put(path, header, self.body)
