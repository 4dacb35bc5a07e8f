"""Runs the hub's HTTP side on a thread."""

import errno
import gc
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from misakanet.config import Config
from misakanet.errors import MisakaError, MissingExtra
from misakanet.master import address
from misakanet.master.site import Site

if TYPE_CHECKING:
    from misakanet.hub.service import HubService
    from misakanet.master.mcp_http import BuildServer

_GRACE_SECONDS = 3


@dataclass(frozen=True)
class Server:
    url: str
    """The address for a client on this machine."""
    _site: Site

    def login_link(self) -> str:
        """A new one-time link to the review page. `misaka hub login` prints more."""
        return address.login_link(self._site.config, by="hub", url=self.url)


@contextmanager
def serve(service: "HubService", mcp: "BuildServer | None" = None) -> Iterator[Server]:
    """Serve the API, A2A and the review page. With `mcp` (agents' `build_server`), also /mcp."""
    with _listen(service.config) as listener:
        site = Site(service)
        try:
            import uvicorn

            from misakanet.master.master_api import create_app

            app = create_app(site, mcp)
        except ModuleNotFoundError as error:
            raise MissingExtra("The hub's web server", "hub") from error
        server = uvicorn.Server(
            uvicorn.Config(
                app,
                # A request line can hold a login code or a pasted error, so none is logged.
                access_log=False,
                log_config=None,
                log_level="warning",
                ws="none",
                lifespan="on",
                # The limit on failed logins must not trust an address that the client states.
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
        )
        url = address.local_url(service.config.text("hub.host"), listener.getsockname()[1])
        address.remember(url)
        thread = threading.Thread(target=server.run, args=([listener],), name="http", daemon=True)
        thread.start()
        try:
            # A full collection would walk every loaded library, in the middle of some request.
            gc.collect()
            gc.freeze()
            while not server.started:
                if not thread.is_alive():
                    raise MisakaError("The web server did not start. See the log above.")
                thread.join(0.01)
            yield Server(url, site)
        finally:
            gc.unfreeze()
            site.stopping.set()
            server.should_exit = True
            thread.join(_GRACE_SECONDS + 2)


def _listen(config: Config) -> socket.socket:
    host, port = config.text("hub.host"), config.integer("hub.port")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, UnicodeError, TypeError) as error:
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE:
            reason = "the port is taken. Set hub.port to a free one"
        elif code == errno.EACCES:
            reason = "this user may not open that port. Set hub.port above 1023"
        else:
            reason = "it is not an address of this machine. Correct hub.host"
        raise MisakaError(f"Cannot listen on {host}:{port}: {reason}.") from None
    # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
