"""Skills and the agents that own them."""

from collections.abc import Mapping
from typing import Any

from misakanet.errors import InvalidInput, NotFound
from misakanet.model.lesson import LessonInfo
from misakanet.model.text import one_line
from misakanet.node.location import checked_name
from misakanet.node.reading import Reading
from misakanet.node.results import Recorded, Shown, Submitted
from misakanet.storage.catalog import Catalog


class Skills(Reading):
    def submit_skills(self, manifest: Mapping[str, Any], *, push: bool = True) -> Submitted:
        """Take in `{"agent_id": ..., "skills": [...]}`. A bad entry is reported; the rest count."""
        from misakanet.model.structured import TooComplex, plain
        from misakanet.orchestrator.skill_indexer import SkillIndexer

        def indexer(catalog: Catalog) -> SkillIndexer:
            versions = catalog.skill_versions()
            losers = (each.rev for each in versions if catalog.standing(each).state == "loser")
            return SkillIndexer(catalog.events("skill", "skill_remove", "agent"), losers)

        try:
            data = plain(dict(manifest) if isinstance(manifest, Mapping) else manifest)
        except TooComplex as error:
            raise InvalidInput(f"The manifest is too complex: {error}. Flatten it.") from None
        with self._change(push) as change:
            report = self._read(indexer).process_manifest(change.clean(data), self.name)
            change.message = f"Submit the skills of {report.agent_id}"
            change.record(report.payloads)
        self._warm()
        return Submitted(report, change.delivery, change.redacted)

    def skills(self, include_all: bool = False) -> list[LessonInfo]:
        """The current skills, by id. A skill with rival versions is listed once for each."""
        found = self._read(
            lambda catalog: [
                e for e in catalog.skill_versions() if include_all or catalog.standing(e).live
            ]
        )
        return sorted(found, key=lambda each: (each.id, each.created, each.path))

    def skill(self, name: str) -> Shown:
        """A skill in full. Of rival versions, the first; `ID@REV` names another."""
        versions = [each for each in self.skills() if each.id == name]
        try:
            shown = self.show(versions[0].path if versions else name)
        except NotFound:
            shown = None
        if shown is None or shown.lesson.kind != "skill":
            raise NotFound(f"No skill is called {one_line(name, 80)!r}. See `misaka skill list`.")
        return shown

    def remove_skill(self, name: str, *, push: bool = True) -> Recorded:
        """Withdraw every version of a skill. Submitting it again brings it back."""
        with self._change(push) as change:
            shown = self.skill(name)
            skill = shown.lesson
            if shown.standing.state != "retired":
                submissions = [e.id for e in self.events("skill") if e["id"] == skill.id]
                change.message = f"Remove the skill {skill.id}"
                change.record([{"type": "skill_remove", "id": skill.id, "supersedes": submissions}])
        return change.result(lesson=skill)

    def agents(self) -> list[dict[str, Any]]:
        """Each registered agent's `agent_id`, `registered_at` and what it told of itself."""
        latest = {event["agent"]: event for event in self.events("agent")}
        envelope = ("type", "node", "seq", "at", "agent", "active")
        return [
            {key: value for key, value in event.data.items() if key not in envelope}
            | {"agent_id": agent, "registered_at": event["at"]}
            for agent, event in sorted(latest.items())
            if event["active"]
        ]

    def register(self, agent: str, *, push: bool = True) -> Recorded:
        """Add an agent to the swarm's list. Submitting a manifest does so too."""
        return self._set_registered(agent, True, push)

    def unregister(self, agent: str, *, push: bool = True) -> Recorded:
        return self._set_registered(agent, False, push)

    def _set_registered(self, agent: str, active: bool, push: bool) -> Recorded:
        agent = checked_name(agent)
        with self._change(push) as change:
            if any(each["agent_id"] == agent for each in self.agents()) != active:
                change.message = f"{'Register' if active else 'Unregister'} {agent}"
                change.record([{"type": "agent", "agent": agent, "active": active}])
        return change.result()
