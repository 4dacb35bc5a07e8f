"""Handle each event from Feishu at once: drop it, answer it, or store it for the worker."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from misakanet.errors import Ambiguous, CaseClosed, InvalidInput, NotFound, StaleVerdict
from misakanet.hub.chat import flag_answers
from misakanet.hub.chat.commands import Command, parse_command
from misakanet.hub.chat.request_queue import Request
from misakanet.hub.context import Context
from misakanet.hub.notify import flagged_cards
from misakanet.hub.notify.notice_snapshot import FLAGGED
from misakanet.hub.notify.outbox import Message
from misakanet.hub.words import Words
from misakanet.model.case import WITHOUT_WINNER, Case
from misakanet.model.text import one_line
from misakanet.orchestrator.arbitration_queue import (
    ArbitrationQueue,
    case_mark,
    check_decidable,
    versions_mark,
)
from misakanet.sync.feishu_events import Click, Said, read_click, read_message
from misakanet.sync.notifier import FEISHU_APP

_LISTED = 20


class Refusal(Exception):
    """Its message is for the person who asked."""


class EventHandler:
    """It never waits for git, because Feishu allows only 3 s for an answer."""

    def __init__(self, context: Context, stored: Callable[[], None]) -> None:
        self._context = context
        self._stored = stored

    def handle(self, kind: str, event: dict[str, Any]) -> dict[str, Any] | None:
        answer = None
        with self._context.store.transaction():
            if kind == "click":
                answer = self._click(read_click(event))
            else:
                self._message(read_message(event))
        if self._context.requests.waiting():
            self._stored()
        return answer

    def _click(self, click: Click) -> dict[str, Any]:
        context = self._context
        user, chat, action, name, choice, seen, lesson = click
        key = f"click/{os.urandom(8).hex()}"
        try:
            if action == "show":
                return _toast("info", self._show(key, name, user, chat))
            if action == flagged_cards.SHOW:
                self._check_reader(user, chat)
                request = Request(key=key, case=lesson, user=user, chat=chat, topic=FLAGGED)
                return _toast("info", self._accept_flagged(request))
            is_answer = action == flagged_cards.ANSWER and choice in flag_answers.CHOICES
            if action != "arbitrate" and not is_answer:
                return {}
            if refusal := self._not_arbiter(user):
                # A toast cannot be copied, so the id also goes in a message, once.
                context.reply(f"not-arbiter/{user}/{chat}", chat, refusal)
                return _toast("error", refusal)
            request = Request(key=key, case=name, user=user, chat=chat, choice=choice, seen=seen)
            if is_answer:
                request = replace(request, case=lesson, topic=FLAGGED)
                return _toast("success", self._accept_flagged(request))
            return _toast("success", self._accept(request))
        except Refusal as refused:
            return _toast("warning", str(refused))

    def _message(self, said: Said) -> None:
        context, key = self._context, f"said/{said.id}"
        command = parse_command(said.text) if said.by_person else None
        if command is None or context.requests.knows(key):
            return
        try:
            answer = self._obey(command, key, said.user, said.chat, said.parent)
        except Refusal as refused:
            answer = str(refused)
        if not context.requests.knows(key):
            context.requests.done(key)
        if answer:
            context.reply(key, said.chat, answer)

    def _obey(self, command: Command, key: str, user: str, chat: str, parent: str) -> str:
        words = self._context.words
        if command.verb == "help":
            hint = words("List the flagged lessons: flagged")
            return f"{hint}\n" + words(
                "Decide: choose v1|both|duplicate|neither [CASE] [: notes]\n"
                "List the cases: cases\n"
                "Get a card: show CASE\n"
                "Your open id: {user}\n"
                "This chat's id: {chat}",
                user=user,
                chat=chat,
            )
        if command.verb == "cases":
            self._check_reader(user, chat)
            return self._listing() or words("No case is open")
        if command.verb == "flagged":
            self._check_reader(user, chat)
            return self._list_flagged(key, chat)
        if command.verb == "show":
            self._show(key, command.case, user, chat)
            return ""
        if refusal := self._not_arbiter(user):
            return refusal
        cards, shown = self._shown()
        case = self._find(command.case or cards.get(parent) or self._only_case(shown))
        return self._accept(
            Request(
                key=key,
                case=case.id,
                user=user,
                chat=chat,
                choice=command.choice,
                seen=shown.get(case.id, ""),
                notes=command.notes,
            )
        )

    def _accept(self, request: Request) -> str:
        context, words = self._context, self._context.words
        case = self._find(request.case)
        try:
            check_decidable(case, [request.seen] if request.seen else None)
        except (CaseClosed, StaleVerdict):
            raise Refusal(late_verdict(case, words)) from None
        self._check_undecided(case.id)
        try:
            verdict = ArbitrationQueue([case]).verdict(case.id, request.choice, request.user)
        except InvalidInput:
            options = ", ".join([*(v.label for v in case.versions), *WITHOUT_WINNER])
            raise Refusal(
                words("The choices for {case} are: {options}", case=case.id, options=options)
            ) from None
        choice = verdict["winner"] if verdict["outcome"] == "winner" else verdict["outcome"]
        settled = {"case": case.id, "choice": choice, "seen": case_mark(case)}
        context.requests.put(replace(request, **settled))
        name = f"{case.id} ({one_line(case.subject, 40)})"
        return words("Recorded for {case}: {choice}", case=name, choice=words.choice(choice))

    def _accept_flagged(self, request: Request) -> str:
        if refusal := flag_answers.objection(self._context, request):
            raise Refusal(refusal)
        if request.choice:
            self._check_undecided(request.case)
        self._context.requests.put(request)
        return flag_answers.acknowledgement(self._context, request)

    def _check_undecided(self, name: str) -> None:
        context = self._context
        if any(other.case == name and other.choice for other in context.requests.waiting()):
            raise Refusal(context.words("{case} has a verdict, which is being saved", case=name))

    def _list_flagged(self, key: str, chat: str) -> str:
        context = self._context
        if not (rows := [(name, entry.lesson.title) for name, entry in context.flagged.items()]):
            return context.words("No flagged lesson waits for an answer")
        data = flagged_cards.flagged_digest(rows, context.words, new=True)
        context.post(Message(f"reply/{key}", FEISHU_APP, data | {"chat": chat}))
        return ""

    def _show(self, key: str, name: str, user: str, chat: str) -> str:
        self._check_reader(user, chat)
        case = self._find(name)
        self._context.requests.put(Request(key=key, case=case.id, user=user, chat=chat))
        return self._context.words("Sending the card for {case}", case=case.id)

    def _not_arbiter(self, user: str) -> str:
        if user and user in self._context.config.items("feishu.arbiters"):
            return ""
        return self._context.words(
            "You are not an arbiter. Ask for {user} to be added to feishu.arbiters", user=user
        )

    def _check_reader(self, user: str, chat: str) -> None:
        """Anyone in the company can write to the bot. Cases are for the group and the arbiters."""
        in_group = chat and chat == self._context.config.text("feishu.chat_id")
        if not in_group and (refusal := self._not_arbiter(user)):
            raise Refusal(refusal)

    def _find(self, name: str) -> Case:
        try:
            return ArbitrationQueue(self._context.snapshot.cases.values()).get(name)
        except (NotFound, Ambiguous):
            raise Refusal(
                self._context.words("No such case, or it has closed: {case}", case=name)
            ) from None

    def _only_case(self, shown: dict[str, str]) -> str:
        words, pending = self._context.words, self._context.snapshot.pending
        if not pending:
            raise Refusal(words("No case is open"))
        if len(pending) > 1 or pending[0].id not in shown:
            question = words(
                "Reply to the case's card, or name the case, as in: choose v1 {case}",
                case=pending[0].id,
            )
            raise Refusal(f"{question}\n{self._listing()}")
        return pending[0].id

    def _shown(self) -> tuple[dict[str, str], dict[str, str]]:
        """The case of each card, and the versions that people have seen of each case."""
        cards, shown = {}, {}
        for case, messages in self._context.snapshot.told.get(FEISHU_APP, {}).items():
            for message, event in messages.items():
                cards[message], shown[case] = case, versions_mark(event["versions"])
        # A reply can come before the card's announcement is in git.
        for sending in self._context.outbox.unfinished(FEISHU_APP):
            for record in (r for r in sending.data.get("records", ()) if "case" in r):
                if sending.receipt or record["case"] not in shown:
                    shown[record["case"]] = versions_mark(record["versions"])
                if "card" in sending.data and not sending.data.get("digest"):
                    cards[sending.receipt] = record["case"]
        cards.pop("", None)
        return cards, shown

    def _listing(self) -> str:
        pending = self._context.snapshot.pending
        lines = [f"{case.id}  {one_line(case.subject, 80)}" for case in pending[:_LISTED]]
        if len(pending) > _LISTED:
            lines.append(self._context.words("… and {count} more", count=len(pending) - _LISTED))
        return "\n".join(lines)


def late_verdict(case: Case, words: Words) -> str:
    """What to tell a judge whose verdict `check_decidable` refused."""
    if case.pending:
        return words(
            "The versions in {case} have changed. Decide on the updated card", case=case.id
        )
    return words(
        "{case} is already settled: {choice}", case=case.id, choice=words.choice(case.choice)
    )


def _toast(kind: str, text: str) -> dict[str, Any]:
    return {"toast": {"type": kind, "content": text}}
