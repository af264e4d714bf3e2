"""Consecutive screens, and consecutive requests to a model, are mostly alike. A page holds each part once."""

from collections.abc import Hashable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


class Table(dict[T, int]):
    """Looking a value up gives its place in `list(table)`, and adds it if it is new."""

    def __missing__(self, value: T) -> int:
        self[value] = place = len(self)
        return place
