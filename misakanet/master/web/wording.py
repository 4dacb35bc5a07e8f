"""The pages' language. Templates are in English, and chinese.json translates each phrase."""

import json
from functools import cache
from pathlib import Path


def language_for(accept_language: str) -> str:
    """`zh` or `en`: the first of them that the browser lists."""
    listed = (part.strip()[:2].lower() for part in accept_language.split(","))
    return next((code for code in listed if code in ("zh", "en")), "en")


def translate(language: str, phrase: str, /, **values: object) -> str:
    """A phrase with no translation, such as an error from git, stays as it is."""
    text = chinese().get(phrase, phrase) if language == "zh" else phrase
    return text.format(**values) if values else text


@cache
def chinese() -> dict[str, str]:
    phrases: dict[str, str] = json.loads(Path(__file__).with_name("chinese.json").read_bytes())
    return phrases
