"""A progress bar on stderr, for work that turns out to be long."""

import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.5


class ProgressBar:
    def __init__(self) -> None:
        self._label = ""
        self._started = 0.0
        self._bar: Progress | None = None

    def __call__(self, label: str, done: int, total: int) -> None:
        if label != self._label or done >= total:
            self.close()
            self._label, self._started = label if done < total else "", time.monotonic()
        elif self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done, total=total)
        elif time.monotonic() - self._started > _QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(
                console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._bar.add_task(label, completed=done, total=total)
            self._bar.start()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None
