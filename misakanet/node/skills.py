"""Skills and the agents that own them."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from misakanet.errors import InvalidInput, NotFound
from misakanet.model.lesson import LessonInfo
from misakanet.model.text import one_line
from misakanet.node.location import PathLike, absolute, checked_name
from misakanet.node.reading import Reading
from misakanet.node.results import Recorded, Shown, Submitted
from misakanet.storage.catalog import Catalog

if TYPE_CHECKING:
    from misakanet.node.skill_export import Exported


class Skills(Reading):
    def submit_skills(
        self,
        manifest: Mapping[str, Any],
        *,
        push: bool = True,
        not_secrets: Iterable[str] | str = (),
    ) -> Submitted:
        """Take in `{"agent_id": ..., "skills": [...]}`. A bad entry is reported; the rest count.

        `not_secrets` is as in `add`.
        """
        from misakanet.model.structured import TooComplex, plain
        from misakanet.node.plans.skills import plan_submission
        from misakanet.redaction.fields import redact_fields

        try:
            data = plain(dict(manifest) if isinstance(manifest, Mapping) else manifest)
        except TooComplex as error:
            raise InvalidInput(f"The manifest is too complex: {error}. Flatten it.") from None
        keep = self._false_alarms(not_secrets, data)
        data, redactions = redact_fields(data, keep=keep)
        change, report = self._write(
            lambda catalog: plan_submission(catalog, data, redactions, self.name, keep), push
        )
        self._warm()
        return Submitted(report, change.delivery, change.redacted).with_redactions(
            change.redactions
        )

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

        def first_version(_: Catalog) -> Shown | None:
            versions = [each for each in self.skills() if each.id == name]
            with suppress(NotFound):
                return self.show(versions[0].path if versions else name)
            return None

        shown = self._read(first_version)
        if shown is None or shown.lesson.kind != "skill":
            raise NotFound(f"No skill is called {one_line(name, 80)!r}. See `misaka skill list`.")
        return shown

    def export_skills(
        self, names: Iterable[str], folder: PathLike, *, dry_run: bool = False
    ) -> "list[Exported]":
        """Write each as `folder/NAME/SKILL.md`, but never over a file that this did not write."""
        from misakanet.node.skill_export import export_skill

        chosen = [(name, self.skill(name)) for name in dict.fromkeys(names)]
        return [
            export_skill(
                shown,
                absolute(folder),
                is_chosen=name.startswith(f"{shown.lesson.id}@"),
                dry_run=dry_run,
            )
            for name, shown in chosen
        ]

    def remove_skill(self, name: str, *, push: bool = True) -> Recorded:
        """Withdraw every version of a skill. Submitting it again brings it back."""
        from misakanet.node.plans.skills import plan_removal

        change, skill = self._write(
            lambda catalog: plan_removal(catalog, self.skill(name).lesson), push
        )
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

        def plan(_: Catalog) -> list[dict[str, Any]]:
            is_registered = any(each["agent_id"] == agent for each in self.agents())
            return [{"type": "agent", "agent": agent, "active": active}] * (is_registered != active)

        message = f"{'Register' if active else 'Unregister'} {agent}"
        return self._write_events(message, plan, push).result()
