"""Check what a writer handed in, before anything is locked or written."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from misakanet.config.system import current_identity
from misakanet.errors import InvalidInput
from misakanet.failures.recorded_errors import KEY as ERRORS_KEY
from misakanet.failures.recorded_errors import RecordedError
from misakanet.files import is_plain
from misakanet.model import frontmatter, limits, reach
from misakanet.model.applies import parse_applies
from misakanet.model.frontmatter import Header
from misakanet.model.lesson import STATUSES, split_tags, typed_tags
from misakanet.model.structured import TooComplex, plain
from misakanet.model.text import encodable, one_line, unix_lines

if TYPE_CHECKING:
    from misakanet.redaction.redact import Redaction


def checked_body(body: str) -> str:
    if len(body) > limits.LESSON_BYTES or len(encodable(body).encode()) > limits.LESSON_BYTES:
        raise InvalidInput("The lesson is over 1 MB. Keep the error, its cause and the fix.")
    body = frontmatter.trim(unix_lines(encodable(body)).replace("\0", "").lstrip("\ufeff"))
    if not body:
        raise InvalidInput("The lesson has no text. Give the problem and its fix as the body.")
    return body


def checked_fields(
    title: str | None,
    domain: str | None,
    tags: Iterable[str] | str | None,
    status: str | None,
    applies: Iterable[str] | None,
    expires: str | None = None,
) -> Header:
    """The header fields that were given."""
    fields: Header = {}
    if title is not None:
        fields["title"] = _line("title", title, limits.TITLE_CHARS)
    if domain:
        fields["domain"] = _line("domain", domain, limits.LABEL_CHARS)
    if tags is not None:
        fields["tags"] = _tags(tags)
    if status:
        fields["status"] = status.strip().lower()
        if fields["status"] not in STATUSES:
            raise InvalidInput(f"{one_line(status, 40)!r} is no status. Use {', '.join(STATUSES)}.")
    if applies is not None:
        fields["applies"] = parse_applies([applies] if isinstance(applies, str) else applies)
    if expires is not None:
        fields[reach.EXPIRES] = expires and reach.checked_expiry(expires)
    return fields


def project_fields(folder: str | None, text: str) -> Header:
    """The project that holds the folder, and those of its files that the text names."""
    from misakanet.storage.git.projects import checkout_of

    top, names = checkout_of(folder or ".") if folder is not None else ("", ())
    # A remote on this machine's disks means nothing on another, and may name its user.
    portable = [name for name in names if not os.path.isabs(name) and not name.startswith(".")]
    if not portable:
        raise InvalidInput(
            "Add a project's lesson from inside that project's git repo, which needs a remote or "
            "a commit. Go there, or add the lesson for every project."
        )
    bases = (top, os.path.realpath(folder or "."))
    places = (
        os.path.join(base, path)
        for path in reach.paths_in(text.replace(f"{top}/", ""))
        for base in bases
    )
    found = (
        os.path.relpath(each, top).replace(os.sep, "/") for each in places if os.path.lexists(each)
    )
    cited = list(dict.fromkeys(filter(is_plain, found)))[: limits.TAGS]
    return {reach.PROJECT: portable[0], reach.CITES: cited}


def checked_header(header: Mapping[str, Any]) -> Header:
    try:
        checked = dict(plain(dict(header)))
    except TooComplex as error:
        raise InvalidInput(f"The header is too complex: {error}. Flatten it.") from None
    if ERRORS_KEY not in checked:
        return checked
    from misakanet.failures.recording import with_errors_anonymised

    return with_errors_anonymised(checked, current_identity())


def tag_list(tags: Iterable[str] | str) -> tuple[str, ...]:
    return split_tags(tags if isinstance(tags, str) else list(tags))


def _line(name: str, text: str, limit: int) -> str:
    line = one_line(text[: 100 * limit])
    if len(line) > limit or len(text) > 100 * limit:
        raise InvalidInput(f"A {name} has at most {limit} characters. Shorten it.")
    if not line:
        raise InvalidInput(f"The {name} is empty. Give one, such as the error or the symptom.")
    return line


def _tags(tags: Iterable[str] | str) -> list[str]:
    parts = typed_tags(tags if isinstance(tags, str) else list(map(str, tags)))
    if len(parts) > limits.TAGS:
        raise InvalidInput(f"A lesson has at most {limits.TAGS} tags. Drop some.")
    return list(tag_list([_line("tag", part, limits.LABEL_CHARS) for part in parts]))


def checked_error(
    output: str | None, command: str | None
) -> "tuple[RecordedError | None, list[Redaction]]":
    """The error to record, if one was given, and the secrets that were taken out of it."""
    if output is None or not output.strip():
        if command:
            raise InvalidInput(
                "A command is recorded with its error. Give its output as the error."
            )
        return None, []
    if len(output) > limits.ERROR_OUTPUT_BYTES:
        raise InvalidInput("The error is over 32 MB. Give the part of the output that shows it.")
    from misakanet.failures.recording import record

    error, redactions = record(output, command or "", current_identity())
    if not error.message:
        raise InvalidInput("The error holds no message. Give what the failed command printed.")
    return error, redactions


def checked_note(note: str) -> str:
    if len(note) > limits.NOTE_CHARS:
        raise InvalidInput(f"A note has at most {limits.NOTE_CHARS:,} characters. Shorten it.")
    return note.strip()
