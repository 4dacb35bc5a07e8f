"""The socket that the hub's web server listens on."""

import socket

from misakanet.config import Config
from misakanet.master.server import _listen


def test_a_connection_sends_small_writes_at_once():
    with (
        _listen(Config({"hub.port": 0})) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
