"""A real hub on a loopback port, and a few lessons to serve."""

import re
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from misakanet.agents.mcp.server import build_server
from misakanet.config import Config
from misakanet.hub.hermes import HermesHub
from misakanet.hub.service import HubService
from misakanet.master.server import Server, serve
from misakanet.master.token_manager import AGENT, MASTER, TokenManager
from tests.support import wait_for

SECRET = "correct horse battery"
# A busy test machine must not look like a remote that hangs.
PATIENT = {"hub.wait_seconds": 60, "sync.timeout_seconds": 180}
TITLE = "Upstream resets idle connections"


@dataclass
class Hub:
    service: HubService
    server: Server
    http: httpx.Client
    """Has no token, and keeps cookies as a browser does."""

    @property
    def url(self):
        return self.server.url

    @property
    def node(self):
        return self.service.hub.node

    @property
    def tokens(self):
        return TokenManager(self.service.config)

    def token(self, agent=None):
        return self.tokens.issue(AGENT if agent else MASTER, agent or "mira", by="test")[0]

    def call(self, method, path, token, **options):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return self.http.request(
            method, path, headers=headers | options.pop("headers", {}), **options
        )

    def get(self, path, token, **params):
        return _json(self.call("GET", path, token, params=params))

    def post(self, path, token, /, **body):
        return _json(self.call("POST", path, token, json=body))

    def sign_in(self):
        assert self.http.get(self.server.login_link()).status_code == 303

    def form(self, path):
        """The hidden fields of a page."""
        page = self.http.get(path).text
        return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page))

    def sync(self):
        self.service.trigger_sync().result()


def _json(response):
    assert response.status_code == 200, response.text
    return response.json()


@contextmanager
def running(node, active=True, **settings):
    """`settings` are dotted config keys."""
    node.config = Config({"hub.port": 0, "master.shared_secret": SECRET} | PATIENT | settings)
    service = HubService(HermesHub(node=node))
    service.start()
    try:
        if active:
            wait_for(lambda: service.active)
            service.trigger_sync().result()
        with (
            serve(service, mcp=build_server) as server,
            httpx.Client(base_url=server.url, timeout=120) as http,
        ):
            yield Hub(service, server, http)
    finally:
        service.stop()


def disagree(swarm, hub):
    """Two nodes write opposite fixes. Returns the first node and the case."""
    first, second = swarm.join("build-1"), swarm.join("build-2")
    first.add(TITLE, "ECONNRESET after a pause. Fix: turn keepalive on.", domain="network")
    second.sync()
    second.add(TITLE, "ECONNRESET after a pause. Fix: turn keepalive off.", domain="network")
    hub.sync()
    (case,) = hub.node.cases()
    return first, case


def label_of(case, source):
    return next(version.label for version in case.versions if version.source == source)
