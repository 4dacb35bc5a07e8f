"""Keep a `#` that people mean as text, as in `title: Revert PR #412`. YAML cuts the line there."""

from typing import Any

from misakanet.model.patterns import lazy_pattern

TEXT_KEYS = (
    *("title", "name", "description", "summary", "when_to_use", "problem", "root_cause", "cause"),
    *("solution", "fix", "symptoms", "symptom", "errors", "error", "error_message", "triggers"),
)
"""The keys whose values are sentences. After any other, `#` starts a comment."""

_STAND_IN = "\U0010fffd"
_FIELD = lazy_pattern(rf"(?i)([ \t]*(?:- +)?)(?:{'|'.join(TEXT_KEYS)})[ \t]*:(?=\s|$)")
_ITEM = lazy_pattern(r"[ \t]*(?:- +)?")
_COMMENT = lazy_pattern(r"(?:^|\s\s|\t)#(?:\s|$)")
_SPACED_COMMENT = lazy_pattern(r"(?:^|\s)#(?:\s|$)")


def hide_hashes(text: str, only_attached: bool = False) -> str:
    """YAML with a stand-in for each `#` in the unquoted value of a text key.

    One that is set off by two spaces stays a comment. With `only_attached`, so does any that a
    space follows.
    """
    if "#" not in text or _STAND_IN in text:
        return text
    comment = _SPACED_COMMENT if only_attached else _COMMENT
    lines, key_indent = text.split("\n"), None
    for number, line in enumerate(lines):
        indent, content = len(line) - len(line.lstrip()), line.strip()
        if field := _FIELD.match(line):
            key_indent, start = len(field[1]), field.end()
        elif not content or content.startswith("#"):
            continue
        elif key_indent is not None and indent + content.startswith("- ") > key_indent:
            start = len(line) - len(_ITEM.sub("", line, count=1))
        else:
            key_indent = None
            continue
        value = line[start:].lstrip()
        if value and value[0] not in "\"'[{|>":
            end = found.start() if (found := comment.search(value)) else len(value)
            before = line[: len(line) - len(value)]
            lines[number] = before + value[:end].replace("#", _STAND_IN) + value[end:]
    return "\n".join(lines)


def restore_hashes(value: Any) -> Any:
    """What was parsed from `hide_hashes`, with each `#` back in place."""
    if isinstance(value, str):
        return value.replace(_STAND_IN, "#")
    if isinstance(value, dict):
        return {restore_hashes(key): restore_hashes(item) for key, item in value.items()}
    return [*map(restore_hashes, value)] if isinstance(value, list) else value
