"""Where the hub can be reached, and which Host and Origin headers name it."""

import ipaddress
import socket
from urllib.parse import urlsplit

from misakanet.config import Config
from misakanet.config.private_files import OWNER_ONLY, changing, private_file
from misakanet.files import read_json, write_json
from misakanet.hub.web_address import PAGES, public_url
from misakanet.master.token_manager import LINK, MASTER, TokenManager

_FILE = "address.json"


def local_url(host: str, port: int) -> str:
    """The address for a client on this machine."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def remember(url: str) -> None:
    """Note where the hub listens: with `hub.port: 0`, the config cannot tell `hub login`."""
    path = private_file(_FILE)
    with changing(path):
        write_json(path, {"url": url}, OWNER_ONLY)


def login_link(config: Config, *, by: str, name: str = MASTER, url: str = "") -> str:
    """A link that signs one browser in to the review page, once."""
    host, port = config.text("hub.host"), config.integer("hub.port")
    last: dict[str, str] = read_json(private_file(_FILE), {})
    configured = local_url(host, port) if port and "hub.port" in config.values else ""
    base = public_url(config) or url or configured or last.get("url") or local_url(host, port)
    code, _ = TokenManager(config).issue(MASTER, name, by=by, kind=LINK)
    return f"{base}{PAGES}/login?code={code}"


def is_our_host(header: str, config: Config) -> bool:
    """Whether a Host header names this hub. Another name may be DNS rebinding."""
    name = _origin(f"http://{header}")[1]
    if not name or any(mark in header for mark in "@/?#\\"):
        return False
    listening = config.text("hub.host").lower()
    if name in ("localhost", listening, _origin(public_url(config))[1]) or _is_loopback(name):
        return True
    if _is_loopback(listening):
        return False
    machine = socket.gethostname().lower()
    return _ip(name) is not None or name in (machine, f"{machine}.local")


def is_our_origin(origin: str, host_header: str, config: Config) -> bool:
    """Whether a browser's request came from one of our own pages."""
    ours = (_origin(f"http://{host_header}"), _origin(public_url(config)))
    return bool(_origin(origin)[1]) and _origin(origin) in ours


def _origin(url: str) -> tuple[str, str, int]:
    try:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        return parts.scheme, parts.hostname or "", port
    except ValueError:
        return "", "", 0


def _ip(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _ip(name)
    return address.is_loopback if address else name == "localhost"
