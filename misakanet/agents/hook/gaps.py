"""Errors that keep coming back on this machine and that no lesson answers."""

import re
import sqlite3
import time
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from misakanet.agents.hook.memory import memory_file, transaction
from misakanet.failures.excerpt import telling_lines
from misakanet.model.lesson import format_time
from misakanet.model.text import digest, one_line, printable
from misakanet.redaction.redact import redact

if TYPE_CHECKING:
    from misakanet.node import Node

KEPT_DAYS = 90
KEPT_ERRORS = 2000

# What differs between two occurrences of one error: paths, addresses, hashes and numbers.
# A status or error code is kept, since 403 and 404 are different errors.
_VARYING = re.compile(
    r"(?P<code>\b(?:[A-Z]{1,3}\d{3,5}|(?i:errno|error:?|status|code|http) \d{1,3})\b)"
    r"|[^\s'\"(]*[/\\][^\s'\")]*|\b(?:0x)?[0-9a-f-]{7,}\b|\d+"
)
_FAILED_CHECK = re.compile(r"AssertionError|\bassert |assertion.{0,30}failed|\bexpect\(|--- FAIL")


class Symptom(NamedTuple):
    """An error's telling lines, best first, without secrets or the user's home folder."""

    lines: tuple[str, ...]

    @property
    def signature(self) -> str:
        return digest(_VARYING.sub(lambda found: found["code"] or "#", self.lines[0]))


@dataclass(frozen=True)
class Gap:
    error: str
    excerpt: str
    program: str
    count: int
    first_seen: str
    last_seen: str

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def symptom_of(output: str) -> Symptom | None:
    """None for no error, and for a test's failed assertion, which is everyday work and no gap."""
    # Redacted before lines are picked and cut, as half a secret is no longer recognised.
    text = redact(printable(output.replace("\r", "\n")))[0]
    if len(home := str(Path.home())) > 1:
        text = re.sub(rf"(?<![\w/]){re.escape(home)}(?![\w-])", "~", text)
    lines = telling_lines(text)[:4]
    return Symptom(tuple(lines)) if lines and not _FAILED_CHECK.search(lines[0]) else None


def record_gap(database: sqlite3.Connection, symptom: Symptom, program: str) -> None:
    now = time.time()
    program = one_line(redact(program)[0], 40)
    database.execute(
        "INSERT INTO gaps VALUES (?, ?, ?, ?, 1, ?, ?) "
        "ON CONFLICT (signature) DO UPDATE SET count = count + 1, last = excluded.last",
        (symptom.signature, symptom.lines[0], "\n".join(symptom.lines), program, now, now),
    )
    database.execute(
        "DELETE FROM gaps WHERE last < ? OR signature IN "
        "(SELECT signature FROM gaps ORDER BY last DESC LIMIT -1 OFFSET ?)",
        (now - KEPT_DAYS * 86400, KEPT_ERRORS),
    )


def open_gaps(node: "Node", at_least: int = 2, top: int = 20) -> list[Gap]:
    """The most frequent errors first, without those that have gained a lesson since."""
    if not memory_file().exists():
        return []
    with transaction() as database:
        rows = database.execute(
            "SELECT error, excerpt, program, count, first, last FROM gaps "
            "WHERE count >= ? AND last >= ? ORDER BY count DESC, last DESC",
            (at_least, time.time() - KEPT_DAYS * 86400),
        ).fetchall()
    gaps: list[Gap] = []
    for error, excerpt, program, count, first, last in rows:
        if len(gaps) == top:
            break
        if node.search(f"$ {program}\n{excerpt}", top=1).match != "strong":
            gaps.append(Gap(error, excerpt, program, count, _date(first), _date(last)))
    return gaps


def clear_gaps() -> None:
    with transaction() as database:
        database.execute("DELETE FROM gaps")


def _date(seconds: float) -> str:
    return format_time(datetime.fromtimestamp(seconds, UTC))
