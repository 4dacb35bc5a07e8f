"""Errors that keep coming back on this machine and that no lesson answers."""

import sqlite3
import time
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from misakanet.agents.hook.memory import memory_file, transaction
from misakanet.config.system import current_identity
from misakanet.failures.diagnosis import ENVIRONMENT, Failure, diagnose, diagnose_paste
from misakanet.failures.excerpt import output_lines
from misakanet.failures.recording import cleaned
from misakanet.failures.tokens import signature
from misakanet.model.lesson import format_time
from misakanet.model.text import one_line
from misakanet.redaction.redact import redact

if TYPE_CHECKING:
    from misakanet.node import Node

KEPT_DAYS = 90
KEPT_ERRORS = 2000


class Symptom(NamedTuple):
    """An error's telling lines, best first, without secrets or anything personal."""

    lines: tuple[str, ...]

    @property
    def signature(self) -> str:
        return signature(self.lines[0])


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


def symptom_of(failure: Failure, output: str) -> Symptom | None:
    """None for the agent's own work, such as a failed assertion, which is no gap."""
    if failure.kind != ENVIRONMENT:
        return None
    text, _ = cleaned(output, current_identity())
    lines = diagnose(failure.command, text, True).message[:4]
    return Symptom(lines) if lines else None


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
            "WHERE last >= ? ORDER BY count DESC, last DESC",
            (time.time() - KEPT_DAYS * 86400,),
        ).fetchall()
    # An earlier release may have filed the same error under another signature.
    groups: dict[str, list[Any]] = {}
    for row in rows:
        groups.setdefault(signature("".join(output_lines(row[0])[:1])), []).append(row)
    recurring = [gap for group in groups.values() if (gap := _united(group)).count >= at_least]
    recurring.sort(key=lambda gap: (gap.count, gap.last_seen), reverse=True)
    return list(islice((gap for gap in recurring if not _is_answered(node, gap)), top))


def _united(rows: list[Any]) -> Gap:
    *_, counts, firsts, lasts = zip(*rows, strict=True)
    error, excerpt, program = rows[0][:3]
    return Gap(error, excerpt, program, sum(counts), _date(min(firsts)), _date(max(lasts)))


def _is_answered(node: "Node", gap: Gap) -> bool:
    failure = diagnose_paste(gap.excerpt, gap.program)
    failure = failure._replace(message=tuple(output_lines(gap.excerpt)))
    return bool(node.search(failure.as_log(), top=3, semantic=False, failure=failure).pointers)


def clear_gaps() -> None:
    with transaction() as database:
        database.execute("DELETE FROM gaps")


def _date(seconds: float) -> str:
    return format_time(datetime.fromtimestamp(seconds, UTC))
