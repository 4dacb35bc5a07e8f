"""Secrets that only stand near their name: in a sentence, as an argument, or on the next line."""

from misakanet.redaction.extent import Source, Value
from misakanet.redaction.named_values import after_scheme, secret_under
from misakanet.redaction.names import Name
from misakanet.redaction.randomness import is_hash_or_uuid, pattern, reads_as_words
from misakanet.redaction.values import QUOTE, Place, Span

CLOSING = rf"(?P<closing>{QUOTE})?(?:\[\d*\]|[\]*)）]{{1,2}})?"
"""What may end a name: a quote, a bracket, or Markdown's emphasis."""
# The ways in which a value follows its name, and how sure each makes it.
_JOINTS = (
    (rf"{CLOSING}[ ]?(?:已?(?:设置?|重置|修?改|默认)?[是为成]|は)[:：]?[ ]?", Place.STATED),
    (rf"{CLOSING}(?: is| was)?(?: now| set to| changed to| reset to| is| was):?[ ]", Place.STATED),
    (rf"{CLOSING}[ ]{{0,4}}(?:,|\|\||\?\?|\?:|or|===?|!==?)\s{{0,40}}(?=b?{QUOTE})", Place.BESIDE),
    (rf"{CLOSING}[ \t]{{0,60}}[|│][ \t]{{1,60}}(?=\S+[ ]+[|│])", Place.STATED),
    (rf"{CLOSING}[ \t]{{0,60}}[|│][ \t]{{0,60}}", Place.BESIDE),
    (r"(?:</\w{1,8}>){1,2}\s{0,40}(?:<\w{1,8}>){1,2}", Place.BESIDE),
    (rf"{CLOSING}[,;](?=\S{{8,120}}(?m:$))|[ ]?\.{{4,60}}:?[ ]", Place.BESIDE),
    (rf"{CLOSING}(?:[ \t]{{1,60}}(?:(?:to|as|of|-|–|—)[ ])?|(?<=[^\x00-\x7f]))", Place.BESIDE),
)
# A few more words of the label, as in `Unseal Key 1:` or `Password for user app:`.
_MORE_WORDS = (
    r"(?P<words>(?:[ ](?:\[[^\]\n]{0,40}\]|\([^)\n]{0,40}\)|[\w#@'\"./:`-]{1,60}?)){1,7}?"
    r"|[（(][^)）\n]{1,20}[)）]|[\u4e00-\u9fff]{1,8})"
    r"(?:\**:\**[ \t]|[ ]is:?[ ]|[ ]=[ ]|：)[ \t]{0,40}"
)
_ANOTHER_SUBJECT = (
    r"(?i)\b(?:id|commit|request|trace|sha\d*|hash|digest|file|name|fingerprint|image|build|version"
    r"|error|path|pod|container|job|branch|session|not|failed|found)\b"
)
_ASIDE = r"""'[^']*'|"[^"]*"|\([^)]* [^)]*\)"""
_NEXT_LINE = (
    r"(?m)(?P<rest>[^\n]{0,80}+)\n(?:[ \t]{0,40}(?:```\w{0,12})?\n){0,3}[ \t]{0,40}(?:- )?"
    r"(?=[!-~]{10,}+$)"
)
_DIRECTIVE = r"\s*(?:ENV |#define |set |machine \S+ )?(?:(?:default )?login \S+ )?"
_NOTE = r" (?:#?\d+|\[.*\]|\(.*\)|for .*|value|ID)|[（(].*"
_SETTER = r"""(?i)(?:put|set|define|fill|type|env|add)\w*\(["']#?$"""
_NEXT_SETTING = r"""--[a-z]{2}[a-z-]*(?:=|$)|([a-z][a-z_.-]{2,}|[A-Z][A-Z_]{3,})(?:=[^=]|:")"""
_SYNTAX = r"""["']?[A-Za-z_][\w.-]+["']?[:=(]|</?[a-z]|.*[:({]$"""
_ANNOUNCES = r"""["'*]*(?: is| are|如下|是|为)?(?:[:=：]\**[ ]*(?:[|>][-+]?|\\)?|[ ]\\)?[ ]*"""


def beside(source: Source, name: Name) -> Span | None:
    """A value that nothing assigns: an argument, a table's cell, or a word of a sentence."""
    before = source.line_before(name.start)
    is_file = (
        before.endswith("/") and "://" not in before and pattern("[a-z]+").fullmatch(name.text)
    )
    if is_file or before.endswith(("$", "%", "<", "{", "$env:")):
        return None  # The name is a variable's, a placeholder's or a file's, and labels nothing.
    for joint, place in _JOINTS:
        if found := pattern(joint).match(source.text, name.end):
            value = source.value_at(found.end())
            setting = pattern(_NEXT_SETTING).match(value.text)
            if len(value.text) < 6 or (setting and reads_as_words(setting[1] or "")):
                continue
            if found[0].rstrip() in ("'", '"') and value.text[0] in ")]}":
                continue
            sure = place if found[0].strip() else _place_after_space(name, value, before)
            if value.quote and (name.text.startswith("--") or pattern(_SETTER).search(before)):
                sure = max(sure, Place.STATED)
            span = after_scheme(source, name, value.start) or secret_under(
                source, name, value, sure
            )
            if span:
                return span
    return _after_more_words(source, name)


def _after_more_words(source: Source, name: Name) -> Span | None:
    more = pattern(_MORE_WORDS).match(source.text, name.end)
    if not more:
        return None
    is_role_password = (name.text + more["words"]).lower() == "secret id"
    subject = more["words"]
    if name.label.kind == "password":
        # A prompt's aside or quoted file does not change what it asks for.
        subject = pattern(_ASIDE).sub("", subject)
    if pattern(_ANOTHER_SUBJECT).search(subject) and not is_role_password:
        return None
    is_sure = name.label.kind == "password" or pattern(_NOTE).fullmatch(more["words"])
    place = Place.BESIDE if is_sure else Place.DOUBTFUL
    return secret_under(source, name, source.value_at(more.end()), place)


def _place_after_space(name: Name, value: Value, before: str) -> Place:
    is_word = pattern(r"[A-Z]?[a-z]+").fullmatch(name.text)
    if name.text.startswith("-"):
        # These only ask for the password, and the next word is a database.
        asks = pattern(r"\b(?:psql|pg_\w+|mysql\w*|createuser)\s").search(before)
        return Place.BESIDE if asks else Place.LITERAL if value.quote == "'" else Place.STATED
    if name.label.kind != "password":
        # In a sentence, a hash after "token" may well be a commit.
        in_prose = is_word and name.text != "Bearer" and is_hash_or_uuid(value.text)
        is_qualified = pattern(r"(?i)\b(?:api|access|auth|secret|bearer|client) $").search(before)
        is_aligned = not before.strip() and name.text.islower()
        return Place.DOUBTFUL if in_prose and not (is_qualified or is_aligned) else Place.TOKEN
    if value.quote in ("'", '"') and name.text.isupper() and " " not in value.text:
        return Place.LITERAL
    is_directive = pattern(_DIRECTIVE).fullmatch(before) and name.text not in ("passwd", "Password")
    if is_directive and "login " in before:
        return Place.LITERAL
    if is_word and is_hash_or_uuid(value.text) and pattern(r"\bgit ").search(before):
        return Place.DOUBTFUL
    is_given = pattern(r"\b(?:with|and|using|mysqladmin .*) $").search(before)
    return Place.STATED if is_directive or is_given or not name.text.isascii() else Place.BESIDE


def on_next_line(source: Source, name: Name) -> Span | None:
    """A value that stands alone below its label, as in YAML or after `cat token`."""
    found = pattern(_NEXT_LINE).match(source.text, name.end)
    if not found:
        return None
    value, rest = source.value_at(found.end()), found["rest"]
    if pattern(_SYNTAX).match(value.text) and reads_as_words(value.text):
        return None
    before, is_password = source.line_before(name.start), name.label.kind == "password"
    if not rest and name.text.isalpha() and pattern(r"\w $").search(before[-2:]):
        place = Place.DOUBTFUL  # The word only happens to end a sentence.
    elif pattern(_ANNOUNCES).fullmatch(rest) or (is_password and rest.endswith(":")):
        place = Place.BESIDE if is_password and rest.strip() else Place.TOKEN
    elif rest.endswith((":", "：")) or pattern(r"\s*[$#>] ").match(before):
        place = Place.DOUBTFUL
    else:
        return None
    return secret_under(source, name, value, place)
