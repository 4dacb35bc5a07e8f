"""The pages' words for what Node names by a key, or says in English."""

import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from misakanet.hub.words import Words
from misakanet.model import applies
from misakanet.node import Revision

NAMES = {
    "state": {
        "live": "In use",
        "disputed": "Disputed",
        "flagged": "Flagged",
        "failing": "Never worked",
        "expired": "Expired",
        "risky": "Risky",
        "draft": "Drafts",
        "retired": "Retired",
        "set_aside": "Set aside",
        "all": "All",
    },
    "standing": {
        "live": "in use",
        "retired": "retired",
        "superseded": "replaced",
        "loser": "lost a case",
        "copy": "a copy",
    },
    "facet": {
        "state": "State",
        "domain": "Domain",
        "tag": "Tag",
        "author": "Author",
        "kind": "Kind",
    },
    "author": {"unknown": "an unknown author"},
    "facets": {"domain": "All domains", "tag": "All tags", "author": "All authors"},
    "kind": {"lesson": "Lessons", "reference": "Reference documents", "skill": "Skills"},
    "gain": {
        "shown": "Pointers shown",
        "followed": "Followed",
        "fixed": "Errors fixed",
        "added": "Lessons added",
        "reused": "Reuses",
        "helped": "Fixes and reuses",
    },
    "reason": {
        "incorrect": "incorrect",
        "stale": "stale",
        "duplicate": "a duplicate",
        "unrelated": "unrelated to an error",
    },
    "type": {"domain": "domain", "agent": "author", "skill": "skill", "user": "user"},
    "edge": {
        "link": "links to",
        "depends_on": "depends on",
        "translated_from": "translates",
        "superseded": "replaced by",
        "verdict": "lost to",
        "copy": "repeats",
        "disputed": "disputes",
        "both": "also right",
        "implies": "implies",
        "related": "related",
        "depends": "depends on",
        "evolves": "became",
        "similar": "similar",
        "belongs_to": "is in",
        "author": "wrote",
        "owns": "has",
    },
    "part": {
        "feishu": "Feishu app",
        "feishu-webhook": "Feishu webhook",
        "console": "Terminal",
        "issues": "Issue tracker",
        "sync": "Full sync",
        "poll": "Look for news",
        "decide": "Automatic verdicts",
        "scan": "Look for rivals",
        "digest": "Weekly digest",
        "config": "Configuration",
        "cases": "Announce cases",
    },
    "health": {
        "ok": "working",
        "failing": "failing",
        "off": "off",
        "starting": "starting",
        "waiting": "waiting",
        "active": "active",
        "standby": "standby",
        "stopped": "stopped",
    },
    "audit": {
        "agent.register": "Registered an agent",
        "agent.unregister": "Removed an agent",
        "case.resolve": "Settled a case",
        "case.reopen": "Reopened a case",
        "lesson.add": "Added a lesson",
        "lesson.edit": "Edited a lesson",
        "lesson.confirm": "Confirmed a lesson",
        "lesson.flag": "Flagged a lesson",
        "lesson.dispute": "Disputed a lesson",
        "lesson.retire": "Retired a lesson",
        "lesson.restore": "Restored a lesson",
        "lesson.keep": "Kept a lesson",
        "login.failed": "Failed to sign in",
        "mcp.write": "Wrote over MCP",
        "secret.set": "Set a secret",
        "skill.submit": "Submitted skills",
        "skill.feedback": "Reported on a skill",
        "skill.remove": "Removed a skill",
        "sync.trigger": "Started a sync",
        "token.issue": "Issued a token or a link",
        "token.revoke": "Revoked a token",
        "token.revoke_all": "Revoked every token",
    },
    "did": {
        "added": "Added.",
        "appended": "You already had a lesson with this title, so the text was added to it.",
        "edited": "Edited.",
        "confirmed": "Confirmed.",
        "flagged": "Flagged.",
        "disputed": "The case is open.",
        "retired": "Retired.",
        "restored": "Restored.",
        "kept": "Kept.",
        "reopened": "Reopened.",
        "unchanged": "That was already so, and nothing changed.",
        "own": "An author's own vote does not count. To correct it, edit or retire it.",
        "synced": "Synced.",
        "in_review": "Synced, except for the hub's own work, which waits for review.",
        "behind": "The sync did not finish. The hub will try again.",
    },
    "saved": {
        "shared": "Saved and shared. Every node has it after its next pull.",
        "local": "Saved. This repo has no remote, so it stays on this machine.",
        "queued": "Saved on the hub, but not yet shared. It goes out with the next sync.",
        "proposed": "Saved on the hub, but not yet shared. It waits for review.",
    },
}
COUNTS = {
    "node": ("1 node", "{count} nodes"),
    "lesson": ("1 lesson", "{count} lessons"),
    "skill": ("1 skill", "{count} skills"),
    "result": ("1 result", "{count} results"),
    "domain": ("1 domain", "{count} domains"),
    "link": ("1 link", "{count} links"),
    "event": ("1 vote or other event", "{count} votes and other events"),
    "time": ("once", "{count} times"),
    "day": ("1 day", "{count} days"),
}
_COMMITS = {"Add": "Added", "Update": "Added to", "Edit": "Edited"}
_COMMITS |= {"Retire": "Retired", "Restore": "Restored", "Replaced by": "Replaced"}
_LONGEST_MESSAGE = 2000
_LINK = re.compile(r"(?<![\w\]])\[([^\[\]]+)\]\([^()\s]*\)|\[\[(\w[^\[\]]*)\]\]")
_FIELD = re.compile(r"\{(\w+)\}")


def name_of(words: Words, group: str, key: str, otherwise: str | None = None) -> str:
    """A key that the group lacks gives `otherwise`, or itself."""
    if key in NAMES[group]:
        return words(NAMES[group][key])
    return key if otherwise is None else otherwise


def counted(words: Words, number: int, noun: str) -> str:
    return words(COUNTS[noun][number != 1], count=f"{number:,}")


def setting(words: Words, header: Mapping[str, Any]) -> str:
    """Where a lesson applies. Empty if its header does not say."""
    systems, ranges, origin = applies.setting_of(header)
    conditions = ", ".join(filter(None, (" / ".join(systems), *ranges)))
    parts = (
        conditions and words("for {conditions}", conditions=conditions),
        origin and words("written on {system}", system=origin),
    )
    return " · ".join(filter(None, parts))


def step(words: Words, revision: Revision) -> str:
    """A step of a lesson's history, without the title that a commit's subject repeats."""
    verb = revision.summary.partition(": ")[0]
    if revision.commit and verb in _COMMITS:
        return words(_COMMITS[verb])
    if revision.commit and revision.summary.startswith("Edit "):
        return words("Committed from its file")
    return translated(words, revision.summary)


def without_links(snippet: str) -> str:
    """Each Markdown or wiki link as its text."""
    return _LINK.sub(lambda found: found[1] or found[2], snippet)


def translated(words: Words, message: str) -> str:
    """A finished English message in the reader's language. One that is not known stays as it is.

    In messages.json, a field named `detail` is itself a message, and any other is kept.
    """
    # A long text is a person's note and no message of ours, and would be slow to match.
    if words.language == "en" or len(message) > _LONGEST_MESSAGE:
        return message
    for pattern, chinese in _messages():
        if found := pattern.fullmatch(message):
            values = found.groupdict()
            if "detail" in values:
                values["detail"] = translated(words, values["detail"])
            return chinese.format(**values)
    return words(message)


@cache
def known_messages() -> dict[str, str]:
    found: dict[str, str] = json.loads(Path(__file__).with_name("messages.json").read_bytes())
    return found


@cache
def _messages() -> list[tuple[re.Pattern[str], str]]:
    def pattern(english: str) -> re.Pattern[str]:
        parts = enumerate(_FIELD.split(english))
        return re.compile("".join(f"(?P<{p}>.+?)" if n % 2 else re.escape(p) for n, p in parts))

    return [(pattern(english), chinese) for english, chinese in known_messages().items()]
