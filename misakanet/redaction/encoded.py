"""Secrets in Base64: encoded keys and files, and the data of a Kubernetes Secret."""

from collections.abc import Callable, Iterator

from misakanet.redaction.extent import Source, past_wrapped_lines
from misakanet.redaction.randomness import pattern
from misakanet.redaction.values import Place, Span, is_secret

_BASE64 = r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{32,}+={0,2}"
# How PKCS #1, PKCS #8, SEC 1 and OpenSSH keys begin, when they have no PEM lines around them.
_PRIVATE_KEY = rb"(?s)\x30(?:\x82..|\x81.|.)\x02\x01(?:\x00[\x02\x30]|\x01\x04)|openssh-key-v1"
_SECRET_KIND = r"""["']?kind["']?: ?["']?Secret\b"""
_DATA = r"""(?m)(?:^|(?<=[{,]))([ ]*+)"?(data|stringData)"?:[ ]?\{?"""
_ENTRY = r""",?(\n[ ]*+|[ ]?)"?([\w.-]+)"?:[ ]*+"""
_NO_SECRET = r"(?i)(?:user(?:name)?|host|port|namespace|name|database|\.crt|\.pub|url|region)$"


def encoded(text: str, holds_secret: Callable[[str], bool]) -> Iterator[Span]:
    """Base64 that decodes to a private key, or to text in which `holds_secret` finds one."""
    position = 0
    while found := pattern(_BASE64).search(text, position):
        start, position = found.start(), past_wrapped_lines(text, *found.span())
        data = _decoded(text[start:position])
        if pattern(_PRIVATE_KEY).match(data):
            yield Span(start, position, "private key")
        elif data.isascii() and holds_secret(data.decode()):
            yield Span(start, position, "encoded secret")
    for found in pattern(r"Private-Lines: \d+\s+((?:[A-Za-z0-9+/=]++\n)+)").finditer(text):
        yield Span(found.start(1), found.end(1) - 1, "private key")


def _decoded(text: str) -> bytes:
    import binascii

    letters = "".join(text.split()).rstrip("=")
    return binascii.a2b_base64(letters[: len(letters) - (len(letters) % 4 == 1)] + "==")


def secret_data(source: Source) -> Iterator[Span]:
    """Every value in a Secret is one, whatever its name."""
    text = source.text
    if "Secret" not in text or not pattern(_SECRET_KIND).search(text):
        return
    for document in pattern(r"(?ms).+?(?=^---|^```|^apiVersion|^kind: ConfigMap|\Z)").finditer(
        text
    ):
        if pattern(_SECRET_KIND).search(text, *document.span()):
            position = document.start()
            while block := pattern(_DATA).search(text, position, document.end()):
                position = block.end()
                while entry := pattern(_ENTRY).match(text, position):
                    if entry[1].startswith("\n") and len(entry[1]) <= len(block[1]) + 1:
                        break
                    value = source.value_at(entry.end())
                    span = source.judged(value, Place.BESIDE, "secret")
                    position = (span.end if span else value.end) + len(value.quote)
                    if span and not pattern(_NO_SECRET).search(entry[2]) and _is_real(value.text):
                        yield span


def _is_real(value: str) -> bool:
    """Whether the value is more than the Base64 of a placeholder."""
    data = _decoded(value) if pattern(r"[A-Za-z0-9+/]+=*").fullmatch(value) else b"\xff"
    is_text = data.isascii() and data.decode().strip().isprintable()
    return not is_text or is_secret(data.decode().strip(), Place.LITERAL, quoted=True)
