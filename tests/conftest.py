"""Keeps every test away from the real home, git config and remotes."""

import os

import pytest
from hypothesis.internal.conjecture import providers

from tests import gitea
from tests.services.feishu import Feishu
from tests.services.github import GitHub
from tests.services.loopback import Webhook
from tests.support import Swarm, missing

# Hypothesis also draws constants from whichever of our modules are loaded. One seed would then
# give other examples, depending on the tests that ran before.
providers._get_local_constants = providers.Constants


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty home. Tests start in a temp folder, with no git identity."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in list(os.environ):
        hosts = ("CODEX_", "CLAUDE_", "COPILOT_", "GEMINI_", "QWEN_", "HERMES_", "LOCALAPPDATA")
        if name.startswith(("MISAKA", "GIT_", "XDG_", "FEISHU_", *hosts)):
            monkeypatch.delenv(name)
    for name in (
        "GITHUB_TOKEN",
        "GITHUB_ACTIONS",
        "GITHUB_STEP_SUMMARY",
        "LESSONS_DIR",
        "EDITOR",
        "VISUAL",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("MISAKA_HOME", str(folder / "misaka"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def node(tmp_path, home):
    """A node named `me`, on a store with no remote."""
    from misakanet import Node

    return Node.init(tmp_path / "store", name="me")


@pytest.fixture
def swarm(tmp_path):
    """A bare remote. `swarm.join("a")` gives a Node on a new clone of it."""
    return Swarm(tmp_path / "swarm")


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


@pytest.fixture(scope="module")
def gitea_server(tmp_path_factory):
    if not gitea.installed():
        missing("gitea")
    with gitea.running(tmp_path_factory.mktemp("gitea")) as running:
        yield running
