"""The hub's feed as server-sent events."""

import json
import time
from collections.abc import AsyncIterator
from typing import Annotated

import anyio
from fastapi import APIRouter, Header, Query
from starlette.concurrency import run_in_threadpool
from starlette.responses import StreamingResponse

from misakanet.hub.feed import Entry
from misakanet.master.routes.common import Anyone, TheSite
from misakanet.master.site import Site
from misakanet.master.token_manager import Grant

router = APIRouter(tags=["hub"])
# Polled, because a thread waiting for each stream would starve the other routes.
_POLL_SECONDS = 0.3
_KEEP_ALIVE_SECONDS = 15


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


@router.get("/events", response_class=EventStream)
def follow_events(
    caller: Anyone,
    site: TheSite,
    last_event_id: Annotated[int | None, Header(ge=0)] = None,
    after: Annotated[int | None, Query(ge=0, description="As Last-Event-ID. 0 is all.")] = None,
) -> EventStream:
    """Follow cases, verdicts and arriving lessons. Ends when the token does."""
    start = next(n for n in (last_event_id, after, site.service.feed.last_id) if n is not None)
    return EventStream(_stream(site, caller.grant, start), headers={"X-Accel-Buffering": "no"})


async def _stream(site: Site, grant: Grant, last: int) -> AsyncIterator[str]:
    def news() -> list[Entry] | None:
        entries = site.service.feed.since(last)
        return entries if grant in site.access.tokens.active() else None

    # The id lets a client that is cut off before its first event resume without a gap.
    yield f"retry: 2000\nid: {last}\n\n"
    spoke = time.monotonic()
    while not site.stopping.is_set() and (entries := await run_in_threadpool(news)) is not None:
        for entry in entries:
            yield f"id: {entry.id}\nevent: {entry.type}\ndata: {json.dumps(entry.data)}\n\n"
            last, spoke = entry.id, time.monotonic()
        if time.monotonic() - spoke > _KEEP_ALIVE_SECONDS:
            yield ": keep-alive\n\n"
            spoke = time.monotonic()
        await anyio.sleep(_POLL_SECONDS)
