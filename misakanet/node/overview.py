"""The swarm at a glance: what needs a person, what it gained, and who is in it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from heapq import nlargest
from typing import TYPE_CHECKING, Any, NamedTuple

from misakanet.node.workspace import Workspace

if TYPE_CHECKING:
    from misakanet.model.case import Case
    from misakanet.node.views.gains import Gain
    from misakanet.node.views.proposals import WaitingProposal
    from misakanet.node.views.survey import Entry, Survey
    from misakanet.node.views.usage_log import SharedGap

MOST_USEFUL = 10
_UNNAMED_PERSON = "master"
"""What a hub calls someone who signs in with no name."""


class Member(NamedTuple):
    """A node that has made a commit, an event or, with `add`, a lesson."""

    node: str
    last_seen: str
    """When it last wrote. Reading leaves no trace in the repo."""
    lessons: int
    """Its live ones."""
    reuses: int
    """How often other nodes confirmed them."""


class Useful(NamedTuple):
    entry: "Entry"
    gain: "Gain"
    """In the overview's period."""

    def to_json(self) -> dict[str, Any]:
        return self.entry.to_json() | {"gain": self.gain._asdict()}


@dataclass(frozen=True, kw_only=True)
class Overview:
    """Each list has its most notable first. Only `by_day` and `useful` depend on the period."""

    lessons: int
    """The live lessons and reference documents."""
    cases: "tuple[Case, ...]"
    flagged: "tuple[Entry, ...]"
    failing: "tuple[Entry, ...]"
    """Often followed, and the error never went away."""
    expired: "tuple[Entry, ...]"
    risky: "tuple[Entry, ...]"
    proposals: "tuple[WaitingProposal, ...]"
    by_day: "Mapping[str, Gain]"
    """Every day of the period, oldest first, in ISO form."""
    useful: tuple[Useful, ...]
    gaps: "tuple[SharedGap, ...]"
    nodes: tuple[Member, ...]

    @property
    def days(self) -> int:
        return len(self.by_day)

    @property
    def gain(self) -> "Gain":
        """Of the whole period."""
        from misakanet.node.views.gains import summed

        return summed(self.by_day.values())

    @property
    def needs(self) -> dict[str, int]:
        """How many things of each kind wait for a person."""
        kinds = ("cases", "flagged", "failing", "expired", "risky", "proposals")
        return {kind: len(getattr(self, kind)) for kind in kinds}

    def to_json(self) -> dict[str, Any]:
        lists = (*self.needs, "useful", "gaps")
        return {
            "lessons": self.lessons,
            "needs": self.needs,
            "days": self.days,
            "gain": self.gain._asdict(),
            "by_day": [{"day": day} | gain._asdict() for day, gain in self.by_day.items()],
            **{name: [each.to_json() for each in getattr(self, name)] for name in lists},
            "nodes": [each._asdict() for each in self.nodes],
        }


class Overviewing(Workspace):
    """Of the store that this node writes to, and no other."""

    def overview(self, days: int = 30) -> Overview:
        """`days` is the period of the gains, which ends with today, in UTC. Uses no network."""
        from misakanet.node.views.gains import gains_in
        from misakanet.orchestrator.arbitration_queue import ArbitrationQueue

        survey, cases = self._read_surveyed(lambda catalog, survey: (survey, catalog.cases()))
        today = self.clock().date()
        gains = gains_in(survey, days, today)
        worried = survey.remembered(("concerns", today), lambda: _by_concern(survey, today))
        helped = (
            Useful(entry, gain)
            for entry in survey.live
            if (gain := gains.by_path.get(entry.lesson.path)) and gain.helped
        )
        useful = nlargest(MOST_USEFUL, helped, key=lambda each: (each.gain.helped, each.gain.fixed))
        return Overview(
            lessons=len(survey.live),
            cases=tuple(ArbitrationQueue(cases).cases()),
            flagged=tuple(sorted(worried["flagged"], key=lambda each: -len(each.flags))),
            failing=tuple(sorted(worried["failing"], key=lambda each: -each.usage.failing)),
            expired=tuple(worried["expired"]),
            risky=tuple(worried["risky"]),
            proposals=self.proposals(),
            by_day=gains.by_day,
            useful=tuple(useful),
            gaps=survey.usage.gaps,
            nodes=self._members(survey),
        )

    def flagged(self) -> "list[Entry]":
        """The live lessons with flags that no person has answered, the most flagged first.

        A flag is answered by `keep`, by a new text, or by retiring the lesson.
        """
        found = (each for each in self._survey().live if each.flags)
        return sorted(found, key=lambda each: -len(each.flags))

    def members(self) -> tuple[Member, ...]:
        """The nodes, the last seen first.

        The source of an imported lesson is no node, nor is a person who judges through a hub.
        """
        return self._members(self._survey())

    def shared_gaps(self) -> "tuple[SharedGap, ...]":
        """The errors with no lesson that nodes chose to report, the most frequent first."""
        return self._survey().usage.gaps

    def proposals(self) -> "tuple[WaitingProposal, ...]":
        """What waits for review, as of the last `fetch_proposals`."""
        from misakanet.node.views.proposals import waiting_proposals
        from misakanet.storage.git.repo import Repo, is_clone

        return waiting_proposals(Repo(self.root)) if is_clone(self.root) else ()

    def fetch_proposals(self) -> None:
        """Ask the remote for every node's branches for review. Nothing in them is searched."""
        from misakanet.node.views.proposals import fetch_proposals
        from misakanet.storage.git.repo import Repo, is_clone

        if is_clone(self.root):
            fetch_proposals(Repo(self.root), self.config.number("sync.timeout_seconds"))

    def _members(self, survey: "Survey") -> tuple[Member, ...]:
        from misakanet.node.registry import read_registry
        from misakanet.storage.git.repo import Repo
        from misakanet.storage.git.writers import writers

        found = self._latest.writers = writers(Repo(self.root), self._latest.writers)
        seen = dict(found.last_commit)
        # After a squash, no commit names a lesson's author any more.
        added = ((e.lesson.source, e.created) for e in survey.entries.values() if e.is_added)
        for name, time in (*survey.last_event.items(), *added):
            seen[name] = max(seen.get(name, ""), time)
        written, reuses = survey.remembered("authors", lambda: _by_author(survey))
        people = {_UNNAMED_PERSON, *survey.judges} - found.machines
        names = sorted(seen.keys() - {"unknown", *people, *read_registry().muted})
        members = (Member(name, seen[name], written[name], reuses[name]) for name in names)
        return tuple(sorted(members, key=lambda each: each.last_seen, reverse=True))


def _by_concern(survey: "Survey", today: date) -> "dict[str, list[Entry]]":
    found = defaultdict(list)
    for entry in survey.live:
        for name in entry.concerns(today):
            found[name].append(entry)
    return found


def _by_author(survey: "Survey") -> tuple[Counter[str], Counter[str]]:
    """Each source's live lessons, and their confirmations."""
    written, reuses = Counter[str](), Counter[str]()
    for entry in survey.live:
        written[entry.lesson.source] += 1
        reuses[entry.lesson.source] += len(entry.confirmed)
    return written, reuses
