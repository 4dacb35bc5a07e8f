"""The real SDK, in its child process, against the stand-in."""

import os
import signal
import subprocess
import sys

import pytest

from misakanet.sync import feishu_ws_client
from misakanet.sync.feishu_api import FeishuApp
from misakanet.sync.feishu_ws_client import FeishuListener
from tests.services.feishu import APP_ID, APP_SECRET, click_event, message_event
from tests.support import wait_for

pytestmark = pytest.mark.slow

TOAST = {"type": "info", "content": "好"}


@pytest.fixture
def children(monkeypatch):
    """The processes that the listener starts."""
    started, real = [], subprocess.Popen

    def popen(*args, **options):
        started.append(real(*args, **options))
        return started[-1]

    monkeypatch.setattr(feishu_ws_client.subprocess, "Popen", popen)
    monkeypatch.setattr(feishu_ws_client, "PATIENCE_SECONDS", 4)
    return started


@pytest.fixture
def listen(feishu, children):
    listeners = []

    def start(handler=lambda kind, event: {"toast": TOAST}, secret=APP_SECRET):
        listeners.append(FeishuListener(FeishuApp(APP_ID, secret, feishu.url), handler))
        listeners[-1].start()
        return listeners[-1]

    yield start
    for listener in listeners:
        listener.stop()
    assert all(child.poll() is not None for child in children)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
def test_a_frozen_sdk_is_replaced(feishu, listen, children):
    listener = listen()
    assert feishu.click("om_1", {"action": "x"}) == TOAST
    assert APP_SECRET not in " ".join(children[0].args)
    wait_for(lambda: listener.state == "ok")

    os.kill(children[0].pid, signal.SIGSTOP)

    wait_for(lambda: listener.state == "failing")
    wait_for(lambda: listener.state == "ok", 240)
    assert children[0].poll() is not None
    assert feishu.click("om_1", {"action": "x"}) == TOAST


def test_an_event_that_could_not_be_stored_is_not_acknowledged(feishu, listen):
    def handler(kind, event):
        if kind == "message":
            raise OSError("disk full")
        return {"toast": TOAST}

    listen(handler)

    assert feishu.push("im.message.receive_v1", message_event("选择 v1")) == {"code": 500}
    assert feishu.push("card.action.trigger", click_event("om_1", {}))["code"] == 200


def test_wrong_credentials_are_reported_without_the_secret(feishu, listen):
    feishu.fail("POST", "/endpoint", 200, {"code": 1000040345, "msg": "bad secret wrong-secret"})
    listener = listen(secret="wrong-secret")

    detail = wait_for(lambda: "feishu.app_id" in listener.detail and listener.detail, 240)

    assert listener.state == "failing"
    assert "1000040345" in detail and "wrong-secret" not in detail
