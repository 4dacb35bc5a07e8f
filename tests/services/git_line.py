"""One clone's connection to a real `git daemon` on loopback, which a test can cut."""

import socket
import subprocess
import threading

from tests.support import git


class GitLine:
    """`mode` is `up`, `refusing` or `hanging`."""

    def __init__(self, swarm, node):
        self.mode = "up"
        self.hung = []
        self._folder = swarm.folder
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"git://127.0.0.1:{self._listener.getsockname()[1]}/{swarm.remote.name}"
        git(node.root, "remote", "set-url", "origin", self.url)
        self._is_closed = False
        self._accepting = threading.Thread(target=self._accept, daemon=True)
        self._accepting.start()

    def mend(self):
        self.mode = "up"
        while self.hung:
            self.hung.pop().close()

    def close(self):
        # A thread left in `accept` could serve this repo to a later test with the same descriptor.
        self._is_closed = True
        with socket.create_connection(self._listener.getsockname()):
            self._accepting.join()
        self.mend()
        self._listener.close()

    def _accept(self):
        while not self._is_closed:
            connection, _ = self._listener.accept()
            if self._is_closed or self.mode == "refusing":
                connection.close()
            elif self.mode == "hanging":
                self.hung.append(connection)
            else:
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection):
        options = ["--inetd", "--export-all", "--enable=receive-pack", "--log-destination=none"]
        with connection:
            subprocess.run(
                ["git", "daemon", *options, f"--base-path={self._folder}"],
                stdin=connection,
                stdout=connection,
                stderr=subprocess.DEVNULL,
            )
