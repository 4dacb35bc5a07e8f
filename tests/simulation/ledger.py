"""The oracle: who wrote and removed which text, and what each had seen when they did.

It shares no code with the product. It reads the files that users saw, and git's own ancestry.
"""

import math
from collections import defaultdict
from typing import NamedTuple


class Act(NamedTuple):
    node: str
    step: int
    seen: dict[str, int]
    """The last step of each node whose commits were in this node's history."""

    def follows(self, other):
        last = self.step if other.node == self.node else self.seen.get(other.node, -1)
        return other.step <= last


def paragraphs(body):
    """The texts in a body, without the dated headings that `add` puts between updates."""
    return [part for part in body.strip().split("\n\n") if part and not part.startswith("###")]


class Ledger:
    def __init__(self):
        self.writes = defaultdict(list)
        self.removals = defaultdict(list)
        self.together = set()
        """Each opening paragraph with each paragraph that someone saved under it."""
        self.repeated = set()
        """The texts that someone put twice in one body."""

    def note(self, act, before, after):
        """A node turned the body `before` into `after`. Gives the texts that it wrote."""
        old, new = paragraphs(before), paragraphs(after)
        written = [text for text in new if text not in old]
        for text in written:
            self.writes[text].append(act)
        for text in set(old) - set(new):
            self.removals[text].append(act)
        self.together |= {(new[0], text) for text in new}
        self.repeated |= {text for text in new if new.count(text) > 1}
        return written

    def owed(self, node=None, until=math.inf):
        """The texts that must still exist: all, or those that one node wrote up to a step."""
        return {
            text
            for text, writes in self.writes.items()
            for write in writes
            if node in (None, write.node)
            and write.step <= until
            and not self._given_up(text, write)
        }

    def _given_up(self, text, write):
        """Only by someone who had this very text before them, and not before it was written anew.

        Most texts are written once. Equal ones become one, so whoever replaces one replaces all
        that were written without knowledge of that.
        """
        return any(not write.follows(removal) for removal in self.removals[text])

    def check(self, bodies):
        """`bodies` is all that one node can read."""
        self.check_written(bodies)
        lost = self.owed() - {text for body in bodies for text in paragraphs(body)}
        assert not lost, f"lost: {lost}"

    def check_written(self, bodies):
        for texts in map(paragraphs, bodies):
            invented = [text for text in texts if (texts[0], text) not in self.together]
            assert texts and not invented, f"nobody wrote: {texts}"
            doubled = {text for text in texts if texts.count(text) > 1} - self.repeated
            assert not doubled, f"doubled: {texts}"
