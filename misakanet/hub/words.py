"""What the hub says on cards and pages. Phrases are English, and chinese.json translates them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

from misakanet.errors import InvalidInput

KINDS = {
    "fork": "One lesson was changed in different ways",
    "title": "One title has different texts",
    "skill": "One skill has rival versions",
    "dispute": "A node disputed it",
    "conflict": "One problem has different fixes",
    "copy": "The texts are nearly the same",
}
CHOICES = {
    "both": "Keep both (different settings)",
    "duplicate": "Duplicates",
    "neither": "Neither is right",
}
_LANGUAGES = ("zh", "en")
_NOTICE_LINES = 10


@dataclass(frozen=True)
class Words:
    language: str = "en"

    @classmethod
    def of(cls, name: str) -> "Words":
        if (language := name.lower().replace("_", "-").partition("-")[0]) not in _LANGUAGES:
            raise InvalidInput("hub.language must be zh or en. Correct it or remove the line.")
        return cls(language)

    def __call__(self, phrase: str, /, **values: object) -> str:
        """A phrase with no translation, such as an error from git, stays as it is."""
        text = chinese().get(phrase, phrase) if self.language == "zh" else phrase
        return text.format(**values) if values else text

    def kind(self, kind: str) -> str:
        """Why a case of this kind was opened."""
        return self(KINDS[kind]) if kind in KINDS else kind

    def choice(self, choice: str) -> str:
        """A label, `both`, `duplicate` or `neither`."""
        return self(CHOICES[choice]) if choice in CHOICES else self("Choose {label}", label=choice)


def language_for(accept_language: str) -> str:
    """`zh` or `en`: the first of them that a browser lists."""
    listed = (part.strip()[:2].lower() for part in accept_language.split(","))
    return next((code for code in listed if code in _LANGUAGES), "en")


@cache
def chinese() -> dict[str, str]:
    folder = Path(__file__).parent
    phrases: dict[str, str] = {}
    for file in (folder / "notify/chinese.json", folder / "chinese.json"):
        phrases |= json.loads(file.read_bytes())
    return phrases


def abridged(lines: Iterable[str]) -> str:
    """A notice's body: the first few lines, and an ellipsis if there are more."""
    first = list(islice(lines, _NOTICE_LINES + 1))
    return "\n".join([*first[:_NOTICE_LINES], "…"] if len(first) > _NOTICE_LINES else first)
