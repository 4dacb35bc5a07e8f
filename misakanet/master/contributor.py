"""The node that an agent's token acts through."""

from typing import Self

from misakanet.master.token_manager import Forbidden
from misakanet.model.lesson import Lesson
from misakanet.node import Node


class Contributor(Node):
    """Cannot rewrite or retire a rival in an open case, as that would settle it with no judge."""

    @classmethod
    def of(cls, node: Node) -> Self:
        """The same clone, cache and name."""
        contributor = cls.__new__(cls)
        vars(contributor).update(vars(node))
        return contributor

    def _editable(self, name: str) -> Lesson:
        lesson = super()._editable(name)
        standing = self.show(lesson.path).standing
        if standing.disputed and lesson.source != self.name:
            raise Forbidden(
                f"{lesson.id} is another node's, and waits for a verdict in {standing.case}. "
                "Until then, confirm or flag it."
            )
        return lesson
