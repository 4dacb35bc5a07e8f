"""A real Gitea on loopback, in a folder of its own. Needs no pytest.

with running(folder) as server:
    repo = server.create_repo("kb")      # "hub/kb"
    url = server.clone_url(repo)
"""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

OWNER = "hub"
_PASSWORD = "only-for-tests-123"
_SETTINGS = """\
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
"""


def installed():
    return shutil.which("gitea") is not None


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Gitea:
    def __init__(self, port, token):
        self.host = f"127.0.0.1:{port}"
        self.url = f"http://{self.host}"
        self.api_url = f"{self.url}/api/v1"
        self.token = token
        self.http = httpx.Client(base_url=self.api_url, timeout=60, trust_env=False)

    def api(self, method, path, body=None, token=None, **query):
        """Call the REST API, as the owner unless a token is given."""
        headers = {"Authorization": f"Bearer {token or self.token}"}
        reply = self.http.request(method, path, json=body, params=query, headers=headers)
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json() if reply.content else None

    def create_repo(self, name):
        """An empty public repo. Returns `owner/name`."""
        return self.api("POST", "/user/repos", {"name": name, "default_branch": "main"})[
            "full_name"
        ]

    def clone_url(self, repo):
        return f"http://{OWNER}:{self.token}@{self.host}/{repo}.git"

    def create_user(self, name):
        """A user with no rights on any repo. Returns their token."""
        account = {"username": name, "email": f"{name}@example.invalid", "password": _PASSWORD}
        self.api("POST", "/admin/users", account | {"must_change_password": False})
        reply = self.http.post(
            f"/users/{name}/tokens", json={"name": "t", "scopes": ["all"]}, auth=(name, _PASSWORD)
        )
        return reply.raise_for_status().json()["sha1"]

    def answers(self):
        try:
            return self.http.get(f"{self.url}/api/healthz").is_success
        except httpx.TransportError:
            return False


@contextmanager
def running(folder):
    """Start Gitea from PATH, with the administrator `OWNER`, and stop it afterwards."""
    folder = Path(folder).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    port = free_port()
    (folder / "app.ini").write_text(_SETTINGS.format(port=port))
    command = ["gitea", "-w", str(folder), "-c", str(folder / "app.ini")]
    env = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "XDG_"))}
    options = {"env": env | {"HOME": str(folder)}, "cwd": folder, "stdin": subprocess.DEVNULL}

    def gitea(words):
        done = subprocess.run([*command, *words.split()], capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    gitea("migrate")
    gitea(
        f"admin user create --admin --username {OWNER} --password {_PASSWORD} "
        f"--email {OWNER}@example.invalid --must-change-password=false"
    )
    token = gitea(f"admin user generate-access-token --username {OWNER} --scopes all --raw")
    server = Gitea(port, token.split()[-1])
    log = folder / "web.log"
    with log.open("w") as stream:
        process = subprocess.Popen([*command, "web"], stdout=stream, stderr=stream, **options)
    try:
        deadline = time.monotonic() + 180
        while not server.answers():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield server
    finally:
        server.http.close()
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
