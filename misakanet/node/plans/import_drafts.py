"""From a note on disk to the lesson files that it should become."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from misakanet.errors import InvalidInput
from misakanet.files import read_text
from misakanet.model import frontmatter, limits, outline
from misakanet.model.frontmatter import Header
from misakanet.model.lesson import Lesson, parse_lesson, revision, title_of
from misakanet.model.relinking import relink
from misakanet.model.slug import slugify
from misakanet.model.text import encodable, one_line
from misakanet.model.titles import names_a_section
from misakanet.redaction.false_alarms import redact_file
from misakanet.redaction.redact import Redaction, redact
from misakanet.storage import lesson_files
from misakanet.storage.notes.images import Images
from misakanet.storage.notes.source import IMAGE_SUFFIXES, Source

_CONTROLS = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_NAMED_BY_FOLDER = ("index", "_index", "readme")
# These keys describe the whole note, so its sections do not inherit them.
_OF_THE_WHOLE = ("id", "aliases", "title", "alt_title", "name", "description", "summary")


class Draft(NamedTuple):
    lesson: Lesson
    """As it would be read at the path that it asks for."""
    text: str


class NoLesson(Exception):
    """The note holds nothing to share. Its argument is a key of `left_out.CAUSES`."""


class Drafter:
    def __init__(self, source: Source, images: Images, by_agent: bool) -> None:
        self._source, self._images, self._by_agent = source, images, by_agent

    def drafts(self, file: Path, split: bool) -> tuple[list[Draft], list[Redaction]]:
        """Raises NoLesson, or InvalidInput for a note that cannot be taken."""
        path, shown = self._source.notes[file], redact(one_line(encodable(str(file))))[0]
        text, redactions = redact_file(_read(file), shown, by_agent=self._by_agent)
        parts = frontmatter.split(text)
        if parts.past_limit:
            raise InvalidInput(f"In {file}, {parts.warning}. Simplify the header.")
        if not self._source.is_file and not self._source.is_knowledge_repo:
            if outline.is_table_of_contents(file.stem, parts.body):
                raise NoLesson("contents")
            if outline.is_empty_template(path, parts.header, parts.body):
                raise NoLesson("template")
        body = relink(parts.body, lambda link, is_embed: self._relocated(file, link, is_embed))
        text = text[: len(text) - len(parts.body)] + body
        if len(text.encode()) > limits.LESSON_BYTES:
            raise InvalidInput(f"{file} is over 1 MB as UTF-8. Shorten or split it.")

        lesson = parse_lesson(path, text)
        lost = self._lost_by_renaming(file, lesson)
        header = lesson.header | {"title": lesson.title} | lost
        if split and (sections := outline.split_sections(lesson.body)):
            files = dict(_section_files(path, header, sections))
        # Under a header of ours, nodes on an earlier release read it as this one does.
        elif (
            lost
            or lesson.rev != revision(lesson.title, lesson.body)
            or (lesson.warning and lesson.header and file.suffix == ".mdc")
        ):
            files = {path: (header, body)}
        else:
            return [Draft(lesson, text)], redactions
        drafts = []
        for each, content in files.items():
            text, more = redact_file(lesson_files.render(*content), each, by_agent=self._by_agent)
            drafts.append(Draft(parse_lesson(each, text), text))
            redactions += more
        return drafts, redactions

    def _lost_by_renaming(self, file: Path, lesson: Lesson) -> Header:
        """The title and domain that the note's own path implies, where its new one does not."""
        folders = file.parts[len(self._source.root.parts) : -1]
        lost: Header = {}
        if not title_of(lesson.header, lesson.body):
            is_index = bool(folders) and file.stem.lower() in _NAMED_BY_FOLDER
            name = folders[-1] if is_index else file.stem.lstrip(".")
            if (title := one_line(redact(encodable(name))[0])) != lesson.title:
                lost["title"] = title
        if not lesson.header.get("domain") and folders and lesson.domain == f"{folders[0]}-notes":
            lost["domain"] = folders[0]
        return lost

    def _relocated(self, file: Path, link: str, is_embed: bool) -> str | None:
        """The link that leads to the same file from the lesson, if the one in the note does not."""
        if "\0" in link:
            return None
        linked = self._linked(file, link, is_embed)
        if linked.suffix.lower() in IMAGE_SUFFIXES:
            target = self._images.take(self._source, linked, file)
        else:
            target = None if is_embed else self._source.notes.get(linked)
        folder = posixpath.dirname(self._source.notes[file])
        if not target or (posixpath.normpath(f"{folder}/{link}") == target and not is_embed):
            return None
        return posixpath.relpath(f"/{target}", f"/{folder}")

    def _linked(self, file: Path, link: str, is_embed: bool) -> Path:
        """Site generators count a leading `/` from the top, and Obsidian finds a bare name."""
        candidates = [file.parent / link, self._source.root / link.lstrip("/")]
        if is_embed:
            candidates += (each for each in self._source.images if each.name == link)
        found = next(filter(os.path.isfile, candidates), candidates[0])
        return Path(os.path.normpath(found))


def _read(file: Path) -> str:
    text = read_text(file, limits.LESSON_BYTES)
    if not text.strip():
        raise InvalidInput(f"{file} is empty. Write the lesson in it.")
    if len(_CONTROLS.findall(text)) > 5 + len(text) // 20:
        raise InvalidInput(f"{file} is not text. Save it as Markdown.")
    return text


def _section_files(
    path: str, header: Header, sections: list[outline.Section]
) -> Iterator[tuple[str, tuple[Header, str]]]:
    """Each section goes beside the note's own path, so that its links and domain still hold."""
    folder, name = posixpath.split(path)
    inherited = {key: value for key, value in header.items() if key not in _OF_THE_WHOLE}
    taken = {path}
    for heading, text in sections:
        if not heading:
            yield path, (header, text)
            continue
        title = f"{header['title']}: {heading}" if names_a_section(heading) else heading
        stem = f"{folder}/{slugify(f'{name[:-3][:20]} {heading}')}"
        own, number = f"{stem}.md", 1
        while own in taken:
            number += 1
            own = f"{stem}-{number}.md"
        taken.add(own)
        title = one_line(title, limits.TITLE_CHARS - 8) + (f" ({number})" if number > 1 else "")
        yield own, (inherited | {"title": title}, text)
