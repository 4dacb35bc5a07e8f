"""Feishu's events, handed straight to the hub to spare the SDK's start."""

import pytest

from misakanet.hub import service
from tests.services.feishu import ARBITER, click_event, message_event
from tests.support import wait_for


class Chat:
    """Takes the listener's place."""

    state, detail = "ok", ""

    def __init__(self):
        self.handle = None

    def __call__(self, app, handle):
        self.app, self.handle = app, handle
        return self

    def start(self):
        pass

    def stop(self):
        self.handle = None

    def send(self, kind, event):
        return wait_for(lambda: self.handle)(kind, event)

    def click(self, value, user=ARBITER):
        return self.send("click", click_event("om_0", value, user))["toast"]

    def say(self, text, **options):
        self.send("message", message_event(text, **options))


@pytest.fixture
def chat(monkeypatch):
    monkeypatch.setattr(service, "FeishuListener", chat := Chat())
    return chat


@pytest.fixture
def writer(swarm):
    return swarm.join("writer")


@pytest.fixture
def run(swarm, feishu, start, chat):
    return lambda **more: start(swarm.join("hub"), feishu=feishu.app_config() | more)
