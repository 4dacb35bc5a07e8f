"""The HTTP status and JSON body of each expected failure."""

from starlette.responses import JSONResponse

from misakanet.errors import (
    Ambiguous,
    CaseClosed,
    Forbidden,
    InvalidInput,
    MisakaError,
    NotFound,
    StaleLesson,
)
from misakanet.hub.service import Standby
from misakanet.master.auth.throttle import Throttled
from misakanet.master.token_manager import Unauthorized
from misakanet.model.text import printable


class Refused(MisakaError):
    """A request that HTTP itself has a status for."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


_STATUSES = (
    (Unauthorized, 401),
    (Forbidden, 403),
    (NotFound, 404),
    (Ambiguous, 409),
    (CaseClosed, 409),
    (StaleLesson, 409),
    (Throttled, 429),
    (Standby, 503),
    (InvalidInput, 400),
)


def status_of(error: MisakaError) -> int:
    if isinstance(error, Refused):
        return error.status
    # The rest are the hub's own troubles, such as a busy clone or a full disk.
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 503)


def headers_of(error: MisakaError) -> dict[str, str]:
    if isinstance(error, Throttled):
        return {"Retry-After": str(error.seconds)}
    return {"WWW-Authenticate": "Bearer"} if isinstance(error, Unauthorized) else {}


def json_failure(error: MisakaError) -> JSONResponse:
    body = {"status": "error", "message": printable(str(error))}
    return JSONResponse(body, status_of(error), headers_of(error))
