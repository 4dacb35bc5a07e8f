"""Which names are a secret's. A name is read as whole words, however they are joined."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from misakanet.redaction.randomness import pattern
from misakanet.redaction.values import Place

_FOREIGN_PASSWORD = "密码|密碼|口令|授权码|パスワード|비밀번호|пароль|contraseña|mot de passe"
_FOREIGN_TOKEN = "密钥|秘钥|密鑰|金鑰|私钥|令牌|凭证|凭据|トークン|토큰|токен"
# Every label has one of these in it. The rest of the name is then read around it.
_CUE = (
    r"(?:pass|p(?:s?w|sk|epper|in\b|at\b)|secret|token|key|cred|auth|bearer|salt|s(?:ig|ess|id\b|k\b"
    r"|eed|enha)|co(?:okie|de|mmunity)|jwt|hmac|licen[sc]e|mnemonic|kennwort|otp|dockerc|ticket|response"
    r"|verifier|assertion|encrypt\b|(?<=[._])login\b|id_(?:rsa|e[cd])|\.(?:jks|p12|pfx))"
    rf"[a-z0-9_.-]*+|({_FOREIGN_PASSWORD}|{_FOREIGN_TOKEN})"
)
_NAME_CHARS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_WORDS = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"

_PASSWORD = (
    r"[a-z]*(?:password|passwd|passphrase|passcode|passwort)|kennwort|senha|mnemonic|psk|pswd?"
    r"|(?:db|require|ssh|store|key|smtp|mail|admin|root|user|bind|sql|mysql|pg|redis|ftp|wifi|new"
    r"|srcstore|deststore)?(?:pass|pwd?)|masterauth"
)
_TOKEN = r"[a-z]*token|credentials?|creds?|bearer|jwt|dockerconfigjson|dockercfg"
_SECRET_KEY = (
    r"api|app|access|secret|private|priv|auth|account|client|master|admin|licen[sc]e|sign|signing"
    r"|encrypt|encryption|enc|aes|subscription|shared|preshared|unseal|recovery|hmac|tls|ssl|root"
    r"|service|server|consumer|deploy|session|activation|application|webhook|write|crypto|jwt|certificate|ca"
)
_SECRET_CODE = r"auth|authorization|access|recovery|backup|activation|device|secret|pass|setup"
_SIGN_IN_PROOF = r"(?:code|oauth) verifier|(?:client|saml) assertion|saml response"
# Tokens that name a page, a document or a word piece, and keys that are meant to be seen.
_NOT_CREDENTIAL = (
    r"page|next|continuation|cursor|resume|idempotency|fencing|lock|cancell?ation|doc(?:ument|x)?"
    r"|file|folder|node|obj|sheet|wiki|image|pub|public|publishable|site|host|cache|gpg|pgp|apt"
    r"|partition|object|s|ssh|sort|foreign|row|map|hash|routing|dedupe?|unique|duplicate|restore"
    r"|recv|no|without|websocket|unexpected|sync|project|issue|message|idempotent|item|react|for"
)
_NOT_A_PASSWORD = r"proxy|fastcgi|uwsgi|scgi|grpc|memcached|render|first|second|by|low|high|tests?"
# These name a button or a field of a form, whose text may be a word of any language.
_FORM_ACTION = r"show|hide|toggle|forgot|forgotten|reset|change|enter|confirm|repeat|retype|label"
_COMPLAINT = r"invalid|incorrect|wrong|bad|expired|missing|unknown|weak|empty|failed"
# After a label, these make it the name of something about the secret.
_ABOUT = (
    r"file|path|dir|name|names|id|ids|type|kind|url|uri|endpoint|len|length|size|count|policy|env"
    r"|var|variable|field|label|ref|arn|hash|digest|sha|checksum|fingerprint|thumbprint|algorithm"
    r"|alg|method|mode|format|version|prefix|header|regex|re|pattern|expiry|expires|ttl|at|time"
    r"|timeout|stdin|command|cmd|provider|store|manager|class|address|domain|host|user|username"
    r"|pub|public|placeholder|hint|error|message|chars|encoding|alias|challenge|commit"
    r"|py|go|[jt]sx?|rs|rb|java|php|md|txt|json|ya?ml|html|conf|test|spec|com|io|org"
)
_VARIANT = (
    r"value|base|data|plain|text|prod|production|dev|staging|old|new|confirm|confirmation|default"
    r"|string|str|b|pem|hex|test|local|primary|secondary"
)


class Label(NamedTuple):
    kind: str
    most: Place
    """No syntax makes a value under this name any surer to be a secret."""


class Name(NamedTuple):
    text: str
    start: int
    label: Label

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def cues(text: str) -> Iterator[re.Match[str]]:
    """Each place where a secret's name may be."""
    # U+0130 is the one character whose lower case is longer, which would shift every position.
    return pattern(_CUE).finditer(text.replace("\u0130", "I").lower())


def name_at(text: str, cue: re.Match[str]) -> Name | None:
    """The whole name around a cue, if it is a secret's."""
    start, end = cue.span()
    if cue[1]:
        return Name(cue[1], start, _foreign(cue[1]))
    if end - start > 80:
        return None
    before = text[max(0, start - 90) : start]
    lead = before.rstrip(_NAME_CHARS)
    start -= len(before) - len(lead)
    start += lead.endswith("\\") and text[start] in "nrt"
    name = text[start:end].rstrip(".-")
    label = label_of(name, lead[-16:])
    return label and Name(name, start, label)


def _foreign(word: str) -> Label:
    is_password = word in _FOREIGN_PASSWORD
    return Label("password", Place.LITERAL) if is_password else Label("token", Place.TOKEN)


def words_of(name: str) -> list[str]:
    return [word.lower() for word in pattern(_WORDS).findall(name)]


@lru_cache(maxsize=512)
def label_of(name: str, before: str = "") -> Label | None:
    """What the name says of its value. `before` ends with the word before it, as in `API key`."""
    if pattern(r"id_(?:rsa|ecdsa|ed25519)$|\.(?:jks|p12|pfx)$").search(name):
        return Label("private key", Place.TOKEN)
    words = words_of(name)
    if words[-3:] == ["public", "key", "token"]:
        return None  # .NET names the signer of every assembly by one.
    spoken = pattern(r"([A-Za-z]+) $").search(before)
    lead = spoken[1].lower() if spoken else ""
    for index in reversed(range(len(words))):
        label = _head(words[index], words[index - 1] if index else lead, name, before)
        if label is None:
            continue
        after = words[index + 1 :]
        if _is(_COMPLAINT, lead):
            label = label._replace(most=min(label.most, Place.TOKEN))
        if all(_is(_VARIANT, word) for word in after):
            return label
        if after == ["id"] and words[index] == "secret":
            return Label("secret", Place.TOKEN)  # It is the password of a Vault role.
        if any(_is(_ABOUT, word) for word in after) or _is("tokens?|keys?", after[-1]):
            return None
        # `API_KEY_OPENAI` says whose it is, but `token_bucket` is something else.
        return label._replace(
            most=min(label.most, Place.TOKEN if name.isupper() else Place.DOUBTFUL)
        )
    return None


def _head(word: str, qualifier: str, name: str, before: str) -> Label | None:
    """The label that this word makes, after that one."""
    in_query = before.endswith(("?", "&", "&amp;", "~"))
    if _is(_PASSWORD, word.removesuffix("s") if word.endswith("words") else word):
        if qualifier in ("no", "without", "disable", "disabled", "skip", "ask"):
            return Label("password", Place.DOUBTFUL)
        if _is(_FORM_ACTION, qualifier):
            return Label("password", Place.STATED)
        is_other = (word == "pass" and _is(_NOT_A_PASSWORD, qualifier)) or word.endswith("words")
        return Label("password", Place.TOKEN if is_other else Place.LITERAL)
    if _is(r"[a-z]*secrets?", word):
        return Label("secret", Place.TOKEN if word.endswith("s") else Place.LITERAL)
    if _is(rf"(?:{_SECRET_KEY}|secretaccess|send|sc|sas|wep|wpa)?keys?", word):
        return _key(word.rpartition("key")[0] or qualifier, name, in_query)
    if _is(_TOKEN, word) or word == "tokens" or (word == "pat" and name != "pat"):
        is_other = _is(_NOT_CREDENTIAL, word.rpartition("token")[0] or qualifier)
        return None if is_other else Label("token", Place.TOKEN)
    if _is(r"authorization|authentication|(?:basic|proxy)?auth", word):
        return Label("authorization header" if len(word) > 9 else "token", Place.TOKEN)
    if _is(r"cookies?", word):
        return Label("cookie", Place.TOKEN)
    if _is(r"sig|sign|signing|signature|hmac", word):
        is_sent = (
            in_query
            or name[:2].lower() == "x-"
            or before.endswith(", ")
            or qualifier == "oauth"
            or name.isupper()
        )
        return Label("signature", Place.TOKEN) if is_sent else None
    if _is(r"[a-z]*sess(?:ion)?id|sid|session", word):
        # Elsewhere a session's id names a conversation or a job.
        is_sent = in_query or word.endswith(("sessid", "jsessionid"))
        is_cookie = name in ("session", "sessionid", "sid", "connect.sid")
        return Label("session", Place.TOKEN) if is_sent or is_cookie else None
    if word == "login" and name.lower().endswith((".login", "_login")):
        return Label("login", Place.TOKEN)  # Some services take a token for the user's name.
    if _is(_SIGN_IN_PROOF, f"{qualifier} {word}"):
        return Label("token", Place.TOKEN)
    if word == "ticket" or name == "response":
        is_sent = in_query if word == "ticket" else before.endswith('", ')
        return Label("token", Place.TOKEN) if is_sent else None
    if _is(r"(?:auth)?codes?", word):
        in_form = in_query or pattern(r"""(?:-d|-F|--data[a-z-]*) ["']?$""").search(before)
        is_named = _is(_SECRET_CODE, word.partition("code")[0] or qualifier)
        is_sent = (in_form and name == "code") or is_named
        return Label("code", Place.TOKEN) if is_sent else None
    if _is(r"salt|pepper|sk|t?otp|pin|licen[sc]e|seed|community|encrypt", word):
        return Label(
            "secret",
            Place.TOKEN if name.isupper() and word not in ("pin", "seed") else Place.DOUBTFUL,
        )
    return None


def _key(qualifier: str, name: str, in_query: bool) -> Label | None:
    """Most keys are a map's. `MAPS_KEY=` and `?key=` are how services hand out theirs."""
    if _is(_SECRET_KEY, qualifier):
        return Label("key", Place.LITERAL if qualifier == "secret" else Place.TOKEN)
    if _is(_NOT_CREDENTIAL, qualifier):
        return None
    if in_query or (name.isupper() and "_" in name):
        return Label("key", Place.TOKEN)
    return Label("key", Place.DOUBTFUL)


def _is(choices: str, word: str) -> bool:
    return bool(pattern(choices).fullmatch(word))
