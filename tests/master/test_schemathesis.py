"""Requests generated from our own OpenAPI document, against a hub on loopback."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.master.running import disagree
from tests.support import missing

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)


@pytest.mark.slow
def test_generated_requests_get_only_documented_answers(swarm, hub):
    if not find_spec("schemathesis"):
        missing("schemathesis")
    disagree(swarm, hub)
    token = hub.token()
    options = {
        "--header": f"Authorization: Bearer {token}",
        "--checks": ",".join(CHECKS),
        "--phases": os.environ.get("FUZZ_PHASES", "fuzzing"),
        "--max-examples": os.environ.get("FUZZ_EXAMPLES", "10"),
        "--seed": "1",
        "--generation-database": "none",
        "--suppress-health-check": "all",
        "--request-timeout": "120",
        # One never ends, and the other would revoke the token that this run uses.
        "--exclude-path-regex": "^/(events|auth/revoke)$",
    }
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()"]
    done = subprocess.run(
        [*command, "run", f"{hub.url}/openapi.json", *(f"{k}={v}" for k, v in options.items())],
        capture_output=True,
        encoding="utf-8",
    )
    print(done.stdout)
    assert done.returncode == 0, done.stderr
    requests = int(re.search(r"(\d+) generated", done.stdout)[1])
    tested, total = re.search(r"Selected: (\d+)/(\d+)", done.stdout).groups()
    print(f"| Operations of the API | {tested} of {total} |\n| Requests | {requests:,} |")
    assert requests > 100
    assert hub.node.events("agent"), "no generated write got through"
    assert hub.post("/sync/trigger", token)["status"] == "synced"
