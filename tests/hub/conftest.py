from functools import partial

import pytest

from misakanet.hub.notify import sender
from misakanet.sync.issues import tracker
from tests.hub.support import HubProcess, service_on, settings_for


@pytest.fixture(autouse=True)
def no_long_pauses(monkeypatch):
    monkeypatch.setattr(tracker, "WRITE_GAP_SECONDS", 0)
    monkeypatch.setattr(sender, "FIRST_RETRY_SECONDS", 0.02)


@pytest.fixture
def settings(feishu, github):
    return partial(settings_for, feishu, github)


@pytest.fixture
def start(settings):
    """Starts a hub in this process."""
    services = []

    def start_(node, config=None, **sections):
        services.append(service_on(node, config or settings(**sections)))
        services[-1].start()
        return services[-1]

    yield start_
    for service in services:
        service.stop()


@pytest.fixture
def once(settings):
    """Runs each of a hub's jobs once, and returns its health."""
    return lambda node, **sections: service_on(node, settings(**sections)).run_once()


@pytest.fixture
def launch(settings, tmp_path):
    """Starts `misaka hub run`."""
    hubs = []

    def launch_(node, command=None, **sections):
        folder = tmp_path / f"process-{len(hubs)}"
        hubs.append(HubProcess(node, settings(**sections), folder, command))
        return hubs[-1]

    yield launch_
    for hub in hubs:
        hub.kill()
        print(hub.log)
        assert "Traceback" not in hub.log
