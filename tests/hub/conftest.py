import pytest

from misakanet.hub import courier
from misakanet.sync import issues
from tests.hub.feishu import Feishu
from tests.hub.github import GitHub
from tests.hub.loopback import Webhook


@pytest.fixture(autouse=True)
def no_long_pauses(monkeypatch):
    monkeypatch.setattr(issues, "WRITE_GAP_SECONDS", 0)
    monkeypatch.setattr(courier, "FIRST_RETRY_SECONDS", 0.02)


def _serving(kind):
    server = kind()
    yield server
    server.close()


@pytest.fixture
def feishu():
    yield from _serving(Feishu)


@pytest.fixture
def github():
    yield from _serving(GitHub)


@pytest.fixture
def webhook():
    yield from _serving(Webhook)
