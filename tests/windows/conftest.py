import os
import shutil
import socket
import subprocess
from contextlib import suppress

import pytest

from tests.gitea import free_port
from tests.support import git, missing, wait_for
from tests.windows.wine import TOOLS, Windows, wine_settings


@pytest.fixture
def tools():
    if not ((TOOLS / "installed").exists() and shutil.which("wine")):
        missing("Wine with the tools of `.ci/windows install`")
    return TOOLS


@pytest.fixture
def windows(tools, tmp_path):
    # Wine's services start here, or they would hold a test's pipes open. They end once idle.
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    for command in (["wineserver", "-p10"], ["wine", "cmd", "/c", "exit"]):
        subprocess.run(command, env=os.environ | wine_settings(), **quiet)
    return Windows(tmp_path / "pc")


@pytest.fixture
def url(swarm):
    """The swarm's remote on loopback. A path would need `sh`, which Wine lacks."""
    port = free_port()
    daemon = [f"{git(swarm.folder, '--exec-path')}/git-daemon", "--listen=127.0.0.1"]
    options = [f"--port={port}", f"--base-path={swarm.folder}", "--enable=receive-pack"]

    def listens():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([*daemon, *options, "--export-all"]) as process:
        try:
            wait_for(listens)
            yield f"git://127.0.0.1:{port}/remote.git"
        finally:
            process.terminate()
