"""One page of a long list."""

from collections.abc import Sequence
from typing import Annotated, Generic, NamedTuple, TypeVar

from fastapi import Query

T = TypeVar("T")
PER_PAGE = 30
Number = Annotated[int, Query(alias="page", ge=1)]


class Slice(NamedTuple, Generic[T]):
    items: Sequence[T]
    total: int
    number: int
    last: int

    @property
    def numbers(self) -> list[int]:
        """The pages to link to: the ends, and those near this one. 0 stands for a gap."""
        near = {1, self.last, *range(self.number - 1, self.number + 2)}
        found: list[int] = []
        for each in sorted(n for n in near if 1 <= n <= self.last):
            found += [0, each] if found and each > found[-1] + 1 else [each]
        return found


def paged(items: Sequence[T], number: int, size: int = PER_PAGE) -> Slice[T]:
    last = max(1, -(-len(items) // size))
    number = min(number, last)
    return Slice(items[(number - 1) * size : number * size], len(items), number, last)
