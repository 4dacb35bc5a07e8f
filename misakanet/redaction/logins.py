"""Credentials that are told by their place in a URL, a statement or a file of logins."""

from collections.abc import Iterator

from misakanet.redaction.extent import Source
from misakanet.redaction.randomness import is_random, pattern, reads_as_words
from misakanet.redaction.values import Place, Span, is_secret

_URL_USER = r"""://(?:[^\s/:"'`?#\[\x80-\U0010ffff]{0,100}+):(?=[!-~]{1,300}?@)"""
_BARE_USER = r"""(?<![^\s"'`=(])(?!jdbc:)[A-Za-z][\w.-]{0,40}+:(?!//)(?=[!-~]{6,120}?@)"""
_HOST = r"@(?!sha\d+:)(?:[\w.-]+(?![\w.@-])(?=[:/?#,;()\]}>\"'`\\\s]|[^\x00-\x7f]|$)|[\[$<{%/(])"
FIRST_COOKIE = r"""["']?[\w.%-]{1,80}=(?![=\s]|$)"""
_COOKIE = (
    r"""[ ]?(?P<name>[\w.%-]{1,80})=(?:"(?=[^\s";]+"))?(?P<value>[^\s;"'`\\]*+)"?(?P<more>;)?"""
)
# Text that must occur, the kind, the place, and a pattern whose group is the secret.
_POSITIONS = (
    ("://", "token in a URL", Place.TOKEN, r"://([\w+/=-]{16,200}+)(?::x-oauth-basic|:)?@[\w$]"),
    # A line of .pgpass.
    (
        ":",
        "password",
        Place.STATED,
        r"(?m)(?<![^\s\"'])(?:[\w.-]++|\*):(?:\d{4,5}|\*):(?:[A-Za-z_][\w-]*+|\*)"
        r":(?:[A-Za-z_][\w.@-]*+|\*):([!-~]+?)(?=[ \t]*$|[\"'] +>)",
    ),
    # A line of curl's cookie jar.
    ("\t", "cookie", Place.TOKEN, r"\t(?:TRUE|FALSE)\t\d+\t[^\t\n]+\t([!-~]+)"),
    ("curl", "token", Place.TOKEN, r""" (?:-u|--user) ?["']?([\w+/=-]{16,200}+):"""),
    ("oracle:", "password", Place.LITERAL, r"oracle:(?:thin|oci):\w+/([^\s@]{1,100})@"),
    # The private parts of a JSON Web Key.
    ('"kty"', "private key", Place.TOKEN, r'"(?:d|p|q|dp|dq|qi|k)": ?"([\w-]{20,})"'),
)
# What stands before a password in SQL, in Redis and in network equipment's settings.
_STATEMENTS = (
    ("identified", r"(?i)\bidentified (?:with \S{1,40} )?by (?!password )", Place.LITERAL),
    ("secret", r"(?im)\b(?:enable|username \S{1,40}(?: privilege \d+)?) secret \d ", Place.STATED),
    ("password ", r"(?i)\bpassword [057] (?=\S+$)", Place.BESIDE),
    ("password for", r"(?i)\bset password for \S{1,80} ?= ?(?:password\()?", Place.LITERAL),
    ("auth ", r"(?im)(?:^|> )auth (?:[\w-]{1,40} )?(?=\S+$)", Place.BESIDE),
    (" / ", r"(?i)(?:login|account|user(?:name)?|账号)[:：] ?[\w.@-]{1,40} / ", Place.BESIDE),
    ("setuser ", r"(?i)\bacl setuser [^\n>]{1,100} >", Place.LITERAL),
)


def logins(text: str) -> Iterator[Span]:
    return logins_in(Source(text))


def logins_in(source: Source) -> Iterator[Span]:
    text, lower = source.text, source.text.lower()
    if "@" in text:
        yield from _before_host(source, _URL_USER, Place.LITERAL)
        yield from _before_host(source, _BARE_USER, Place.DOUBTFUL)
    if "curl" in text:
        for flag in pattern(rf" -b +(?={FIRST_COOKIE})").finditer(text):
            yield from cookies(source, flag.end())
    for hint, kind, place, rule in _POSITIONS:
        for found in pattern(rule).finditer(text) if hint in text else ():
            if is_secret(found[1], place, quoted=True):
                yield Span(*found.span(1), kind)
    for hint, rule, place in _STATEMENTS:
        for found in pattern(rule).finditer(text) if hint in lower else ():
            value = source.value_at(found.end())
            is_sure = value.quote in ("'", '"') or place < Place.LITERAL
            if span := source.judged(value, place if is_sure else Place.BESIDE, "password"):
                yield span


def cookies(source: Source, start: int) -> Iterator[Span]:
    """The random values in the list of cookies at `start`. Any of them may be a session's."""
    start += source.text[start : start + 1] in ("'", '"')
    while cookie := pattern(_COOKIE).match(source.text, start):
        is_attribute = cookie["name"].lower() in ("path", "domain", "expires")
        if not is_attribute and is_secret(cookie["value"], Place.TOKEN, quoted=True):
            yield Span(*cookie.span("value"), "cookie")
        if not cookie["more"]:
            return
        start = cookie.end()


def _before_host(source: Source, user: str, place: Place) -> Iterator[Span]:
    users = pattern(user).finditer(source.text)
    return source.near_each(users, lambda found: _up_to_host(source, found.end(), place))


def _up_to_host(source: Source, start: int, place: Place) -> Iterator[Span]:
    """The password of `user:password@host`. People paste it unencoded, with any `/` or `@`."""
    limit = min(start + 600, source.string_end(start) or len(source.text))
    word = pattern(r"[^!-~]").split(source.text[start:limit], 1)[0]
    ends = (host.start() for host in pattern(_HOST).finditer(word))
    end = next(ends, 0)
    for later in ends:
        passed = word[end + 1 : later]
        is_address = pattern(r"[\w.:-]{2,}[/?,].{2}|.*\.[a-z]{2,}[:/]").match(passed)
        if "://" in passed or (is_address and reads_as_words(passed)):
            break
        end = later
    is_driver = word.startswith(("@tcp(", "@unix("), end)
    if end and _is_password(word[:end], Place.LITERAL if is_driver else place):
        yield Span(start, start + end, "password in a URL")


def _is_password(value: str, place: Place) -> bool:
    port = pattern(r"""(\d{1,5}|\$\{?\w+\}?|[{<]\w+[>}])(?:[/?#,;)"'](.*))?""").fullmatch(value)
    # Then the colon may begin a port, and the `@` be in the path or in another address.
    if port and port[2] is not None:
        is_path = reads_as_words(port[2]) or len(port[1]) in (4, 5) or port[2].endswith(("/", "="))
        is_base64 = len(port[1]) < 4 and pattern(r"[\w+/]{14,}=*").fullmatch(port[2])
        if (is_path and not is_base64) or not is_random(value, 12):
            return False
    if "://" in value or (port and value.isdigit()):
        return False
    return is_secret(value, place, quoted=True, length=4)
