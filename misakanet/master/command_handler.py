"""The master console's commands."""

import shlex
from collections.abc import Callable
from typing import NamedTuple

from misakanet.errors import InvalidInput
from misakanet.hub.hermes import HermesHub
from misakanet.master.auth.audit import AuditLog
from misakanet.master.auth.caller import Caller
from misakanet.master.token_manager import MASTER, Grant
from misakanet.model.text import one_line
from misakanet.node import Delivery


class _Command(NamedTuple):
    arguments: str
    summary: str
    run: Callable[..., str]


class CommandHandler:
    """Acts on the clone itself, as any node does, so it needs no running hub."""

    def __init__(self, hub: HermesHub) -> None:
        # Whoever can run this can also read the token file, so it asks for no token.
        grant = Grant("console", MASTER, hub.node.name, "console", 0, 0)
        self._caller = Caller(hub, grant, AuditLog(hub.config), lambda work: work())
        self._node = hub.node
        self.finished = False
        self._commands = {
            "/sync status": _Command("", "What is undelivered, and the last sync", self._status),
            "/sync trigger": _Command("", "Sync now", self._sync),
            "/agent list": _Command("", "List the registered agents", self._agents),
            "/agent add": _Command("NAME", "Register an agent", self._register),
            "/agent remove": _Command("NAME", "Unregister an agent", self._unregister),
            "/skill list": _Command("", "List the skills", self._skills),
            "/skill remove": _Command("ID", "Withdraw a skill", self._remove_skill),
            "/case list": _Command("", "List the open cases", self._cases),
            "/case resolve": _Command("CASE WINNER", "Settle a case", self._resolve),
            "/help": _Command("", "Show this list", self._help),
            "/exit": _Command("", "Leave the console", self._exit),
        }

    def handle(self, line: str) -> str:
        """Run one line and return what to show. A bad line raises MisakaError."""
        try:
            words = shlex.split(line)
        except ValueError:
            raise InvalidInput("A quote is not closed. Close it and try again.") from None
        if not words:
            return ""
        words[0] = "/" + words[0].removeprefix("/")
        for length in (2, 1):
            name, arguments = " ".join(words[:length]).lower(), words[length:]
            if command := self._commands.get(name):
                if len(arguments) != len(command.arguments.split()) or not all(arguments):
                    raise InvalidInput(f"Usage: {name} {command.arguments}".rstrip())
                return command.run(*arguments)
        family = [name for name in self._commands if name.startswith(f"{words[0]} ")]
        advice = f"Use {', '.join(family)}" if family else "See /help"
        raise InvalidInput(f"There is no command {one_line(' '.join(words[:2]), 40)!r}. {advice}.")

    def _status(self) -> str:
        status = self._node.status()
        if not status.remote:
            return "This repo has no remote."
        lines = (
            f"Remote: {status.remote}",
            f"Last sync: {status.last_sync or 'never'}",
            f"Undelivered commits: {status.undelivered}",
            status.obstacle,
        )
        return "\n".join(filter(None, lines))

    def _sync(self) -> str:
        report = self._caller.sync(self._node.sync)
        if report.problem:
            return f"Not in step with the remote: {report.problem}"
        return _done(
            f"Synced. Lessons and skills that arrived: {len(report.arrived)}", report.delivery
        )

    def _agents(self) -> str:
        lines = [
            one_line(f"{a['agent_id']} (since {a['registered_at']})") for a in self._node.agents()
        ]
        return "\n".join(lines) or "No agent is registered."

    def _register(self, name: str) -> str:
        result = self._caller.register(name)
        what = "is now registered" if result.events else "was already registered"
        return _done(f"{name} {what}", result.delivery)

    def _unregister(self, name: str) -> str:
        result = self._caller.unregister(name)
        what = "is no longer registered" if result.events else "was not registered"
        return _done(f"{name} {what}", result.delivery)

    def _skills(self) -> str:
        lines = [f"{s.id}  {s.title}  ({s.domain}, by {s.source})" for s in self._node.skills()]
        return "\n".join(lines) or "There are no skills."

    def _remove_skill(self, name: str) -> str:
        return _done(f"Removed {name}", self._caller.remove_skill(name).delivery)

    def _cases(self) -> str:
        lines = []
        for case in self._node.cases():
            versions = ", ".join(f"{each.label} by {each.source}" for each in case.versions)
            lines.append(one_line(f"{case.id} {case.subject} ({versions})"))
        return "\n".join(lines) or "No case is open."

    def _resolve(self, case: str, winner: str) -> str:
        return _done(f"Resolved {case}: {winner}", self._caller.resolve(case, winner).delivery)

    def _help(self) -> str:
        return "\n".join(
            f"{f'{name} {command.arguments}':<28}{command.summary}"
            for name, command in self._commands.items()
        )

    def _exit(self) -> str:
        self.finished = True
        return ""


def _done(what: str, delivery: Delivery) -> str:
    return f"{what}.\nQueued: {delivery.reason}" if delivery.state == "queued" else f"{what}."
