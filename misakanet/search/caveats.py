"""What speaks against a lesson at this place and time: its project, its date and its files."""

import os
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from misakanet.files import is_plain
from misakanet.model import reach
from misakanet.model.lesson import Lesson

if TYPE_CHECKING:
    from misakanet.storage.git.projects import Checkout


class Caveat(NamedTuple):
    remark: str = ""
    rules_out: bool = False
    """Whether no agent should be pointed to it."""


class Here:
    """The folder is looked at only if a lesson needs that. None stands for an unknown one."""

    def __init__(self, folder: str | None, now: datetime) -> None:
        self._folder, self._now = folder, now

    @cached_property
    def _checkout(self) -> "Checkout":
        from misakanet.storage.git.projects import Checkout, checkout_of

        return Checkout() if self._folder is None else checkout_of(self._folder or ".")

    def caveat(self, lesson: Lesson) -> Caveat:
        if reach.is_expired(lesson.header, self._now):
            return Caveat(f"expired on {reach.expiry_in(lesson.header)}", rules_out=True)
        if not (project := lesson.project):
            return Caveat()
        if project not in self._checkout.names:
            return Caveat(f"only for the project {project}", rules_out=True)
        cited = filter(is_plain, reach.cited_in(lesson.header, lesson.body))
        gone = [path for path in cited if not os.path.lexists(f"{self._checkout.top}/{path}")]
        return Caveat(f"possibly stale: {', '.join(gone[:3])} is gone" if gone else "")
