"""`misaka mcp` at the end of a pipe."""

import json

import pytest

from tests.support import misaka


@pytest.mark.slow
def test_requests_written_before_stdin_closes_are_all_answered(node):
    node.add("Spool", "worker cannot open spool")
    client = {"name": "pipe", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    search = {"name": "search", "arguments": {"query": "open spool"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": search},
        {"id": 3, "method": "no/such"},
    ]
    piped = "".join(json.dumps({"jsonrpc": "2.0"} | each) + "\n" for each in messages)
    lines = misaka("mcp", stdin=piped, node=node).stdout.splitlines()
    replies = {reply["id"]: reply for reply in map(json.loads, lines)}
    assert replies.keys() == {1, 2, 3}
    assert "Spool" in json.dumps(replies[2]["result"])
