"""Secrets that can be told by their own shape: vendors' tokens, webhook URLs and private keys.

Each pattern takes a whole run of characters or gives up within a fixed distance, so that the time
stays linear on any text.
"""

import re
from collections.abc import Iterator

from misakanet.redaction.randomness import is_random, pattern
from misakanet.redaction.values import Span, is_stand_in

# Not `\b`, for which a Chinese character is a letter. An escape or a colour code may come first.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[0-9]m))"
_END = r"(?![A-Za-z0-9])"
_A = "[A-Za-z0-9]"
_W = "[A-Za-z0-9_-]"

# Kind, text that must occur for the pattern to be tried, and the pattern. Its group, if it has
# one, is the secret part.
_DISTINCT = (
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", rf"gh[pousr]_{_A}{{20,}}"),
    ("GitHub token", "github_pat_", rf"github_pat_{_A}{{20}}[A-Za-z0-9_]*"),
    ("Slack token", "xox xapp-", r"(?:xox[abeprscd]|xapp)-[0-9][A-Za-z0-9-]{14,}"),
    ("AWS access key", "AKIA ASIA", rf"{_START}A[KS]IA[A-Z0-9]{{16}}{_END}"),
    ("Google API key", "AIza", rf"AIza{_W}{{30,}}"),
    ("Google OAuth secret", "GOCSPX- ya29.", rf"(?:GOCSPX-|ya29\.){_W}{{24,}}"),
    ("Stripe key", "k_live_ k_test_ whsec_", rf"(?:[sr]k_(?:live|test)|whsec)_{_A}{{16,}}"),
    ("npm token", "npm_", rf"npm_{_A}{{36,}}"),
    ("PyPI token", "pypi-Ag", rf"pypi-Ag{_W}{{30,}}"),
    ("Hugging Face token", "hf_", rf"{_START}hf_{_A}{{30,}}"),
    ("Aliyun access key", "LTAI", rf"{_START}LTAI{_A}{{12,}}"),
    ("Tencent Cloud key", "AKID", rf"{_START}AKID{_A}{{28,}}"),
    ("Volcengine key", "AKLT", rf"{_START}AKLT{_A}{{28,}}"),
    ("Telegram bot token", ":AA", rf"(?:{_START}|(?<=bot))[0-9]{{6,12}}:AA{_W}{{30,}}"),
    ("Docker Hub token", "dckr_pat_", rf"dckr_pat_{_W}{{20,}}"),
    ("SendGrid key", "SG.", rf"{_START}SG\.{_W}{{20,24}}\.{_W}{{40,}}"),
    ("hub token", "msk_", r"msk_[0-9a-f]{64,}"),
    ("age key", "AGE-SECRET-KEY-1", r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    ("Anthropic key", "sk-ant-", rf"{_START}sk-ant-[a-z]{{3,5}}[0-9]{{2}}-{_W}{{20,}}"),
    ("OpenAI-style key", "sk-", rf"{_START}sk-(?:proj-)?{_A}{{32}}{_W}*"),
    ("JWT", "eyJ", rf"{_START}(?<!-)eyJ{_W}{{8,512}}+\.{_W}{{8,}}+(?:\.{_W}+){{0,3}}"),
    ("Feishu webhook", "/hook/", rf"/open-apis/bot/(?:v2/)?hook/({_W}{{16,}})"),
    ("Slack webhook", "hooks.slack.com", rf"hooks\.slack\.com/[a-z]{{1,12}}/({_A}[\w/]{{20,}})"),
    ("DingTalk webhook", "robot/send", rf"robot/send\?access_token=({_W}{{16,}})"),
    ("WeCom webhook", "webhook/send", rf"webhook/send\?key=({_W}{{16,}})"),
    ("Discord webhook", "/webhooks/", rf"/api/(?:v\d+/)?webhooks/[0-9]{{15,22}}/({_W}{{30,}})"),
)
# Ordinary names begin like these too, so the rest must look random.
_IF_RANDOM = (
    ("Anthropic key", "sk-ant-", rf"{_START}sk-ant-{_W}{{20,}}"),
    ("OpenAI-style key", "sk-", rf"{_START}sk-{_W}{{20,}}"),
    (
        "GitLab token",
        "glpat- gldt- glrt- glptt-",
        rf"gl(?:pat|dt|rt|ptt)-{_W}{{20,}}(?:\.[0-9a-z]{{2}}\.[0-9a-z]{{9}})?",
    ),
    ("Feishu token", "t- u-", rf"{_START}(?<![-_./])[tu]-(?![0-9a-f]{{8}}-)[\w.]{{36}}{_W}*"),
    ("Vault token", "hvs.", rf"{_START}hvs\.{_W}{{24,}}"),
    ("Tailscale key", "tskey-", rf"tskey-{_W}{{24,}}"),
    (
        "API token",
        "gsk_ xai- pplx- cfut_ _v1_ shpat_ lin_api_ ntn_ tvly- nvapi- sbp_ glsa_",
        rf"{_START}(?:(?:gsk|cfut|do[por]_v1|shpat|lin_api|ntn|sbp|glsa)_|(?:xai|pplx|tvly|nvapi)-)"
        rf"{_W}{{30,}}",
    ),
)
_SHAPES = (*_DISTINCT, *_IF_RANDOM)
_HINTS = [(hint, index) for index, shape in enumerate(_SHAPES) for hint in shape[1].split()]
_WORD_BYTES = bytes(c if chr(c).isalnum() or c in b"_./:-" else 32 for c in range(128)).ljust(256)

_KEY_EDGE = r"-{3,5} ?(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{0,5}"
# Between the lines of a key: real or escaped line ends, quoting, and the headers of PEM and PGP.
_KEY_GAP = (
    r"""(?:[\s>#"'+|]|,(?=\s{0,80}\\?["'])|\\{1,4}[nrt"/\n]"""
    r"""|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\"]{0,100}+){0,200}"""
)
_KEY_LINE = rf"({_KEY_GAP})([A-Za-z0-9+/=]*)"


def tokens(text: str) -> Iterator[Span]:
    # Every shape is one long word, and ordinary text has few of those.
    split = text.encode("ascii", "replace").translate(_WORD_BYTES).split()
    words = b" ".join([word for word in split if len(word) >= 16]).decode()
    for index in sorted({index for hint, index in _HINTS if hint in words}):
        kind, _, source = _SHAPES[index]
        for found in pattern(source, re.ASCII).finditer(text):
            part = found.lastindex or 0
            if not is_stand_in(found[part]) and (
                index < len(_DISTINCT) or is_random(found[part], 20)
            ):
                yield Span(*found.span(part), kind)


def private_keys(text: str) -> Iterator[Span]:
    """Keys, whole or cut off at either end. A BEGIN line with no key after it is only a mention."""
    if "PRIVATE KEY" not in text:
        return
    position = 0
    while edge := pattern(_KEY_EDGE).search(text, position):
        if edge[1] == "BEGIN":
            spans = _key_after(text, *edge.span())
        else:
            spans = _key_before(text, position, *edge.span())
        yield from spans
        position = max(edge.end(), spans[-1].end if spans else 0)


def _key_after(text: str, start: int, end: int) -> list[Span]:
    """One span, or one for each string where code has quoted the key line by line."""
    spans, material, closed = [Span(start, end, "private key")], [], False
    while not closed and (line := pattern(_KEY_LINE).match(text, end)):
        start, end = line.span(2)
        if not line[2]:
            edge = pattern(_KEY_EDGE).match(text, end)
            if not edge or edge[1] != "END":
                break
            end, closed = edge.end(), True
        elif len(line[2]) >= 16 or pattern(rf"{_KEY_GAP}(?:=\S{{4}}\s+)?---").match(text, end):
            material.append(line[2])
        else:
            break
        if '"' in line[1] or "'" in line[1]:
            spans.append(Span(start, end, "private key"))
        else:
            spans[-1] = spans[-1]._replace(end=end)
    body = "".join(material)
    is_key = len(body) >= (16 if closed else 24) and not is_stand_in(body[:24])
    return spans if is_key else []


def _key_before(text: str, earliest: int, start: int, end: int) -> list[Span]:
    """The tail of a key, as `tail` or a cut log shows it."""
    first = start
    for number, line in enumerate(reversed(text[earliest:start].splitlines(keepends=True))):
        if not pattern(rf"\s*+[A-Za-z0-9+/=]{{{40 if number > 1 else 0},}}+\s*").fullmatch(line):
            break
        first -= len(line)
    body = text[first:start].lstrip()
    if len(body) < 40 or is_stand_in(body[:24]):
        return []
    return [Span(start - len(body), end, "private key")]
