"""Hubs for tests: in this process, or as the real command."""

import json
import os
import subprocess

from misakanet import Node
from misakanet.config import Config
from misakanet.hub.hermes import HermesHub
from misakanet.hub.service import HubService
from tests.support import MISAKA, wait_for

ON, OFF = "Turn keepalive on in the pool.", "Turn keepalive off in the pool."


def settings_for(feishu, github, /, **sections):
    """Quick settings in which no service has its real address."""
    base = {
        "hub": {"port": 0, "poll_seconds": 1, "language": "en", "wait_seconds": 60},
        "sync": {"timeout_seconds": 180},
        "feishu": {"domain": feishu.url},
        "issues": {"api_url": github.url, "poll_seconds": 0.5},
    }
    merged = {key: base[key] | value for key, value in sections.items() if key in base}
    return base | sections | merged


def service_on(node, settings):
    config = settings if isinstance(settings, Config) else Config.from_mapping(settings)
    return HubService(HermesHub(node=Node(node.root, node.name, config)))


def disagree(node, title="Pool connections reset", first=ON, second=OFF, push=True):
    """Two authors write different fixes under one title. Returns the case."""
    node.as_node("ann").add(title, first, push=False)
    saved = node.as_node("bob").add(title, second, push=push)
    return node.case(saved.standing.case)


def flagged(node, title="Disk fills up", by=("ann", "bob"), text="Delete the logs by hand."):
    """A lesson that these nodes flag."""
    lesson = node.add(title, text, push=False).lesson
    for name in by:
        node.as_node(name).flag(lesson.id, "incorrect", f"It failed for {name}", push=False)
    node.sync()
    return lesson


def label_of(case, source):
    return next(version.label for version in case.versions if version.source == source)


def pulled(node, *types):
    node.pull()
    return node.events(*types)


def settled(node, case_id):
    """Wait until the verdict reaches `node`."""
    wait_for(lambda: node.pull() and not node.case(case_id).pending, 120)
    return node.case(case_id)


class HubProcess:
    def __init__(self, node, settings, folder, command=None):
        self.config, self._log = folder / "config.yaml", folder / "hub.log"
        folder.mkdir()
        self.config.write_text(json.dumps(settings))
        env = {"MISAKA_CONFIG": str(self.config), "MISAKA_REPO": str(node.root)}
        env["MISAKANET_NODE_ID"] = node.name
        with self._log.open("wb") as stream:
            self.process = subprocess.Popen(
                command or [*MISAKA, "hub", "run"],
                env=os.environ | env,
                stdin=subprocess.DEVNULL,
                stdout=stream,
                stderr=stream,
            )

    @property
    def log(self):
        return self._log.read_text("utf-8")

    def says(self, words):
        def said():
            ended = self.process.poll() is not None
            assert words in self.log or not ended, self.log
            return words in self.log

        wait_for(said, 240)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(120)
