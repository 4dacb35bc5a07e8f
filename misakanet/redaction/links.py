"""Links that admit whoever holds them, though no name in them is a secret's."""

from collections.abc import Iterator

from misakanet.redaction.randomness import pattern
from misakanet.redaction.values import Place, Span, is_secret

LINK = r"""https?://[^\s"'`<>)\]\\]++"""
_PARAMETER = r"[?&](?:amp;)?([\w.-]{1,40})=([\w%+/=~.-]{16,}+)"
_EXPIRY = r"(?i)[?&;](?:e|exp|expires?|expiry|deadline|valid_?until)=\d{10}"
_SHORT_FOR_SECRET = ("t", "tk", "tok", "k")
# Beside an expiry, these hold what the server checks it by.
_DIGESTS = r"(?i)h|s|st|mac|md5|sha\d*|(?:secure_?)?hash|digest|secure|verify"
_ADMITTING_PATH = (
    r"(?i)/(?:(?:reset|set|forgot)[-_/]?password|password[-_/]?reset|magic[-_]?link|invit(?:e|ations?)"
    r"|(?:verify|confirm)(?:[-_]email)?|activate|webhooks?)/([\w-]{16,}+)(?![.\w-]{2})"
)


def secrets_in_links(text: str) -> Iterator[Span]:
    for link in pattern(LINK).finditer(text) if "://" in text else ():
        for found in pattern(_ADMITTING_PATH).finditer(text, *link.span()):
            if not found[1].isdigit() and is_secret(found[1], Place.TOKEN):
                yield Span(*found.span(1), "token in a URL")
        expires = pattern(_EXPIRY).search(link[0])
        for found in pattern(_PARAMETER).finditer(text, *link.span()):
            name, value = found[1], found[2].rstrip(".")
            is_signature = expires and pattern(_DIGESTS).fullmatch(name)
            place = Place.TOKEN if is_signature else Place.DOUBTFUL
            if (is_signature or name in _SHORT_FOR_SECRET) and is_secret(value, place):
                yield Span(found.start(2), found.start(2) + len(value), "token in a URL")
