import os

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import fail, null

from misakanet.config import Config
from misakanet.config.private_files import private_file
from misakanet.config.secret_store import get_secret, set_secret
from misakanet.errors import InvalidInput, MisakaError
from tests.master.running import running
from tests.support import misaka

NAME = "master.shared_secret"


class MemoryKeyring(KeyringBackend):
    priority = 0

    def __init__(self):
        self.held = {}

    def get_password(self, service, username):
        return self.held.get((service, username))

    def set_password(self, service, username, password):
        self.held[service, username] = password

    def delete_password(self, service, username):
        del self.held[service, username]


@pytest.fixture
def ring():
    keyring.set_keyring(backend := MemoryKeyring())
    yield backend
    keyring.set_keyring(fail.Keyring())


def test_the_config_wins_then_the_environment_the_keyring_and_the_file(ring, monkeypatch):
    assert get_secret(NAME, Config()) == ""
    set_secret(NAME, "from the file", Config(), keyring=False)
    assert get_secret(NAME, Config()) == "from the file"
    assert "keyring" in set_secret(NAME, "from the keyring", Config())
    assert ring.held == {("hermes-hub", NAME): "from the keyring"}
    assert "from the" not in private_file("secrets.json").read_text()
    assert get_secret(NAME, Config()) == "from the keyring"
    monkeypatch.setenv("MISAKA_MASTER_SHARED_SECRET", "from the environment")
    assert get_secret(NAME, Config()) == "from the environment"
    assert get_secret(NAME, Config({NAME: "from the config"})) == "from the config"


def test_a_secret_moved_to_the_file_is_not_shadowed_by_the_keyring(ring):
    set_secret(NAME, "the old secret", Config())
    set_secret(NAME, "the new secret", Config(), keyring=False)
    assert get_secret(NAME, Config()) == "the new secret"


@pytest.mark.parametrize("backend", [fail.Keyring, null.Keyring])
def test_a_headless_machine_falls_back_to_the_file(ring, backend):
    keyring.set_keyring(backend())
    assert set_secret("app-secret", "s3cret", Config()) == str(private_file("secrets.json"))
    assert get_secret("feishu.app_secret", Config()) == "s3cret"


@pytest.mark.skipif(os.name != "posix", reason="needs Unix file modes")
def test_a_secret_file_that_others_can_read_is_refused():
    set_secret(NAME, "long enough", Config())
    assert private_file("secrets.json").stat().st_mode & 0o777 == 0o600
    private_file("secrets.json").chmod(0o644)
    with pytest.raises(MisakaError, match="chmod 600"):
        get_secret(NAME, Config())


@pytest.mark.parametrize("value", ["", "short", "two long\nlines here", "x" * 5000])
def test_an_unusable_shared_secret_is_refused(value):
    with pytest.raises(InvalidInput):
        set_secret(NAME, value, Config())


def test_the_command_never_repeats_a_secret():
    done = misaka("hub", "secret", "set", NAME, stdin="very hush hush\n")
    misplaced = misaka("hub", "secret", "set", "very hush hush", expect=1)
    assert get_secret(NAME, Config()) == "very hush hush"
    assert (
        "hush" not in done.stdout + done.stderr + misplaced.stderr + misaka("hub", "audit").stdout
    )


@pytest.mark.slow
def test_a_new_shared_secret_holds_at_once_in_a_running_hub(swarm):
    with running(swarm.join("hub"), **{NAME: ""}) as hub:
        refused = hub.http.post("/auth/token", json={"secret": ""})
        assert refused.status_code == 401 and "hub secret set" in refused.text
        set_secret(NAME, "set while running", Config())
        assert hub.post("/auth/token", None, secret="set while running")["role"] == "master"
