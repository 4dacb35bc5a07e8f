"""Find transcripts, and stream the calls that are new in one."""

import json
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from misakanet.errors import InvalidInput, NotFound
from misakanet.model.text import digest
from misakanet.storage.transcripts.claude import ClaudeReader
from misakanet.storage.transcripts.codex import CodexReader
from misakanet.storage.transcripts.copilot import CopilotReader
from misakanet.storage.transcripts.entries import Entry
from misakanet.storage.transcripts.gemini import GeminiReader
from misakanet.storage.transcripts.qwen import QwenReader

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LINE_BYTES = 8 * 1024 * 1024
"""A longer line holds an image or a whole file, and is passed over."""
# A file that has shown no line of a transcript after this much is something else.
_PROBE_LINES, _PROBE_BYTES = 200, 2 * LINE_BYTES
_ZSTD = b"\x28\xb5\x2f\xfd"
_HEAD_BYTES = 1024
_DECODER = json.JSONDecoder(strict=False)


@dataclass
class Bookmark:
    """How far a file has been read."""

    head: str = ""
    """A hash of its start, to tell when another file has taken its place."""
    end: int = 0
    resume: int = 0
    """Where the oldest call begins that had no result by then."""
    stamp: str = ""
    """Its size and time when it was read to the end."""


def files_in(paths: Iterable[Path]) -> dict[Path, int]:
    """Each with its size. The oldest come first, so that what happened last counts last."""
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise NotFound(f"There is no {path}. Give a transcript, or a folder that holds some.")
        if not (path.is_dir() or path.is_file()):
            raise InvalidInput(f"{path} is not a regular file. Save the transcript to one first.")
        found += [path] if path.is_file() else []
        for folder, inside, names in os.walk(path):
            inside[:] = [name for name in inside if name not in (".git", "node_modules")]
            found += (Path(folder, name) for name in names)
    times = {}
    for path in found:
        if path.exists() and stat.S_ISREG((status := path.stat()).st_mode):
            times[path.resolve()] = status.st_mtime_ns, status.st_size
    return {path: times[path][1] for path in sorted(times, key=lambda path: (times[path], path))}


def stamp_of(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


class Transcript:
    """One pass over a file. `bookmark` is right after each entry, and at the end."""

    def __init__(self, path: Path, bookmark: Bookmark) -> None:
        self.path, self.bookmark = path, bookmark
        self.damaged_lines = 0
        self.is_restarted = False
        """Whether it is no longer the file that the bookmark was made in."""
        self._readers = (
            CopilotReader(),
            GeminiReader(path),
            QwenReader(),
            ClaudeReader(),
            CodexReader(),
        )

    @property
    def is_recognised(self) -> bool:
        return any(reader.recognises for reader in self._readers)

    def lines(self) -> Iterator[list[Entry]]:
        """The calls that a new line completes, for each line that completes any."""
        stamp = stamp_of(self.path)
        with self.path.open("rb") as raw:
            is_packed = raw.peek(4).startswith(_ZSTD)
            try:
                yield from self._read(zstd.open(raw) if is_packed else raw)
            except (zstd.ZstdError, EOFError):
                self.damaged_lines += 1
        self._note_pending()
        self.bookmark.stamp = stamp

    def _read(self, stream: BufferedIOBase) -> Iterator[list[Entry]]:
        first = stream.readline(LINE_BYTES)
        head = digest(first[:_HEAD_BYTES].rstrip().hex())
        mark = self.bookmark
        stream.seek(max(0, mark.end - 1))
        if mark.end and (head != mark.head or not stream.read(1)):
            mark.end = mark.resume = 0
            self.is_restarted = True
        mark.head, known = head, mark.end
        if mark.resume:
            # Some hosts name the session on the first line alone.
            self._entries(first, 0)
            for reader in self._readers:
                reader.pending.clear()
        place = stream.seek(mark.resume)
        for number, (line, size) in enumerate(_lines(stream)):
            entries = self._entries(line, place)
            if entries is None and not line.endswith(b"\n"):
                return  # The host is still writing it.
            place += size
            if not (known or self.is_recognised) and (
                number > _PROBE_LINES or place > _PROBE_BYTES
            ):
                return
            if place > known:
                self.damaged_lines += entries is None
                mark.end = place
                if entries:
                    self._note_pending()
                    yield entries

    def _note_pending(self) -> None:
        places = [at for reader in self._readers for at, _ in reader.pending.values()]
        self.bookmark.resume = min(places, default=self.bookmark.end)

    def _entries(self, line: bytes, place: int) -> list[Entry] | None:
        if not line.strip():
            return []
        try:
            data = _DECODER.decode(line.decode("utf-8", "replace").lstrip("\ufeff"))
        except (ValueError, RecursionError):
            return None
        if not isinstance(data, dict):
            return None
        return list(next(each for each in self._readers if each.takes(data)).read(data, place))


def _lines(stream: BufferedIOBase) -> Iterator[tuple[bytes, int]]:
    """Each line with its size. One that is too long comes as an empty one."""
    while line := stream.readline(LINE_BYTES):
        size = len(line)
        if size == LINE_BYTES and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = stream.readline(LINE_BYTES)
                size += len(line)
            line = b"\n"
        yield line, size
