"""What adding a lesson means, given the lessons that exist."""

import os
from dataclasses import dataclass
from datetime import datetime

from misakanet.model import layout
from misakanet.model.frontmatter import Header
from misakanet.model.lesson import (
    DEFAULT_DOMAIN,
    Lesson,
    LessonInfo,
    format_time,
    normalise,
    split_tags,
)
from misakanet.model.text import fold_case
from misakanet.node.plans import neighbours
from misakanet.node.plans.change import Change
from misakanet.node.plans.retiring import retire
from misakanet.node.plans.voting import cast, would_count
from misakanet.search.index import TextIndex
from misakanet.storage import lesson_files
from misakanet.storage.catalog import Catalog

_SHOWN_SIMILAR = 3
# These tie a file to its own past. A file that is added again starts afresh.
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
    supersedes: Lesson | None
    disputes: Lesson | None

    def plan(
        self, change: Change, catalog: Catalog, index: TextIndex
    ) -> tuple[Lesson, str, list[LessonInfo]]:
        """Fill `change`. Gives the lesson that holds the text, the outcome and its neighbours."""
        change.files.clear()  # A repair of the cache runs this again.
        change.events.clear()
        namesakes = self._namesakes(catalog)
        text = f"\n{normalise(self.body)}\n"
        holder = next((each for each in namesakes if text in f"\n{normalise(each.body)}\n"), None)
        # Both sides of a fork have this source, and the other one holds a peer's text.
        started = [each for each in namesakes if each.source == self.node]
        own = min(started, key=lambda each: each.author != self.node, default=None)
        if holder:
            lesson = holder
            change.vouched = [holder.path]
            outcome = "unchanged"
            if would_count(catalog, holder, self.node, "confirm"):
                cast(change, holder, "confirm", "Wrote the same lesson.")
                outcome = "confirmed"
        elif own and not (self.supersedes or self.disputes):
            lesson, outcome = self._append(change, own), "appended"
        else:
            lesson, outcome = self._create(change), "added"
        verb = {"added": "Add", "appended": "Update"}.get(outcome, "Confirm")
        change.message = f"{verb}: {lesson.title}"

        others = [
            *(n for n in namesakes if n.path != lesson.path),
            *neighbours.nearest(catalog, index, lesson),
        ]
        replaced = self.supersedes.path if self.supersedes else ""
        similar = list({each.path: each for each in others if each.path != replaced}.values())
        if self.supersedes:
            change.name(lesson)
            retire(change, catalog, self.supersedes, self.node, self.now, "", lesson)
        if self.disputes:
            ours, theirs = catalog.standing(lesson).case, catalog.standing(self.disputes).case
            if not ours or ours != theirs:
                change.record([neighbours.dispute(change, self.disputes, lesson)])
        elif outcome == "added" and not lesson.retired:
            change.record(
                neighbours.dispute(change, other, lesson, suspicion=suspicion)
                for other, suspicion in neighbours.suspects(catalog, lesson, similar)
            )
        return lesson, outcome, similar[:_SHOWN_SIMILAR]

    def _namesakes(self, catalog: Catalog) -> list[Lesson]:
        kind = "reference" if self.reference else "lesson"
        opposed = {each.path for each in (self.supersedes, self.disputes) if each}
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

    def _create(self, change: Change) -> Lesson:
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
        if self.supersedes:
            header["supersedes"] = self.supersedes.id
        top = layout.REFERENCE if self.reference else layout.LESSONS
        path = lesson_files.new_path(
            change.root, top, header["domain"], header["title"], header["id"]
        )
        return change.put(path, header, self.body)
