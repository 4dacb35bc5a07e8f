"""Read a chat message as a command."""

import re
import unicodedata
from dataclasses import dataclass

_MENTION = re.compile(r"@_(?:user_\d+|all)")
_CASE = re.compile(r"arb-[0-9a-z]+", re.IGNORECASE)
_VERB = r"(?:选择|選擇|保留|choose|keep|select)"
_OUTCOMES = {
    "都保留": "both",
    "全部": "both",
    "重复": "duplicate",
    "都不对": "neither",
    "都不选": "neither",
}
_CHOICE = rf"v ?\d{{1,6}}|both|duplicate|neither|{'|'.join(_OUTCOMES)}"
# The whole message must be the verdict: "选择 v1 还是 v2?" is a question.
_VERDICT = re.compile(rf"{_VERB} ?({_CHOICE})|(都保留|重复|都不对|都不选)")
_LONGEST = 5000


@dataclass(frozen=True)
class Command:
    verb: str
    """`choose`, `show`, `cases`, `flagged` or `help`."""
    case: str = ""
    choice: str = ""
    notes: str = ""


def parse_command(message: str) -> Command | None:
    """None for talk that is not meant for the hub."""
    head, *notes = re.split("[:：]", _MENTION.sub(" ", message[:_LONGEST]), maxsplit=1)
    head = unicodedata.normalize("NFKC", head)
    named = _CASE.findall(head)
    case = named[0] if len(named) == 1 else ""
    words = " ".join(_CASE.sub(" ", head).lower().split()).rstrip(" .。!")
    if (found := _VERDICT.fullmatch(words)) and len(named) < 2:
        choice = (found[1] or found[2]).replace(" ", "")
        return Command("choose", case, _OUTCOMES.get(choice, choice), "".join(notes).strip())
    if case and words in ("", "show", "查看"):
        return Command("show", case)
    if words in ("cases", "案件", "待裁决"):
        return Command("cases")
    if words in ("flagged", "标记", "被标记"):
        return Command("flagged")
    if words in ("", "help", "帮助", "id", "?") or re.match(_VERB, words):
        return Command("help")
    return None
