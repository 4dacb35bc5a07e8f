"""The hub's scan for conflicting lessons."""

import pytest

from tests.rivals import OFF, ON, fill, put, watch_scans


@pytest.mark.slow
def test_a_restarted_hub_compares_only_what_arrived(swarm, once, monkeypatch):
    looked_at = watch_scans(monkeypatch)
    hub, writer = swarm.join("hub"), swarm.join("writer")
    fill(writer, 20)
    put(writer, "on", "nginx drops upstreams", ON)
    writer.sync()
    assert once(hub)["jobs"]["scan"]["state"] == "ok"

    put(writer, "off", "Gateway fails under load", OFF)
    writer.sync()
    once(hub)
    writer.pull()
    assert [case.kind for case in writer.cases()] == ["conflict"]
    assert looked_at == ["lessons/off.md"]

    assert once(swarm.join("successor"))["jobs"]["scan"]["state"] == "ok"
    writer.pull()
    assert len(writer.events("dispute")) == 1
