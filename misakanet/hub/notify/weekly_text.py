"""The overview as one message: what needs a person, and then what the swarm gained."""

from collections.abc import Iterable
from typing import Any

from misakanet.hub.words import Words
from misakanet.model.text import one_line
from misakanet.node import Overview
from misakanet.sync import feishu_cards as parts

_NAMED = 3


def weekly_message(overview: Overview, name: str, page: str, words: Words) -> dict[str, Any]:
    first, *_, last = overview.by_day
    title = words(
        "Weekly digest of {name}, {first} to {last}",
        name=one_line(name, 60),
        first=first,
        last=last,
    )
    sections = [
        _needs(overview, words),
        _gains(overview, words),
        _most_useful(overview, words),
        _gaps(overview, words),
        _nodes(overview, first, words),
    ]
    texts = ["\n".join(lines) for lines in sections if lines]
    elements = [part for text in texts for part in (parts.rule(), parts.text(text))][1:]
    if page:
        elements.append(parts.link(words("Open in the browser"), page))
    body = "\n\n".join(filter(None, (*texts, page)))
    return {"title": title, "body": body, "card": parts.card(title, elements), "pointer": page}


def _needs(overview: Overview, words: Words) -> list[str]:
    titles = {
        words("Cases that need a verdict"): [case.subject for case in overview.cases],
        words("Flagged lessons"): [each.lesson.title for each in overview.flagged],
        words("Lessons that keep failing"): [each.lesson.title for each in overview.failing],
        words("Expired lessons"): [each.lesson.title for each in overview.expired],
        words("Lessons with risky advice"): [each.lesson.title for each in overview.risky],
        words("Proposals that wait for review"): [each.branch for each in overview.proposals],
    }
    lines = []
    for kind, named in titles.items():
        if named:
            lines += [words("{kind}: {count}", kind=kind, count=len(named)), *_listed(named)]
    return lines or [words("Nothing needs a person.")]


def _gains(overview: Overview, words: Words) -> list[str]:
    gain = overview.gain._asdict()
    return [
        words("Pointers: {shown} shown, {followed} followed, {fixed} fixed the error", **gain),
        words(
            "Lessons: {added} added, {reused} reused by another node, {total} in all",
            total=overview.lessons,
            **gain,
        ),
    ]


def _most_useful(overview: Overview, words: Words) -> list[str]:
    lines = [
        words(
            "{subject} (fixed {fixed}, reused {reused})",
            subject=one_line(entry.lesson.title, 80),
            **gain._asdict(),
        )
        for entry, gain in overview.useful
    ]
    return [words("Most useful:"), *_listed(lines)] if lines else []


def _gaps(overview: Overview, words: Words) -> list[str]:
    lines = [f"{gap.times}× {one_line(gap.error, 100)}" for gap in overview.gaps[:_NAMED]]
    return [words("Errors with no lesson:"), *_listed(lines)] if lines else []


def _nodes(overview: Overview, since: str, words: Words) -> list[str]:
    active = sum(node.last_seen >= since for node in overview.nodes)
    total = len(overview.nodes)
    return [words("Nodes that wrote this week: {count} of {total}", count=active, total=total)]


def _listed(lines: Iterable[str]) -> list[str]:
    return [f"  · {one_line(line, 120)}" for line in list(lines)[:_NAMED]]
