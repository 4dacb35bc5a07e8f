"""The review page in Chromium, through nginx with TLS."""

import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.master.running import running
from tests.master.web.browsing import act, follow, new_page, press, said
from tests.support import missing, wait_for

NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy;
  fastcgi_temp_path other; uwsgi_temp_path other; scgi_temp_path other;
  server {{
    listen 127.0.0.1:{port} ssl;
    ssl_certificate cert.pem;
    ssl_certificate_key key.pem;
    client_max_body_size 4m;
    location / {{ proxy_pass {upstream}; proxy_set_header {header}; proxy_buffering off; }}
  }}
}}
"""
CERTIFICATE = "req -x509 -newkey rsa:2048 -nodes -subj /CN=hub.test -keyout key.pem -out cert.pem"


@contextmanager
def proxy(folder, port, upstream, header):
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or missing("nginx")
    openssl = shutil.which("openssl") or missing("openssl")
    folder.mkdir()
    subprocess.run([openssl, *CERTIFICATE.split()], cwd=folder, check=True, capture_output=True)
    (folder / "nginx.conf").write_text(NGINX.format(port=port, upstream=upstream, header=header))
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_for((folder / "nginx.pid").exists)
            yield
        finally:
            process.terminate()


@pytest.mark.slow
@pytest.mark.parametrize("header", ["Host $http_host", "X-Forwarded-Proto $scheme"])
def test_a_lesson_is_written_and_retired_through_a_tls_proxy(swarm, browser, tmp_path, header):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    public = f"https://hub.test:{port}"
    with (
        running(swarm.join("hub"), **{"hub.public_url": public}) as hub,
        proxy(tmp_path / "nginx", port, hub.url, header),
    ):
        page, answers = new_page(browser, ignore_https_errors=True), []
        page.on("response", lambda response: answers.append((response.url, response.status)))
        page.goto(hub.server.login_link())
        (cookie,) = page.context.cookies()
        assert cookie["secure"] and cookie["httpOnly"]
        follow(page, "Write a lesson")
        page.get_by_label("Title").fill("代理 breaks localhost")
        page.get_by_label("Text").fill("Set NO_PROXY.")
        press(page, "Preview")
        press(page, "Save")
        act(page, "retire", "Retire this lesson")
        assert said(page).startswith("Retired. Saved and shared")
        press(page, "Sign out")
        assert page.context.cookies() == []
        assert all(url.startswith(f"{public}/") and status < 400 for url, status in answers)
    assert [each.retired for each in swarm.join("other").lessons(include_all=True)] == [True]
