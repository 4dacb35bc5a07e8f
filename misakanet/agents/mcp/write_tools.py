"""The tools that write to the repo. A docstring here is what the agent reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar

from mcp.server.mcpserver import Context

from misakanet.agents.mcp import results
from misakanet.agents.mcp.results import brief, sentences
from misakanet.errors import InvalidInput
from misakanet.model.text import printable

if TYPE_CHECKING:
    from misakanet.node import Delivery, Node, Recorded
    from misakanet.redaction.redact import Redaction

T = TypeVar("T")

_LISTED_REDACTIONS = 10
_ABOUT_SIMILAR = (
    "Read the similar lessons. If one says the same, `confirm` it. If yours supersedes one, call "
    "`edit` on that one with `superseded_by`. If one contradicts yours, `dispute` the pair."
)


class Write(Protocol):
    """Runs `action` with the caller's Node."""

    def __call__(self, ctx: Context, action: Callable[["Node"], T], /) -> T: ...


@dataclass(frozen=True)
class WriteTools:
    write: Write
    is_local: bool = False

    def add(
        self,
        ctx: Context,
        title: str = "",
        body: str = "",
        domain: str = "",
        tags: list[str] | str = "",
        applies: list[str] | None = None,
        supersedes: str = "",
        disputes: str = "",
        error: str = "",
        command: str = "",
        fix: str = "",
        private: bool = False,
        project: bool = False,
        expires: str = "",
    ) -> results.Added:
        """Share a lesson with the team. In `body` (Markdown), give the exact error, the cause and
        the fix, and no secrets. `applies` limits it, e.g. ["wsl", "node>=18,<21"]. `supersedes`
        and `disputes` take the id of a lesson that it replaces or contradicts. Give the failed
        `command` and its whole output as `error`, so that peers who hit it are pointed here.
        With a recorded `fix`'s id, give only the cause, as `body`. `private` keeps it from the
        team, `project` to this code repo, and `expires` to a date."""
        if (fix or private or project) and not self.is_local:
            raise InvalidInput(
                "A hub does not have your fixes, private store or project. Use `misaka add`."
            )
        options: dict[str, Any] = {
            "domain": domain or None,
            "tags": tags or None,
            "applies": applies,
            "supersedes": supersedes or None,
            "disputes": disputes or None,
            "private": private,
            "project": project,
            "expires": expires or None,
            "error": error or None,
            "command": command or None,
        }
        saved = self._do(
            ctx,
            lambda node: (
                node.add_fix(fix, title, body, **options)
                if fix
                else node.add(title, body, **options)
            ),
        )
        lesson, standing = saved.lesson, saved.standing
        note = sentences(
            standing.disputed and f"It has a rival: a person will settle {standing.case}.",
            saved.same_error and f"The same error is in {', '.join(sorted(saved.same_error))}.",
            saved.similar and _ABOUT_SIMILAR,
        )
        return results.Added(
            **_written(lesson.id, saved.outcome, saved.delivery, saved.redactions, note),
            title=lesson.title,
            path=printable(lesson.path),
            similar=[brief(each) for each in saved.similar],
        )

    def edit(
        self,
        ctx: Context,
        id: str,
        body: str = "",
        title: str = "",
        tags: list[str] | None = None,
        applies: list[str] | None = None,
        rev: str = "",
        superseded_by: str = "",
        error: str = "",
        command: str = "",
        domain: str = "",
        expires: str | None = None,
    ) -> results.Written:
        """Correct a lesson. `body` replaces its whole text. Give the `rev` from `show`, so that a
        peer's newer change is not overwritten. Or give only `superseded_by`, the id of a better
        lesson, which search then returns in its place. `error` is as in `add`."""
        changes = bool(body or title or error or domain or (tags, applies, expires) != (None,) * 3)
        if changes == bool(superseded_by):
            raise InvalidInput(
                "Give what to change (body, title, domain, tags, applies, expires, error) or "
                "superseded_by."
            )
        saved = self._do(
            ctx,
            lambda node: (
                node.retire(id, by=superseded_by, expected_rev=rev or None)
                if superseded_by
                else node.edit(
                    id,
                    body or None,
                    title=title or None,
                    tags=tags,
                    applies=applies,
                    domain=domain or None,
                    expires=expires,
                    expected_rev=rev or None,
                    error=error or None,
                    command=command,
                )
            ),
        )
        return _written(saved.lesson.id, saved.outcome, saved.delivery, saved.redactions)

    def retire(self, ctx: Context, id: str, reason: str, rev: str = "") -> results.Written:
        """Take a lesson that is surely wrong out of every peer's search. If in doubt, `flag` it."""
        saved = self._do(ctx, lambda node: node.retire(id, reason, expected_rev=rev or None))
        return _written(saved.lesson.id, saved.outcome, saved.delivery, saved.redactions)

    def restore(self, ctx: Context, id: str) -> results.Written:
        """Undo `retire`."""
        saved = self._do(ctx, lambda node: node.restore(id))
        return _written(saved.lesson.id, saved.outcome, saved.delivery, saved.redactions)

    def confirm(
        self, ctx: Context, id: str, note: str = "", error: str = "", command: str = ""
    ) -> results.Written:
        """Tell peers that you tried a lesson and it worked. Give the output that it fixed as
        `error`, if that is worded otherwise than the lesson's."""
        done = self._do(ctx, lambda node: node.confirm(id, note, error=error, command=command))
        return _recorded("confirmed", done)

    def flag(
        self,
        ctx: Context,
        id: str,
        reason: Literal["stale", "incorrect", "duplicate", "unrelated"],
        note: str = "",
        error: str = "",
        command: str = "",
    ) -> results.Written:
        """Tell peers that a lesson did not hold. Say what you saw in `note`. If it is only about
        another error, use `unrelated`, with your output as `error`."""
        done = self._do(ctx, lambda node: node.flag(id, reason, note, error=error, command=command))
        return _recorded("flagged", done)

    def dispute(self, ctx: Context, id: str, other: str, note: str = "") -> results.Written:
        """Report that two lessons contradict each other. This opens a case for a person."""
        return _recorded("disputed", self._do(ctx, lambda node: node.dispute(id, other, note)))

    def submit_skill(
        self, ctx: Context, id: str, description: str, body: str, name: str = "", domain: str = ""
    ) -> results.Written:
        """Share a reusable procedure. Submitting your own id again updates it."""
        skill = {"id": id, "name": name, "description": description, "body": body, "domain": domain}
        submitted = self._do(
            ctx, lambda node: node.submit_skills({"agent_id": node.name, "skills": [skill]})
        )
        report = submitted.report
        if report.errors:
            raise InvalidInput(f"The skill was refused: {report.errors[0]['error']}.")
        outcome = "disputed" if report.conflicts else "added" if report.added else "merged"
        rival = "A peer has another version under this id. A person will settle that."
        note = rival if report.conflicts else ""
        return _written(id, outcome, submitted.delivery, submitted.redactions, note)

    def _do(self, ctx: Context, action: Callable[["Node"], T]) -> T:
        return self.write(ctx, lambda node: action(node.as_agent()))


def _recorded(outcome: str, result: "Recorded") -> results.Written:
    subject = result.case or result.lesson
    return _written(
        subject.id if subject else "",
        outcome if result.events else "unchanged",
        result.delivery,
        result.redactions,
        result.note,
    )


def _written(
    name: str, outcome: str, delivery: "Delivery", redactions: "Sequence[Redaction]", note: str = ""
) -> results.Written:
    how_far = {
        "queued": f"Saved here but not shared yet: {delivery.reason}. It will be retried.",
        "local": "Saved on this machine only, as there is no remote.",
    }
    if delivery.proposal:
        how_far["queued"] = f"Saved here but not shared yet: {delivery.reason}."
    if delivery.store == "private" and delivery.state != "queued":
        how_far[delivery.state] = "It is private: the team does not get it."
    places = "; ".join(map(str, redactions[:_LISTED_REDACTIONS]))
    secrets = places and (
        f"Secrets were masked ({places}). Tell the user, who should revoke any that was exposed "
        "elsewhere. Only a person can keep a false alarm."
    )
    note = printable(sentences(how_far.get(delivery.state), secrets, note, *delivery.cautions))
    return results.Written(
        id=name, outcome=outcome, delivery=delivery.state, redacted=len(redactions), note=note
    )
