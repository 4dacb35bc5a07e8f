"""A lesson: what its file says, and the identity that follows from that."""

import unicodedata
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from misakanet.model import frontmatter, layout, limits
from misakanet.model.frontmatter import Header
from misakanet.model.language import language_of
from misakanet.model.patterns import lazy_pattern
from misakanet.model.slug import slugify
from misakanet.model.stored_header import split_stored
from misakanet.model.text import digest, fold_case, one_line
from misakanet.model.titles import first_heading, heading_of

DEFAULT_DOMAIN = "general"
STATUSES = ("published", "draft", "deprecated", "active", "reference", "archived")
RETIRED_STATUSES = frozenset(("deprecated", "archived", "retired", "superseded"))
PUBLIC_FIELDS = (
    "id",
    "rev",
    "path",
    "title",
    "domain",
    "tags",
    "source",
    "status",
    "created",
    "updated",
)

_TAG_SEPARATORS = lazy_pattern("[,，、;；\n]")
_DATE = lazy_pattern(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?")
_TAG_LIST = lazy_pattern(r"\s*\[([^\[\]]*)\]\s*")


@dataclass(frozen=True, kw_only=True)
class LessonInfo:
    """A lesson, reference document or skill version, without its text."""

    id: str
    rev: str
    path: str
    title: str
    domain: str = DEFAULT_DOMAIN
    tags: tuple[str, ...] = ()
    source: str = "unknown"
    status: str = "published"
    created: str = ""
    updated: str = ""
    kind: str = "lesson"
    """`lesson`, `reference` or `skill`."""
    language: str = "en"
    edited_by: str = ""
    also_by: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    alternative_of: str = ""
    superseded_by: str = ""
    translated_from: str = ""
    scope: str = ""
    project: str = ""
    """The one project that it is for, if any."""
    restricted: bool = False
    """Whether its header says where or until when it applies."""
    seq: int = 0
    """For a skill, its event's place in the logical order."""
    former_rev: str = ""
    """The rev of this same text before its header was rewritten, which older events name."""

    @property
    def slug(self) -> str:
        return self.path.rpartition("/")[2].rpartition(".")[0]

    @property
    def retired(self) -> bool:
        return self.status in RETIRED_STATUSES

    @property
    def author(self) -> str:
        """The node that wrote the present text."""
        return self.edited_by or self.source

    @property
    def title_key(self) -> str:
        return fold_case(self.title)

    @property
    def topic(self) -> str:
        """Its domain, with the subfolders of that domain's folder. Empty if it has no domain."""
        domain, folders = slugify(self.domain), [*map(slugify, self.path.split("/")[1:-1])]
        if domain == DEFAULT_DOMAIN:
            return ""
        return "/".join(folders) if folders[:1] == [domain] else domain

    @property
    def revs(self) -> set[str]:
        """Every rev by which an event may name the present text."""
        return {self.rev, self.former_rev or self.rev}

    @property
    def version_id(self) -> str:
        """What a case calls it. Rival versions of a skill share an id, so theirs add the rev."""
        return f"{self.id}@{self.rev}" if self.kind == "skill" else self.id

    def to_json(self) -> dict[str, Any]:
        data = {name: getattr(self, name) for name in PUBLIC_FIELDS}
        return data | {"tags": list(self.tags), "kind": self.kind}


@dataclass(frozen=True, kw_only=True)
class Lesson(LessonInfo):
    """A lesson with its text and its whole header, unknown keys included."""

    body: str = ""
    header: Header = field(default_factory=dict, compare=False)
    warning: str = field(default="", compare=False)

    @property
    def edition(self) -> str:
        """Changes with all that an edit can change, where the rev follows only title and text."""
        fields = (self.title, self.domain, self.tags, self.status, self.superseded_by)
        more = [self.header.get(key) or None for key in ("applies", "expires", "errors")]
        return digest("edition", self.rev, repr([*fields, *more]))

    def full_header(self) -> Header:
        """The header to write back: it pins the id and the fields that were only implied."""
        implied = {"domain": self.domain, "source": self.source, "status": self.status}
        pinned: Header = {"title": self.title, "tags": list(self.tags), "id": self.id}
        # Written as it was understood, a file that `split_stored` misreads gets another rev.
        if (rewritten := revision(self.title, self.body)) != self.rev and self.kind != "skill":
            pinned["former_rev"] = {rewritten: self.rev}
        return implied | self.header | pinned

    def text_with_id(self) -> str | None:
        """Its file with the id written down. None if any such file would have another rev."""
        header = self.full_header()
        untitled = {k: v for k, v in header.items() if k not in ("title", "former_rev")}
        for candidate in (header, untitled):
            text = frontmatter.join(candidate, self.body)
            written = parse_lesson(self.path, text)
            if (written.rev, written.title) == (self.rev, self.title):
                return text
        return None


def parse_lesson(path: str, text: str) -> Lesson:
    """Read a lesson file. Whatever its header lacks comes from the path and the body."""
    stored = split_stored(text)
    header, body, warning, _ = frontmatter.refine(text, stored)
    body, stored_body = frontmatter.trim(body), frontmatter.trim(stored.body)
    parts = path.split("/")
    file_name = one_line(parts[-1].rpartition(".")[0], limits.TITLE_CHARS)
    implied_title = first_heading(stored_body) or file_name
    rev = revision(_line(stored.header.get("title")) or implied_title, stored_body)
    # An earlier release wrote the title that it had guessed into the header, along with the id.
    is_guess = (header.get("id"), header.get("title")) == (path_id(path), implied_title)
    is_poor_guess = is_guess and implied_title != heading_of(body)
    title = title_of(header | {"title": ""} if is_poor_guess else header, body) or file_name
    created = _first(header, frontmatter.CREATED_KEYS)
    former_revs = header.get("former_rev")
    return Lesson(
        id=label(header.get("id")) or path_id(path),
        rev=rev,
        path=path,
        title=title,
        domain=label(header.get("domain")) or (label(parts[1]) if parts[2:] else DEFAULT_DOMAIN),
        tags=split_tags(header.get("tags")),
        source=label(header.get("source"), limits.TITLE_CHARS) or "unknown",
        status=label(header.get("status")).lower() or "published",
        created=created,
        updated=_first(header, frontmatter.UPDATED_KEYS) or created,
        kind="reference" if parts[0] == layout.REFERENCE else "lesson",
        language=language_of(body, label(header.get("lang") or header.get("language"))),
        edited_by=label(header.get("edited_by")),
        also_by=split_tags(header.get("also_by")),
        aliases=split_tags(header.get("aliases")),
        alternative_of=label(header.get("alternative_of")),
        superseded_by=label(header.get("superseded_by"), limits.TITLE_CHARS),
        translated_from=label(header.get("translated_from"), limits.TITLE_CHARS),
        scope=label(header.get("scope")).lower(),
        project=label(header.get("for_project"), limits.TITLE_CHARS),
        restricted=any(map(header.get, ("applies", "for_project", "expires"))),
        former_rev=label(former_revs.get(rev)) if isinstance(former_revs, dict) else "",
        body=body,
        header=header,
        warning=warning,
    )


def title_of(header: Header, body: str) -> str:
    """The title that a document gives itself. Empty if it gives none."""
    return _line(header.get("title")) or _line(header.get("name")) or heading_of(body)


def _line(value: Any) -> str:
    return label(value, limits.TITLE_CHARS)


def _first(header: Header, keys: tuple[str, ...]) -> str:
    return next((label(header[key]) for key in keys if header.get(key)), "")


def normalise(body: str) -> str:
    """A body without the differences that editors make: trailing spaces and Unicode form."""
    lines = unicodedata.normalize("NFC", body).strip().split("\n")
    return "\n".join(map(str.rstrip, lines))


def revision(title: str, body: str) -> str:
    return digest(fold_case(title), normalise(body))


def path_id(path: str) -> str:
    """The id of a file whose header has none."""
    return digest("path", unicodedata.normalize("NFC", path))


def fork_id(lesson_id: str, rev: str) -> str:
    """The id that a merge gives to the text that lost its place at a lesson's path."""
    return digest("fork", lesson_id, rev)


def label(value: Any, limit: int = limits.LABEL_CHARS) -> str:
    """A header value as one short line. Of a list, its first item."""
    if isinstance(value, str):
        return one_line(value, limit)
    if isinstance(value, list):
        value = value[0] if value else None
    if value is None or isinstance(value, dict | list):
        return ""
    return one_line(str(value).lower() if isinstance(value, bool) else str(value), limit)


def split_tags(value: Any) -> tuple[str, ...]:
    """Tags from a list or a string, split at Latin and Chinese commas, without repeats."""
    if value is None:
        return ()
    return tuple(dict.fromkeys(filter(None, map(label, typed_tags(value)))))[: limits.TAGS]


def typed_tags(value: Any) -> list[str]:
    """Each tag as it was typed. A list given as text, such as `["a", "b"]`, is opened."""
    items = value if isinstance(value, list | tuple) else [value]
    texts = [str(item) for item in items if isinstance(item, str | int | float)]
    # Such a list may arrive already cut at its commas.
    if _TAG_LIST.fullmatch(",".join(texts)):
        texts = [",".join(texts)]
    tags: list[str] = []
    for text in texts:
        listed = _TAG_LIST.fullmatch(text)
        parts = _TAG_SEPARATORS.split(listed[1] if listed else text)
        tags += (part.strip().strip("\"'“”‘’") if listed else part for part in parts)
    return [tag for tag in tags if tag.strip()]


@lru_cache(maxsize=1000)
def parse_time(text: str) -> datetime | None:
    """A header's date, as UTC. None if it is not one."""
    found = _DATE.match(text)
    if not found:
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups())
    try:
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC)
    except ValueError:
        return None


def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


def format_seconds(seconds: float) -> str:
    return format_time(datetime.fromtimestamp(seconds, UTC))
