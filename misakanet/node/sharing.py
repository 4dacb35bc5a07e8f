"""What a sync sends without being asked: counts, and, where the user chose so, drafts and gaps."""

from itertools import islice
from typing import Any

from misakanet.errors import MisakaError
from misakanet.node.fixes import Fixes
from misakanet.node.registry import TEAM
from misakanet.storage.catalog import Catalog

_MOST_DRAFTS = 10
_MOST_LESSONS = 500


class Sharing(Fixes):
    def _commit_findings(self) -> list[str]:
        """Commit them for the sync to deliver. Gives notes for the user."""
        from misakanet.storage.memory.database import memory_file

        if self.store != TEAM or not (self.config.flag("fixes.record") and memory_file().exists()):
            return []
        try:
            notes = self._commit_drafts()
            if self._publisher().takes_counts and self._read(self._usage_event):
                self._write_events("Report what the lessons did", self._usage_event, push=False)
        except MisakaError as error:
            return [f"This machine's counts and drafts were not sent: {error}"]
        return notes

    def _commit_drafts(self) -> list[str]:
        new = (f for f in self._to_share_unasked() if not self._has_lesson(f.message, f.command))
        notes = []
        for fix in islice(new, _MOST_DRAFTS):
            saved = self.as_agent().add_fix(fix.id, status="draft", push=False)
            notes.append(f"Made a draft of fix {fix.short_id}: {saved.lesson.path}")
        return notes

    def _usage_event(self, catalog: Catalog) -> list[dict[str, Any]]:
        """Today's event, unless there is one already or nothing has changed."""
        from misakanet.node.views.usage import local_usage
        from misakanet.orchestrator.usage import latest_gaps, usage_by_node

        counts = local_usage(str(self.root), self.name) if self.config.flag("stats.share") else {}
        shares_gaps = self.config.flag("gaps.share")
        if not (counts or shares_gaps):
            return []
        day = f"{self.clock():%Y-%m-%d}"
        ours = [event for event in catalog.events("usage") if event.node == self.name]
        if any(event["day"] == day for event in ours):
            return []
        sent = usage_by_node(ours).get(self.name, {})
        lessons = [
            {"id": name, "rev": rev} | usage._asdict()
            for (name, rev), usage in sorted(counts.items())
            if usage.exceeds(sent.get((name, rev))) and catalog.named([name])
        ]
        gaps = [
            {"error": gap.error, "program": gap.program, "count": gap.times}
            for gap in (self.gaps() if shares_gaps else ())
        ]
        if not lessons and gaps == latest_gaps(ours).get(self.name, []):
            return []
        return [{"type": "usage", "day": day, "lessons": lessons[:_MOST_LESSONS], "gaps": gaps}]
