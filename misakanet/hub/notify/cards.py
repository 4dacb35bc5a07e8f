"""Cases as messages: a title and body for any notifier, and a card for Feishu."""

from collections.abc import Sequence
from typing import Any

from misakanet.hub.words import Words
from misakanet.model.case import WITHOUT_WINNER, Case, Version
from misakanet.model.text import one_line
from misakanet.node.results import Comparison
from misakanet.orchestrator.arbitration_queue import case_mark
from misakanet.sync import feishu_cards as parts
from misakanet.sync.channel import clip
from misakanet.sync.feishu_cards import Card

_VERSIONS = 10
DIGEST_LINES = 20
_TEXT_BYTES = 3000


def case_message(
    case: Case,
    words: Words,
    page: str,
    evidence: Comparison | None = None,
    *,
    changed: bool = False,
) -> dict[str, Any]:
    """With `evidence`, also a card. `page` is the case's address in a browser, if it has one."""
    subject = one_line(case.subject, 120)
    if not case.pending:
        title = words("Settled: {subject}", subject=subject)
    elif changed:
        title = words("Case changed: {subject}", subject=subject)
    else:
        title = words("Needs a verdict: {subject}", subject=subject)
    lines = [_heading(case, words), *(_byline(case, v, words) for v in case.versions[:_VERSIONS])]
    lines += left_out(len(case.versions) - _VERSIONS, words)
    lines += [
        words(
            "Compare: misaka cases show {case}\nSettle: misaka resolve {case} WINNER", case=case.id
        )
        if case.pending
        else _verdict(case, words),
        page,
    ]
    message: dict[str, Any] = {"title": title, "body": "\n".join(filter(None, lines))}
    message["pointer"] = "\n".join(filter(None, (f"misaka cases show {case.id}", page)))
    if evidence is not None:
        share = _TEXT_BYTES if case.pending else _TEXT_BYTES // 3
        while True:
            card = _card(title, case, evidence, words, page, share)
            if parts.sent_size(card) <= parts.CARD_BYTES or not share:
                return message | {"card": card}
            share //= 2
    return message


def gone_message(case_id: str, subject: str, words: Words) -> dict[str, Any]:
    title, body = (
        words("Closed: {subject}", subject=one_line(subject, 120)),
        words(
            "{case} needs no verdict now: "
            "a version was retired or merged, or it joined another case.",
            case=case_id,
        ),
    )
    return {"title": title, "body": body}


def digest_message(
    cases: Sequence[tuple[str, str, Case | None]], words: Words, *, new: bool
) -> dict[str, Any]:
    """`cases` holds each one's id, subject and present state. A button asks for a case's card."""
    if new:
        title = words("{count} cases need a verdict", count=len(cases))
    else:
        title = words("{count} cases were settled or changed", count=len(cases))
    lines, elements = [], []
    for case_id, subject, case in cases[:DIGEST_LINES]:
        line = f"{one_line(case_id, 40)}  {one_line(subject, 80)}"
        if case is None:
            line = words("Closed: {subject}", subject=line)
        elif not case.pending:
            line += f" → {words.choice(case.choice)}"
        lines.append(line)
        elements.append(parts.text(line))
        if case is not None and case.pending:
            label = words("Open: {subject}", subject=one_line(subject, 30))
            elements.append(parts.button(label, {"action": "show", "case_id": case_id}))
    ending = [*left_out(len(cases) - DIGEST_LINES, words), words("All of them: misaka cases")]
    elements.append(parts.text("\n".join(ending), quiet=True))
    card = parts.card(title, elements, "orange" if new else "green")
    return {"title": title, "body": "\n".join(lines + ending), "card": card, "digest": True}


def _card(
    title: str, case: Case, evidence: Comparison, words: Words, page: str, share: int
) -> Card:
    """`share` is the most bytes that one version's text may take."""
    elements = [parts.text(_heading(case, words), quiet=True)]
    shown = case.versions[:_VERSIONS]
    if not case.pending:
        elements.append(parts.text(_verdict(case, words)))
    for version in shown:
        elements += [parts.rule(), parts.text(_byline(case, version, words))]
        if case.keeps(version) and (body := evidence.texts.get(version.label)):
            elements.append(parts.text(clip(body, share)))
    elements += map(parts.text, left_out(len(case.versions) - _VERSIONS, words))
    if case.pending:
        if diff := "\n".join(evidence.diffs.get(version.label, "") for version in shown).strip():
            difference = words("Difference") + "\n" + clip(diff, share)
            elements += [parts.rule(), parts.text(difference)]
        elements.append(parts.rule())
        if evidence.recommendation:
            elements.append(
                parts.text(
                    words("Suggested: {choice}", choice=words.choice(evidence.recommendation))
                )
            )
        value = {"action": "arbitrate", "case_id": case.id, "seen": case_mark(case)}
        for choice in (*(version.label for version in shown), *WITHOUT_WINNER):
            primary = choice == evidence.recommendation
            label = words.choice(choice)
            elements.append(parts.button(label, value | {"winner_id": choice}, primary=primary))
        elements.append(
            parts.text(
                words("Or mention the bot and reply: choose v1 {case}", case=case.id), quiet=True
            )
        )
    if page:
        elements.append(parts.link(words("Compare in the browser"), page))
    return parts.card(title, elements, "orange" if case.pending else "green")


def _heading(case: Case, words: Words) -> str:
    return f"{one_line(case.id, 40)} · {words.kind(case.kind)}"


def _byline(case: Case, version: Version, words: Words) -> str:
    label, source = version.label, one_line(version.source, 60)
    if case.pending:
        line = words(
            "{label} · by {source} · confidence {confidence:.2f}",
            label=label,
            source=source,
            confidence=version.confidence,
        )
    else:
        line = words("{label} · by {source}", label=label, source=source)
    differs = version.title and version.title != case.subject
    return f"{line} · {one_line(version.title, 100)}" if differs else line


def _verdict(case: Case, words: Words) -> str:
    text = words(
        "Verdict: {choice}\nJudge: {judge}", choice=words.choice(case.choice), judge=case.judge
    )
    notes = words("Notes: {notes}", notes=one_line(case.notes, 500))
    return f"{text}\n{notes}" if case.notes else text


def left_out(count: int, words: Words) -> list[str]:
    return [words("… and {count} more", count=count)] if count > 0 else []
