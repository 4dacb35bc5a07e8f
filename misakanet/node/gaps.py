"""Errors that keep coming back on this machine and that no lesson answers."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from misakanet.failures.excerpt import output_lines
from misakanet.model.lesson import format_seconds
from misakanet.node.reading import Reading


class Gap(NamedTuple):
    error: str
    excerpt: str
    program: str
    times: int
    first_seen: str
    last_seen: str

    def to_json(self) -> dict[str, Any]:
        return {("count" if key == "times" else key): v for key, v in self._asdict().items()}


class Gaps(Reading):
    def gaps(self, at_least: int = 2, top: int = 20) -> list[Gap]:
        """The most frequent errors first, without those that have gained a lesson since."""
        from misakanet.failures.tokens import signature
        from misakanet.storage.memory import gaps
        from misakanet.storage.memory.database import has_memory, transaction

        if not has_memory():
            return []
        with transaction(write=False) as database:
            rows = gaps.recent(database)
        # An earlier release may have filed the same error under another signature.
        groups: dict[str, list[Any]] = {}
        for row in rows:
            groups.setdefault(signature("".join(output_lines(row[0])[:1])), []).append(row)
        recurring = [gap for group in groups.values() if (gap := _united(group)).times >= at_least]
        recurring.sort(key=lambda gap: (gap.times, gap.last_seen), reverse=True)
        unanswered = (
            g for g in recurring if not self._has_lesson(output_lines(g.excerpt), g.program)
        )
        return list(islice(unanswered, top))

    def clear_gaps(self) -> None:
        from misakanet.storage.memory import gaps
        from misakanet.storage.memory.database import transaction

        with transaction() as database:
            gaps.clear(database)

    def _has_lesson(self, message: Sequence[str], command: str) -> bool:
        """Whether the hook would point to a lesson for this error."""
        from misakanet.failures.diagnosis import diagnose_paste

        failure = diagnose_paste("\n".join(message), command)._replace(message=tuple(message))
        return bool(self.search(failure.as_log(), top=3, semantic=False, failure=failure).pointers)


def _united(rows: list[Any]) -> Gap:
    *_, counts, firsts, lasts = zip(*rows, strict=True)
    error, excerpt, program = rows[0][:3]
    first, last = format_seconds(min(firsts)), format_seconds(max(lasts))
    return Gap(error, excerpt, program, sum(counts), first, last)
