import pytest

from tests.master.running import running


@pytest.fixture
def hub(swarm):
    with running(swarm.join("hub")) as started:
        yield started
