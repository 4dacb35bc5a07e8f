"""Follow config.yaml, keeping the last good version."""

import logging
from collections.abc import Callable
from pathlib import Path

from misakanet.config import Config, load_config
from misakanet.errors import MisakaError

log = logging.getLogger(__name__)


class Reloader:
    """`apply` raises MisakaError, having changed nothing, for settings that a hub cannot use."""

    def __init__(self, path: Path | None, apply: Callable[[Config], None]) -> None:
        self.problem = ""
        self._path, self._apply = path, apply
        self._loaded = self._seen = self._version()
        self._existed = bool(self._seen)

    def force(self) -> None:
        """Read it at the next check even if it is unchanged, as after a secret was stored."""
        self._loaded = ("forced",)

    def check(self) -> None:
        # A file counts once it has been still for one check: editors empty it before they write.
        before, self._seen = self._seen, self._version()
        if self._path is None or self._seen != before or self._seen == self._loaded:
            return
        self._loaded = self._seen
        self._existed = self._existed or bool(self._seen)
        try:
            config = load_config(self._path) if self._existed else Config(path=self._path)
            self._apply(config)
        except MisakaError as error:
            self.problem = f"{error} The last good config stays in force."
            log.error("%s", self.problem)
            return
        self.problem = ""
        for warning in config.warnings:
            log.warning("%s", warning)
        log.info("Reloaded %s", self._path)

    def _version(self) -> tuple[object, ...]:
        try:
            stat = self._path.stat() if self._path else None
        except OSError:
            return ()
        return (stat.st_mtime_ns, stat.st_size, stat.st_ino) if stat else ()
