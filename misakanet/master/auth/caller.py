"""What the holder of a grant may change. REST, A2A, the pages and the console all go through it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from misakanet.errors import InvalidInput
from misakanet.hub.hermes import HermesHub
from misakanet.master.auth.audit import AuditLog
from misakanet.master.token_manager import Grant
from misakanet.model import applies
from misakanet.node import Node, Recorded
from misakanet.node.results import Submitted

T = TypeVar("T")


class Write(Protocol):
    def __call__(self, work: Callable[[], T], /) -> T: ...


@dataclass(frozen=True)
class Caller:
    hub: HermesHub
    grant: Grant
    audit: AuditLog
    write: Write
    system: str = applies.UNKNOWN
    """The caller's OS. The hub's may differ from it, so results are not ranked by the hub's."""

    @property
    def node(self) -> Node:
        """The hub's clone, under the caller's name."""
        return self._node_named(self.grant.name)

    def _node_named(self, name: str) -> Node:
        node = self.hub.node.as_node(name).redacting_all()
        node.system, node.folder = self.system, None
        return node if self.grant.is_master else node.as_agent()

    def contribute(self, action: str, work: Callable[[Node], T], agent: str | None = None) -> T:
        """Do `work` under the caller's name. A master may give another as `agent`."""
        name = self.grant.acting_as(agent)
        result = self.write(lambda: work(self._node_named(name)))
        self.audit.record(action, self.grant.actor, agent=name, **_subject(result))
        return result

    def administer(self, action: str, work: Callable[[Node], T]) -> T:
        self.grant.require_master()
        return self.contribute(action, work)

    def register(self, agent: str | None) -> Recorded:
        return self.contribute("agent.register", lambda node: node.register(node.name), agent)

    def unregister(self, agent: str | None) -> Recorded:
        return self.contribute("agent.unregister", lambda node: node.unregister(node.name), agent)

    def submit_manifest(self, manifest: Mapping[str, Any], sender: str | None = None) -> Submitted:
        named = manifest.get("agent_id")
        if not isinstance(named, str | None):
            raise InvalidInput("A manifest's agent_id is text. Correct it or leave it out.")
        self.grant.acting_as(sender)
        return self.contribute(
            "skill.submit",
            lambda node: node.submit_skills({**manifest, "agent_id": node.name}),
            named or sender,
        )

    def remove_skill(self, skill: str) -> Recorded:
        return self.administer("skill.remove", lambda node: node.remove_skill(skill))

    def resolve(
        self, case: str, winner: str, notes: str = "", seen: Collection[str] | None = None
    ) -> Recorded:
        return self.administer(
            "case.resolve", lambda node: node.resolve(case, winner, notes, seen=seen)
        )

    def reopen(self, case: str, seen: Collection[str] | None = None) -> Recorded:
        return self.administer("case.reopen", lambda node: node.reopen(case, seen=seen))

    def sync(self, run: Callable[[], T]) -> T:
        """`run` is the running hub's sync, or the node's own in the console."""
        self.grant.require_master()
        report = run()
        self.audit.record("sync.trigger", self.grant.actor)
        return report


def _subject(result: object) -> dict[str, str]:
    """The ids in a result. The request's own text is not logged, as it may hold a secret."""
    if case := getattr(result, "case", None):
        verdict = {} if case.pending else {"outcome": case.outcome, "winner": case.winner}
        return {"case": case.id} | verdict
    lesson = getattr(result, "lesson", None)
    return {"id": lesson.id} if lesson else {}
