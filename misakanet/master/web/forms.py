"""What every form shares: a refusal shows the form again, with all that was typed."""

import hmac
from collections.abc import Callable
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, Request
from starlette.responses import RedirectResponse, Response

from misakanet.errors import Forbidden, InvalidInput, MisakaError
from misakanet.master.web.rendering import url
from misakanet.model.text import unix_lines
from misakanet.node import Recorded, Saved

_MOST_FIELDS = 100


class Fields(dict[str, str]):
    """A field that was not sent is empty."""

    def __missing__(self, name: str) -> str:
        return ""


async def _posted(request: Request) -> Fields:
    body = (await request.body()).decode(errors="replace")
    try:
        pairs = parse_qsl(body, keep_blank_values=True, max_num_fields=_MOST_FIELDS)
    except ValueError:
        raise InvalidInput("This form has too many fields. Reload the page.") from None
    fields = request.state.typed = Fields((name, unix_lines(value)) for name, value in pairs)
    return fields


Posted = Annotated[Fields, Depends(_posted)]
"""Name it before the visitor, so that a page that asks for a new sign-in has the fields too."""


def check_csrf(request: Request, form: Fields) -> None:
    if not hmac.compare_digest(form["csrf"].encode(errors="replace"), request.state.csrf.encode()):
        raise Forbidden(
            "This form is from an earlier sign-in, so nothing was saved. Send it again."
        )


def answer(
    request: Request, form: Fields, work: Callable[[], Response], again: Callable[[], Response]
) -> Response:
    """`again` renders the form's page, which then shows the refusal."""
    try:
        check_csrf(request, form)
        return work()
    except MisakaError as error:
        request.state.refusal = error
        return again()


def done(result: Saved | Recorded, did: str, *parts: str) -> Response:
    """Go to the page at `parts`, which says what was done and how far it has got."""
    delivery = result.delivery
    saved = "proposed" if delivery.in_review else delivery.state
    if did in ("unchanged", "own") and saved in ("shared", "local"):
        saved = ""
    return RedirectResponse(url(*parts, did=did, saved=saved, masked=result.redacted), 303)
