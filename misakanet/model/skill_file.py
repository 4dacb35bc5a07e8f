"""A shared skill as the SKILL.md that a host loads, and how to tell such a copy again."""

import json
import re

from misakanet.model import frontmatter
from misakanet.model.lesson import Lesson
from misakanet.model.text import digest, one_line, unix_lines

# The limits of the Agent Skills format.
_NAME_CHARS, _DESCRIPTION_CHARS = 64, 1024
_MARK = re.compile(r"\n<!-- Written by `misaka skill export`: (\w+) (\w+) -->\n*\Z")


def folder_name(skill_id: str) -> str:
    """Hosts take only small letters, digits and hyphens. Any other id gets a hash of itself."""
    plain = "-".join(re.findall(r"[a-z0-9]+", skill_id.lower()))
    if plain == skill_id and 0 < len(plain) <= _NAME_CHARS:
        return plain
    return f"{plain[: _NAME_CHARS - 7].rstrip('-') or 'skill'}-{digest(skill_id, length=6)}"


def render_skill(skill: Lesson) -> str:
    """A peer's text must not grant itself tools or hooks, or run a command as it is loaded."""
    description = one_line(str(skill.header["description"]) or skill.title, _DESCRIPTION_CHARS)
    # A description may have been put before the SKILL.md that was submitted.
    whole = skill.body.removeprefix(f"{skill.header['description']}\n\n")
    body = _defused(frontmatter.split(whole).body.strip())
    # Claude Code ends the header at any three hyphens, even inside a quoted value.
    summary = json.dumps(_defused(re.sub(r"-{3,}", "—", description)), ensure_ascii=False)
    header = f'name: "{folder_name(skill.id)}"\ndescription: {summary}'
    text = unix_lines(f"---\n{header}\n---\n\n{body}").rstrip("\n") + "\n"
    return f"{text}\n<!-- Written by `misaka skill export`: {digest(skill.id)} {digest(text)} -->\n"


def _defused(text: str) -> str:
    """Hosts run !`COMMAND` and a fence marked with "!", after taking out any $ARGUMENTS or $1."""
    text = re.sub(r"!(?=[`$])", "! ", text)
    return re.sub(r"([`~]|\$[\w{}\[\]]*+)!", r"\1 !", text)


def is_copy(text: str, skill_id: str | None = None) -> bool:
    """Whether `render_skill` wrote this text, for that skill or for any, and no one changed it."""
    text = unix_lines(text)
    mark = _MARK.search(text, max(0, len(text) - 200))
    if not mark or digest(text[: mark.start()]) != mark[2]:
        return False
    return skill_id is None or digest(skill_id) == mark[1]
