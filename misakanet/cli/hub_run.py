"""`misaka hub run`: the service, its web server, its log and its signals."""

import logging
import signal
from contextlib import ExitStack
from importlib.util import find_spec

from misakanet.cli.output import note, say
from misakanet.cli.repo import stop_signal
from misakanet.cli.wording import counted
from misakanet.errors import MisakaError, MissingExtra
from misakanet.heap import keep_heap_small
from misakanet.hub.service import HubService
from misakanet.model.text import printable
from misakanet.redaction.redact import redact

log = logging.getLogger(__name__)


class _SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(redact(super().format(record))[0])


def _start_log() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_SafeFormatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    # Libraries stay at WARNING: at INFO, httpx logs each address, and a webhook's is a secret.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("misakanet").setLevel(logging.INFO)


def once(service: HubService) -> None:
    _start_log()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    health = service.run_once()
    if health["role"] != "active":
        if not health["ok"]:
            raise MisakaError(f"This hub did nothing: {health['detail']}. Mend that and retry.")
        note(f"Nothing to do: {health['detail']}.")
        return
    for name, channel in health["channels"].items():
        if channel["waiting"]:
            note(f"Kept for the next run: {counted(channel['waiting'], 'message')} to {name}.")
    if failed := [name for name, job in health["jobs"].items() if job["state"] == "failing"]:
        raise MisakaError(f"These jobs failed, as logged above: {', '.join(failed)}.")
    ran = [name for name, job in health["jobs"].items() if job.get("last_run")]
    note(f"Done: {', '.join(ran)}.")


def until_stopped(service: HubService) -> None:
    # Refuse before taking the lease or announcing anything.
    if not all(find_spec(module) for module in ("fastapi", "uvicorn")):
        raise MissingExtra("The hub's web server", "hub")
    keep_heap_small()
    _start_log()
    stop = stop_signal()
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, lambda *_: service.reload())
    with ExitStack() as stack:
        stack.callback(service.stop)
        service.start()
        door = _Door(service, stack.enter_context(ExitStack()))
        # A standby on the active hub's machine finds the port taken, and waits for it.
        door.open(required=service.active)
        while not stop.wait(0.5):
            door.open(required=False)
        log.info("Stopping.")
        # A second signal ends it at once. Everything accepted so far is already on disk.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)


class _Door:
    """The web server, kept on the configured address."""

    def __init__(self, service: HubService, stack: ExitStack) -> None:
        self._service, self._stack = service, stack
        self._address: tuple[str, int] | None = None
        self._tried = False
        self._problem = ""

    def open(self, *, required: bool) -> None:
        config, active = self._service.config, self._service.active
        address = config.text("hub.host"), config.integer("hub.port")
        # When the active hub restarts, a standby must not slip into its port.
        if address == self._address or (self._tried and not active and not self._address):
            return
        self._tried = True
        try:
            self._move_to(address)
        except MisakaError as error:
            if required or isinstance(error, MissingExtra):
                raise
            if str(error) != self._problem and (active or self._address):
                log.error("%s Still trying.", error)
                self._problem = str(error)

    def _move_to(self, address: tuple[str, int]) -> None:
        from misakanet.agents.mcp.server import build_server
        from misakanet.master.server import serve

        if self._address and self._address[1] == address[1]:
            self._stack.close()  # Two hosts may not be able to share the port.
            self._address = None
        with ExitStack() as opening:
            server = opening.enter_context(serve(self._service, build_server))
            self._stack.close()
            self._stack.push(opening.pop_all())
        self._address, self._problem = address, ""
        log.info("Listening on %s", server.url)
        say(f"Review page (the link works once): {server.login_link()}")
